//! A configuration as its caller gives it.

use std::any::Any;

use crate::batch::{Agent, Environment, Policy, Referee};
use crate::{Deck, Number, OneOf};

/// Who decides for a player or a team.
pub enum Player<E: Environment> {
    /// The game has one side fewer.
    Empty,
    /// Whoever steps the batch.
    Learner,
    Bot(E::Bot),
    Agent(Box<dyn Agent<E>>),
    Policy(Box<Policy<E>>),
    /// Bots, agents and policies, by `Environment::member`.
    Team(Vec<(Player<E>, E::Manner)>),
}

impl<E: Environment> Player<E> {
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    /// Who decides for this player of the game.
    #[inline(always)]
    pub(crate) fn member(&self, player: usize) -> (&Self, E::Manner) {
        match self {
            Self::Team(members) if E::TEAMS => {
                let (member, manner) = &members[E::member(player)];
                (member, *manner)
            }
            _ => (self, E::Manner::default()),
        }
    }

    /// A team's members, or else itself.
    pub(crate) fn members(&self) -> impl Iterator<Item = &Self> {
        let members = if let Self::Team(members) = self { &members[..] } else { &[] };
        members.iter().map(|(member, _)| member).chain(members.is_empty().then_some(self))
    }
}

/// A configuration that nobody has checked yet.
pub struct Recipe<E: Environment> {
    pub boards: OneOf<Deck<E::Board>>,
    /// By their index in `Numbers::KINDS`. Those left out keep their defaults.
    pub numbers: Vec<(usize, OneOf<Number>)>,
    pub lineup: Vec<OneOf<Player<E>>>,
    /// Whether each of two teams is played by the other's entries of the lineup.
    pub swapped: OneOf<bool>,
    /// Learners in each game.
    pub agents: usize,
    pub encoding: E::Encoding,
    /// Weights over the rewards and the counts of the `Environment`.
    pub reward: Vec<(String, f64)>,
    pub full_info: bool,
    /// With one, an outside player that fails forfeits its game. It is only for whole games.
    pub referee: Option<Box<Referee>>,
    /// Whatever the caller wants to find again.
    pub origin: Box<dyn Any + Send + Sync>,
}

impl<E: Environment> Recipe<E> {
    pub fn has_own_reward(&self) -> bool {
        self.reward.iter().any(|(name, _)| Some(name.as_str()) == E::OWN_REWARD)
    }
}
