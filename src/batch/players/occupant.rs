//! Who sits in a seat, with all that it remembers of its game.

use serde::{Deserialize, Serialize};

use crate::BuiltIn;
use crate::batch::{Assistant, Environment, Player};

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(in crate::batch) enum Occupant<E: Environment> {
    Bot(E::Bot),
    Learner(Option<E::Assistant>),
    /// An agent or a policy.
    External(Option<E::Assistant>),
}

impl<E: Environment> Occupant<E> {
    /// Makes the occupant for this player, and reuses a spare's memory if one fits. `learners` is the
    /// learners' assistant.
    pub fn new(
        player: &Player<E>,
        learners: Option<&E::Assistant>,
        spares: &mut Vec<Self>,
    ) -> Self {
        let mut assistant = |model: Option<&E::Assistant>| {
            let model = model?;
            let is_like = |spare: &Self| spare.assistant().is_some_and(|it| it.is_like(model));
            match take(spares, is_like) {
                Some(Self::Learner(Some(spare)) | Self::External(Some(spare))) => {
                    Some(renewed(spare, model))
                }
                _ => Some(model.clone()),
            }
        };
        match player {
            Player::Learner => Self::Learner(assistant(learners)),
            Player::Policy(policy) => Self::External(assistant(policy.actions.assistant.as_ref())),
            Player::Agent(_) | Player::Empty | Player::Team(_) => Self::External(None),
            Player::Bot(model) => {
                let is_like =
                    |spare: &Self| matches!(spare, Self::Bot(it) if it.name() == model.name());
                match take(spares, is_like) {
                    Some(Self::Bot(spare)) => Self::Bot(renewed(spare, model)),
                    _ => Self::Bot(model.clone()),
                }
            }
        }
    }

    /// Whether the occupant owns heap memory that is worth keeping as a spare.
    pub fn has_memory(&self) -> bool {
        !matches!(self, Self::Learner(None) | Self::External(None))
    }

    #[inline(always)]
    pub fn assistant(&self) -> Option<&E::Assistant> {
        match self {
            Self::Bot(_) => None,
            Self::Learner(assistant) | Self::External(assistant) => assistant.as_ref(),
        }
    }

    #[inline(always)]
    pub fn assistant_mut(&mut self) -> Option<&mut E::Assistant> {
        match self {
            Self::Bot(_) => None,
            Self::Learner(assistant) | Self::External(assistant) => assistant.as_mut(),
        }
    }

    #[inline]
    pub fn start(&mut self, seed: u64, player: usize) {
        match self {
            Self::Bot(bot) => bot.start(seed, player),
            _ => self.assistant_mut().into_iter().for_each(|it| it.start(seed, player)),
        }
    }

    /// Whether the two occupants differ at most in what they remember.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bot(own), Self::Bot(other)) => own.name() == other.name(),
            (Self::Learner(own), Self::Learner(other))
            | (Self::External(own), Self::External(other)) => match (own, other) {
                (Some(own), Some(other)) => own.is_like(other),
                _ => own.is_none() && other.is_none(),
            },
            _ => false,
        }
    }
}

fn take<T>(spares: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
    spares.iter().position(is_wanted).map(|index| spares.swap_remove(index))
}

fn renewed<T: Clone>(mut spare: T, model: &T) -> T {
    spare.clone_from(model);
    spare
}

impl<E: Environment> Clone for Occupant<E> {
    fn clone(&self) -> Self {
        match self {
            Self::Bot(bot) => Self::Bot(bot.clone()),
            Self::Learner(assistant) => Self::Learner(assistant.clone()),
            Self::External(assistant) => Self::External(assistant.clone()),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        match (self, source) {
            (Self::Bot(own), Self::Bot(source)) => own.clone_from(source),
            (Self::Learner(own), Self::Learner(source))
            | (Self::External(own), Self::External(source)) => own.clone_from(source),
            (own, source) => *own = source.clone(),
        }
    }
}
