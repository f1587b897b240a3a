//! What a batch needs of a game. Seats, advisers, settings that vary and saving are the batch's own.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Dtype, Field, RESULT_FIELDS, Recipe, Round, Row, Rows, Seats};
use crate::replay::Replayable;
use crate::{BuiltIn, Extent, Result};

/// A game as its learners meet it. It goes in rounds, in each of which some players decide at once.
/// A step is a round that takes the learners' actions, and those that follow until they are needed again.
///
/// What a batch needs of a game. A learner is also called an agent: its index is its row in the arrays,
/// and it may control several players.
pub trait Environment: Replayable {
    type Bot: BuiltIn;
    /// One decision of an `Agent`.
    type Answer: Copy + Send + Sync;
    type Encoding: Encoding<Self>;
    type Assistant: Assistant;
    /// An option that a `Player::Team` sets for each member, such as whether its messages are muted.
    type MemberOption: Copy + Default + Send + Sync;

    const REWARDS: &[&str];
    const RESULTS: [&str; RESULT_FIELDS];
    /// The names of the statuses, which the first number of a result indexes.
    const STATUSES: &[&str];
    const COUNTS: &[&str] = &[];
    /// The name of a reward that each of an agent's players earns for itself, if the game has one.
    const OWN_REWARD: Option<&str> = None;
    /// Whether a forfeit fixes the result. The other sides still play on, since one that fails too has not won.
    const FORFEIT_SETTLES: bool = true;
    /// Whether it is played by two teams, whose players alternate. Only then may the sides be swapped, or a
    /// lineup hold a `Player::Team`. An `agent` below is then the agent's side.
    const TEAMS: bool = false;

    /// A range that includes every player who decides in the next round.
    fn deciders(&self) -> Range<usize>;

    /// Plays one round, or nothing if the game is over. If it fails, the game has not changed.
    fn play_round(&mut self, round: Round<Self>) -> Result<()>;

    /// What an agent has earned of one of `REWARDS`, give or take a constant. A step pays its change.
    /// Only the first accrues during play: the others are asked for once the agent's game has ended.
    fn reward(&self, reward: usize, agent: usize) -> f64;

    fn result(&self, agent: usize) -> [i64; RESULT_FIELDS];

    /// Whether the viewer, who is among the `deciders`, has anything to decide.
    fn decides(_: Self::View<'_>) -> bool {
        true
    }

    /// Whether a step ends at this position. It must be true in a game that is over.
    fn awaits_learners(&self, _: &Self::Encoding, _agents: usize, seats: &Seats<Self>) -> bool {
        self.is_over() || self.deciders().any(|player| seats.is_learner(player))
    }

    /// The player whose view an agent is shown.
    #[inline(always)]
    fn observer(&self, agent: usize, _: &Seats<Self>) -> Option<usize> {
        Some(agent)
    }

    #[inline(always)]
    fn has_ended(&self, _agent: usize) -> bool {
        self.is_over()
    }

    /// Names each side that the rules have put out in the last round, with the reason.
    fn disqualified(&self, _: impl FnMut(usize, String)) {}

    /// Which member of a `Player::Team` decides for a player.
    fn member(_player: usize) -> usize {
        0
    }

    /// Shows the next round's deciders' views to assistants that remember. It may be called more than once
    /// for a position.
    fn update_memories(&self, _: &mut Seats<Self>) {}

    /// Calls `add` with what an event adds to the agents' counts.
    fn count(_: Self::Event, _add: impl FnMut(Count)) {}

    /// Calls `add` with what the last round adds to `OWN_REWARD`, and with the players that it removed.
    fn credit(&self, _: &Seats<Self>, _add: impl FnMut(Count)) {}

    /// Describes the arrays of the info and the state, for games of up to this size.
    fn schema(_: Extent, _: &Recipe<Self>) -> Schema {
        let state = Field::new("state", Dtype::Float32, &[0]);
        Schema { members: None, details: Vec::new(), state, arrays: Vec::new() }
    }

    /// Writes `Schema::details`, which begin at the column `first`.
    fn write_details(&self, _agents: usize, _: &Seats<Self>, _first: usize, _into: Row) {}

    /// Writes the whole game, hidden parts included.
    fn export(&self, _: Export, _: &Extent, _into: Row) {}

    /// Lets bots that are faster together make the decisions that they are about to be asked for,
    /// with the same results.
    fn decide_ahead<'a>(_: impl Iterator<Item = (&'a mut Self::Bot, Self::View<'a>)>) {}

