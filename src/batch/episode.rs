use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Layout, Observation, Outcomes};
use crate::Result;

/// One game as its learners meet it, opponents included. This is all that a batch needs of a game.
pub trait Episode: Clone + Send + Sync + 'static {
    /// What all games of a batch share.
    type Config: Send + Sync;
    type Saved: Serialize + DeserializeOwned;
    /// A built-in strategy that looks over the learners' shoulders.
    type Adviser: Clone + Send + Sync + Serialize + DeserializeOwned;

    fn layout(config: &Self::Config) -> Layout;

    /// Roughly what one game takes, to refuse a batch that cannot fit.
    fn heap_bytes(config: &Self::Config) -> usize;

    /// Whether outside agents play. They alone can make `start` and `step` fail.
    fn has_guests(config: &Self::Config) -> bool;

    /// `table` is the game's index in its batch.
    fn new(config: &Self::Config, table: usize) -> Result<Self>;

    /// From now on, keeps what a replay of each game needs.
    fn record(&mut self);

    fn start(&mut self, config: &Self::Config, seed: u64) -> Result<()>;

    /// Whether `check` has anything to say.
    fn is_strict(_: &Self::Config) -> bool {
        false
    }

    /// Refuses actions, which lie in the action space, before any game of the batch moves.
    fn check(&self, _: &Self::Config, _actions: &[i64]) -> Result<()> {
        Ok(())
    }

    /// Announces that this game's step comes soon.
    fn prefetch(&self);

    /// `outcomes` arrives zeroed.
    fn step(&mut self, config: &Self::Config, actions: &[i64], outcomes: Outcomes) -> Result<()>;

    fn is_over(&self, config: &Self::Config) -> bool;

    /// Returns whether the agent takes part in the next step.
    fn observe(&self, config: &Self::Config, agent: usize, into: Observation) -> bool;

    fn adviser(config: &Self::Config, strategy: &str) -> Result<Self::Adviser>;

    fn start_adviser(adviser: &mut Self::Adviser, seed: u64);

    /// `actions` arrives zeroed.
    fn advise(&self, config: &Self::Config, adviser: &mut Self::Adviser, actions: &mut [i64]);

    fn save(&self) -> Self::Saved;

    fn restore(&mut self, config: &Self::Config, saved: Self::Saved) -> Result<()>;
}
