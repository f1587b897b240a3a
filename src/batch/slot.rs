//! One place in a batch: its game and players, its stream of seeds, and what its agents are owed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::advisers::Advisers;
use super::policies::{MOST_PARTS, Request};
use super::stream::PlaneStream;
use super::{
    Config, Count, Encoding, Episode, Observed, Outcomes, Place, Policy, RESULT_FIELDS, Round,
    Seats, prefetch,
};
use crate::Extent;
use crate::core::chance::{Chance, Stream};
use crate::core::clone_in_place;
use crate::core::error::{Result, ensure};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Account {
    paid: f64,
    /// The agent has been told of its end.
    is_closed: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Clock {
    pub seed: u64,
    pub deals: u32,
    pub steps: u32,
    /// Every agent has left, or the steps have run out.
    pub is_over: bool,
    /// It began from a given position, and not from its seed.
    pub is_set: bool,
}

/// One game with its players, as far as it has come.
pub(super) struct Running<E: Episode> {
    pub config: Arc<Config<E>>,
    pub game: E,
    pub seats: Seats<E>,
    pub accounts: Vec<Account>,
    /// Of the last step. Those from before the first step count towards it.
    pub counts: Vec<Count>,
    pub clock: Clock,
}

clone_in_place!(Running<E: Episode> { config, game, seats, accounts, counts, clock });

/// How far a slot has come within one step of its batch.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Idle,
    /// The next round takes the learners' actions.
    Acting,
    /// The others play on until the learners are needed again.
    Following,
    /// The same in a new game.
    Opening,
}

/// In this order, so that what every step reads lies together.
#[repr(C)]
pub(super) struct Slot<E: Episode> {
    pub episode: Running<E>,
    pub stage: Stage,
    pub recording: bool,
    /// Kept while recording, since same-step autoreset never shows a finished game.
    pub previous: Option<Arc<Running<E>>>,
    pub advisers: Advisers<E>,
    spare_bots: Vec<E::Bot>,
    spare_board: Option<Arc<E::Board>>,
}

impl<E: Episode> Slot<E> {
    pub fn new(config: &Arc<Config<E>>) -> Self {
        let episode = Running {
            config: Arc::clone(config),
            game: config.sample.clone(),
            seats: Seats::new(),
            accounts: Vec::new(),
            counts: Vec::with_capacity(if config.counts_events { 32 } else { 0 }),
            clock: Clock::default(),
        };
        Self {
            episode,
            stage: Stage::Idle,
            recording: false,
            previous: None,
            advisers: Advisers::new(),
            spare_bots: Vec::new(),
            spare_board: None,
        }
    }

    /// Memory is asked for in stages, since a slot must be there to tell where the rest is.
    #[inline(always)]
    pub fn prefetch(soon: &Self, later: &Self) {
        soon.episode.game.prefetch();
        prefetch(&soon.episode.accounts, 1);
        prefetch(std::slice::from_ref(&later.episode), size_of::<Running<E>>() / 64 + 2);
    }

    /// The last stage.
    #[inline(always)]
    pub fn prefetch_seats(&self) {
        self.episode.seats.prefetch(self.episode.game.deciding_soon());
    }

    /// The bots that decide in the first round of the coming step, each with its view.
    pub fn bots_to_decide(&mut self) -> impl Iterator<Item = (&mut E::Bot, E::View<'_>)> {
        let Running { game, seats, clock, .. } = &mut self.episode;
        let players =
            if self.stage == Stage::Idle && !clock.is_over { game.deciders() } else { 0..0 };
        seats.bots(players).map(|(player, bot)| (bot, game.view(player)))
    }

    /// Deals a new game. Without a seed, the last game's seed gives the next.
    #[inline(always)]
    pub fn start(&mut self, config: &Arc<Config<E>>, seed: Option<u64>) -> Result<()> {
        let clock = self.episode.clock;
        let needs_seats =
            self.take_up(config, seed) || config.varies || clock.is_set || clock.deals == 0;
        let Running { game, seats, clock: Clock { seed, .. }, .. } = &mut self.episode;
        let sides = if needs_seats { seats.draw(config, *seed) } else { game.sides() };
        if self.recording != game.tape().is_some() {
            *game.tape() = self.recording.then(Box::default);
        }
        config.draw_board(*seed, game.board_mut(), &mut self.spare_board);
        game.deal(config.draw_settings(*seed)?, sides, *seed);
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
            !self.recording || position.clone().tape().is_some(),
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
        self.take_up(config, seed);
        let Running { game, seats, clock, .. } = &mut self.episode;
        game.clone_from(position);
        seats.draw_for(config, game, clock.seed)?;
        clock.is_set = true;
        self.open(true);
        Ok(())
    }

    /// Puts the last game away. Returns whether the configuration is another than that game's.
    #[inline(always)]
    fn take_up(&mut self, config: &Arc<Config<E>>, seed: Option<u64>) -> bool {
        let clock = self.episode.clock;
        if self.recording && clock.is_over {
            self.previous = Some(Arc::new(self.episode.clone()));
        }
        let seed = seed.unwrap_or_else(|| Chance::new(clock.seed, Stream::NextSeed).bits());
        self.episode.clock =
            Clock { seed, deals: clock.deals.wrapping_add(1).max(1), ..Clock::default() };
        // Threads would fight over the reference count.
        let is_new = !Arc::ptr_eq(config, &self.episode.config);
        if is_new {
            self.episode.config = Arc::clone(config);
        }
        is_new
    }

