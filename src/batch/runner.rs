//! A batch's steps and resets: checked first, and undone if an outside player or an interrupt cuts one short.

use std::sync::{Arc, Weak};

use super::buffers::Split;
use super::config::Demands;
use super::policies::WaitingList;
use super::pool::Pool;
use super::slot::{Running, Slot, Stage};
use super::step::{Step, Waiting, Work, observe_all};
use super::stream::PlaneStream;
use super::{Autoreset, Buffers, Config, Encoding, Episode, Interrupt, Layout, Observed};
use crate::Extent;
use crate::core::chance::fresh_seed;
use crate::core::error::{Error, Result, ensure, invalid, within};

#[derive(Clone, Copy)]
pub struct BatchOptions {
    pub games: i64,
    pub threads: Option<i64>,
    pub autoreset: Autoreset,
    /// After this many steps, a game is truncated.
    pub most_steps: Option<i64>,
}

impl BatchOptions {
    pub fn one_thread(games: usize, autoreset: Autoreset) -> Self {
        Self { games: games as i64, threads: Some(1), autoreset, most_steps: None }
    }
}

/// How a reset starts the games.
pub struct Start<'a, E> {
    /// One for each game. A game without one continues its own stream of seeds.
    pub seeds: &'a [Option<u64>],
    /// The games to start, or else all.
    pub mask: Option<&'a [bool]>,
    /// A position for each game, in place of a fresh deal. `admit` must have accepted them.
    pub positions: Option<&'a [E]>,
    /// Games without learners stop once they have completed this many turns.
    pub last_turn: Option<u32>,
}

impl<'a, E> Start<'a, E> {
    pub fn seeded(seeds: &'a [Option<u64>]) -> Self {
        Self { seeds, mask: None, positions: None, last_turn: None }
    }
}

type Backup<E> = (Running<E>, Option<Arc<Running<E>>>);

pub struct Batch<E: Episode> {
    pub(super) config: Arc<Config<E>>,
    /// Those that games may still be playing under, the current one included.
    pub(super) demands: Vec<(Weak<Config<E>>, Demands)>,
    pub(super) layout: Layout,
    pub(super) slots: Vec<Slot<E>>,
    pub(super) started: bool,
    /// Once a caller has relied on the state's size, it may not change.
    pub(super) state_is_fixed: bool,
    /// The strategies that have been asked for advice.
    pub(super) advisers: Vec<(String, E::Bot)>,
    pub(super) pool: Pool,
    autoreset: Autoreset,
    most_steps: u32,
    waiting: WaitingList,
    /// Each game as it stood before the step, if that can fail halfway.
    backups: Vec<Backup<E>>,
}

impl<E: Episode> Batch<E> {
    pub fn new(config: Config<E>, options: BatchOptions) -> Result<Self> {
        let BatchOptions { games, threads, autoreset, most_steps } = options;
        ensure!(games >= 1, "num_envs must be at least 1, not {games}");
        let games = usize::try_from(games).unwrap_or(usize::MAX);
        let threads =
            threads.map(|threads| within("num_threads", threads, 1..=1024)).transpose()?;
        let most_steps =
            most_steps.map(|steps| within("max_episode_steps", steps, 1..=i64::MAX)).transpose()?;
        let layout = Self::layout_of(&config, config.extent);
        let observations = if autoreset == Autoreset::SameStep { 3 } else { 2 };
        let bytes = games.saturating_mul(
            size_of::<Slot<E>>() + config.heap_bytes() + observations * layout.bytes_per_game(),
        );
        // Small allocations cannot fail gracefully, so first ask for their sum at once.
        let mut probe = Vec::<u8>::new();
        ensure!(
            probe.try_reserve_exact(bytes).is_ok(),
            "num_envs={games} needs {} GiB of memory, which cannot be allocated",
            bytes >> 30
        );
        drop(std::hint::black_box(probe));
        let config = Arc::new(config);
        Ok(Self {
            slots: (0..games).map(|_| Slot::new(&config)).collect(),
            demands: vec![(Arc::downgrade(&config), config.demands(games))],
            config,
            layout,
            started: false,
            state_is_fixed: false,
            advisers: Vec::new(),
            pool: Pool::new(threads.map(|threads| threads as usize), games),
            autoreset,
            most_steps: most_steps.and_then(|steps| steps.try_into().ok()).unwrap_or(u32::MAX),
            waiting: WaitingList::default(),
            backups: Vec::new(),
        })
    }

