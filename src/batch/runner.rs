use std::any::Any;

use super::pool::Pool;
use super::slot::{self, Slot};
use super::{Buffers, Episode, Layout, Observations, accelerated, prefetch};
use crate::chance::fresh_seed;
use crate::error::{Error, Result, ensure, invalid, named, within};
use crate::snapshot;

/// Games are played, then observed, this many at a time: few enough to stay in the nearest cache.
const BLOCK: usize = 16;

named! {
    /// What happens to a game that has ended. The names are Gymnasium's.
    Autoreset "autoreset_mode" {
        /// Its next step ignores the action and starts a new game.
        NextStep "NextStep",
        SameStep "SameStep",
        Disabled "Disabled",
    }
}

/// A game without a seed continues its own stream of seeds.
pub enum Seeds<'a> {
    Continue,
    /// Game `i` gets this seed plus `i`.
    From(u64),
    Each(&'a [Option<u64>]),
}

/// A batch of any game.
pub trait Runner: Any + Send + Sync {
    fn layout(&self) -> &Layout;

    fn games(&self) -> usize;

    fn threads(&self) -> usize;

    fn autoreset(&self) -> Autoreset;

    /// Fails before the first reset.
    fn check_started(&self) -> Result<()>;

    /// Starts the games that `mask` selects, or all, and observes all.
    fn reset(&mut self, seeds: Seeds, mask: Option<&[bool]>, into: Observations) -> Result<()>;

    /// If it fails, no game has changed.
    fn step(&mut self, actions: &[i64], into: Buffers) -> Result<()>;

    fn observe(&self, into: Observations) -> Result<()>;

    /// What a strategy would do in the learners' place. It keeps a memory for each game.
    fn advise(&mut self, strategy: &str, actions: &mut [i64]) -> Result<()>;

    fn save(&self) -> Result<Vec<u8>>;

    /// Takes over the games of a batch that was made with the same settings.
    fn load(&mut self, bytes: &[u8]) -> Result<()>;
}

pub struct Batch<E: Episode> {
    config: E::Config,
    layout: Layout,
    slots: Vec<Slot<E>>,
    started: bool,
    /// The strategies that have been asked for advice.
    advisers: Vec<String>,
    autoreset: Autoreset,
    pool: Pool,
}

impl<E: Episode> Batch<E> {
    pub fn new(
        config: E::Config,
        games: i64,
        threads: Option<i64>,
        autoreset: Autoreset,
    ) -> Result<Self> {
        ensure!(games >= 1, "num_envs must be at least 1, not {games}");
        let games = usize::try_from(games).unwrap_or(usize::MAX);
        let threads =
            threads.map(|threads| within("num_threads", threads, 1..=1024)).transpose()?;
        let layout = E::layout(&config);
        let observations = if autoreset == Autoreset::SameStep { 3 } else { 2 };
        let bytes = games.saturating_mul(
            size_of::<Slot<E>>() + E::heap_bytes(&config) + observations * layout.bytes_per_game(),
        );
        // Small allocations cannot fail gracefully, so first ask for their sum at once.
        let mut probe = Vec::<u8>::new();
        ensure!(
            probe.try_reserve_exact(bytes).is_ok(),
            "num_envs={games} needs {} GiB of memory, which cannot be allocated",
            bytes >> 30
        );
        drop(std::hint::black_box(probe));
        let mut slots = Vec::with_capacity(games);
        for table in 0..games {
            slots.push(Slot::new(E::new(&config, table)?));
        }
        // Guests take turns anyway, and keep their own order this way.
        let threads =
            if E::has_guests(&config) { Some(1) } else { threads.map(|threads| threads as usize) };
        Ok(Self {
            config,
            layout,
            slots,
            started: false,
            advisers: Vec::new(),
            autoreset,
            pool: Pool::new(threads, games),
        })
    }

    pub fn config(&self) -> &E::Config {
        &self.config
    }

    fn index(&self, game: i64) -> Result<usize> {
        Ok(within("the index of a game", game, 0..=self.slots.len() as i64 - 1)? as usize)
    }

    /// Records all games of one place in the batch. It must come before the first reset.
    pub fn record(&mut self, game: i64) -> Result<()> {
        ensure!(!self.started, "recording must start before the first reset");
        self.index(game).map(|game| self.slots[game].record())
    }

