use pyo3::prelude::*;

use super::game::PyGame;
use super::{bot, map};
use crate::Deck;
use crate::cell::{CellEnv, Config, Modes, Settings};
use crate::py::batch::PyBatch;
use crate::py::convert::{self, Any};

#[pyfunction]
pub fn cell_batch(recipe: Any) -> PyResult<PyBatch> {
    let int = |key: &str| convert::int(&recipe.get_item(key)?, key);
    let maps = convert::list(&recipe.get_item("map")?, "map", |map, _| map::resolve(Some(map)))?;
    let settings = Settings::new(int("marbles")?, int("leprechauns")?, int("max_turns")?)?;
    let opponents = convert::list(&recipe.get_item("opponents")?, "opponents", bot::seat)?;
    let modes = Modes {
        trade: convert::choice(&recipe.get_item("trade")?)?,
        obs: convert::choice(&recipe.get_item("obs")?)?,
        reward: convert::choice(&recipe.get_item("reward")?)?,
        illegal: convert::choice(&recipe.get_item("illegal")?)?,
    };
    let maps = Deck::new(maps).map_err(|error| error.at("map"))?;
    PyBatch::new::<CellEnv>(
        Config::new(maps, settings, int("agents")?, opponents, modes)?,
        "cell_batch",
        recipe,
    )
}

/// A copy of one game of a batch.
#[pyfunction]
pub fn cell_game_of(batch: &PyBatch, index: Any) -> PyResult<PyGame> {
    Ok(PyGame(batch.of::<CellEnv>()?.episode(convert::int(index, "index")?)?.game().clone()))
}
