//! Players from outside the crate that are shown views, and what becomes of any outside player that fails.

use crate::batch::{Config, Environment};
use crate::core::error::{Error, Result, invalid};
use crate::replay::Forfeit;

/// Tells an agent's games apart.
#[derive(Clone, Copy)]
pub struct GameId {
    /// The place in the batch.
    pub index: usize,
    /// How many games have been dealt there.
    pub deal: u32,
}

pub trait Agent<E: Environment>: Send + Sync {
    /// An answer for each view. An error of the whole call has its halves asked again.
    fn answer(&self, asked: &[(GameId, E::View<'_>)]) -> Result<Vec<Result<E::Answer>>>;

    /// If it is to be asked once for all the games that wait for it: the id of those that share that call.
    fn batch_id(&self) -> Option<usize>;
}

/// Gets a side and its player's error. It gives the reason for a forfeit, or an error that ends all games.
pub type Referee = dyn Fn(usize, Error) -> Result<String> + Send + Sync;

/// What few games need, and so lies apart from their seats.
#[derive(Clone)]
pub(in crate::batch) struct Proceedings<E: Environment> {
    pub forfeits: Vec<Forfeit>,
    /// The game as it stood at the first forfeit, where that settles it.
    pub settled: Option<E>,
    /// For the next round, by player, from agents that answer for many games at once.
    pub answers: Vec<(usize, E::Answer)>,
}

impl<E: Environment> Default for Proceedings<E> {
    fn default() -> Self {
        Self { forfeits: Vec::new(), settled: None, answers: Vec::new() }
    }
}

impl<E: Environment> Proceedings<E> {
    pub fn has_forfeited(&self, side: usize) -> bool {
        self.forfeits.iter().any(|forfeit| forfeit.side == side)
    }

    /// A side keeps its first reason.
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

    /// Why a player that has failed forfeits. Without a referee, its error is the caller's.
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
    pub(super) proceedings: &'a mut Option<Box<Proceedings<E>>>,
    pub(super) game: GameId,
    pub(super) player: usize,
}

impl<E: Environment> AgentSeat<'_, E> {
    /// `None` if it forfeits now.
    #[inline(never)]
    pub fn ask(self, view: E::View<'_>) -> Result<Option<E::Answer>> {
        let Self { agent, config, proceedings, game, player } = self;
        if let Some(Proceedings { answers, .. }) = proceedings.as_deref_mut()
            && let Some(index) = answers.iter().position(|(asked, _)| *asked == player)
        {
            return Ok(Some(answers.swap_remove(index).1));
        }
        let answer = agent.answer(&[(game, view)]).and_then(|mut answers| {
            answers.pop().ok_or_else(|| invalid!("an agent must answer every view"))?
        });
        answer.map(Some).or_else(|error| {
            let reason = config.reason_for(player, error)?;
            proceedings.get_or_insert_default().forfeit(config.side_of(player), reason);
            Ok(None)
        })
    }
}