    /// The game in progress, or the last recorded one that has ended and been replaced.
    pub fn episode(&self, game: i64, previous: bool) -> Result<&E> {
        self.check_started()?;
        let slot = &self.slots[self.index(game)?];
        if previous {
            slot.previous
                .as_deref()
                .ok_or_else(|| invalid!("no recorded game has been replaced yet"))
        } else {
            Ok(&slot.episode)
        }
    }

    fn check_buffers(&self, observations: &Observations) -> Result<()> {
        ensure!(
            observations.fits(self.slots.len() * self.layout.agents, &self.layout),
            "the buffers do not fit this batch"
        );
        Ok(())
    }

    fn check_actions(&self, actions: &[i64]) -> Result<()> {
        let (sizes, agents) = (&self.layout.action_sizes, self.layout.agents);
        let expected = self.slots.len() * agents * sizes.len();
        ensure!(
            actions.len() == expected,
            "expected {expected} numbers as actions, not {}",
            actions.len()
        );
        let place = |game: usize, error: Error| {
            if self.slots.len() == 1 { error } else { error.at(format!("game {game}")) }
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
            return Err(place(
                row / agents,
                invalid!(
                    "{what}{whose} must be from 0 to {}, not {}",
                    sizes[part] - 1,
                    actions[index]
                ),
            ));
        }
        if self.autoreset != Autoreset::Disabled && !E::is_strict(&self.config) {
            return Ok(());
        }
        for (game, (slot, actions)) in
            self.slots.iter().zip(actions.chunks(agents * sizes.len())).enumerate()
        {
            if !slot.episode.is_over(&self.config) {
                slot.episode.check(&self.config, actions).map_err(|error| place(game, error))?;
            } else if self.autoreset == Autoreset::Disabled {
                return Err(place(
                    game,
                    Error::NeedsReset("the game is over: call reset()".into()),
                ));
            }
        }
        Ok(())
    }

    /// Undoes a change that a guest's failure cuts short.
    fn atomically(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let backup = E::has_guests(&self.config).then(|| self.slots.clone());
        let result = change(self);
        if let (Err(_), Some(slots)) = (&result, backup) {
            self.slots = slots;
        }
        result
    }

    fn step_checked(&mut self, actions: &[i64], into: Buffers) -> Result<()> {
        let Self { config, layout, slots, autoreset, pool, .. } = self;
        let width = layout.agents * layout.action_sizes.len();
        pool.run(slots, into, |first, slots, into| {
            let actions = &actions[first * width..];
            accelerated(
                #[inline(always)]
                || step_all(config, layout, *autoreset, slots, actions, into),
            )
        })
    }
}

#[inline(always)]
fn step_all<E: Episode>(
    config: &E::Config,
    layout: &Layout,
    autoreset: Autoreset,
    slots: &mut [Slot<E>],
    actions: &[i64],
    mut into: Buffers,
) -> Result<()> {
    let width = layout.agents * layout.action_sizes.len();
    into.outcomes.clear();
    for start in (0..slots.len()).step_by(BLOCK) {
        let block = start..slots.len().min(start + BLOCK);
        for game in block.clone() {
            if let Some([soon, later]) = slots.get(game + 2..game + 4) {
                soon.episode.prefetch();
                prefetch(std::slice::from_ref(later), size_of::<Slot<E>>().div_ceil(64));
            }
            into.observations.prefetch(game, layout);
            let slot = &mut slots[game];
            let mut restart = slot.episode.is_over(config);
            into.over[game] = false;
            if !restart {
                let outcomes = into.outcomes.game(game, layout.agents);
                slot.step(config, &actions[game * width..][..width], outcomes)?;
                into.over[game] = slot.episode.is_over(config);
                restart = autoreset == Autoreset::SameStep && into.over[game];
                if restart {
                    slot.observe(config, layout, game, &mut into.finals);
                }
            }
            if restart {
                slot.start(config, None)?;
            }
        }
        for game in block {
            slots[game].observe_inline(config, layout, game, &mut into.observations);
        }
    }
    Ok(())
}

impl<E: Episode> Runner for Batch<E> {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn games(&self) -> usize {
        self.slots.len()
    }

    fn threads(&self) -> usize {
        self.pool.threads()
    }

    fn autoreset(&self) -> Autoreset {
        self.autoreset
    }

