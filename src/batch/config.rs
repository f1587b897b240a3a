//! What the games of a batch are dealt from.

use std::any::Any;
use std::sync::Arc;

use super::{Encoding, Episode, Policy};
use crate::core::chance::Stream;
use crate::core::error::{Result, ensure, invalid};
use crate::{Board, BuiltIn, Deck, Extent, Number, Numbers, OneOf};

/// Who decides for a player or a team.
pub enum Player<E: Episode> {
    /// The game has one side fewer.
    Empty,
    /// Whoever steps the batch.
    Learner,
    Bot(E::Bot),
    Guest(Box<E::Guest>),
    Policy(Policy<E>),
}

impl<E: Episode> Player<E> {
    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }
}

/// A configuration that nobody has checked yet.
pub struct Recipe<E: Episode> {
    pub boards: OneOf<Deck<E::Board>>,
    /// By their index in `Numbers::KINDS`. Those left out keep their defaults.
    pub numbers: Vec<(usize, OneOf<Number>)>,
    pub lineup: Vec<OneOf<Player<E>>>,
    /// Learners in each game.
    pub agents: usize,
    pub encoding: E::Encoding,
    /// Weights over `Scoring::REWARDS` and `Scoring::COUNTS`.
    pub reward: Vec<(String, f64)>,
    pub full_info: bool,
    /// Whatever the caller wants to find again.
    pub origin: Box<dyn Any + Send + Sync>,
}

pub struct Config<E: Episode> {
    pub(super) recipe: Recipe<E>,
    /// The largest that can be drawn, which include all that are fixed.
    settings: E::Settings,
    rewards: Vec<(usize, f64)>,
    pub(super) count_weights: Vec<f64>,
    /// Whether anything reads the counts of events.
    pub(super) counts_events: bool,
    pub(super) varies: bool,
    pub(super) generates_boards: bool,
    pub(super) decides_ahead: bool,
    pub(super) extent: Extent,
    /// One of the largest games that can be dealt.
    pub(super) sample: E,
}

impl<E: Episode> Config<E> {
    /// Refuses a recipe of which any combination could not be dealt.
    pub fn new(recipe: Recipe<E>) -> Result<Self> {
        Self::around(recipe, E::Settings::default())
    }

    /// The same, with other values for the numbers that the recipe leaves out.
    pub fn around(recipe: Recipe<E>, mut settings: E::Settings) -> Result<Self> {
        for (index, choices) in &recipe.numbers {
            let mut choices = choices.choices().to_vec();
            choices.sort_by(|a, b| a.magnitude().total_cmp(&b.magnitude()));
            choices.into_iter().try_for_each(|choice| settings.set(*index, choice))?;
        }
        let entries = |has: fn(&[Player<E>]) -> bool| {
            recipe.lineup.iter().filter(|entry| has(entry.choices())).count()
        };
        let fewest = entries(|choices| !choices.iter().any(Player::is_empty));
        let most = entries(|choices| !choices.iter().all(Player::is_empty));
        let decks = recipe.boards.choices().iter();
        let mut games =
            decks.flat_map(Deck::samples).map(|board| E::new(Arc::clone(board), settings, most, 0));
        let sample = games.next().ok_or_else(|| invalid!("there is no board"))??;
        let mut extent = games.try_fold(sample.extent(), |extent, game| {
            game.map(|game| extent.union(game.extent()))
        })?;
        drop(games);
        ensure!(most >= sample.sides(), "the game needs {} players, not {most}", sample.sides());
        E::new(Arc::clone(sample.board()), settings, fewest, 0)?;
        extent.players += recipe.lineup.len() - most;

        let (mut rewards, mut count_weights) = (Vec::new(), vec![0.0; E::COUNTS.len()]);
        for (name, weight) in &recipe.reward {
            ensure!(
                weight.is_finite(),
                "reward: the weight of {name} must be finite, not {weight}"
            );
            let find = |names: &[&str]| names.iter().position(|known| known == name);
            rewards.extend(find(E::REWARDS).map(|index| (index, *weight)));
            find(E::COUNTS).into_iter().for_each(|index| count_weights[index] = *weight);
            ensure!(
                find(E::REWARDS).or(find(E::COUNTS)).is_some(),
                "reward must be one of {}, or weights over those and {}, not {name:?}",
                E::REWARDS.join(", "),
                E::COUNTS.join(", ")
            );
        }
        Ok(Self {
            counts_events: recipe.full_info || count_weights.iter().any(|&weight| weight != 0.0),
            varies: recipe.numbers.iter().any(|(_, number)| number.varies())
                || recipe.lineup.iter().any(OneOf::varies),
            decides_ahead: recipe
                .lineup
                .iter()
                .flat_map(OneOf::choices)
                .any(|player| matches!(player, Player::Bot(bot) if E::decides_ahead(bot))),
            generates_boards: recipe.boards.choices().iter().any(Deck::generates),
            recipe,
            settings,
            rewards,
            count_weights,
            extent,
            sample,
        })
    }

