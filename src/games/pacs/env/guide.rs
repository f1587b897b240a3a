//! The assistant of a learner or a policy.

use serde::{Deserialize, Serialize};

use crate::BuiltIn;
use crate::batch::Assistant;
use crate::core::clone_in_place;
use crate::core::processor::prefetch;
use crate::games::pacs::Bot;
use crate::games::pacs::bots::Walker;

#[derive(Debug, Serialize, Deserialize)]
pub struct Guide {
    /// The memory of a player that chooses destinations.
    pub(super) walker: Option<Box<Walker>>,
    /// Plays the roles that a policy has not learned.
    pub(super) fallback: Option<Box<Bot>>,
}

clone_in_place!(Guide { walker, fallback });

impl Assistant for Guide {
    const REMEMBERS: bool = true;

    fn start(&mut self, seed: u64, seat: usize) {
        self.walker.iter_mut().for_each(|walker| walker.forget());
        self.fallback.iter_mut().for_each(|bot| bot.start(seed, seat));
    }

    #[inline(always)]
    fn prefetch(&self) {
        // The spots of a walker's notes lie at its front.
        self.walker.iter().for_each(|walker| prefetch(&raw const **walker, 8 * 64));
    }

    fn is_like(&self, other: &Self) -> bool {
        let parts = |guide: &Self| (guide.walker.is_some(), guide.fallback.is_some());
        parts(self) == parts(other)
    }
}
