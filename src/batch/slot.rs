//! One place in a batch, and all that happens to it: a deal, a round, and the payment for a step.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::players::{Advisers, Inputs, Occupant};
use super::{Assistant, Config, Count, Environment, Outcomes, Round, Seats};
use crate::core::clone_in_place;
use crate::core::error::{Result, ensure};
use crate::core::processor::accelerated;
use crate::core::rng::{Rng, Stream};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    pub seed: u64,
    /// How many games have been dealt in this slot.
    pub deals: u32,
    pub steps: u32,
    /// Every agent has left, or the steps have run out.
    pub is_over: bool,
    /// The game began from a given position, and not from its seed.
    pub is_set: bool,
}

/// The reward that an agent has been paid, and whether it has been told that its game ended.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Score {
    /// The weighted sum of its rewards so far.
    earned: f64,
    has_ended: bool,
}

impl Score {
    #[inline(always)]
    fn of<E: Environment>(game: &E, agent: usize, config: &Config<E>) -> Self {
        #[cold]
        fn at_the_end<E: Environment>(game: &E, agent: usize, rewards: &[(usize, f64)]) -> f64 {
            rewards
                .iter()
                .fold(0.0, |sum, &(reward, weight)| sum + weight * game.reward(reward, agent))
        }
        match game.has_ended(agent) {
            true => Self { earned: at_the_end(game, agent, &config.rewards), has_ended: true },
            // Adding it to 0 turns a -0 into 0, as the sum at the end does.
            false => Self {
                earned: 0.0 + config.running_weight * game.reward(0, agent),
                has_ended: false,
            },
        }
    }
}

/// One game with its players, as far as it has come. What every step reads comes first.
#[repr(C)]
pub(super) struct Episode<E: Environment> {
    pub config: Arc<Config<E>>,
    pub progress: Progress,
    /// A score for each agent, as of the last step.
    pub paid: SmallVec<[Score; 4]>,
    pub seats: Seats<E>,
    pub game: E,
    /// The events of the last step. Events before the first step count towards that step.
    pub counts: Vec<Count>,
}

clone_in_place!(Episode<E: Environment> { config, progress, paid, seats, game, counts });

#[repr(C, align(64))]
pub(super) struct Slot<E: Environment> {
    pub episode: Episode<E>,
    pub is_recording: bool,
    pub extras: Box<Extras<E>>,
}

/// The parts of a slot that no round reads. They are boxed to keep the slot small.
pub(super) struct Extras<E: Environment> {
    /// The last finished game. It is kept while recording, since same-step autoreset never shows a
    /// finished game.
    pub previous: Option<Arc<Episode<E>>>,
    pub advisers: Advisers<E>,
    spare_occupants: Vec<Occupant<E>>,
    spare_board: Option<Arc<E::Board>>,
}

impl<E: Environment> Slot<E> {
    /// Makes `count` slots. Each kind of list is allocated for all in turn, so that those of neighbours
    /// lie together.
    pub fn many(config: &Arc<Config<E>>, count: usize) -> Vec<Self> {
        let mut slots: Vec<_> = (0..count).map(|_| Self::new(config)).collect();
        slots.iter_mut().for_each(|slot| slot.episode.paid.reserve_exact(config.recipe.agents));
        slots.iter_mut().for_each(|slot| slot.episode.seats.reserve(config.extent.players));
        for slot in slots.iter_mut().filter(|_| config.counts_events) {
            slot.episode.counts.reserve(2 * config.extent.players);
        }
        slots
    }

    pub fn new(config: &Arc<Config<E>>) -> Self {
        let episode = Episode {
            config: Arc::clone(config),
            progress: Progress::default(),
            paid: SmallVec::new(),
            seats: Seats::new(),
            game: config.sample.clone(),
            counts: Vec::new(),
        };
        let extras = Extras {
            previous: None,
            advisers: Advisers::new(),
            spare_occupants: Vec::new(),
            spare_board: None,
        };
        Self { episode, is_recording: false, extras: Box::new(extras) }
    }

