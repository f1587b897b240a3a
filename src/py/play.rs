//! Whole games, played without the GIL.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pyo3::prelude::*;

use super::binding::{Binding, with_game};
use super::convert::{self, Any};
use super::recipe;
use crate::batch::{Config, Interrupt};
use crate::core::error::{ensure, within};
use crate::{Board, Result};

/// Lets Ctrl-C through.
pub fn check_signals() -> Result<()> {
    Ok(Python::attach(|py| py.check_signals())?)
}

/// A finished game, and the index of each entry's choice.
type Played = (Py<PyAny>, Vec<u32>);

/// Plays a game for each seed. Once `stop()` is true, it returns those that are finished.
#[pyfunction]
pub fn play(
    recipe: Any,
    seeds: Any,
    record: bool,
    stop: Option<Py<PyAny>>,
) -> PyResult<Vec<Played>> {
    with_game!(recipe::game_of(recipe)?, G => play_each::<G>(recipe, seeds, record, stop))
}

fn play_each<G: Binding>(
    recipe: Any,
    seeds: Any,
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
    let outcome = py.detach(|| {
        config.play_each(&seeds, record, &Interrupt::new(&poll), |batch, index| {
            let (mut game, drawn) = (batch.game(index, false)?.clone(), batch.drawn(index, false)?);
            // A generated board is this game's alone, and would otherwise keep its tables for good.
            if drawn.config.generates() {
                *game.board_mut() = game.board().slimmed();
            }
            games.push((game, drawn.lineup.to_vec()));
            Ok(())
        })
    });
    outcome.or_else(|error| if stopped.load(Relaxed) { Ok(()) } else { Err(error) })?;
    games.into_iter().map(|(game, lineup)| Ok((game.wrap(py)?, lineup))).collect()
}

/// `wrapped` is the Python object of `game`.
pub fn play_on<G: Binding>(
    game: G,
    wrapped: Any,
    players: Any,
    seed: Option<Any>,
    turns: Option<Any>,
) -> PyResult<G> {
    let (py, seed) = (players.py(), convert::seed_or_fresh(seed)?);
    let turns = turns.map(|turns| -> PyResult<_> {
        Ok(within("turns", convert::int(turns, "turns")?, 0..=i64::MAX)?)
    });
    let turns = turns.transpose()?.map(|turns| turns.try_into().unwrap_or(u32::MAX));
    let recipe =
        py.import("leprechaun._play")?.call_method1("recipe_to_play_on", (wrapped, players))?;
    let config = Config::around(recipe::recipe(&recipe)?, game.settings())?;
    Ok(py.detach(|| config.play_on(game, seed, turns, &Interrupt::new(&check_signals)))?)
}
