//! Looking at a batch's games without moving them.

use super::slot::{Running, Slot};
use super::{Batch, Columns, Config, Episode, Row, accelerated};
use crate::core::chance::Stream;
use crate::core::error::{Result, ensure, invalid, within};

/// The index of each choice that one game drew.
pub struct Drawn<'a, E: Episode> {
    pub config: &'a Config<E>,
    /// Among the boards, and within that deck. `None` for a game that began from a given position.
    pub board: Option<(usize, usize)>,
    /// In the order of the recipe's.
    pub numbers: Vec<usize>,
    pub lineup: &'a [u32],
}

impl<E: Episode> Batch<E> {
    fn index(&self, game: i64) -> Result<usize> {
        Ok(within("the index of a game", game, 0..=self.games() as i64 - 1)? as usize)
    }

    /// Records all games of one place in the batch. It must come before the first reset.
    pub fn record(&mut self, game: i64) -> Result<()> {
        ensure!(!self.started, "recording must start before the first reset");
        self.index(game).map(|game| self.slots[game].recording = true)
    }

    fn episode(&self, game: i64, previous: bool) -> Result<&Running<E>> {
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

    /// The game in progress, or the last recorded one that has ended and been replaced.
    pub fn game(&self, game: i64, previous: bool) -> Result<&E> {
        self.episode(game, previous).map(|episode| &episode.game)
    }

    pub fn drawn(&self, game: i64, previous: bool) -> Result<Drawn<'_, E>> {
        let Running { config, seats, clock, .. } = self.episode(game, previous)?;
        let (recipe, seed) = (&config.recipe, clock.seed);
        let deck = recipe.boards.index(seed, Stream::BoardChoice);
        Ok(Drawn {
            config,
            board: (!clock.is_set).then(|| (deck, recipe.boards.choices()[deck].index(seed))),
            numbers: recipe
                .numbers
                .iter()
                .map(|(index, number)| number.index(seed, Stream::NumberChoice(*index)))
                .collect(),
            lineup: seats.drawn(),
        })
    }

    /// From now on, refuses whatever would change the size of the state.
    pub fn fix_state(&mut self) {
        self.state_is_fixed = true;
    }

    pub fn state(&mut self, into: Columns) -> Result<()> {
        ensure!(
            into.fits(self.games(), std::slice::from_ref(&self.layout.state)),
            "the buffer does not fit this batch"
        );
        let extent = self.layout.extent;
        self.write_each(
            into,
            #[inline(always)]
            |game, mut row| game.write_state(&extent, row.get(0)),
        )
    }

    pub fn arrays(&mut self, into: Columns) -> Result<()> {
        ensure!(into.fits(self.games(), &self.layout.arrays), "the buffers do not fit this batch");
        let extent = self.layout.extent;
        self.write_each(
            into,
            #[inline(always)]
            |game, row| game.write_arrays(&extent, row),
        )
    }

    fn write_each(&mut self, into: Columns, write: impl Fn(&E, Row) + Sync) -> Result<()> {
        self.check_started()?;
        self.pool.run(&mut self.slots, into, |_, slots, mut into| {
            accelerated(
                #[inline(always)]
                || {
                    for (row, slot) in slots.iter().enumerate() {
                        if let Some([soon, later]) = slots.get(row + 2..row + 4) {
                            Slot::prefetch(soon, later);
                        }
                        write(&slot.episode.game, into.row(row));
                    }
                },
            );
            Ok(())
        })
    }
}
