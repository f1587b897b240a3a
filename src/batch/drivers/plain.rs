//! A step that cannot be cut short. Each block of games goes through it phase by phase, so that each
//! loop does one thing, and its branches are predictable.

use std::sync::Arc;

use super::{BLOCK, Step};
use crate::Result;
use crate::batch::config::Requirements;
use crate::batch::output::observe;
use crate::batch::players::Inputs;
use crate::batch::slot::Slot;
use crate::batch::{Autoreset, Batch, Buffers, Environment, Outcomes};
use crate::core::processor::{accelerated, prefetch};

/// A bit set of the games in a block. It iterates in their order.
#[derive(Clone, Copy, Default)]
struct Games(u32);

const _: () = assert!(BLOCK <= u32::BITS as usize);

impl Games {
    /// The first `count` games of the block. `count` must be at least 1.
    fn first(count: usize) -> Self {
        Self(u32::MAX >> (u32::BITS as usize - count))
    }

    /// Inserts the game if the condition holds, without a branch, which would often be mispredicted.
    #[inline(always)]
    fn insert_if(&mut self, game: usize, condition: bool) {
        self.0 |= u32::from(condition) << game;
    }
}

impl Iterator for Games {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let game = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(game)
    }
}

impl<E: Environment> Batch<E> {
    /// Steps all games without pausing. Any policy must have answered already, and must not be needed
    /// again.
    pub(in crate::batch) fn step_plainly(
        &mut self,
        actions: &[i64],
        into: Buffers,
        needs: Requirements,
    ) -> Result<()> {
        let Self { config, layout, slots, pool, autoreset, most_steps, policies, .. } = self;
        let (autoreset, most_steps) = (*autoreset, *most_steps);
        let step = Step { config, layout, autoreset, most_steps, needs };
        let inputs = Inputs::new(layout, actions, policies.answers());
        pool.run(slots, into, |first, slots, mut into| {
            into.outcomes.clear();
            for row in (0..slots.len()).step_by(BLOCK) {
                step.run_block(&mut slots[row..], first + row, row, &inputs, &mut into)?;
            }
            Ok(())
        })
    }
}

impl<E: Environment> Step<'_, E> {
    /// Steps the first block of the slots. Its first game has the place `index` in the batch, and `row` in `into`.
    fn run_block(
        &self,
        slots: &mut [Slot<E>],
        index: usize,
        row: usize,
        inputs: &Inputs,
        into: &mut Buffers,
    ) -> Result<()> {
        let len = BLOCK.min(slots.len());
        let block = &mut slots[..len];
        self.decide_ahead(block);
        let (mut stepping, mut over) = (Games::first(block.len()), Games::default());
        for (game, slot) in block.iter().enumerate() {
            over.insert_if(game, slot.episode.progress.is_over);
        }
        stepping.0 ^= over.0;
        let mut moving = stepping;
        for game in over {
            block[game].deal(self.config, None)?;
            moving.insert_if(game, !block[game].episode.awaits_learners());
        }
        if self.needs.counts {
            stepping.for_each(|game| block[game].episode.begin_step());
        }
        play_rounds(slots, self.config.generates(), index, moving, inputs)?;
        let block = &mut slots[..len];
        // The first call is compiled without a loop over the agents.
        match self.layout.agents {
            1 => self.pay(block, row, stepping, 1, &mut into.outcomes),
            agents => self.pay(block, row, stepping, agents, &mut into.outcomes),
        }
        if self.autoreset == Autoreset::SameStep {
            let mut opening = Games::default();
            for (game, slot) in block.iter_mut().enumerate() {
                let is_new = self.replace_if_over(slot, row + game, into)?;
                opening.insert_if(game, is_new && !slot.episode.awaits_learners());
            }
            play_rounds(block, false, index, opening, inputs)?;
        }
        if let Some(observed) = &mut into.observed {
            observe(block, row, self.layout, observed);
        }
        Ok(())
    }

    #[inline(always)]
    fn pay(
        &self,
        block: &mut [Slot<E>],
        row: usize,
        games: Games,
        agents: usize,
        into: &mut Outcomes,
    ) {
        for game in games {
            block[game].episode.end_step(row + game, agents, self.most_steps, into);
        }
    }
}

/// Plays a round of each of the games, and again of those that need more, until all await their learners.
/// In the first round it asks for the memory of the games that follow.
#[inline(never)]
fn play_rounds<E: Environment>(
    slots: &mut [Slot<E>],
    own_boards: bool,
    index: usize,
    moving: Games,
    inputs: &Inputs,
) -> Result<()> {
    accelerated(
        #[inline(always)]
        move || {
            let (mut moving, mut is_first) = (moving, true);
            while moving.0 != 0 {
                let mut remembering = Games::default();
                for game in std::mem::take(&mut moving) {
                    // Prefetching has three stages, since each piece of memory holds the address of the
                    // next.
                    if is_first && let Some(slot) = slots.get(game + BLOCK) {
                        prefetch(
                            std::ptr::from_ref(slot).wrapping_add(BLOCK),
                            size_of::<Slot<E>>(),
                        );
                        if own_boards {
                            prefetch(Arc::as_ptr(slot.episode.game.board()), size_of::<E::Board>());
                        }
                    }
                    if is_first && let Some(slot) = slots.get(game + 4) {
                        slot.episode.game.prefetch(&slot.episode.seats, own_boards);
                    }
                    let episode = &mut slots[game].episode;
                    episode.advance(index + game, inputs)?;
                    if episode.has_memories() {
                        remembering.insert_if(game, true);
                    } else {
                        moving.insert_if(game, !episode.awaits_learners());
                    }
                }
                // These loops are separate, so that one game's memory arrives while others are worked
                // on.
                remembering.for_each(|game| slots[game].episode.prefetch_memories());
                for game in remembering {
                    slots[game].episode.update_memories();
                    moving.insert_if(game, !slots[game].episode.awaits_learners());
                }
                is_first = false;
            }
            Ok(())
        },
    )
}
