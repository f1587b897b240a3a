//! A batch as bytes, for copies and pickles. Configurations hold outside players, so the caller keeps those.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::players::Advisers;
use super::slot::{Episode, Progress, Score, Slot};
use super::{Batch, Config, Count, Environment, Layout, Seats};
use crate::Extent;
use crate::core::error::{Result, ensure, invalid};
use crate::core::sharing::Shared;
use crate::core::snapshot;

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct SavedGame<E: Environment> {
    config: usize,
    /// The board of a game that began from a given position. Any other board is dealt again from the
    /// seed.
    set_board: Option<Shared<E::Board>>,
    settings: E::Settings,
    game: E::Saved,
    seats: Seats<E>,
    paid: Vec<Score>,
    counts: Vec<Count>,
    progress: Progress,
}

type SavedSlot<E, A> = (SavedGame<E>, Option<SavedGame<E>>, A);
/// The slots, the advisers, the extent, and whether the state is fixed.
type SavedBatch<E, A, B> = (Vec<SavedSlot<E, A>>, B, Extent, bool);

impl<E: Environment> SavedGame<E> {
    fn of(episode: &Episode<E>, configs: &mut Vec<Arc<Config<E>>>) -> Self {
        let Episode { config, game, seats, paid, counts, progress } = episode;
        let index =
            configs.iter().position(|known| Arc::ptr_eq(known, config)).unwrap_or_else(|| {
                configs.push(Arc::clone(config));
                configs.len() - 1
            });
        Self {
            config: index,
            set_board: progress.is_set.then(|| Shared(Arc::clone(game.board()))),
            settings: game.settings(),
            game: game.save(),
            seats: seats.clone(),
            paid: paid.to_vec(),
            counts: counts.clone(),
            progress: *progress,
        }
    }

    /// `members` is how many players an agent has.
    fn restore(
        self,
        configs: &[Arc<Config<E>>],
        extent: Extent,
        members: usize,
    ) -> Result<Episode<E>> {
        let Self { config, set_board, settings, game, seats, paid, counts, progress } = self;
        let config = Arc::clone(configs.get(config).ok_or_else(misfit)?);
        let mut board = Arc::clone(config.sample.board());
        match set_board {
            Some(set) => board = set.0,
            None => config.draw_board(progress.seed, &mut board, &mut None),
        }
        let (game, recipe) = (E::restore(board, settings, game)?, &config.recipe);
        seats.check(&config, &game)?;
        let is_known = |count: &Count| {
            usize::from(count.agent) < recipe.agents
                && usize::from(count.kind) < config.count_weights.len()
                && usize::from(count.member) < members
        };
        let fits = extent.union(game.extent()) == extent
            && paid.len() == recipe.agents
            && recipe.agents <= game.sides()
            && counts.iter().all(is_known)
            && game.awaits_learners(&recipe.encoding, recipe.agents, &seats);
        ensure!(fits, "the saved game breaks the rules");
        Ok(Episode { config, game, seats, paid: paid.into(), counts, progress })
    }
}

fn misfit() -> crate::Error {
    invalid!("the saved batch does not fit this one")
}

/// The bytes of a batch, and the earlier configurations that some games still play under.
type BytesAndConfigs<C> = (Vec<u8>, Vec<Arc<C>>);

impl<E: Environment> Batch<E> {
    pub fn save(&self) -> Result<BytesAndConfigs<Config<E>>> {
        let mut configs = vec![Arc::clone(&self.config)];
        let slots = self.slots.iter().filter(|_| self.started).map(|slot| {
            let episode = SavedGame::of(&slot.episode, &mut configs);
            (
                episode,
                slot.extras.previous.as_ref().map(|game| SavedGame::of(game, &mut configs)),
                &slot.extras.advisers,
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
        let layout = Layout::new(&self.config, extent.union(self.config.extent));
        let is_alike = |config: &Arc<Config<E>>| {
            Layout::new(config, layout.extent.union(config.extent)) == layout
        };
        if LARGEST.union(extent) != LARGEST
            || !configs.iter().all(is_alike)
            || ![0, self.games()].contains(&saved.len())
        {
            return Err(misfit());
        }
        let members = self.config.members(layout.extent);
        let restore = |((episode, previous, advisers), old): (SavedSlot<E, _>, &Slot<E>)| {
            let mut slot = Slot::new(&self.config);
            slot.episode = episode.restore(&configs, layout.extent, members)?;
            slot.extras.previous = previous
                .map(|game| game.restore(&configs, layout.extent, members))
                .transpose()?
                .map(Arc::new);
            (slot.extras.advisers, slot.is_recording) = (advisers, old.is_recording);
            Ok(slot)
        };
        let slots = saved.into_iter().zip(&self.slots).map(restore).collect::<Result<Vec<_>>>()?;
        self.started = !slots.is_empty();
        if self.started {
            self.slots = slots;
        }
        self.in_use = configs
            .iter()
            .map(|config| (Arc::downgrade(config), config.requirements(self.games())))
            .collect();
        (self.layout, self.advisers, self.state_is_fixed) = (layout, advisers, state_is_fixed);
        Ok(())
    }
}
