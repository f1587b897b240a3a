//! Strategies and the solver, as Python sees them.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::values::{self, Vector};
use super::view::PyView;
use crate::BuiltIn;
use crate::core::error::ensure;
use crate::core::snapshot;
use crate::games::cell::{self, Bot, Game, Settings};
use crate::py::binding::{self, Binding};
use crate::py::convert::{self, Any, Reduced};

/// A built-in strategy with its own memory and luck. `cell.bot` makes one.
#[pyclass(name = "Bot", module = "leprechaun.cell")]
pub struct PyBot(pub Bot, String);

#[pymethods]
impl PyBot {
    #[new]
    #[pyo3(signature = (name, seed=None, **settings), text_signature = "(name, seed=0, **settings)")]
    fn new(name: Any, seed: Option<Any>, settings: Option<&Bound<PyDict>>) -> PyResult<Self> {
        binding::bot(name, seed, settings).map(|(bot, identity)| Self(bot, identity))
    }

    #[getter]
    fn name(&self) -> &'static str {
        self.0.name()
    }

    #[getter]
    fn _identity(&self) -> &str {
        &self.1
    }

    /// A copy that plays as this bot would in that seat of the game with this seed.
    fn seated(&self, seed: Any, seat: Any) -> PyResult<Self> {
        let mut bot = self.0.clone();
        bot.start(convert::seed(seed)?, values::player(seat, 256)?);
        Ok(Self(bot, self.1.clone()))
    }

    /// A legal direction, 0 to 5.
    #[pyo3(name = "move")]
    fn choose_move(&mut self, view: &PyView) -> PyResult<usize> {
        ensure!(
            !view.view().legal_moves().is_empty(),
            "player {} has no move to make",
            view.view().player()
        );
        Ok(self.0.choose_move(view.view()) as usize)
    }

    /// A legal `(give, request)`.
    fn trade<'py>(
        &mut self,
        view: &PyView,
        rates: Any<'_, 'py>,
    ) -> PyResult<(Vector<'py, i64>, Vector<'py, i64>)> {
        Ok(values::trade_arrays(
            rates.py(),
            self.0.choose_trade(view.view(), &values::rates(rates)?),
        ))
    }

    #[getter]
    fn _is_sampling(&self) -> bool {
        self.0.is_sampling()
    }

    /// What decides the play of each of its networks.
    #[getter]
    fn _weights(&self) -> Vec<Vec<u8>> {
        self.0.policies().iter().map(|policy| policy.essence()).collect()
    }

    #[getter]
    fn _policy_file(&self) -> Option<&[u8]> {
        self.0.policies().first().map(|policy| policy.bytes())
    }

    fn _probabilities(&mut self, view: &PyView) -> Option<Vec<f32>> {
        self.0.probabilities(view.view())
    }

    fn __repr__(&self) -> String {
        format!("<CELL bot {}>", self.0.name())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        convert::reduced::<Self>(py, snapshot::save(&(&self.0, &self.1)))
    }

    #[staticmethod]
    fn _restore(state: &[u8]) -> PyResult<Self> {
        Ok(snapshot::load(state).map(|(bot, identity)| Self(bot, identity))?)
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
            &values::rates(rates)?,
        );
        Ok(values::trade_arrays(py, trade))
    };
    offers.iter().map(read).collect()
}

/// `(give, request)` of a legal trade that wins if any does. Otherwise it leaves the most marbles
/// with at least `keep` of each colour, or as large a part of `keep` as the sack is worth.
#[pyfunction]
#[pyo3(signature = (sack, rates, keep=None, marbles=None), text_signature = "(sack, rates, keep=None, marbles=20)")]
pub fn best_trade<'py>(
    sack: Any<'_, 'py>,
    rates: Any,
    keep: Option<Any>,
    marbles: Option<Any>,
) -> PyResult<(Vector<'py, i64>, Vector<'py, i64>)> {
    let goal =
        Settings::new(convert::int_or(marbles, "marbles", Settings::default().marbles())?, 0, 1)?
            .goal();
    let keep = keep.map(|keep| values::sack(keep, "keep")).transpose()?.unwrap_or_default();
    Ok(values::trade_arrays(
        sack.py(),
        cell::best_trade(&values::sack(sack, "sack")?, &values::rates(rates)?, &keep, goal),
    ))
}
