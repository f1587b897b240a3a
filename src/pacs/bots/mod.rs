//! The built-in teams. A new one is a file here, and a line in the table below.
//!
//! Each player has a bot of its own, so team-mates share nothing but their messages.

mod code;
mod footing;
mod notes;

use super::{Decision, View};
use crate::{Chance, Options, Result};

crate::strategy::strategies! {
    "random" => random::Random,
    "greedy" => greedy::Greedy,
    "tactician" => tactician::Tactician,
    "learned" => learned::Learned,
}

trait Strategy: Sized {
    fn new(options: &mut Options) -> Result<Self>;

    /// Called before each game, and for each new ghost.
    fn forget(&mut self) {}

    /// Called only when the player has the go.
    fn decide(&mut self, view: View, chance: &mut Chance) -> Decision;
}

impl Bot {
    #[inline(always)]
    pub fn decide(&mut self, view: View) -> Decision {
        if view.is_newborn() {
            dispatch!(self, mind => mind.forget());
        }
        dispatch!(self, mind => mind.decide(view, &mut self.chance))
    }
}