    fn check_started(&self) -> Result<()> {
        if self.started {
            Ok(())
        } else {
            Err(Error::NeedsReset("there is no game yet: call reset() first".into()))
        }
    }

    fn reset(
        &mut self,
        seeds: Seeds,
        mask: Option<&[bool]>,
        observations: Observations,
    ) -> Result<()> {
        let games = self.games();
        self.check_buffers(&observations)?;
        if let Seeds::Each(seeds) = seeds {
            ensure!(
                seeds.len() == games,
                "expected {games} seeds, one for each game, not {}",
                seeds.len()
            );
        }
        if let Some(mask) = mask {
            ensure!(
                mask.len() == games,
                "reset_mask must have {games} entries, not {}",
                mask.len()
            );
            if mask.contains(&false) {
                self.check_started()?;
            }
        }
        let fresh = if self.started || matches!(seeds, Seeds::From(_)) {
            None
        } else {
            Some(fresh_seed()?)
        };
        let seed_of = |game: usize| {
            let given = match seeds {
                Seeds::Continue => None,
                Seeds::From(first) => Some(first.wrapping_add(game as u64)),
                Seeds::Each(seeds) => seeds[game],
            };
            given.or(fresh.map(|first| first.wrapping_add(game as u64)))
        };
        self.atomically(|Self { config, layout, slots, pool, .. }| {
            pool.run(
                slots,
                Buffers { observations, ..Buffers::default() },
                |first, slots, mut into| {
                    for (game, slot) in slots.iter_mut().enumerate() {
                        if mask.is_none_or(|mask| mask[first + game]) {
                            slot.start(config, seed_of(first + game))?;
                        }
                        slot.observe(config, layout, game, &mut into.observations);
                    }
                    Ok(())
                },
            )
        })?;
        self.started = true;
        Ok(())
    }

    fn step(&mut self, actions: &[i64], into: Buffers) -> Result<()> {
        self.check_started()?;
        self.check_buffers(&into.observations)?;
        if self.autoreset == Autoreset::SameStep {
            self.check_buffers(&into.finals)?;
        }
        self.check_actions(actions)?;
        self.atomically(|batch| batch.step_checked(actions, into))
    }

    fn observe(&self, mut into: Observations) -> Result<()> {
        self.check_started()?;
        self.check_buffers(&into)?;
        for (game, slot) in self.slots.iter().enumerate() {
            slot.observe(&self.config, &self.layout, game, &mut into);
        }
        Ok(())
    }

    fn advise(&mut self, strategy: &str, actions: &mut [i64]) -> Result<()> {
        self.check_started()?;
        let width = self.layout.agents * self.layout.action_sizes.len();
        ensure!(actions.len() == self.games() * width, "the buffer does not fit this batch");
        let index =
            self.advisers.iter().position(|name| name == strategy).unwrap_or(self.advisers.len());
        if index == self.advisers.len() {
            let adviser = E::adviser(&self.config, strategy)?;
            self.slots.iter_mut().for_each(|slot| slot.hire(adviser.clone()));
            self.advisers.push(strategy.into());
        }
        self.pool.run(&mut self.slots, actions, |_, slots, actions| {
            slots
                .iter_mut()
                .zip(actions.chunks_exact_mut(width))
                .for_each(|(slot, actions)| slot.advise(&self.config, index, actions));
            Ok(())
        })
    }

    fn save(&self) -> Result<Vec<u8>> {
        let slots = if self.started { &self.slots[..] } else { &[] };
        snapshot::save(&(slots.iter().map(Slot::save).collect::<Vec<_>>(), &self.advisers))
    }

    fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let (saved, advisers): (Vec<slot::Saved<E>>, Vec<String>) = snapshot::load(bytes)?;
        let started = !saved.is_empty();
        let fits = if started { saved.len() == self.games() } else { advisers.is_empty() };
        ensure!(
            fits && saved.iter().all(|(_, _, advice)| advice.len() == advisers.len()),
            "the saved batch does not fit this one"
        );
        let mut slots = self.slots.clone();
        slots
            .iter_mut()
            .zip(saved)
            .try_for_each(|(slot, saved)| slot.restore(&self.config, saved))?;
        (self.slots, self.advisers, self.started) = (slots, advisers, started);
        Ok(())
    }
}
