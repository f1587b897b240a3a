//! A batch with the type of its game erased, so that one Python class serves all games.

use pyo3::prelude::*;

use super::binding::Binding;
use super::convert::{self, Any};
use super::errors::wrong_type;
use super::play::check_signals;
use super::recipe;
use crate::Result;
use crate::batch::{Batch, Buffers, Columns, Drawn, Export, Interrupt, Layout, Observed, Start};

/// A game's recipe, the indices of its board, its numbers and its lineup, and whether its sides are swapped.
pub type Draws = (Py<PyAny>, Option<(usize, usize)>, Vec<usize>, Vec<u32>, bool);
/// The games of a reset, of the runner's own type.
pub type Positions = Box<dyn std::any::Any + Send + Sync>;

/// The bytes, the current recipe, and the earlier ones that are still in use.
type Pickled = (Vec<u8>, Py<PyAny>, Vec<Py<PyAny>>);

pub trait Runner: Send + Sync {
    fn layout(&self) -> &Layout;
    fn threads(&self) -> usize;
    fn calls_out(&self) -> bool;
    fn check_started(&self) -> Result<()>;
    fn configure(&mut self, recipe: Any) -> PyResult<()>;
    /// Copies of the games, each with the future of its seed if it has one.
    fn admit(
        &mut self,
        games: Any,
        seeds: &[Option<u64>],
        mask: Option<&[bool]>,
    ) -> PyResult<Positions>;
    fn reset(&mut self, start: Start<()>, positions: Option<&Positions>) -> Result<()>;
    fn step(&mut self, actions: &[i64], into: Buffers) -> Result<()>;
    fn observe(&mut self, into: Observed) -> Result<()>;
    fn advise(&mut self, strategy: &str, actions: &mut [i64]) -> Result<()>;
    fn loss_in_advice(&self, strategy: &str) -> Result<Option<String>>;
    fn fix_state(&mut self);
    fn export(&mut self, form: Export, into: Columns) -> Result<()>;
    fn game(&self, py: Python, index: i64, previous: bool) -> PyResult<Py<PyAny>>;
    fn drawn(&self, py: Python, index: i64, previous: bool) -> Result<Draws>;
    fn save(&self, py: Python) -> Result<Pickled>;
    fn load(&mut self, bytes: &[u8], earlier: &[Bound<PyAny>]) -> PyResult<()>;
}

impl<G: Binding> Runner for Batch<G> {
    fn layout(&self) -> &Layout {
        self.layout()
    }

    fn threads(&self) -> usize {
        self.threads()
    }

    fn calls_out(&self) -> bool {
        self.calls_out()
    }

    fn check_started(&self) -> Result<()> {
        self.check_started()
    }

    fn configure(&mut self, recipe: Any) -> PyResult<()> {
        Ok(self
            .configure(recipe::config(recipe)?)
            .map_err(|error| error.at("this setting is refused"))?)
    }

    fn admit(
        &mut self,
        games: Any,
        seeds: &[Option<u64>],
        mask: Option<&[bool]>,
    ) -> PyResult<Positions> {
        let copy = |game: Any, name: &str| {
            G::unwrap(game).ok_or_else(|| wrong_type(name, &format!("a {}.Game", G::NAME), game))
        };
        let mut games = convert::list(games, "games", copy)?;
        self.admit(&games, mask)?;
        for (game, seed) in games.iter_mut().zip(seeds) {
            seed.iter().for_each(|&seed| game.reseed(seed));
        }
        Ok(Box::new(games))
    }

    fn reset(&mut self, start: Start<()>, positions: Option<&Positions>) -> Result<()> {
        let positions =
            positions.and_then(|games| games.downcast_ref::<Vec<G>>()).map(Vec::as_slice);
        let start = Start { positions, mask: start.mask, ..Start::seeded(start.seeds) };
        self.reset(start, &Interrupt::new(&check_signals))
    }

    fn step(&mut self, actions: &[i64], into: Buffers) -> Result<()> {
        self.step(actions, into, &check_signals)
    }

    fn observe(&mut self, into: Observed) -> Result<()> {
        self.observe(into)
    }

    fn advise(&mut self, strategy: &str, actions: &mut [i64]) -> Result<()> {
        self.advise(strategy, actions, &Interrupt::new(&check_signals))
    }

    fn loss_in_advice(&self, strategy: &str) -> Result<Option<String>> {
        self.loss_in_advice(strategy)
    }

    fn fix_state(&mut self) {
        self.fix_state();
    }

    fn export(&mut self, form: Export, into: Columns) -> Result<()> {
        self.export(form, into)
    }

    fn game(&self, py: Python, index: i64, previous: bool) -> PyResult<Py<PyAny>> {
        self.game(index, previous)?.clone().wrap(py)
    }

    fn drawn(&self, py: Python, index: i64, previous: bool) -> Result<Draws> {
        let Drawn { config, board, numbers, lineup, is_swapped } = self.drawn(index, previous)?;
        Ok((recipe::origin(py, config), board, numbers, lineup.into(), is_swapped))
    }

    fn save(&self, py: Python) -> Result<Pickled> {
        let (bytes, earlier) = self.save()?;
        Ok((
            bytes,
            recipe::origin(py, self.config()),
            earlier.iter().map(|config| recipe::origin(py, config)).collect(),
        ))
    }

    fn load(&mut self, bytes: &[u8], earlier: &[Bound<PyAny>]) -> PyResult<()> {
        Ok(self.load(bytes, earlier.iter().map(recipe::config).collect::<PyResult<_>>()?)?)
    }
}
