//! A batch's steps and resets: checked first, and undone if an outside player or an interrupt cuts one short.

use std::sync::{Arc, Weak};

use super::config::Requirements;
use super::drivers::{Stage, Until};
use super::output::observe;
use super::players::PolicyCalls;
use super::slot::{Episode, Slot};
use super::threads::Pool;
use super::{Buffers, Config, Environment, Interrupt, Layout, Observed};
use crate::Extent;
use crate::core::error::{Error, Result, ensure, within};
use crate::core::named;
use crate::core::rng::fresh_seed;

named! {
    /// What happens to a game that has ended. The names are Gymnasium's.
    Autoreset "autoreset_mode" {
        /// Its next step ignores the action and starts a new game.
        NextStep "NextStep",
        SameStep "SameStep",
        Disabled "Disabled",
    }
}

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
    /// A seed for each game. A game without one continues its own stream of seeds.
    pub seeds: &'a [Option<u64>],
    /// Chooses the games to start. `None` starts all of them.
    pub mask: Option<&'a [bool]>,
    /// A position for each game, in place of a fresh deal. `admit` must have accepted them.
    pub positions: Option<&'a [E]>,
}

impl<'a, E> Start<'a, E> {
    pub fn seeded(seeds: &'a [Option<u64>]) -> Self {
        Self { seeds, mask: None, positions: None }
    }
}

type Backup<E> = (Episode<E>, Option<Arc<Episode<E>>>);

pub struct Batch<E: Environment> {
    pub(super) config: Arc<Config<E>>,
    /// The configurations that games may still be playing under, the current one included.
    pub(super) in_use: Vec<(Weak<Config<E>>, Requirements)>,
    pub(super) layout: Layout,
    pub(super) slots: Vec<Slot<E>>,
    pub(super) started: bool,
    /// Once a caller has relied on the state's size, it may not change.
    pub(super) state_is_fixed: bool,
    /// The strategies that have been asked for advice.
    pub(super) advisers: Vec<(String, E::Bot)>,
    pub(super) pool: Pool,
    pub(super) autoreset: Autoreset,
    pub(super) most_steps: u32,
    /// Each game's stage in a reset, or in a step that pauses for policies.
    pub(super) stages: Vec<Stage>,
    pub(super) policies: PolicyCalls,
    /// Each game as it stood before the step, if that can fail halfway. Otherwise it is emptied, or it
    /// would keep an outdated configuration in use.
    backups: Vec<Backup<E>>,
}

