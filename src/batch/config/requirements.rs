//! What a step must be ready for, which decides how it is run.

use super::{Config, Player};
use crate::batch::Environment;
use crate::{BuiltIn, OneOf};

/// A step that may last longer than this listens for an interrupt.
const LONG_STEP_MICROSECONDS: usize = 300_000;
/// To be interrupted, a step must first copy each game. That is lost in the noise only beside bots as
/// slow as this, so a step of quicker games always runs to its end.
const SLOW_GAME_MICROSECONDS: usize = 25;

#[derive(Clone, Copy, Default)]
pub(in crate::batch) struct Requirements {
    /// The encoding checks the learners' actions.
    pub checks: bool,
    /// Something reads the counts of events.
    pub counts: bool,
    /// Some player is an `Agent`.
    pub callbacks: bool,
    /// Some player is asked once for all the games that wait for it.
    pub policies: bool,
    /// Some bot takes a microsecond or more.
    pub slow_bots: bool,
    pub interrupts: bool,
    /// A step can fail after some games have moved.
    pub undo: bool,
}

impl Requirements {
    pub fn union(self, other: Self) -> Self {
        Self {
            checks: self.checks | other.checks,
            counts: self.counts | other.counts,
            callbacks: self.callbacks | other.callbacks,
            policies: self.policies | other.policies,
            slow_bots: self.slow_bots | other.slow_bots,
            interrupts: self.interrupts | other.interrupts,
            undo: self.undo | other.undo,
        }
    }

    /// Whether a step calls code from outside the crate, which may fail.
    pub fn calls_out(self) -> bool {
        self.policies | self.undo
    }
}

/// The choices of an entry that a game can get. One of weight zero is never drawn, but a set position
/// with more players may need it, where the entry has no other.
fn possible<E: Environment>(entry: &OneOf<Player<E>>) -> impl Iterator<Item = &Player<E>> {
    entry.drawable_among(|player| !player.is_empty())
}

impl<E: Environment> Config<E> {
    pub(in crate::batch) fn requirements(&self, games: usize) -> Requirements {
        let (checks, counts) = (self.actions.is_strict, self.counts_events);
        let mut needs = Requirements { checks, counts, ..Requirements::default() };
        let mut microseconds = 0;
        for entry in &self.recipe.lineup {
            let mut slowest = 0;
            for player in possible(entry).flat_map(Player::members) {
                match player {
                    Player::Empty | Player::Learner | Player::Team(_) => {}
                    Player::Bot(bot) => slowest = bot.microseconds().max(slowest),
                    Player::Agent(agent) => {
                        (needs.callbacks, needs.undo) = (true, true);
                        needs.policies |= agent.batch_id().is_some();
                    }
                    Player::Policy(policy) => {
                        needs.policies = true;
                        needs.undo |= !policy.actions.acts_only_first;
                    }
                }
            }
            microseconds += slowest;
        }
        microseconds *= self.members(self.extent);
        needs.slow_bots = microseconds > 0;
        needs.interrupts = microseconds >= SLOW_GAME_MICROSECONDS
            && microseconds.saturating_mul(games) > LONG_STEP_MICROSECONDS;
        needs.undo |= needs.interrupts;
        needs
    }
}
