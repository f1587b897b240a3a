//! A batch with the type of its game erased, so that one Python class serves all games.

use pyo3::prelude::*;

use super::binding::{Binding, with_game};
use super::convert::{self, Any};
use super::errors::wrong_type;
use super::play::check_signals;
use super::recipe;
use crate::Result;
use crate::batch::{
    Autoreset, Batch, BatchOptions, Buffers, Columns, Drawn, Export, Interrupt, Layout, Observed,
    Start,
};

/// A game's recipe, the indices of its board, its numbers and its lineup, and whether its sides are swapped.
pub type Draws = (Py<PyAny>, Option<(usize, usize)>, Vec<usize>, Vec<u32>, bool);
/// The games of a reset, of the runner's own type.
pub type Positions = Box<dyn std::any::Any + Send + Sync>;

/// Called now and then in a long step, which ends if it fails.
pub type Poll<'a> = &'a (dyn Fn() -> Result<()> + Sync);

/// The bytes, the current recipe, and the earlier ones that are still in use.
type Pickled = (Vec<u8>, Py<PyAny>, Vec<Py<PyAny>>);

pub trait Runner: Send + Sync {
    fn layout(&self) -> &Layout;
    fn games(&self) -> usize;
    fn autoreset(&self) -> Autoreset;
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
    fn reset(&mut self, start: Start<()>, positions: Option<&Positions>, poll: Poll) -> Result<()>;
    fn step(&mut self, actions: &[i64], into: Buffers, poll: Poll) -> Result<()>;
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

/// The package's `BatchOptions`. What a user has given is read afterwards, so that an error can name it.
#[derive(FromPyObject)]
struct GivenOptions<'py> {
    num_envs: Bound<'py, PyAny>,
    num_threads: Option<Bound<'py, PyAny>>,
    autoreset_mode: Bound<'py, PyAny>,
    max_episode_steps: Option<Bound<'py, PyAny>>,
    record: Bound<'py, PyAny>,
}

pub fn runner(recipe: Any, options: Any) -> PyResult<Box<dyn Runner>> {
    with_game!(recipe::game_of(recipe)?, G => runner_of::<G>(recipe, options.extract()?))
}

fn runner_of<G: Binding>(recipe: Any, given: GivenOptions) -> PyResult<Box<dyn Runner>> {
    let optional =
        |value: &Option<_>, name| value.as_ref().map(|value| convert::int(value, name)).transpose();
    let (games, autoreset) =
        (convert::int(&given.num_envs, "num_envs")?, convert::choice(&given.autoreset_mode)?);
    let threads = optional(&given.num_threads, "num_threads")?;
    let most_steps = optional(&given.max_episode_steps, "max_episode_steps")?;
    let options = BatchOptions { games, threads, autoreset, most_steps };
    let mut batch = Batch::<G>::new(recipe::config(recipe)?, options)?;
    let record = &given.record;
    let recorded = if convert::is_list(record) {
        convert::list(record, "record", convert::int)?
    } else {
        (0..games * i64::from(convert::flag(record, "record")?)).collect()
    };
    recorded.into_iter().try_for_each(|game| batch.record(game))?;
    Ok(Box::new(batch))
}

impl<G: Binding> Runner for Batch<G> {
    fn layout(&self) -> &Layout {
        self.layout()
    }

    fn games(&self) -> usize {
        self.games()
    }

    fn autoreset(&self) -> Autoreset {
        self.autoreset()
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

    fn reset(&mut self, start: Start<()>, positions: Option<&Positions>, poll: Poll) -> Result<()> {
        let positions =
            positions.and_then(|games| games.downcast_ref::<Vec<G>>()).map(Vec::as_slice);
        let start = Start { positions, mask: start.mask, ..Start::seeded(start.seeds) };
        self.reset(start, &Interrupt::new(poll))
    }

    fn step(&mut self, actions: &[i64], into: Buffers, poll: Poll) -> Result<()> {
        self.step(actions, into, poll)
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
