mod bot;
mod game;
mod map;
mod values;
mod view;

use std::sync::Arc;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use self::bot::PyBot;
use self::game::PyGame;
use self::map::PyMap;
use self::view::PyView;
use super::binding::Binding;
use super::convert::{self, Any};
use super::players::PyAgents;
use super::policy::{Network, perceptron};
use crate::Result;
use crate::games::cell::entities_logits;
use crate::games::cell::{Bot, Callback, Color, Direction, Game, Kind, Map, Modes, View};
use crate::policy::Policy;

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

    fn callback(agents: PyAgents) -> Box<dyn Callback> {
        Box::new(agents)
    }

    fn network(policy: &Policy) -> Result<Network<'_>> {
        Ok(if policy.field("obs") == "vector" {
            perceptron(policy)
        } else {
            Box::new(entities_logits(policy)?)
        })
    }

    fn encoding(modes: Any) -> PyResult<Modes> {
        Ok(Modes {
            obs: convert::choice(&modes.get_item("obs")?)?,
            trade: convert::choice(&modes.get_item("trade")?)?,
            illegal: convert::choice(&modes.get_item("illegal")?)?,
            trader: Self::unwrap_bot(&modes.get_item("trader")?),
        })
    }
}
