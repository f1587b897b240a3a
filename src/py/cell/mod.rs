mod bot;
mod game;
mod map;
mod values;
mod view;

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{IntoPyObjectExt, intern};

use self::bot::PyBot;
use self::game::PyGame;
use self::map::PyMap;
use self::view::PyView;
use super::binding::Binding;
use super::convert::{self, Any};
use super::policy::Network;
use crate::Result;
use crate::games::cell::entities_logits;
use crate::games::cell::{
    Answer, Bot, Color, Direction, Game, Kind, Map, Modes, ObsMode, View, auto_trade,
};
use crate::policy::{Architecture, Policy};

impl Binding for Game {
    fn register(module: &Bound<PyModule>) -> PyResult<()> {
        module.add_class::<PyMap>()?;
        module.add_class::<PyGame>()?;
        module.add_class::<PyView>()?;
        module.add_class::<PyBot>()?;
        module.add("DIRECTIONS", Direction::NAMES)?;
        module.add("STEPS", Direction::ALL.map(Direction::step))?;
        module.add("COLORS", Color::NAMES)?;
        module.add("MAP_KINDS", Kind::NAMES)?;
        module.add_function(wrap_pyfunction!(bot::best_trade, module)?)?;
        module.add_function(wrap_pyfunction!(bot::read_trades, module)?)
    }

    fn wrap(self, py: Python) -> PyResult<Py<PyAny>> {
        PyGame(self).into_py_any(py)
    }

    fn unwrap(value: Any) -> Option<Self> {
        Some(value.extract::<PyRef<PyGame>>().ok()?.0.clone())
    }

    fn unwrap_board(value: Any) -> Option<Arc<Map>> {
        Some(Arc::clone(&value.cast::<PyMap>().ok()?.get().0))
    }

    fn unwrap_bot(value: Any) -> Option<Bot> {
        Some(value.extract::<PyRef<PyBot>>().ok()?.0.clone())
    }

    fn unwrap_view<'a>(value: &'a Bound<PyAny>) -> Option<(View<'a>, crate::Extent)> {
        let view = value.cast::<PyView>().ok()?.get().view();
        Some((view, view.extent()))
    }

    fn question<'py>(py: Python<'py>, view: View) -> PyResult<Bound<'py, PyTuple>> {
        match &view.rates() {
            Some(rates) => {
                (intern!(py, "trade"), PyView::new(view), values::rates_array(py, rates))
                    .into_pyobject(py)
            }
            None => (intern!(py, "move"), PyView::new(view)).into_pyobject(py),
        }
    }

    fn read_answer(answer: Any, view: View) -> PyResult<Answer> {
        let name = |what| format!("the {what} of player {}", view.player());
        match &view.rates() {
            Some(rates) if answer.is(answer.py().NotImplemented()) => {
                Ok(Answer::Trade(auto_trade(view, rates)))
            }
            Some(_) => values::trade(answer, &name("trade")).map(Answer::Trade),
            None => values::direction(answer, &name("move")).map(Answer::Move),
        }
    }

    fn observations() -> Vec<(&'static str, Option<&'static str>, Option<Architecture>)> {
        let row = |obs: ObsMode| {
            (obs.name(), obs.observation().network, obs.observation().architecture())
        };
        ObsMode::ALL.map(row).into()
    }

    fn set_network(policy: &Policy) -> Result<Network<'_>> {
        Ok(Box::new(entities_logits(policy)?))
    }

    fn encoding(modes: Any) -> PyResult<Modes> {
        let GivenModes { obs, trade, illegal, trader } = modes.extract()?;
        Ok(Modes {
            obs: convert::choice(&obs)?,
            trade: convert::choice(&trade)?,
            illegal: convert::choice(&illegal)?,
            trader: trader.map(|bot| bot.0.clone()),
        })
    }
}

/// What a user has chosen is read afterwards, so that an error can name the choices.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct GivenModes<'py> {
    obs: Bound<'py, PyAny>,
    trade: Bound<'py, PyAny>,
    illegal: Bound<'py, PyAny>,
    trader: Option<PyRef<'py, PyBot>>,
}
