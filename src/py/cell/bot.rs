//! Strategies and the solver, as Python sees them.

use pyo3::prelude::*;

use super::values::{self, Vector};
use super::view::PyView;
use crate::BuiltIn;
use crate::core::error::ensure;
use crate::games::cell::{self, Bot, Game};
use crate::py::binding::{self, Binding};
use crate::py::bots::bot_methods;
use crate::py::convert::{self, Any, Dict};

/// A built-in strategy with its own memory and RNG. `cell.bot` makes one.
#[pyclass(name = "Bot", module = "leprechaun.cell")]
pub struct PyBot {
    pub bot: Bot,
    identity: String,
}

bot_methods!(PyBot, Game);

#[pymethods]
impl PyBot {
    /// A copy that plays as this bot would in that seat of the game with this seed.
    fn seated(&self, seed: Any, seat: Any) -> PyResult<Self> {
        let mut bot = self.bot.clone();
        bot.start(convert::seed(seed)?, values::player(seat, 256)?);
        Ok(Self { bot, identity: self.identity.clone() })
    }

    /// A legal direction, 0 to 5.
    #[pyo3(name = "move")]
    fn choose_move(&mut self, view: &PyView) -> PyResult<usize> {
        ensure!(
            !view.view().legal_moves().is_empty(),
            "player {} has no move to make",
            view.view().player()
        );
        Ok(self.bot.choose_move(view.view()) as usize)
    }

    /// A legal `(give, request)`.
    fn trade<'py>(
        &mut self,
        view: &PyView,
        rates: Any<'_, 'py>,
    ) -> PyResult<(Vector<'py, i64>, Vector<'py, i64>)> {
        Ok(values::trade_arrays(
            rates.py(),
            self.bot.choose_trade(view.view(), &values::rates(rates, view.view().settings())?),
        ))
    }
}

/// The trade that each of a policy's actions stands for.
#[pyfunction]
pub fn read_trades<'py>(
    modes: Any<'_, 'py>,
    offers: Vec<(PyRef<PyView>, Bound<PyAny>, Vec<i64>)>,
) -> PyResult<Vec<(Vector<'py, i64>, Vector<'py, i64>)>> {
    let (py, modes) = (modes.py(), Game::encoding(modes)?);
    let read = |(view, rates, action): &(PyRef<PyView>, Bound<PyAny>, Vec<i64>)| {
        binding::check_action::<Game>(&modes, action)?;
        let trade = modes.read_trade(
            action,
            modes.trader.clone().as_mut(),
            view.view(),
            &values::rates(rates, view.view().settings())?,
        );
        Ok(values::trade_arrays(py, trade))
    };
    offers.iter().map(read).collect()
}

/// `(give, request)` of a legal trade that wins if any does. Otherwise it leaves the most marbles
/// with at least `keep` of each colour, or as large a part of `keep` as the sack is worth.
/// `marbles`, `goal` and `max_rate` are the game's, as `view.settings` has them.
#[pyfunction]
#[pyo3(signature = (sack, rates, keep=None, marbles=None, **settings))]
#[pyo3(text_signature = "(sack, rates, keep=None, marbles=20, **settings)")]
pub fn best_trade<'py>(
    sack: Any<'_, 'py>,
    rates: Any,
    keep: Option<Any>,
    marbles: Option<Any>,
    settings: Option<&Dict>,
) -> PyResult<(Vector<'py, i64>, Vector<'py, i64>)> {
    let settings = values::settings([("marbles", marbles)], settings)?;
    let keep = keep.map(|keep| values::sack(keep, "keep")).transpose()?.unwrap_or_default();
    let (held, rates) = (values::sack(sack, "sack")?, values::rates(rates, settings)?);
    Ok(values::trade_arrays(sack.py(), cell::best_trade(&held, &rates, &keep, settings.goal())))
}