    /// Deals a new game. Without a seed, the last game's seed gives the next.
    #[inline(never)]
    pub fn deal(&mut self, config: &Arc<Config<E>>, seed: Option<u64>) -> Result<()> {
        let last = self.episode.progress;
        let needs_seats =
            self.retire(config, seed) || config.varies || last.is_set || last.deals == 0;
        let Episode { game, seats, progress: Progress { seed, .. }, .. } = &mut self.episode;
        let sides = if needs_seats { seats.draw(config, *seed) } else { game.sides() };
        if self.is_recording != game.tape().is_some() {
            *game.tape() = self.is_recording.then(Box::default);
        }
        config.draw_board(*seed, game.board_mut(), &mut self.extras.spare_board);
        let settings = config.draw_settings(*seed)?;
        accelerated(
            #[inline(always)]
            || game.deal(settings, sides, *seed),
        );
        self.open(needs_seats);
        Ok(())
    }

    /// Refuses a position that `start_from` could not go on from.
    pub fn check_position(&self, config: &Config<E>, position: &E) -> Result<()> {
        Seats::new().draw_for(config, position, 0)?;
        let agents = config.recipe.agents;
        ensure!(
            agents == 0 || (0..agents).any(|agent| !position.has_ended(agent)),
            "it is over for the agents"
        );
        ensure!(
            !self.is_recording || position.clone().tape().is_some(),
            "it was not recorded from its start, so this recording batch cannot go on from it"
        );
        Ok(())
    }

    pub fn start_from(
        &mut self,
        config: &Arc<Config<E>>,
        seed: Option<u64>,
        position: &E,
    ) -> Result<()> {
        self.retire(config, seed);
        let Episode { game, seats, progress, .. } = &mut self.episode;
        game.clone_from(position);
        seats.draw_for(config, game, progress.seed)?;
        progress.is_set = true;
        self.open(true);
        Ok(())
    }

    /// Ends the last game's episode. Returns whether `config` differs from that game's configuration.
    fn retire(&mut self, config: &Arc<Config<E>>, seed: Option<u64>) -> bool {
        let last = self.episode.progress;
        if self.is_recording && last.is_over {
            self.extras.previous = Some(Arc::new(self.episode.clone()));
        }
        let seed = seed.unwrap_or_else(|| Rng::new(last.seed, Stream::NextSeed).bits());
        self.episode.progress =
            Progress { seed, deals: last.deals.wrapping_add(1).max(1), ..Progress::default() };
        // Cloning the `Arc` for every game would make threads contend for its reference count.
        let is_new = !Arc::ptr_eq(config, &self.episode.config);
        if is_new {
            self.episode.config = Arc::clone(config);
        }
        is_new
    }

    /// Readies the players and the scores for the game that has just been set up.
    fn open(&mut self, needs_seats: bool) {
        let Episode { config, game, seats, paid, counts, progress } = &mut self.episode;
        if needs_seats {
            seats.fill(config, game.extent().players, &mut self.extras.spare_occupants);
        }
        seats.start(progress.seed);
        paid.clear();
        paid.extend(
            (0..config.recipe.agents).map(|agent| Score::of(game, seats.facing(agent), config)),
        );
        counts.clear();
        self.episode.update_memories();
    }
}

impl<E: Environment> Episode<E> {
    /// The bots that decide in the next round, each with its view.
    pub fn bots_to_decide(&mut self) -> impl Iterator<Item = (&mut E::Bot, E::View<'_>)> {
        let Self { game, seats, .. } = self;
        seats.bots(game.deciders()).map(|(player, bot)| (bot, game.view(player)))
    }

    #[inline(always)]
    pub fn begin_step(&mut self) {
        if self.config.counts_events && self.progress.steps > 0 {
            self.counts.clear();
        }
    }

