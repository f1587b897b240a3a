//! Players from outside the crate that are shown views, and what becomes of any outside player that fails.

use crate::batch::{Config, Environment};
use crate::core::error::{Error, Result, invalid};
use crate::replay::Forfeit;

/// Identifies a game, so that an agent can keep a memory for each.
#[derive(Clone, Copy)]
pub struct GameId {
    /// The game's slot in the batch.
    pub index: usize,
    /// How many games have been dealt in that slot.
    pub deal: u32,
}

pub trait Agent<E: Environment>: Send + Sync {
    /// Returns an answer for each view. If the whole call fails, each half of the views is asked again.
    fn answer(&self, asked: &[(GameId, E::View<'_>)]) -> Result<Vec<Result<E::Answer>>>;

    /// `Some` if the agent is asked once for all the games that wait for it. Agents with one id share
    /// that call.
    fn batch_id(&self) -> Option<usize>;
}

/// Gets a side and its player's error. It gives the reason for a forfeit, or an error that ends all games.
pub type Referee = dyn Fn(usize, Error) -> Result<String> + Send + Sync;

/// A game's forfeits and pending answers. Few games have any, so they are boxed apart from the seats.
#[derive(Clone)]
pub(in crate::batch) struct ExternalState<E: Environment> {
    pub forfeits: Vec<Forfeit>,
    /// The game as it stood at the first forfeit, if a forfeit fixes the result.
    pub settled: Option<E>,
    /// The answers of batched agents for the next round, each with its player.
    pub answers: Vec<(usize, E::Answer)>,
}

impl<E: Environment> Default for ExternalState<E> {
    fn default() -> Self {
        Self { forfeits: Vec::new(), settled: None, answers: Vec::new() }
    }
}

impl<E: Environment> ExternalState<E> {
    pub fn has_forfeited(&self, side: usize) -> bool {
        self.forfeits.iter().any(|forfeit| forfeit.side == side)
    }

    /// Records a forfeit. A side that has forfeited before keeps its first reason.
    pub fn forfeit(&mut self, side: usize, reason: String) {
        if !self.has_forfeited(side) {
            self.forfeits.push(Forfeit { side, reason });
        }
    }
}

impl<E: Environment> Config<E> {
    #[inline(always)]
    pub(super) fn side_of(&self, player: usize) -> usize {
        self.actions.lineup_entries[player].into()
    }

    /// Asks the referee why a player that has failed forfeits. Without a referee, it returns the error.
    pub(super) fn reason_for(&self, player: usize, error: Error) -> Result<String> {
        match &self.recipe.referee {
            Some(referee) => referee(self.side_of(player), error),
            None => Err(error),
        }
    }
}

/// An agent whose turn it is to answer.
pub struct AgentSeat<'a, E: Environment> {
    pub(super) agent: &'a dyn Agent<E>,
    pub(super) config: &'a Config<E>,
    pub(super) external_state: &'a mut Option<Box<ExternalState<E>>>,
    pub(super) game: GameId,
    pub(super) player: usize,
}

impl<E: Environment> AgentSeat<'_, E> {
    /// Asks the agent. `None` means that it has failed, and forfeits.
    #[inline(never)]
    pub fn ask(self, view: E::View<'_>) -> Result<Option<E::Answer>> {
        let Self { agent, config, external_state, game, player } = self;
        if let Some(ExternalState { answers, .. }) = external_state.as_deref_mut()
            && let Some(index) = answers.iter().position(|(asked, _)| *asked == player)
        {
            return Ok(Some(answers.swap_remove(index).1));
        }
        let answer = agent.answer(&[(game, view)]).and_then(|mut answers| {
            answers.pop().ok_or_else(|| invalid!("an agent must answer every view"))?
        });
        answer.map(Some).or_else(|error| {
            let reason = config.reason_for(player, error)?;
            external_state.get_or_insert_default().forfeit(config.side_of(player), reason);
            Ok(None)
        })
    }
}
