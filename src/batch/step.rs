//! The loop that moves games on. Steps, resets and whole games all run it.

use std::sync::Arc;

use super::buffers::split_by_field;
use super::policies::{MOST_PARTS, Progress, Request};
use super::slot::{Slot, Stage};
use super::stream::PlaneStream;
use super::{Buffers, Config, Episode, Interrupt, Layout, Observed, accelerated, prefetch};
use crate::Result;
use crate::core::named;

/// Games are played, then observed, this many at a time: few enough to stay in the nearest cache.
const BLOCK: usize = 16;

named! {
    /// What happens to a game that has ended. The names are Gymnasium's.
    Autoreset "autoreset_mode" {
        /// Its next step ignores the action and starts a new game.
        NextStep "NextStep",
        SameStep "SameStep",
        Disabled "Disabled",
    }
}

/// The rows of a `WaitingList`. They are empty for a step that cannot pause.
#[derive(Default)]
pub(super) struct Waiting<'a> {
    pub progress: &'a mut [Progress],
    pub requests: &'a mut [Request],
    pub answers: &'a mut [[i64; MOST_PARTS]],
}

pub(super) struct Work<'a> {
    pub into: Buffers<'a>,
    pub waiting: Waiting<'a>,
}

split_by_field!(Waiting { progress, requests, answers });
split_by_field!(Work { into, waiting });

pub(super) struct Step<'a, E: Episode> {
    /// For games that start.
    pub config: &'a Arc<Config<E>>,
    pub layout: &'a Layout,
    pub autoreset: Autoreset,
    pub most_steps: u32,
    pub actions: &'a [i64],
    pub streams_planes: bool,
    pub interrupt: Option<&'a Interrupt<'a>>,
    /// Games without learners stop once they have completed this many turns.
    pub last_turn: u32,
}

