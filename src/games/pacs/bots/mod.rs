//! The built-in teams. A new one is a file here, declared and listed in the table below.
//!
//! Each player has a bot of its own, so team-mates share nothing but their messages.

mod doctrine;
mod greedy;
mod learned;
mod notes;
mod positioning;
mod random;
mod reports;
mod symbols;
mod tactician;
mod walker;

pub(super) use notes::{Kind, Notes};
pub(super) use positioning::Path;
pub use symbols::{Code, Voice};
pub(super) use symbols::{Mention, THINGS, Utterance};
pub(super) use walker::Walker;

use super::{Decision, View};
use crate::{Options, Result, Rng};

crate::core::strategy::strategies! {
    "random" => random::Random,
    "greedy" => greedy::Greedy,
    "tactician" => tactician::Tactician,
    "learned" => learned::Learned,
    "raider" => doctrine::Raider,
    "guardian" => doctrine::Guardian,
    "champion" => learned::Champion,
    "tactician-v1" => doctrine::Revised,
    "champion-v1" => learned::ChampionV1,
}

/// The order in which errors list them: the strongest first, and any others last.
const BY_STRENGTH: &[&str] = &[
    "champion-v1",
    "tactician-v1",
    "tactician",
    "raider",
    "guardian",
    "champion",
    "learned",
    "greedy",
    "random",
];

trait Strategy: Sized {
    fn new(options: &mut Options) -> Result<Self>;

    /// Clears the strategy's memory before each game, and for each new ghost.
    fn forget(&mut self) {}

    /// Estimates the time of a go.
    fn microseconds(&self) -> usize {
        0
    }

    /// The probability of each move, if a network decides.
    fn probabilities(&self, _view: View) -> Option<Vec<f32>> {
        None
    }

    /// Chooses a move. It is called only when the player has the go.
    fn decide(&mut self, view: View, rng: &mut Rng) -> Decision;
}

impl Bot {
    /// Whether it is a policy that draws its actions.
    pub fn is_sampling(&self) -> bool {
        self.learned().is_some_and(|team| team.sample)
    }

    #[cfg(feature = "python")]
    pub(crate) fn policies(&self) -> Vec<&crate::policy::Policy> {
        self.learned().map(|team| &*team.policy.0).into_iter().collect()
    }

    fn learned(&self) -> Option<&learned::Trained> {
        match &self.strategy {
            AnyStrategy::Learned(team)
            | AnyStrategy::Champion(team)
            | AnyStrategy::ChampionV1(team) => Some(team),
            _ => None,
        }
    }

    /// Whether it ever sends a message.
    pub(crate) fn talks(&self) -> bool {
        match &self.strategy {
            AnyStrategy::Tactician(team)
            | AnyStrategy::Raider(team)
            | AnyStrategy::Guardian(team)
            | AnyStrategy::Revised(team) => team.talk,
            AnyStrategy::Learned(team)
            | AnyStrategy::Champion(team)
            | AnyStrategy::ChampionV1(team) => team.talks(),
            AnyStrategy::Random(_) | AnyStrategy::Greedy(_) => false,
        }
    }

    /// The probability of each move, if a network decides.
    pub fn probabilities(&mut self, view: View) -> Option<Vec<f32>> {
        dispatch!(self, strategy => strategy.probabilities(view))
    }

    #[inline(always)]
    pub fn decide(&mut self, view: View) -> Decision {
        if view.is_newborn() {
            dispatch!(self, strategy => strategy.forget());
        }
        dispatch!(self, strategy => strategy.decide(view, &mut self.rng))
    }

    /// As `decide`, but not inlined. All but the busiest caller use it, which spares the binary many
    /// copies.
    #[inline(never)]
    pub fn decide_apart(&mut self, view: View) -> Decision {
        self.decide(view)
    }
}
