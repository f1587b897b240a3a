//! The built-in strategies. A new one is a file here, and a line in the table below.

mod detour;
mod futures;
mod habit;
mod outlook;
mod paths;
mod race;
mod reserves;

pub use reserves::auto_trade;

use super::{Direction, Rates, Trade, View};
use crate::{Chance, Options, Result};

crate::strategy::strategies! {
    "random" => random::Random,
    "greedy" => greedy::Greedy,
    "planner" => planner::Planner,
    "search" => search::Search,
    "learned" => learned::Learned,
}

trait Strategy: Sized {
    fn new(options: &mut Options) -> Result<Self>;

    /// Called before each game.
    fn forget(&mut self) {}

    /// Called only when the player has a legal move.
    fn choose_move(&mut self, view: View, chance: &mut Chance) -> Direction;

    fn choose_trade(&mut self, view: View, rates: &Rates, _chance: &mut Chance) -> Trade {
        auto_trade(view, rates)
    }
}

impl Bot {
    #[inline(always)]
    pub fn choose_move(&mut self, view: View) -> Direction {
        if view.legal_moves().is_empty() {
            return Direction::West;
        }
        dispatch!(self, mind => mind.choose_move(view, &mut self.chance))
    }

    #[inline(always)]
    pub fn choose_trade(&mut self, view: View, rates: &Rates) -> Trade {
        dispatch!(self, mind => mind.choose_trade(view, rates, &mut self.chance))
    }
}
