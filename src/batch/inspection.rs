//! Looking at a batch's games without moving them.

use super::slot::Episode;
use super::{Batch, Columns, Config, Environment, Export};
use crate::core::error::{Result, ensure, invalid, within};
use crate::core::processor::accelerated;
use crate::core::rng::Stream;

/// The index of each choice that one game drew.
pub struct Drawn<'a, E: Environment> {
    pub config: &'a Config<E>,
    /// The index of the deck, and of the board in it. `None` for a game that began from a given
    /// position.
    pub board: Option<(usize, usize)>,
    /// The choice for each of the recipe's numbers, in their order.
    pub numbers: Vec<usize>,
    pub lineup: &'a [u32],
    pub is_swapped: bool,
}

impl<E: Environment> Batch<E> {
    fn index(&self, game: i64) -> Result<usize> {
        Ok(within("the index of a game", game, 0..=self.games() as i64 - 1)? as usize)
    }

    /// Records all games of one place in the batch. It must come before the first reset.
    pub fn record(&mut self, game: i64) -> Result<()> {
        ensure!(!self.started, "recording must start before the first reset");
        self.index(game).map(|game| self.slots[game].is_recording = true)
    }

    fn episode(&self, game: i64, previous: bool) -> Result<&Episode<E>> {
        self.check_started()?;
        let slot = &self.slots[self.index(game)?];
        if previous {
            slot.extras
                .previous
                .as_deref()
                .ok_or_else(|| invalid!("no recorded game has been replaced yet"))
        } else {
            Ok(&slot.episode)
        }
    }

    /// The game in progress, or the last recorded one that has ended and been replaced.
    pub fn game(&self, game: i64, previous: bool) -> Result<&E> {
        self.episode(game, previous).map(|episode| &episode.game)
    }

    pub fn drawn(&self, game: i64, previous: bool) -> Result<Drawn<'_, E>> {
        let Episode { config, seats, progress, .. } = self.episode(game, previous)?;
        let (recipe, seed) = (&config.recipe, progress.seed);
        let deck = recipe.boards.index(seed, Stream::BoardChoice);
        Ok(Drawn {
            config,
            board: (!progress.is_set).then(|| (deck, recipe.boards.choices()[deck].index(seed))),
            numbers: recipe
                .numbers
                .iter()
                .map(|(index, number)| number.index(seed, Stream::NumberChoice(*index)))
                .collect(),
            lineup: seats.drawn(),
            is_swapped: seats.facing(0) != 0,
        })
    }

    /// From now on, refuses whatever would change the size of the state.
    pub fn fix_state(&mut self) {
        self.state_is_fixed = true;
    }

    /// Writes every game whole, hidden parts included.
    pub fn export(&mut self, form: Export, into: Columns) -> Result<()> {
        self.check_started()?;
        let fields = match form {
            Export::State => std::slice::from_ref(&self.layout.state),
            Export::Arrays => &self.layout.arrays,
        };
        ensure!(into.fits(self.games(), fields), "the buffers do not fit this batch");
        self.pool.run(&mut self.slots, into, |_, slots, mut into| {
            accelerated(
                #[inline(always)]
                || {
                    for (row, slot) in slots.iter().enumerate() {
                        slot.episode.game.export(form, &self.layout.extent, into.row(row));
                    }
                },
            );
            Ok(())
        })
    }
}