    pub fn recipe(&self) -> &Recipe<E> {
        &self.recipe
    }

    pub fn generates(&self) -> bool {
        self.generates_boards
    }

    pub fn extent(&self) -> Extent {
        self.extent
    }

    #[inline]
    pub(super) fn draw_board(
        &self,
        seed: u64,
        into: &mut Arc<E::Board>,
        spare: &mut Option<Arc<E::Board>>,
    ) {
        self.recipe.boards.draw(seed, Stream::BoardChoice).deal(seed, into, spare);
    }

    #[inline]
    pub(super) fn draw_settings(&self, seed: u64) -> Result<E::Settings> {
        let mut settings = self.settings;
        if self.varies {
            for (index, choices) in
                self.recipe.numbers.iter().filter(|(_, choices)| choices.varies())
            {
                settings.set(*index, *choices.draw(seed, Stream::NumberChoice(*index)))?;
            }
        }
        Ok(settings)
    }

    /// The weighted sum of the named rewards.
    #[inline(always)]
    pub(super) fn earned(&self, game: &E, agent: usize) -> f64 {
        let mut sum = 0.0;
        for &(reward, weight) in &self.rewards {
            sum += weight * game.earned(reward, agent);
        }
        sum
    }

    /// Roughly what one game takes.
    pub(super) fn heap_bytes(&self) -> usize {
        let generated = self.recipe.boards.choices().iter().filter(|deck| deck.generates());
        let board = generated.flat_map(Deck::samples).map(|board| board.heap_bytes()).max();
        let Extent { height, width, players, pieces } = self.extent;
        board.unwrap_or(0) + 2 * height * width + 384 * players + 8 * pieces
    }

    /// What a step of so many games must be ready for.
    pub(super) fn demands(&self, games: usize) -> Demands {
        /// Steps that may last longer listen for an interrupt.
        const LONG_MICROSECONDS: usize = 300_000;
        let mut demands =
            Demands { checks: self.recipe.encoding.is_strict(), ..Demands::default() };
        let mut microseconds = 0;
        for entry in &self.recipe.lineup {
            let mut slowest = 0;
            for player in entry.choices() {
                match player {
                    Player::Empty | Player::Learner => {}
                    Player::Bot(bot) => slowest = bot.microseconds().max(slowest),
                    Player::Guest(_) => (demands.guests, demands.undo) = (true, true),
                    Player::Policy(policy) => {
                        demands.policies = true;
                        demands.undo |= !policy.encoding.acts_only_first();
                    }
                }
            }
            microseconds += slowest * E::members(self.extent).unwrap_or(1);
        }
        demands.long = microseconds.saturating_mul(games) > LONG_MICROSECONDS;
        demands.undo |= demands.long;
        demands
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Demands {
    pub checks: bool,
    pub guests: bool,
    pub policies: bool,
    pub long: bool,
    /// A step can fail after some games have moved.
    pub undo: bool,
}

impl Demands {
    pub fn union(self, other: Self) -> Self {
        Self {
            checks: self.checks | other.checks,
            guests: self.guests | other.guests,
            policies: self.policies | other.policies,
            long: self.long | other.long,
            undo: self.undo | other.undo,
        }
    }

    pub fn can_fail(self) -> bool {
        self.policies | self.undo
    }
}