    /// Plays one round, unless the game is over. `index` is the game's place in the batch.
    #[inline(always)]
    pub fn advance(&mut self, index: usize, inputs: &Inputs) -> Result<()> {
        let Self { config, game, seats, progress, .. } = self;
        let counts_events = config.counts_events && !game.is_over();
        game.play_round(Round { config, seats, inputs, index, deals: &progress.deals })?;
        if counts_events {
            self.count_events();
        }
        Ok(())
    }

    #[inline(always)]
    pub fn has_memories(&self) -> bool {
        E::Assistant::REMEMBERS && self.config.has_memories
    }

    #[inline(always)]
    pub fn prefetch_memories(&self) {
        let assistants = self.game.deciders().filter_map(|player| self.seats.assistant(player));
        assistants.for_each(Assistant::prefetch);
    }

    /// Brings the memories of those who decide next up to date. It must come before they are asked or shown anything.
    #[inline(always)]
    pub fn update_memories(&mut self) {
        if self.has_memories() {
            self.game.update_memories(&mut self.seats);
        }
    }

    #[inline(never)]
    fn count_events(&mut self) {
        let (agents, counts) = (self.config.recipe.agents, &mut self.counts);
        let mut keep = |count: Count| {
            let agent = self.seats.facing(count.agent.into());
            if agent < agents {
                counts.push(Count { agent: agent as u8, ..count });
            }
        };
        self.game.events(
            #[inline(always)]
            |event| E::count(event, &mut keep),
        );
        if E::OWN_REWARD.is_some() && self.config.pays_own {
            self.game.credit(&self.seats, keep);
        }
    }

    /// Whether no more rounds follow until the learners act again.
    #[inline(always)]
    pub fn awaits_learners(&self) -> bool {
        let recipe = &self.config.recipe;
        self.game.awaits_learners(&recipe.encoding, recipe.agents, &self.seats)
    }

    /// Pays the agents of the game in this row, whose outcomes are still zero.
    #[inline(always)]
    pub fn end_step(&mut self, row: usize, agents: usize, most_steps: u32, into: &mut Outcomes) {
        let Self { config, game, seats, paid, progress, .. } = self;
        progress.steps = progress.steps.saturating_add(1);
        let (paid, rewards) = (&mut paid[..agents], &mut into.rewards[row * agents..][..agents]);
        let is_truncated = progress.steps >= most_steps;
        let (mut anybody_leaves, mut anybody_stays) = (false, false);
        for (agent, (paid, reward)) in paid.iter_mut().zip(rewards).enumerate() {
            if !paid.has_ended {
                let score = Score::of(game, seats.facing(agent), config);
                (*reward, paid.earned) = (score.earned - paid.earned, score.earned);
                anybody_leaves |= score.has_ended;
                anybody_stays |= !score.has_ended;
            }
        }
        if self.config.counts_events {
            self.pay_for_counts(&mut into.rewards[row * agents..]);
        }
        if anybody_leaves | !anybody_stays | is_truncated {
            self.report_ends(row, is_truncated, into);
        }
    }

    #[inline(always)]
    fn pay_for_counts(&self, rewards: &mut [f64]) {
        for count in &self.counts {
            rewards[usize::from(count.agent)] +=
                self.config.count_weights[usize::from(count.kind)] * count.amount as f64;
        }
    }

    /// Tells the agents that have left in this step, or whose steps have run out.
    #[cold]
    fn report_ends(&mut self, row: usize, is_truncated: bool, into: &mut Outcomes) {
        let first = row * self.paid.len();
        for (agent, paid) in self.paid.iter_mut().enumerate().filter(|(_, paid)| !paid.has_ended) {
            paid.has_ended = self.game.has_ended(agent);
            (into.terminated[first + agent], into.truncated[first + agent]) =
                (paid.has_ended, is_truncated);
            if paid.has_ended {
                into.results[first + agent] = self.game.result(self.seats.facing(agent));
            }
        }
        self.progress.is_over = is_truncated || self.paid.iter().all(|paid| paid.has_ended);
        into.over[row] = self.progress.is_over;
    }
}
