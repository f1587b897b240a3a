//! What a batch needs of a game. Seats, advisers, settings that vary and saving are the batch's own.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Field, RESULT_FIELDS, Round, Row, Seats};
use crate::replay::Replayable;
use crate::{BuiltIn, Extent, Result};

/// A game as its learners meet it. It goes in rounds, in each of which some players decide at once.
/// A step is a round that takes the learners' actions, and those that follow until they are needed again.
pub trait Episode: Replayable + Scoring + Inspect {
    type Bot: BuiltIn;
    /// An agent from outside the crate, which is asked about one view at a time.
    type Guest: ?Sized + Send + Sync;
    type Encoding: Encoding<Self>;

    /// Which entry of the lineup decides for a player. Empty entries do not count.
    fn entry_of(learners: &Self::Encoding, player: usize) -> usize;

    /// No other player decides in the next round.
    fn deciders(&self) -> Range<usize>;

    /// If it fails, the game has not changed.
    fn play_round(&mut self, round: &mut Round<Self>) -> Result<()>;

    /// Whether a step ends here.
    fn awaits_learners(
        &self,
        learners: &Self::Encoding,
        agents: usize,
        seats: &Seats<Self>,
    ) -> bool;

    /// The player whose view an agent is shown.
    fn observer(&self, agent: usize, seats: &Seats<Self>) -> Option<usize>;

    /// Announces that this game's step comes soon.
    fn prefetch(&self);

    /// The players whose bots will probably be asked in the coming step.
    fn deciding_soon(&self) -> Range<usize> {
        self.deciders()
    }

    /// Announces the step to the tables of a board that is this game's own.
    fn prefetch_board(&self);

    /// The same for the observation that follows the step.
    fn prefetch_observed_board(&self) {}

    /// Whether this bot decides faster together with others.
    fn decides_ahead(_: &Self::Bot) -> bool {
        false
    }

    /// Lets such bots make the decisions that they are about to be asked for, with the same results.
    fn decide_ahead<'a>(_: impl Iterator<Item = (&'a mut Self::Bot, Self::View<'a>)>) {}
}

/// How a learner or a policy sees a game and acts in it.
pub trait Encoding<E: Episode>: Send + Sync {
    fn fields(&self, extent: Extent) -> Vec<Field>;

    fn action_sizes(&self) -> &'static [i64];

    /// Without a view, the observation of an agent that has nothing to see.
    fn observe(&self, view: Option<E::View<'_>>, extent: &Extent, into: Row);

    fn needs_action(&self, view: E::View<'_>) -> bool;

    /// Whether actions are needed only in the first round of a step, when no game has moved yet.
    fn acts_only_first(&self) -> bool {
        false
    }

    /// A bot that decides what the actions leave open.
    fn assistant(&self) -> Option<&E::Bot> {
        None
    }

    /// Writes the action nearest to what the bot would do. `action` arrives zeroed.
    fn advise(&self, asked: Option<(&mut E::Bot, E::View<'_>)>, action: &mut [i64]);

    /// Whether `check` has anything to say.
    fn is_strict(&self) -> bool {
        false
    }

    /// Refuses an action, which lies in the action space, before any game of the batch moves.
    fn check(&self, _: E::View<'_>, _action: &[i64]) -> Result<()> {
        Ok(())
    }
}

/// What an event adds to one of an agent's counts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Count {
    pub agent: u8,
    /// An index into `Scoring::COUNTS`.
    pub kind: u8,
    /// Which of the agent's players.
    pub member: u8,
    pub amount: i64,
}

/// What an agent is paid and told.
pub trait Scoring: crate::Rules {
    const REWARDS: &[&str];
    const COUNTS: &[&str];
    const RESULTS: [&str; RESULT_FIELDS];
    /// What the first number of a result stands for.
    const STATUSES: &[&str];

    fn has_ended(&self, agent: usize) -> bool;

    /// What an agent has earned of one of `REWARDS`, give or take a constant. A step pays its change.
    fn earned(&self, reward: usize, agent: usize) -> f64;

    fn result(&self, agent: usize) -> [i64; RESULT_FIELDS];

    fn count(event: Self::Event, add: impl FnMut(Count));

    /// How many players an agent has, if it is a team.
    fn members(_: Extent) -> Option<usize> {
        None
    }

    /// The rest of the full info.
    fn detail_fields(extent: Extent, agents: usize) -> Vec<Field>;

    /// `first` is the column of the first of `detail_fields`.
    fn write_details(&self, agents: usize, seats: &Seats<Self>, first: usize, into: Row)
    where
        Self: Episode;
}

/// The whole of a game as arrays, hidden parts included.
pub trait Inspect {
    /// One row of floats, for a centralised critic. Its one label holds their bounds.
    fn state_field(extent: Extent) -> Field;

    fn write_state(&self, extent: &Extent, into: &mut [f32]);

    fn array_fields(extent: Extent) -> Vec<Field>;

    fn write_arrays(&self, extent: &Extent, into: Row);
}
