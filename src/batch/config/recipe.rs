//! A configuration as its caller gives it.

use std::any::Any;

use crate::batch::{Agent, Environment, Policy, Referee};
use crate::{Deck, Number, OneOf};

/// Who decides for a player or a team.
pub enum Player<E: Environment> {
    /// Nobody sits here, so the game has one side fewer.
    Empty,
    /// The caller of `step`.
    Learner,
    Bot(E::Bot),
    Agent(Box<dyn Agent<E>>),
    Policy(Box<Policy<E>>),
    /// A team of bots, agents and policies, indexed by `Environment::member`.
    Team(Vec<(Player<E>, E::MemberOption)>),
}

impl<E: Environment> Player<E> {
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    /// Returns who decides for this player of the game.
    #[inline(always)]
    pub(crate) fn member(&self, player: usize) -> (&Self, E::MemberOption) {
        match self {
            Self::Team(members) if E::TEAMS => {
                let (member, member_option) = &members[E::member(player)];
                (member, *member_option)
            }
            _ => (self, E::MemberOption::default()),
        }
    }

    /// The members of a team. Any other player is its own single member.
    pub(crate) fn members(&self) -> impl Iterator<Item = &Self> {
        let members = if let Self::Team(members) = self { &members[..] } else { &[] };
        members.iter().map(|(member, _)| member).chain(members.is_empty().then_some(self))
    }
}

/// A configuration that nobody has checked yet.
pub struct Recipe<E: Environment> {
    pub boards: OneOf<Deck<E::Board>>,
    /// The rules' settings, by their index in `Numbers::KINDS`. Those left out keep their defaults.
    pub numbers: Vec<(usize, OneOf<Number>)>,
    pub lineup: Vec<OneOf<Player<E>>>,
    /// Whether the two teams swap their entries of the lineup, so that the learner plays the second
    /// side.
    pub swapped: OneOf<bool>,
    /// The number of learners in each game.
    pub agents: usize,
    pub encoding: E::Encoding,
    /// Weights over the rewards and the counts of the `Environment`.
    pub reward: Vec<(String, f64)>,
    pub full_info: bool,
    /// With a referee, an agent or policy that fails forfeits its game. Only whole games have one.
    pub referee: Option<Box<Referee>>,
    /// The caller's own description of the recipe. The batch only hands it back.
    pub origin: Box<dyn Any + Send + Sync>,
}

impl<E: Environment> Recipe<E> {
    pub fn has_own_reward(&self) -> bool {
        self.reward.iter().any(|(name, _)| Some(name.as_str()) == E::OWN_REWARD)
    }
}