    #[inline(always)]
    fn open(&mut self, needs_seats: bool) {
        let Running { config, game, seats, accounts, counts, clock } = &mut self.episode;
        if needs_seats {
            seats.fill(config, game.extent().players, &mut self.spare_bots);
        }
        seats.start(clock.seed);
        accounts.clear();
        for agent in 0..config.recipe.agents {
            accounts.push(Account {
                paid: config.earned(game, agent),
                is_closed: game.has_ended(agent),
            });
        }
        counts.clear();
        self.stage = Stage::Opening;
    }

    #[inline(always)]
    pub fn begin_step(&mut self) {
        if self.episode.clock.steps > 0 {
            self.episode.counts.clear();
        }
        self.stage = Stage::Acting;
    }

    /// Whether the step, or the opening, has no more rounds.
    #[inline(always)]
    pub fn has_settled(&self) -> bool {
        let Running { config, game, seats, .. } = &self.episode;
        let recipe = &config.recipe;
        game.is_over()
            || self.stage != Stage::Acting
                && recipe.agents > 0
                && game.awaits_learners(&recipe.encoding, recipe.agents, seats)
    }

    pub fn policy(&self, player: usize) -> Option<&Policy<E>> {
        self.episode.seats.policy(&self.episode.config, player)
    }

    /// Notes which policies must decide in the next round, and returns whether any must.
    #[inline(always)]
    pub fn request(&self, requests: &mut [Request], answers: &mut [[i64; MOST_PARTS]]) -> bool {
        let Running { config, game, seats, .. } = &self.episode;
        let mut any = false;
        requests.fill(Request::default());
        for player in game.deciders() {
            let Some(policy) = seats.policy(config, player) else { continue };
            answers[player][0] = -1;
            if policy.encoding.needs_action(game.view(player)) {
                requests[player] =
                    Request { policy: policy.function.id(), decisions: seats.decisions(player) };
                any = true;
            }
        }
        any
    }

    #[inline(always)]
    pub fn play_round(
        &mut self,
        index: usize,
        actions: &[i64],
        answers: &[[i64; MOST_PARTS]],
    ) -> Result<()> {
        let Running { config, game, seats, counts, clock, .. } = &mut self.episode;
        let place = Place { game: index, deal: clock.deals };
        game.play_round(&mut Round { config, seats, actions, answers, place })?;
        if config.counts_events {
            for &event in game.events() {
                E::count(event, |count| {
                    counts.extend(
                        Some(count).filter(|count| usize::from(count.agent) < config.recipe.agents),
                    )
                });
            }
        }
        if self.stage == Stage::Acting {
            self.stage = Stage::Following;
        }
        Ok(())
    }

    /// Pays the agents of the game in this row, whose outcomes are still zero.
    #[inline(always)]
    pub fn end_step(&mut self, row: usize, most_steps: u32, into: &mut Outcomes) {
        let Running { config, game, accounts, counts, clock, .. } = &mut self.episode;
        clock.steps = clock.steps.saturating_add(1);
        let (first, is_cut_short) = (row * accounts.len(), clock.steps >= most_steps);
        let mut anybody = false;
        for (agent, account) in accounts.iter_mut().enumerate() {
            if account.is_closed {
                continue;
            }
            let earned = config.earned(game, agent);
            into.rewards[first + agent] = earned - account.paid;
            *account = Account { paid: earned, is_closed: game.has_ended(agent) };
            anybody |= !account.is_closed;
            if account.is_closed {
                (into.terminated[first + agent], into.results[first + agent]) =
                    (true, game.result(agent));
            }
            if is_cut_short {
                into.truncated[first + agent] = true;
            }
        }
        for count in counts {
            into.rewards[first + usize::from(count.agent)] +=
                config.count_weights[usize::from(count.kind)] * count.amount as f64;
        }
        if !anybody | is_cut_short {
            (clock.is_over, into.over[row]) = (true, true);
        }
    }

    /// For all but the busiest caller, which spares the binary many copies.
    #[inline(never)]
    pub fn observe(&self, extent: &Extent, row: usize, into: &mut Observed) {
        self.observe_inline(extent, row, into, None);
    }

    #[inline(always)]
    pub fn observe_inline(
        &self,
        extent: &Extent,
        row: usize,
        into: &mut Observed,
        mut stream: Option<&mut PlaneStream>,
    ) {
        let Running { config, game, seats, accounts, clock, .. } = &self.episode;
        let first = row * accounts.len();
        for agent in 0..accounts.len() {
            let view = game.observer(agent, seats).map(|player| game.view(player));
            let row = match &mut stream {
                Some(stream) => stream.row(&mut into.observations, first + agent),
                None => into.observations.row(first + agent),
            };
            config.recipe.encoding.observe(view, extent, row);
            into.active[first + agent] = view.is_some() & !game.has_ended(agent) & !clock.is_over;
        }
        if !into.info.is_empty() {
            self.write_info(first, into);
        }
    }

    #[inline(never)]
    fn write_info(&self, first: usize, into: &mut Observed) {
        let Running { game, seats, accounts, counts, clock, .. } = &self.episode;
        let details = RESULT_FIELDS + E::COUNTS.len();
        for agent in 0..accounts.len() {
            let mut row = into.info.row(first + agent);
            for (column, number) in game.result(agent).into_iter().enumerate() {
                row.get(column)[0] = number;
            }
            game.write_details(accounts.len(), seats, details, row);
        }
        for count in counts.iter().filter(|_| clock.steps > 0) {
            let mut row = into.info.row(first + usize::from(count.agent));
            let sum = &mut row.get::<i64>(RESULT_FIELDS + usize::from(count.kind))
                [usize::from(count.member)];
            *sum = sum.saturating_add(count.amount);
        }
    }
}