impl<E: Environment> Batch<E> {
    pub fn new(config: Config<E>, options: BatchOptions) -> Result<Self> {
        let BatchOptions { games, threads, autoreset, most_steps } = options;
        ensure!(games >= 1, "num_envs must be at least 1, not {games}");
        let games = usize::try_from(games).unwrap_or(usize::MAX);
        let threads =
            threads.map(|threads| within("num_threads", threads, 1..=1024)).transpose()?;
        let most_steps =
            most_steps.map(|steps| within("max_episode_steps", steps, 1..=i64::MAX)).transpose()?;
        let layout = Layout::new(&config, config.extent);
        let observations = if autoreset == Autoreset::SameStep { 3 } else { 2 };
        let bytes = games.saturating_mul(
            size_of::<Slot<E>>() + config.heap_bytes() + observations * layout.bytes_per_game(),
        );
        // Small allocations cannot fail gracefully, so first ask for their sum at once.
        let mut probe = Vec::<u8>::new();
        ensure!(
            probe.try_reserve_exact(bytes).is_ok(),
            "num_envs={games} needs {} MiB of memory, which cannot be allocated",
            bytes.div_ceil(1 << 20)
        );
        drop(std::hint::black_box(probe));
        let config = Arc::new(config);
        Ok(Self {
            slots: Slot::many(&config, games),
            in_use: vec![(Arc::downgrade(&config), config.requirements(games))],
            config,
            layout,
            started: false,
            state_is_fixed: false,
            advisers: Vec::new(),
            pool: Pool::new(threads.map(|threads| threads as usize), games),
            autoreset,
            most_steps: most_steps.and_then(|steps| steps.try_into().ok()).unwrap_or(u32::MAX),
            stages: vec![Stage::Done; games],
            policies: PolicyCalls::default(),
            backups: Vec::new(),
        })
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

    /// The threads that a step uses. A batch with agents has one, since they are asked in turn anyway.
    pub fn threads(&self) -> usize {
        if self.requirements().callbacks { 1 } else { self.pool.threads() }
    }

    pub fn autoreset(&self) -> Autoreset {
        self.autoreset
    }

    /// Whether a step calls code from outside the crate, which may fail.
    pub fn calls_out(&self) -> bool {
        self.requirements().calls_out()
    }

    pub(super) fn requirements(&self) -> Requirements {
        let in_use = self.in_use.iter().filter(|(config, _)| config.strong_count() > 0);
        in_use.fold(Requirements::default(), |all, (_, needs)| all.union(*needs))
    }

    /// The layout with room for `extent` too, unless that would change a space.
    fn widened(&self, config: &Config<E>, extent: Extent) -> Result<Layout> {
        let (old, new) = (&self.layout, Layout::new(config, self.layout.extent.union(extent)));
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

    /// Replaces the configuration. Each game adopts the new one when it next starts.
    pub fn configure(&mut self, config: Config<E>) -> Result<()> {
        self.layout = self.widened(&config, config.extent)?;
        self.config = Arc::new(config);
        self.backups.clear();
        self.in_use.retain(|(config, _)| config.strong_count() > 0);
        self.in_use.push((Arc::downgrade(&self.config), self.config.requirements(self.games())));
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

    pub(super) fn check_start(&self, start: &Start<E>) -> Result<()> {
        let (games, seeds) = (self.games(), start.seeds.len());
        ensure!(seeds == games, "expected {games} seeds, one for each game, not {seeds}");
        self.check_mask(start.mask)
    }

    /// Starts games. `observe` then shows them. If it fails, no game has changed.
    pub fn reset(&mut self, start: Start<E>, interrupt: &Interrupt) -> Result<()> {
        self.check_start(&start)?;
        let needs = self.requirements();
        self.atomically(needs.calls_out(), |batch| {
            batch.start_games(start)?;
            batch.play_openings(Until::LearnersAct, needs, interrupt)
        })?;
        self.started = true;
        Ok(())
    }

    /// Deals the chosen games or sets them up, and gives those the stage `Opening`.
    pub(super) fn start_games(&mut self, Start { seeds, mask, positions }: Start<E>) -> Result<()> {
        let fresh = (!self.started && seeds.contains(&None)).then(fresh_seed).transpose()?;
        let Self { config, slots, stages, pool, .. } = self;
        pool.run(slots, &mut stages[..], |first, slots, stages| {
            for ((game, slot), stage) in (first..).zip(slots).zip(stages) {
                let is_chosen = mask.is_none_or(|mask| mask[game]);
                let seed = seeds[game].or(fresh.map(|fresh| fresh.wrapping_add(game as u64)));
                *stage = if is_chosen { Stage::Opening } else { Stage::Done };
                match positions {
                    _ if !is_chosen => {}
                    Some(positions) => slot.start_from(config, seed, &positions[game])?,
                    None => slot.deal(config, seed)?,
                }
            }
            Ok(())
        })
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
        into.observed.iter().chain(&into.finals).try_for_each(|into| self.check_buffers(into))?;
        let needs = self.requirements();
        self.check_actions(actions, needs)?;
        if needs.undo {
            let (observed, interrupt) = (into.observed.take(), Interrupt::new(poll));
            self.atomically(true, |batch| {
                batch.step_with_pauses(actions, into, needs, &interrupt)
            })?;
            return observed.map_or(Ok(()), |into| self.observe(into));
        }
        self.backups.clear();
        if needs.policies {
            let going_on =
                (0..self.games()).filter(|&game| !self.slots[game].episode.progress.is_over);
            self.policies.collect(&self.slots, going_on);
            self.policies.ask(&mut self.slots, self.layout.extent, &mut self.pool)?;
        }
        self.step_plainly(actions, into, needs)
    }

    pub fn observe(&mut self, into: Observed) -> Result<()> {
        self.check_started()?;
        self.check_buffers(&into)?;
        self.pool.run(&mut self.slots, into, |_, slots, mut into| {
            observe(slots, 0, &self.layout, &mut into);
            Ok(())
        })
    }

    /// Makes a change to the games. With `undo`, a change that fails is rolled back.
    fn atomically(
        &mut self,
        undo: bool,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if !undo {
            self.backups.clear();
            return change(self);
        }
        let missing = self.slots[self.backups.len()..].iter();
        self.backups.extend(missing.map(|slot| (slot.episode.clone(), None)));
        self.pool.run(&mut self.slots, &mut self.backups[..], |_, slots, backups| {
            for (slot, (episode, previous)) in slots.iter().zip(backups) {
                episode.clone_from(&slot.episode);
                previous.clone_from(&slot.extras.previous);
            }
            Ok(())
        })?;
        change(self).inspect_err(|_| {
            for (slot, (episode, previous)) in self.slots.iter_mut().zip(&mut self.backups) {
                std::mem::swap(&mut slot.episode, episode);
                slot.extras.previous = previous.take();
            }
        })
    }
}
