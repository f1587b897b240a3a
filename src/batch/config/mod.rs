//! What the games of a batch are dealt from.

mod recipe;
mod requirements;

use std::sync::Arc;

pub use recipe::{Player, Recipe};
pub(super) use requirements::Requirements;

use super::{ActionSpec, Count, Encoding, Environment};
use crate::core::error::{Result, ensure, invalid};
use crate::core::rng::Stream;
use crate::{Board, Deck, Extent, Numbers, OneOf};

/// A recipe that has been checked, and all that can be settled before any game is dealt.
pub struct Config<E: Environment> {
    pub(super) recipe: Recipe<E>,
    /// The largest settings that a game can draw. Those that are fixed have their true values.
    settings: E::Settings,
    pub(super) actions: ActionSpec<E::Assistant>,
    pub(super) rewards: Vec<(usize, f64)>,
    /// The weight of the first reward, which is the only one that accrues during play.
    pub(super) running_weight: f64,
    pub(super) count_weights: Vec<f64>,
    /// Whether anything reads the counts of events.
    pub(super) counts_events: bool,
    /// Whether each of the learners' players is paid its own reward.
    pub(super) pays_own: bool,
    /// Whether games draw any number or any player.
    pub(super) varies: bool,
    generates_boards: bool,
    /// Whether a learner or a policy has a memory that must be kept up.
    pub(super) has_memories: bool,
    pub(super) extent: Extent,
    /// One of the largest games that can be dealt.
    pub(super) sample: E,
}

impl<E: Environment> Config<E> {
    /// Refuses a recipe of which any combination could not be dealt.
    pub fn new(recipe: Recipe<E>) -> Result<Self> {
        Self::around(recipe, E::Settings::default())
    }

    /// As `new`, but `settings` supplies the numbers that the recipe leaves out.
    pub fn around(mut recipe: Recipe<E>, mut settings: E::Settings) -> Result<Self> {
        for (index, choices) in &recipe.numbers {
            let mut choices = choices.choices().to_vec();
            choices.sort_by(|a, b| a.magnitude().total_cmp(&b.magnitude()));
            choices.into_iter().try_for_each(|choice| settings.set(*index, choice))?;
        }
        ensure!(
            recipe.referee.is_none() || recipe.agents == 0,
            "a referee is only for whole games"
        );
        ensure!(
            recipe.swapped.choices() == [false] || E::TEAMS && recipe.agents == 1,
            "only one learner in a game of two teams can change sides"
        );
        let players = || recipe.lineup.iter().flat_map(OneOf::choices);
        for player in players() {
            let Player::Team(members) = player else { continue };
            let plays = |(member, _): &(Player<E>, _)| {
                matches!(member, Player::Bot(_) | Player::Agent(_) | Player::Policy(_))
            };
            ensure!(
                E::TEAMS && members.len() > E::member(u8::MAX.into()) && members.iter().all(plays),
                "a team needs a player for each role"
            );
        }
        let actions = recipe.encoding.action_spec();
        let remembers = |player: &Player<E>| matches!(player, Player::Policy(policy) if policy.actions.has_memory);
        let has_memories = actions.has_memory || players().flat_map(Player::members).any(remembers);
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

        let (rewards, count_weights) = weights::<E>(&recipe.reward)?;
        let pays_own = recipe.has_own_reward();
        // The full info carries each player's own reward.
        recipe.full_info |= pays_own;
        Ok(Self {
            counts_events: recipe.full_info || count_weights.iter().any(|&weight| weight != 0.0),
            varies: recipe.numbers.iter().any(|(_, number)| number.varies())
                || recipe.lineup.iter().any(OneOf::varies)
                || recipe.swapped.varies(),
            pays_own,
            actions,
            has_memories,
            generates_boards: recipe.boards.choices().iter().any(Deck::generates),
            running_weight: rewards
                .iter()
                .find(|(reward, _)| *reward == 0)
                .map_or(0.0, |first| first.1),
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

    /// How many players an agent has, in a game of this size.
    pub(super) fn members(&self, extent: Extent) -> usize {
        E::schema(extent, &self.recipe).members.unwrap_or(1)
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

    /// Estimates the heap memory of one game.
    pub(super) fn heap_bytes(&self) -> usize {
        let generated = self.recipe.boards.choices().iter().filter(|deck| deck.generates());
        let board = generated.flat_map(Deck::samples).map(|board| board.heap_bytes()).max();
        let Extent { height, width, players, pieces } = self.extent;
        board.unwrap_or(0) + 2 * height * width + 384 * players + 8 * pieces
    }
}

type Weights = (Vec<(usize, f64)>, Vec<f64>);

/// The weights of the named rewards with their indices, and a weight for each kind of `Count`.
fn weights<E: Environment>(reward: &[(String, f64)]) -> Result<Weights> {
    let (mut rewards, mut counts) = (Vec::new(), vec![0.0; 1 + usize::from(Count::removal::<E>())]);
    for (name, weight) in reward {
        ensure!(weight.is_finite(), "reward: the weight of {name} must be finite, not {weight}");
        let find = |names: &[&str]| names.iter().position(|known| known == name);
        match (find(E::REWARDS), find(E::COUNTS)) {
            (Some(index), _) => rewards.push((index, *weight)),
            (_, Some(index)) => counts[index] = *weight,
            _ if E::OWN_REWARD == Some(name) => {
                counts[usize::from(Count::own_tenths::<E>())] = weight / 10.0
            }
            _ => {
                return Err(invalid!(
                    "reward must be one of {}, or weights over those and {}, not {name:?}",
                    [E::REWARDS, E::OWN_REWARD.as_slice()].concat().join(", "),
                    E::COUNTS.join(", ")
                ));
            }
        }
    }
    Ok((rewards, counts))
}
