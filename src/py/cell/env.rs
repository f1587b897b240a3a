use pyo3::prelude::*;

use super::game::PyGame;
use super::view::PyView;
use super::{bot, values};
use crate::cell::{CellEnv, Config, Modes, Settings};
use crate::py::batch::PyBatch;
use crate::py::boards;
use crate::py::convert::{self, Any, Dict};

#[pyfunction]
pub fn cell_batch(recipe: Any) -> PyResult<PyBatch> {
    let int = |key: &str| convert::int(&recipe.get_item(key)?, key);
    let maps = boards::deck(Some(&recipe.get_item("map")?))?;
    let settings = Settings::new(int("marbles")?, int("leprechauns")?, int("max_turns")?)?;
    let opponents = convert::list(&recipe.get_item("opponents")?, "opponents", bot::seat)?;
    let modes = Modes {
        trade: convert::choice(&recipe.get_item("trade")?)?,
        obs: convert::choice(&recipe.get_item("obs")?)?,
        reward: convert::choice(&recipe.get_item("reward")?)?,
        illegal: convert::choice(&recipe.get_item("illegal")?)?,
    };
    PyBatch::new::<CellEnv>(
        Config::new(maps, settings, int("agents")?, opponents, modes)?,
        "cell_batch",
        recipe,
    )
}

/// A copy of one game of a batch, or of the recorded game before it.
#[pyfunction]
pub fn cell_game_of(batch: &PyBatch, index: Any, previous: bool) -> PyResult<PyGame> {
    Ok(PyGame(
        batch.of::<CellEnv>()?.episode(convert::int(index, "index")?, previous)?.game().clone(),
    ))
}

/// Views from any game, as the batch would observe them.
#[pyfunction]
pub fn cell_observe<'py>(
    py: Python<'py>,
    batch: &PyBatch,
    views: Vec<PyRef<PyView>>,
) -> PyResult<Dict<'py>> {
    let config = batch.of::<CellEnv>()?.config();
    views.iter().try_for_each(|view| config.check_view(view.view()))?;
    batch.observe_each(py, &views, |view, into| config.observe(view.view(), into))
}

/// The trade that one of the batch's actions stands for.
#[pyfunction]
pub fn cell_read_trade<'py>(
    batch: &PyBatch,
    view: &PyView,
    rates: Any<'_, 'py>,
    action: Vec<i64>,
) -> PyResult<(values::Vector<'py, i64>, values::Vector<'py, i64>)> {
    batch.check_action(&action)?;
    Ok(values::trade_arrays(
        rates.py(),
        batch.of::<CellEnv>()?.config().read_trade(&action, view.view(), &values::rates(rates)?),
    ))
}