impl<E: Episode> Step<'_, E> {
    /// Moves each game on until it has settled, or must wait for a policy. Without a waiting list, it
    /// observes them too. `first` is the index of the first game.
    pub fn run(&self, first: usize, slots: &mut [Slot<E>], work: &mut Work) -> Result<()> {
        let can_pause = !work.waiting.progress.is_empty();
        if !can_pause {
            work.into.outcomes.clear();
            clear_counts::<E>(&mut work.into.observed);
        }
        if self.streams_planes {
            return self.run_streaming(first, slots, work);
        }
        self.run_blocks(first, slots, work, None)
    }

    /// Apart, so that other batches need no room on the stack for the stream.
    #[inline(never)]
    fn run_streaming(&self, first: usize, slots: &mut [Slot<E>], work: &mut Work) -> Result<()> {
        let mut stream = PlaneStream::new(self.layout);
        let result = self.run_blocks(first, slots, work, Some(&mut stream));
        stream.finish(&mut work.into.observed.observations);
        result
    }

    #[inline(never)]
    fn run_blocks(
        &self,
        first: usize,
        slots: &mut [Slot<E>],
        work: &mut Work,
        mut stream: Option<&mut PlaneStream>,
    ) -> Result<()> {
        let (can_pause, agents) = (!work.waiting.progress.is_empty(), self.layout.agents);
        let Config { generates_boards, decides_ahead, .. } = **self.config;
        accelerated(
            #[inline(always)]
            || {
                for start in (0..slots.len()).step_by(BLOCK) {
                    let block = start..slots.len().min(start + BLOCK);
                    if decides_ahead && !can_pause {
                        E::decide_ahead(
                            slots[block.clone()].iter_mut().flat_map(Slot::bots_to_decide),
                        );
                    }
                    for row in block.clone() {
                        if can_pause && !work.waiting.progress[row].is_pending {
                            continue;
                        }
                        if let Some([next, soon, later]) = slots.get(row + 1..row + 4) {
                            if generates_boards {
                                prefetch(std::slice::from_ref(&**soon.episode.game.board()), 4);
                                next.episode.game.prefetch_board();
                            }
                            next.prefetch_seats();
                            Slot::prefetch(soon, later);
                            if !can_pause {
                                work.into.observed.observations.prefetch(
                                    (row + 1) * agents,
                                    agents,
                                    stream.is_none(),
                                );
                            }
                        }
                        self.move_on(first, row, &mut slots[row], work)?;
                        if generates_boards {
                            slots[row].episode.game.prefetch_observed_board();
                        }
                    }
                    if !can_pause {
                        for row in block {
                            slots[row].observe_inline(
                                &self.layout.extent,
                                row,
                                &mut work.into.observed,
                                stream.as_deref_mut(),
                            );
                        }
                    }
                }
                Ok(())
            },
        )
    }

    #[inline(always)]
    fn move_on(&self, first: usize, row: usize, slot: &mut Slot<E>, work: &mut Work) -> Result<()> {
        let Work { into, waiting } = work;
        let width = self.layout.agents * self.layout.action_sizes.len();
        let actions = self.actions.get((first + row) * width..).unwrap_or_default();
        let mut must_restart = slot.stage == Stage::Idle && slot.episode.clock.is_over;
        if slot.stage == Stage::Idle {
            slot.begin_step();
        }
        let mut polled_in = None;
        loop {
            if must_restart {
                slot.start(self.config, None)?;
            }
            while !slot.has_settled() {
                let mut answers = &[][..];
                if !waiting.progress.is_empty() {
                    let turn = slot.episode.game.turn();
                    if turn >= self.last_turn {
                        break;
                    }
                    if let Some(interrupt) = self.interrupt
                        && polled_in.replace(turn) != Some(turn)
                    {
                        interrupt.check()?;
                    }
                    if waiting.must_wait(row, slot) {
                        return Ok(());
                    }
                    answers = &waiting.answers[row * waiting.players()..];
                }
                slot.play_round(first + row, actions, answers)?;
            }
            if slot.stage == Stage::Opening {
                break;
            }
            slot.end_step(row, self.most_steps, &mut into.outcomes);
            must_restart = self.autoreset == Autoreset::SameStep && slot.episode.clock.is_over;
            if !must_restart {
                break;
            }
            clear_info(&mut into.finals, row, self.layout.agents);
            slot.observe(&self.layout.extent, row, &mut into.finals);
        }
        slot.stage = Stage::Idle;
        if let Some(progress) = waiting.progress.get_mut(row) {
            progress.is_pending = false;
        }
        Ok(())
    }
}

impl Waiting<'_> {
    #[inline(always)]
    fn players(&self) -> usize {
        self.requests.len() / self.progress.len()
    }

    /// Whether the game's next round needs answers that it does not have yet.
    #[inline(always)]
    pub fn must_wait<E: Episode>(&mut self, row: usize, slot: &Slot<E>) -> bool {
        if self.requests.is_empty() || std::mem::take(&mut self.progress[row].is_answered) {
            return false;
        }
        let players = row * self.players()..(row + 1) * self.players();
        self.progress[row].seed = slot.episode.clock.seed;
        slot.request(&mut self.requests[players.clone()], &mut self.answers[players])
    }
}

/// Counts are added to their columns, and most stay zero.
fn clear_counts<E: Episode>(into: &mut Observed) {
    into.info.clear(super::RESULT_FIELDS..super::RESULT_FIELDS + E::COUNTS.len());
}

fn clear_info(into: &mut Observed, row: usize, agents: usize) {
    (row * agents..(row + 1) * agents).for_each(|row| into.info.row(row).clear());
}

pub(super) fn observe_all<E: Episode>(slots: &[Slot<E>], layout: &Layout, mut into: Observed) {
    clear_counts::<E>(&mut into);
    accelerated(
        #[inline(always)]
        || {
            for (row, slot) in slots.iter().enumerate() {
                if let Some([soon, later]) = slots.get(row + 2..row + 4) {
                    Slot::prefetch(soon, later);
                    into.observations.prefetch((row + 2) * layout.agents, layout.agents, true);
                }
                slot.observe_inline(&layout.extent, row, &mut into, None);
            }
        },
    );
}
