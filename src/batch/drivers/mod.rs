//! The three loops over `Episode::advance`.

mod pausing;
mod plain;
mod whole_games;

use std::sync::Arc;

pub(super) use pausing::{Stage, Until};
pub use whole_games::{Finished, Live, Review, play_out};

use super::config::Requirements;
use super::output::observe;
use super::slot::Slot;
use super::{Autoreset, Buffers, Config, Environment, Layout};
use crate::Result;

/// Games go through each phase of a step this many at a time: few enough to stay in the nearest cache.
const BLOCK: usize = 32;

/// What is the same for all games in one step.
struct Step<'a, E: Environment> {
    /// The configuration of the games that start in this step.
    config: &'a Arc<Config<E>>,
    layout: &'a Layout,
    autoreset: Autoreset,
    most_steps: u32,
    needs: Requirements,
}

impl<E: Environment> Step<'_, E> {
    /// Lets the slow bots of these games decide together, before the step's first round.
    #[inline(always)]
    fn decide_ahead(&self, slots: &mut [Slot<E>]) {
        // This is not inlined, since its large stack frame would slow a batch of one game.
        #[inline(never)]
        fn decide<E: Environment>(slots: &mut [Slot<E>]) {
            let episodes = slots.iter_mut().map(|slot| &mut slot.episode);
            let going_on = episodes.filter(|episode| !episode.progress.is_over);
            E::decide_ahead(going_on.flat_map(|episode| episode.bots_to_decide()));
        }
        if self.needs.slow_bots {
            decide(slots);
        }
    }

    /// With same-step autoreset, writes the last position of a game that has ended, and deals the next.
    /// Returns whether it did.
    #[inline(always)]
    fn replace_if_over(&self, slot: &mut Slot<E>, row: usize, into: &mut Buffers) -> Result<bool> {
        let is_replaced = self.autoreset == Autoreset::SameStep && slot.episode.progress.is_over;
        if is_replaced {
            if let Some(finals) = &mut into.finals {
                observe(std::slice::from_ref(slot), row, self.layout, finals);
            }
            slot.deal(self.config, None)?;
        }
        Ok(is_replaced)
    }
}
