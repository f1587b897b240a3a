//! Games that call out: to policies, to agents, or to ask whether they should stop. Each plays on
//! until it is done or needs a policy. Then each policy is asked once, for all that wait for it.

use super::{BLOCK, Step};
use crate::Result;
use crate::batch::config::Requirements;
use crate::batch::players::Inputs;
use crate::batch::slot::{Episode, Slot};
use crate::batch::threads::Split;
use crate::batch::{Batch, Buffers, Environment, Interrupt};
use crate::core::processor::accelerated;

/// How far a game has come in the current step or reset.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::batch) enum Stage {
    /// Its step has not begun.
    Ready,
    /// The next round takes the learners' actions.
    Acting,
    /// The others play on, and then the learners are paid.
    Following,
    /// The others play on in a new game, and nobody is paid.
    Opening,
    Done,
}

/// How long a game plays on, unless it ends first.
#[derive(Clone, Copy)]
pub(in crate::batch) enum Until {
    OneRound,
    LearnersAct,
    /// Until this many turns are complete.
    Turn(u32),
}

/// What the games need in one pass over the batch.
struct Pass<'a> {
    inputs: Inputs<'a>,
    has_policies: bool,
    interrupt: Option<&'a Interrupt<'a>>,
}

impl Pass<'_> {
    /// Returns false if the game must first wait for a policy.
    #[inline(never)]
    fn play<E: Environment>(
        &self,
        episode: &mut Episode<E>,
        index: usize,
        until: Until,
    ) -> Result<bool> {
        accelerated(
            #[inline(always)]
            move || {
                let (mut has_played, mut polled_in) = (false, None);
                loop {
                    if episode.config.recipe.referee.is_some() {
                        episode.note_forfeits();
                        if episode.is_abandoned() {
                            return Ok(true);
                        }
                    }
                    // Memories are not updated after a single round, since a review may discard the
                    // position.
                    if !(has_played && matches!(until, Until::OneRound)) {
                        episode.update_memories();
                    }
                    let turn = episode.game.turn();
                    let is_done = match until {
                        Until::OneRound => has_played,
                        Until::LearnersAct => episode.awaits_learners(),
                        Until::Turn(last) => turn >= last,
                    };
                    if is_done || episode.game.is_over() {
                        return Ok(true);
                    }
                    if let Some(interrupt) = self.interrupt
                        && polled_in.replace(turn) != Some(turn)
                    {
                        interrupt.check()?;
                    }
                    if self.has_policies && episode.lacks_answers() {
                        return Ok(false);
                    }
                    episode.advance(index, &self.inputs)?;
                    has_played = true;
                }
            },
        )
    }
}

impl<E: Environment> Batch<E> {
    /// Steps all games, and pauses them for policies. It may fail after some have moved, and writes no
    /// observations.
    pub(in crate::batch) fn step_with_pauses(
        &mut self,
        actions: &[i64],
        mut into: Buffers,
        needs: Requirements,
        interrupt: &Interrupt,
    ) -> Result<()> {
        into.outcomes.clear();
        self.stages.fill(Stage::Ready);
        loop {
            let Self { config, layout, slots, stages, pool, policies, .. } = self;
            let (autoreset, most_steps) = (self.autoreset, self.most_steps);
            let step = Step { config, layout, autoreset, most_steps, needs };
            let pass = Pass {
                inputs: Inputs::new(layout, actions, policies.answers()),
                has_policies: needs.policies,
                interrupt: needs.interrupts.then_some(interrupt),
            };
            let output = (&mut stages[..], into.reborrow());
            pool.run_if(!needs.callbacks, slots, output, |first, slots, (stages, mut into)| {
                for (row, stage) in stages.iter_mut().enumerate() {
                    if row % BLOCK == 0 && *stage == Stage::Ready {
                        let end = slots.len().min(row + BLOCK);
                        step.decide_ahead(&mut slots[row..end]);
                    }
                    step.resume(&pass, &mut slots[row], stage, first + row, row, &mut into)?;
                }
                Ok(())
            })
            .map_err(|error| interrupt.explain(error))?;
            if !self.ask_policies_of_waiting_games()? {
                return Ok(());
            }
        }
    }

    /// Plays on in each game whose stage is `Opening`.
    pub(in crate::batch) fn play_openings(
        &mut self,
        until: Until,
        needs: Requirements,
        interrupt: &Interrupt,
    ) -> Result<()> {
        loop {
            let Self { layout, slots, stages, pool, policies, .. } = self;
            let pass = Pass {
                inputs: Inputs::new(layout, &[], policies.answers()),
                has_policies: needs.policies,
                interrupt: needs.interrupts.then_some(interrupt),
            };
            pool.run_if(!needs.callbacks, slots, &mut stages[..], |first, slots, stages| {
                for ((index, slot), stage) in (first..).zip(slots).zip(stages) {
                    if *stage == Stage::Opening && pass.play(&mut slot.episode, index, until)? {
                        *stage = Stage::Done;
                    }
                }
                Ok(())
            })
            .map_err(|error| interrupt.explain(error))?;
            if !self.ask_policies_of_waiting_games()? {
                return Ok(());
            }
        }
    }

    /// Returns whether any game waited.
    fn ask_policies_of_waiting_games(&mut self) -> Result<bool> {
        let Self { layout, slots, stages, pool, policies, .. } = self;
        let waiting = (0..stages.len()).filter(|&game| stages[game] != Stage::Done);
        policies.collect(slots, waiting);
        policies.ask(slots, layout.extent, pool)
    }
}

impl<E: Environment> Step<'_, E> {
    /// Takes one game's step on, until it is done or must wait.
    fn resume(
        &self,
        pass: &Pass,
        slot: &mut Slot<E>,
        stage: &mut Stage,
        index: usize,
        row: usize,
        into: &mut Buffers,
    ) -> Result<()> {
        loop {
            let episode = &mut slot.episode;
            *stage = match *stage {
                Stage::Ready if episode.progress.is_over => {
                    slot.deal(self.config, None)?;
                    Stage::Opening
                }
                Stage::Ready => {
                    episode.begin_step();
                    Stage::Acting
                }
                Stage::Acting if pass.play(episode, index, Until::OneRound)? => Stage::Following,
                Stage::Following if pass.play(episode, index, Until::LearnersAct)? => {
                    episode.end_step(row, self.layout.agents, self.most_steps, &mut into.outcomes);
                    if self.replace_if_over(slot, row, into)? {
                        Stage::Opening
                    } else {
                        Stage::Done
                    }
                }
                Stage::Opening if pass.play(episode, index, Until::LearnersAct)? => Stage::Done,
                _ => return Ok(()),
            };
        }
    }
}
