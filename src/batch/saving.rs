//! A batch as bytes, for copies and pickles. Configurations hold outside players, so the caller keeps those.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::advisers::Advisers;
use super::slot::{Account, Clock, Running, Slot};
use super::{Batch, Config, Count, Episode, Seats};
use crate::Extent;
use crate::core::error::{Result, ensure, invalid};
use crate::core::sharing::Shared;
use crate::core::snapshot;

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct SavedGame<E: Episode> {
    config: usize,
    /// Any other is dealt again from the seed.
    set_board: Option<Shared<E::Board>>,
    settings: E::Settings,
    game: E::Saved,
    seats: Seats<E>,
    accounts: Vec<Account>,
    counts: Vec<Count>,
    clock: Clock,
}

type SavedSlot<E, A> = (SavedGame<E>, Option<SavedGame<E>>, A);
/// The slots, the advisers, the extent, and whether the state is fixed.
type SavedBatch<E, A, B> = (Vec<SavedSlot<E, A>>, B, Extent, bool);

impl<E: Episode> SavedGame<E> {
    fn of(episode: &Running<E>, configs: &mut Vec<Arc<Config<E>>>) -> Self {
        let Running { config, game, seats, accounts, counts, clock } = episode;
        let index =
            configs.iter().position(|known| Arc::ptr_eq(known, config)).unwrap_or_else(|| {
                configs.push(Arc::clone(config));
                configs.len() - 1
            });
        Self {
            config: index,
            set_board: clock.is_set.then(|| Shared(Arc::clone(game.board()))),
            settings: game.settings(),
            game: game.save(),
            seats: seats.clone(),
            accounts: accounts.clone(),
            counts: counts.clone(),
            clock: *clock,
        }
    }

    fn restore(self, configs: &[Arc<Config<E>>], extent: Extent) -> Result<Running<E>> {
        let Self { config, set_board, settings, game, seats, accounts, counts, clock } = self;
        let config = Arc::clone(configs.get(config).ok_or_else(misfit)?);
        let mut board = Arc::clone(config.sample.board());
        match set_board {
            Some(set) => board = set.0,
            None => config.draw_board(clock.seed, &mut board, &mut None),
        }
        let (game, recipe) = (E::restore(board, settings, game)?, &config.recipe);
        seats.check(&config, &game)?;
        let is_known = |count: &Count| {
            usize::from(count.agent) < recipe.agents
                && usize::from(count.kind) < E::COUNTS.len()
                && usize::from(count.member) < E::members(extent).unwrap_or(1)
        };
        let fits = extent.union(game.extent()) == extent
            && accounts.len() == recipe.agents
            && recipe.agents <= game.sides()
            && counts.iter().all(is_known)
            && (game.is_over() || game.awaits_learners(&recipe.encoding, recipe.agents, &seats));
        ensure!(fits, "the saved game breaks the rules");
        Ok(Running { config, game, seats, accounts, counts, clock })
    }
}

fn misfit() -> crate::Error {
    invalid!("the saved batch does not fit this one")
}

/// The bytes of a batch, and the earlier configurations that some games still play under.
type BytesAndConfigs<C> = (Vec<u8>, Vec<Arc<C>>);

impl<E: Episode> Batch<E> {
    pub fn save(&self) -> Result<BytesAndConfigs<Config<E>>> {
        let mut configs = vec![Arc::clone(&self.config)];
        let slots = self.slots.iter().filter(|_| self.started).map(|slot| {
            let episode = SavedGame::of(&slot.episode, &mut configs);
            (
                episode,
                slot.previous.as_ref().map(|game| SavedGame::of(game, &mut configs)),
                &slot.advisers,
            )
        });
        let saved: SavedBatch<E, _, _> =
            (slots.collect(), &self.advisers, self.layout.extent, self.state_is_fixed);
        Ok((snapshot::save(&saved)?, configs.split_off(1)))
    }

    /// Takes over the games of a batch that had the same options and current configuration.
    pub fn load(&mut self, bytes: &[u8], earlier: Vec<Config<E>>) -> Result<()> {
        const LARGEST: Extent =
            Extent { height: 1 << 10, width: 1 << 10, players: 1 << 10, pieces: 1 << 20 };
        let (saved, advisers, extent, state_is_fixed): SavedBatch<E, Advisers<E>, _> =
            snapshot::load(bytes)?;
        let configs: Vec<_> = [Arc::clone(&self.config)]
            .into_iter()
            .chain(earlier.into_iter().map(Arc::new))
            .collect();
        let layout = Self::layout_of(&self.config, extent.union(self.config.extent));
        let is_alike = |config: &Arc<Config<E>>| {
            Self::layout_of(config, layout.extent.union(config.extent)) == layout
        };
        if LARGEST.union(extent) != LARGEST
            || !configs.iter().all(is_alike)
            || ![0, self.games()].contains(&saved.len())
        {
            return Err(misfit());
        }
        let restore = |((episode, previous, advisers), old): (SavedSlot<E, _>, &Slot<E>)| {
            let mut slot = Slot::new(&self.config);
            slot.episode = episode.restore(&configs, layout.extent)?;
            slot.previous = previous
                .map(|game| game.restore(&configs, layout.extent))
                .transpose()?
                .map(Arc::new);
            (slot.advisers, slot.recording) = (advisers, old.recording);
            Ok(slot)
        };
        let slots = saved.into_iter().zip(&self.slots).map(restore).collect::<Result<Vec<_>>>()?;
        self.started = !slots.is_empty();
        if self.started {
            self.slots = slots;
        }
        self.demands = configs
            .iter()
            .map(|config| (Arc::downgrade(config), config.demands(self.games())))
            .collect();
        (self.layout, self.advisers, self.state_is_fixed) = (layout, advisers, state_is_fixed);
        Ok(())
    }
}