    /// Hints at the memory outside the game that its next round will read. The batch has already asked for
    /// the game itself, and for the front of a board that is the game's own.
    fn prefetch(&self, _: &Seats<Self>, _owns_board: bool) {}
}

/// A helper in the seat of a learner or a policy. It makes the decisions that their actions leave open,
/// or keeps their memory.
pub trait Assistant: Clone + Send + Sync + Serialize + DeserializeOwned + 'static {
    /// Whether any encoding has `ActionSpec::has_memory`.
    const REMEMBERS: bool = false;

    /// Forgets the last game, as `BuiltIn::start` does.
    fn start(&mut self, _seed: u64, _seat: usize) {}

    /// Prefetches the memory that `Environment::update_memories` is about to read.
    fn prefetch(&self) {}

    /// Whether one assistant can be cloned into the other without allocating.
    fn is_like(&self, _: &Self) -> bool {
        true
    }
}

impl Assistant for () {}

/// How a learner or a policy sees a game and acts in it.
pub trait Encoding<E: Environment>: Send + Sync {
    /// The arrays of an observation.
    fn fields(&self, extent: Extent) -> Vec<Field>;

    fn action_spec(&self) -> ActionSpec<E::Assistant>;

    /// Writes every element of a row for each view. `None` is an agent that has nothing to see.
    /// `memories` has each viewer's assistant. It is empty without `ActionSpec::has_memory`, or without a past.
    fn observe(
        &self,
        views: &[Option<E::View<'_>>],
        memories: &[Option<&E::Assistant>],
        extent: &Extent,
        into: Rows,
    );

    /// Writes the action nearest to what the bot would do. `action` arrives zeroed.
    fn advise(
        &self,
        asked: Option<(&mut E::Bot, E::View<'_>)>,
        assistant: Option<&E::Assistant>,
        action: &mut [i64],
    );

    /// What is lost when this bot's decisions are given as actions, if anything.
    fn loss_in_advice(&self, _: &E::Bot) -> Option<String> {
        None
    }

    fn needs_action(&self, view: E::View<'_>, _: Option<&E::Assistant>) -> bool {
        E::decides(view)
    }

    /// Refuses an action, which lies in the action space, before any game of the batch moves.
    fn check(&self, _: E::View<'_>, _action: &[i64]) -> Result<()> {
        Ok(())
    }
}

/// What a batch must know of an encoding's actions. The batch asks for it once.
pub struct ActionSpec<A> {
    /// The size of each part of an action.
    pub sizes: &'static [i64],
    /// For each player, the index of the lineup entry that decides for it. Empty entries do not count.
    pub lineup_entries: [u8; 256],
    /// The assistant of which each player gets a copy.
    pub assistant: Option<A>,
    /// Observations come from what the assistant remembers of the player's views.
    pub has_memory: bool,
    /// Actions are needed only in the first round of a step, when no game has moved yet.
    pub acts_only_first: bool,
    /// `Encoding::check` may refuse an action.
    pub is_strict: bool,
}

impl<A> ActionSpec<A> {
    /// A spec in which each player has its own lineup entry, and no assistant.
    pub fn new(sizes: &'static [i64]) -> Self {
        Self {
            sizes,
            lineup_entries: std::array::from_fn(|player| player as u8),
            assistant: None,
            has_memory: false,
            acts_only_first: false,
            is_strict: false,
        }
    }
}

pub struct Schema {
    /// How many players an agent has, if it is a team.
    pub members: Option<usize>,
    /// What the full info holds after the result and the counts.
    pub details: Vec<Field>,
    /// One row of floats, for a centralised critic.
    pub state: Field,
    pub arrays: Vec<Field>,
}

/// Chooses one of the forms in which a `Schema` shows the whole game.
#[derive(Clone, Copy)]
pub enum Export {
    State,
    Arrays,
}

/// What an event adds to one of an agent's counts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Count {
    pub agent: u8,
    /// An index into `Environment::COUNTS`, or one of the two kinds that follow those.
    pub kind: u8,
    /// The index of the player, among those that the agent controls.
    pub member: u8,
    pub amount: i64,
}

impl Count {
    /// The kind of count that holds tenths of `Environment::OWN_REWARD`. Integers add up exactly.
    pub const fn own_tenths<E: Environment>() -> u8 {
        E::COUNTS.len() as u8
    }

    /// The kind of count that says that a player was removed, so that a new one may take its slot.
    pub const fn removal<E: Environment>() -> u8 {
        Self::own_tenths::<E>() + 1
    }
}
