use pyo3::prelude::*;

use super::game::PyGame;
use super::view::PyView;
use super::{bot, values};
use crate::pacs::{Config, Modes, PacsEnv, Role, Seat};
use crate::py::batch::PyBatch;
use crate::py::boards;
use crate::py::convert::{self, Any, Dict};

#[pyfunction]
pub fn pacs_batch(recipe: Any) -> PyResult<PyBatch> {
    let mazes = boards::deck(Some(&recipe.get_item("maze")?))?;
    let settings = values::settings(Some(recipe.get_item("settings")?.cast()?))?;
    let control: Vec<Role> =
        convert::list(&recipe.get_item("control")?, "control", |role, _| convert::choice(role))?;
    let team = |key: &str| {
        if recipe.get_item("agents")?.eq(2)? {
            Ok(Seat::Learner)
        } else {
            bot::seat(&recipe.get_item(key)?, key)
        }
    };
    let modes = Modes {
        obs: convert::choice(&recipe.get_item("obs")?)?,
        talk: convert::flag(&recipe.get_item("talk")?, "talk")?,
    };
    let config =
        Config::new(mazes, settings, &control, [team("teammates")?, team("opponent")?], modes)?;
    PyBatch::new::<PacsEnv>(config, "pacs_batch", recipe)
}

/// A copy of one game of a batch, or of the recorded game before it.
#[pyfunction]
pub fn pacs_game_of(batch: &PyBatch, index: Any, previous: bool) -> PyResult<PyGame> {
    Ok(PyGame(
        batch.of::<PacsEnv>()?.episode(convert::int(index, "index")?, previous)?.game().clone(),
    ))
}

/// Views from any game, as the batch would observe them.
#[pyfunction]
pub fn pacs_observe<'py>(
    py: Python<'py>,
    batch: &PyBatch,
    views: Vec<PyRef<PyView>>,
) -> PyResult<Dict<'py>> {
    let config = batch.of::<PacsEnv>()?.config();
    views.iter().try_for_each(|view| config.check_view(view.0.view()))?;
    batch.observe_each(py, &views, |view, into| config.observe(view.0.view(), into))
}

/// The action and message that one of the batch's actions stands for.
#[pyfunction]
pub fn pacs_read_action(
    batch: &PyBatch,
    view: &PyView,
    action: Vec<i64>,
) -> PyResult<(usize, Option<String>)> {
    batch.check_action(&action)?;
    let decision = batch.of::<PacsEnv>()?.config().read_action(&action, view.0.view());
    Ok((decision.action.index(), decision.message.map(String::from)))
}
