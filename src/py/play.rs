//! Whole games, played without the GIL.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pyo3::prelude::*;

use super::binding::{Binding, with_game};
use super::convert::{self, Any};
use super::recipe;
use crate::batch::{Config, Interrupt, Live};
use crate::core::error::{ensure, within};
use crate::replay::Forfeit;
use crate::{Board, Result};

/// Lets Ctrl-C through.
pub fn check_signals() -> Result<()> {
    Ok(Python::attach(|py| py.check_signals())?)
}

/// A finished game, the index of each entry's choice, and by side the reason for each forfeit.
type Played = (Py<PyAny>, Vec<u32>, BTreeMap<usize, String>);

/// Plays a game for each seed, so many side by side. Once `stop()` is true, it returns those that are finished.
#[pyfunction]
pub fn play(
    recipe: Any,
    seeds: Any,
    at_once: usize,
    record: bool,
    stop: Option<Py<PyAny>>,
) -> PyResult<Vec<Played>> {
    with_game!(recipe::game_of(recipe)?, G => play_each::<G>(recipe, seeds, at_once, record, stop))
}

pub fn by_side(forfeits: &[Forfeit]) -> BTreeMap<usize, String> {
    forfeits.iter().map(|Forfeit { side, reason }| (*side, reason.clone())).collect()
}

fn play_each<G: Binding>(
    recipe: Any,
    seeds: Any,
    at_once: usize,
    record: bool,
    stop: Option<Py<PyAny>>,
) -> PyResult<Vec<Played>> {
    let (py, config) = (recipe.py(), recipe::config::<G>(recipe)?);
    let seeds = convert::list(seeds, "seeds", |seed, _| convert::seed(seed))?;
    let (mut games, stopped) = (Vec::new(), AtomicBool::new(false));
    let poll = || {
        check_signals()?;
        let Some(stop) = &stop else { return Ok(()) };
        stopped.store(Python::attach(|py| stop.bind(py).call0()?.is_truthy())?, Relaxed);
        ensure!(!stopped.load(Relaxed), "stopped");
        Ok(())
    };
    let generates = config.generates();
    let outcome = py.detach(|| {
        config.play_each(&seeds, at_once, record, &Interrupt::new(&poll), |finished| {
            let mut game = finished.game.clone();
            // A generated board is this game's alone, and would otherwise keep its tables for good.
            if generates {
                *game.board_mut() = game.board().slimmed();
            }
            games.push((game, finished.lineup.to_vec(), by_side(finished.forfeits)));
        })
    });
    outcome.or_else(|error| if stopped.load(Relaxed) { Ok(()) } else { Err(error) })?;
    games
        .into_iter()
        .map(|(game, lineup, forfeits)| Ok((game.wrap(py)?, lineup, forfeits)))
        .collect()
}

/// One game that goes on after its players' exceptions, so that it can wait for a person.
#[pyclass(name = "Live", module = "leprechaun._native")]
pub struct PyLive(Box<dyn AnyLive>);

trait AnyLive: Send + Sync {
    fn play(&mut self) -> Result<()>;
    fn so_far(&self, py: Python) -> PyResult<Played>;
}

impl<G: Binding> AnyLive for Live<G> {
    fn play(&mut self) -> Result<()> {
        self.play(&Interrupt::new(&check_signals))
    }

    fn so_far(&self, py: Python) -> PyResult<Played> {
        let now = self.so_far();
        Ok((now.game.clone().wrap(py)?, now.lineup.to_vec(), by_side(now.forfeits)))
    }
}

#[pymethods]
impl PyLive {
    #[new]
    fn new(recipe: Any, seed: Any) -> PyResult<Self> {
        let seed = convert::seed(seed)?;
        with_game!(recipe::game_of(recipe)?, G => {
            Ok(Self(Box::new(recipe::config::<G>(recipe)?.live(seed)?)))
        })
    }

    fn play(&mut self, py: Python) -> PyResult<()> {
        Ok(py.detach(|| self.0.play())?)
    }

    fn so_far(&self, py: Python) -> PyResult<Played> {
        self.0.so_far(py)
    }
}

pub fn play_on<G: Binding>(
    game: G,
    recipe: Any,
    seed: Option<Any>,
    turns: Option<Any>,
) -> PyResult<G> {
    let seed = convert::seed_or_fresh(seed)?;
    let turns = turns.map(|turns| -> PyResult<_> {
        Ok(within("turns", convert::int(turns, "turns")?, 0..=i64::MAX)?)
    });
    let turns = turns.transpose()?.map(|turns| turns.try_into().unwrap_or(u32::MAX));
    let config = Config::around(recipe::recipe(recipe)?, game.settings())?;
    Ok(recipe.py().detach(|| config.play_on(game, seed, turns, &Interrupt::new(&check_signals)))?)
}
