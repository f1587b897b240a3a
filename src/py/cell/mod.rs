mod bot;
mod game;
mod map;
mod values;
mod view;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use self::bot::PyBot;
use self::game::PyGame;
use self::map::PyMap;
use self::view::PyView;
use super::binding::{Binding, classes};
use super::convert::{self, Any};
use super::policy::Network;
use crate::Result;
use crate::games::cell::entities_logits;
use crate::games::cell::{Answer, Color, Direction, Game, Kind, Modes, ObsMode, View, auto_trade};
use crate::policy::{Architecture, Policy};

impl Binding for Game {
    classes!(PyGame, PyMap, PyView, PyBot);

    fn register(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("DIRECTIONS", Direction::NAMES)?;
        module.add("STEPS", Direction::ALL.map(Direction::step))?;
        module.add("COLORS", Color::NAMES)?;
        module.add("MAP_KINDS", Kind::NAMES)?;
        module.add_function(wrap_pyfunction!(bot::best_trade, module)?)?;
        module.add_function(wrap_pyfunction!(bot::read_trades, module)?)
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
            trader: trader.map(|trader| trader.bot.clone()),
        })
    }
}

/// The modes as given. They are converted afterwards, so that an error can name the choices.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct GivenModes<'py> {
    obs: Bound<'py, PyAny>,
    trade: Bound<'py, PyAny>,
    illegal: Bound<'py, PyAny>,
    trader: Option<PyRef<'py, PyBot>>,
}