    pub(super) fn layout_of(config: &Config<E>, extent: Extent) -> Layout {
        let recipe = &config.recipe;
        Layout::new::<E>(&recipe.encoding, recipe.agents, recipe.full_info, extent)
    }

    pub fn config(&self) -> &Config<E> {
        &self.config
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn games(&self) -> usize {
        self.slots.len()
    }

    /// Guests take turns anyway, and keep their own order on one thread.
    pub fn threads(&self) -> usize {
        if self.demands().guests { 1 } else { self.pool.threads() }
    }

    pub fn autoreset(&self) -> Autoreset {
        self.autoreset
    }

    /// Whether a step can fail after it has begun to write its outcomes.
    pub fn can_fail(&self) -> bool {
        self.demands().can_fail()
    }

    fn demands(&self) -> Demands {
        let in_use = self.demands.iter().filter(|(config, _)| config.strong_count() > 0);
        in_use.fold(Demands::default(), |all, (_, demands)| all.union(*demands))
    }

    /// The layout with room for `extent` too, unless that would change a space.
    fn widened(&self, config: &Config<E>, extent: Extent) -> Result<Layout> {
        let (old, new) = (&self.layout, Self::layout_of(config, self.layout.extent.union(extent)));
        ensure!(new.agents == old.agents, "it would change the number of agents");
        ensure!(new.action_sizes == old.action_sizes, "it would change the action space");
        ensure!(new.info.len() == old.info.len(), "it would change the keys of the info");
        let shapes = |layout: &Layout| {
            layout
                .observation
                .iter()
                .map(|field| (field.name, field.shape.clone()))
                .collect::<Vec<_>>()
        };
        ensure!(
            new.observation == old.observation,
            "it would change the observation space from {:?} to {:?}",
            shapes(old),
            shapes(&new)
        );
        ensure!(
            !self.state_is_fixed || new.state == old.state,
            "it would change the state space, which is in use, from {:?} to {:?}",
            old.state.shape,
            new.state.shape
        );
        Ok(new)
    }

    /// Each game takes it up when it next starts.
    pub fn configure(&mut self, config: Config<E>) -> Result<()> {
        self.layout = self.widened(&config, config.extent)?;
        self.config = Arc::new(config);
        self.backups.clear();
        self.demands.retain(|(config, _)| config.strong_count() > 0);
        self.demands.push((Arc::downgrade(&self.config), self.config.demands(self.games())));
        Ok(())
    }

    /// Refuses positions that the games cannot start from, and makes room for the others.
    pub fn admit(&mut self, positions: &[E], mask: Option<&[bool]>) -> Result<()> {
        ensure!(
            positions.len() == self.games(),
            "games: expected {}, one for each game of the batch, not {}",
            self.games(),
            positions.len()
        );
        self.check_mask(mask)?;
        let (mut extent, mut layout) = (self.layout.extent, None);
        for (index, (slot, position)) in self.slots.iter().zip(positions).enumerate() {
            let place = |error: Error| error.at(format!("games[{index}] does not fit"));
            if mask.is_none_or(|mask| mask[index]) {
                slot.check_position(&self.config, position).map_err(place)?;
                if extent.union(position.extent()) != extent {
                    extent = extent.union(position.extent());
                    layout = Some(self.widened(&self.config, extent).map_err(place)?);
                }
            }
        }
        if let Some(layout) = layout {
            self.layout = layout;
        }
        Ok(())
    }

    /// Fails before the first reset.
    pub fn check_started(&self) -> Result<()> {
        if self.started {
            Ok(())
        } else {
            Err(Error::NeedsReset("there is no game yet: call reset() first".into()))
        }
    }

    fn check_mask(&self, mask: Option<&[bool]>) -> Result<()> {
        let Some(mask) = mask else { return Ok(()) };
        ensure!(
            mask.len() == self.games(),
            "reset_mask must have {} entries, not {}",
            self.games(),
            mask.len()
        );
        if mask.contains(&false) { self.check_started() } else { Ok(()) }
    }

    fn check_buffers(&self, into: &Observed) -> Result<()> {
        let (rows, layout) = (self.games() * self.layout.agents, &self.layout);
        let fits = into.observations.fits(rows, &layout.observation)
            && into.info.fits(rows, &layout.info)
            && into.active.len() == rows;
        ensure!(fits, "the buffers do not fit this batch");
        Ok(())
    }

    fn check_actions(&self, actions: &[i64], demands: Demands) -> Result<()> {
        let (sizes, agents) = (self.layout.action_sizes, self.layout.agents);
        let expected = self.games() * agents * sizes.len();
        ensure!(
            actions.len() == expected,
            "expected {expected} numbers as actions, not {}",
            actions.len()
        );
        let place = |game: usize, error: Error| {
            if self.games() == 1 { error } else { error.at(format!("game {game}")) }
        };
        let is_outside = |(&action, &size): (&i64, &i64)| action as u64 >= size as u64;
        // The usual case has no branch, so that it runs on vectors.
        let all_fit = matches!(sizes[..], [size] if actions.iter().fold(0, |signs, action| signs | action | (size - 1).wrapping_sub(*action)) >= 0);
        if !all_fit
            && let Some(index) = actions.iter().zip(sizes.iter().cycle()).position(is_outside)
        {
            let (row, part) = (index / sizes.len(), index % sizes.len());
            let what = if sizes.len() == 1 {
                "the action".into()
            } else {
                format!("part {part} of the action")
            };
            let whose =
                if agents == 1 { String::new() } else { format!(" of agent {}", row % agents) };
            let error = invalid!(
                "{what}{whose} must be from 0 to {}, not {}",
                sizes[part] - 1,
                actions[index]
            );
            return Err(place(row / agents, error));
        }
        if self.autoreset != Autoreset::Disabled && !demands.checks {
            return Ok(());
        }
        for (index, slot) in self.slots.iter().enumerate() {
            let Running { config, game, seats, clock, .. } = &slot.episode;
            if clock.is_over && self.autoreset == Autoreset::Disabled {
                return Err(place(
                    index,
                    Error::NeedsReset("the game is over: call reset()".into()),
                ));
            }
            let encoding = &config.recipe.encoding;
            for agent in (0..agents)
                .filter(|&agent| encoding.is_strict() && !clock.is_over && !game.has_ended(agent))
            {
                let Some(player) = game.observer(agent, seats) else { continue };
                let action = &actions[(index * agents + agent) * sizes.len()..];
                encoding.check(game.view(player), action).map_err(|error| place(index, error))?;
            }
        }
        Ok(())
    }

    /// Starts games, and observes all. If it fails, no game has changed and nothing has been written.
    pub fn reset(&mut self, start: Start<E>, into: Observed, interrupt: &Interrupt) -> Result<()> {
        let Start { seeds, mask, positions, last_turn } = start;
        self.check_buffers(&into)?;
        ensure!(
            seeds.len() == self.games(),
            "expected {} seeds, one for each game, not {}",
            self.games(),
            seeds.len()
        );
        self.check_mask(mask)?;
        let fresh = (!self.started && seeds.contains(&None)).then(fresh_seed).transpose()?;
        let is_chosen = |game: usize| mask.is_none_or(|mask| mask[game]);
        let mut demands = self.demands();
        // Games without learners are played to their ends here, and nobody needs them back.
        demands.long |= self.layout.agents == 0;
        demands.undo = demands.can_fail() && self.layout.agents > 0;
        self.atomically(demands.undo, |batch| {
            let Self { config, slots, pool, .. } = batch;
            pool.run(slots, &mut [(); 0][..], |first, slots, _| {
                for (game, slot) in (first..).zip(slots).filter(|(game, _)| is_chosen(*game)) {
                    let seed = seeds[game].or(fresh.map(|fresh| fresh.wrapping_add(game as u64)));
                    match positions {
                        Some(positions) => slot.start_from(config, seed, &positions[game])?,
                        None => slot.start(config, seed)?,
                    }
                }
                Ok(())
            })?;
            batch.open_waiting_list(demands, is_chosen);
            batch.settle(&[], Buffers::default(), demands, interrupt, last_turn)
        })?;
        self.started = true;
        self.observe(into)
    }

    /// If it fails, no game has changed, and `into.observed` has not been written. A long step
    /// calls `poll`, as an `Interrupt` does.
    pub fn step(
        &mut self,
        actions: &[i64],
        mut into: Buffers,
        poll: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<()> {
        self.check_started()?;
        self.check_buffers(&into.observed)?;
        if self.autoreset == Autoreset::SameStep {
            self.check_buffers(&into.finals)?;
        }
        let demands = self.demands();
        self.check_actions(actions, demands)?;
        if !demands.can_fail() {
            let Self { config, layout, autoreset, most_steps, .. } = self;
            let step = Step {
                config,
                layout,
                autoreset: *autoreset,
                most_steps: *most_steps,
                actions,
                streams_planes: PlaneStream::pays(layout, self.slots.len()),
                interrupt: None,
                last_turn: u32::MAX,
            };
            let work = Work { into, waiting: Waiting::default() };
            return self.pool.run(&mut self.slots, work, |first, slots, mut work| {
                step.run(first, slots, &mut work)
            });
        }
        let observed = std::mem::take(&mut into.observed);
        into.outcomes.clear();
        self.open_waiting_list(demands, |_| true);
        if !demands.undo {
            self.ask_before_any_game_moves()?;
        }
        self.atomically(demands.undo, |batch| {
            batch.settle(actions, into, demands, &Interrupt::new(poll), None)
        })?;
        self.observe(observed)
    }

    pub fn observe(&mut self, into: Observed) -> Result<()> {
        self.check_started()?;
        self.check_buffers(&into)?;
        self.pool.run(&mut self.slots, into, |_, slots, into| {
            observe_all(slots, &self.layout, into);
            Ok(())
        })
    }

    fn open_waiting_list(&mut self, demands: Demands, is_pending: impl Fn(usize) -> bool) {
        let players = if demands.policies { self.layout.extent.players } else { 0 };
        self.waiting.open((0..self.slots.len()).map(is_pending), players);
    }

    fn ask_before_any_game_moves(&mut self) -> Result<()> {
        let WaitingList { progress, requests, answers, .. } = &mut self.waiting;
        requests.fill(Default::default());
        self.pool.run(
            &mut self.slots,
            Waiting { progress, requests, answers },
            |_, slots, mut waiting| {
                for (row, slot) in
                    slots.iter().enumerate().filter(|(_, slot)| !slot.episode.clock.is_over)
                {
                    if let Some([soon, later]) = slots.get(row + 4..row + 6) {
                        Slot::prefetch(soon, later);
                    }
                    waiting.must_wait(row, slot);
                }
                Ok(())
            },
        )?;
        self.waiting.ask(&self.slots, self.layout.extent, &mut self.pool)
    }

    /// Moves the pending games on, and asks the policies whenever all of them wait.
    fn settle(
        &mut self,
        actions: &[i64],
        mut into: Buffers,
        demands: Demands,
        interrupt: &Interrupt,
        last_turn: Option<u32>,
    ) -> Result<()> {
        let Self { config, layout, slots, pool, waiting, autoreset, most_steps, .. } = self;
        let step = Step {
            config,
            layout,
            autoreset: *autoreset,
            most_steps: *most_steps,
            actions,
            streams_planes: false,
            interrupt: demands.long.then_some(interrupt),
            last_turn: last_turn.unwrap_or(u32::MAX),
        };
        loop {
            let WaitingList { progress, requests, answers, .. } = waiting;
            let work =
                Work { into: into.reborrow(), waiting: Waiting { progress, requests, answers } };
            let moved = if demands.guests {
                step.run(0, slots, &mut { work })
            } else {
                pool.run(slots, work, |first, slots, mut work| step.run(first, slots, &mut work))
            };
            moved.map_err(|error| interrupt.explain(error))?;
            if waiting.is_empty() {
                return Ok(());
            }
            waiting.ask(slots, layout.extent, pool)?;
        }
    }

    /// With `undo`, takes back a change that is cut short.
    fn atomically(
        &mut self,
        undo: bool,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if !undo {
            // They would keep an outdated configuration, and its demands, alive.
            self.backups.clear();
            return change(self);
        }
        let missing = self.slots[self.backups.len()..].iter();
        self.backups.extend(missing.map(|slot| (slot.episode.clone(), None)));
        self.pool.run(&mut self.slots, &mut self.backups[..], |_, slots, backups| {
            for (slot, (episode, previous)) in slots.iter().zip(backups) {
                episode.clone_from(&slot.episode);
                previous.clone_from(&slot.previous);
            }
            Ok(())
        })?;
        change(self).inspect_err(|_| {
            for (slot, (episode, previous)) in self.slots.iter_mut().zip(&mut self.backups) {
                std::mem::swap(&mut slot.episode, episode);
                (slot.previous, slot.stage) = (previous.take(), Stage::Idle);
            }
        })
    }
}
