//! Strategies and agents, each as the other language sees it.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::game::PyGame;
use super::values::{self, Vector};
use super::view::PyView;
use crate::cell::{self, Bot, Direction, Game, Guest, Rates, Seat, Settings, Trade, View};
use crate::error::ensure;
use crate::py::boards;
use crate::py::convert::{self, Any, Reduced};
use crate::py::players::{self, PyGuests};
use crate::{Result, snapshot};

/// A built-in strategy with its own memory and luck. `cell.bot` makes one.
#[pyclass(name = "Bot", module = "leprechaun.cell")]
pub struct PyBot(Bot);

#[pymethods]
impl PyBot {
    #[new]
    #[pyo3(signature = (name, seed=None, **settings), text_signature = "(name, seed=0, **settings)")]
    fn new(name: Any, seed: Option<Any>, settings: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let (spec, seed) = players::recipe(name, seed, settings)?;
        Ok(Self(Bot::parse(&spec)?.with_seed(seed)))
    }

    #[getter]
    fn name(&self) -> &'static str {
        self.0.name()
    }

    /// A copy that plays as this bot would in that seat of the game with this seed.
    fn seated(&self, seed: Any, seat: Any) -> PyResult<Self> {
        let mut bot = self.0.clone();
        bot.start(convert::seed(seed)?, values::player(seat, 256)?);
        Ok(Self(bot))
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

    fn __repr__(&self) -> String {
        format!("<CELL bot {}>", self.0.name())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        convert::reduced::<Self>(py, snapshot::save(&self.0))
    }

    #[staticmethod]
    fn _restore(state: &[u8]) -> PyResult<Self> {
        Ok(Self(snapshot::load(state)?))
    }
}

impl Guest for PyGuests {
    fn choose_move(&self, table: usize, view: View) -> Result<Direction> {
        self.ask(table, |agent| {
            let answer = agent.call_method1("move", (PyView::new(view),))?;
            values::direction(&answer, &format!("the move of player {}", view.player()))
        })
    }

    fn choose_trade(&self, table: usize, view: View, rates: &Rates) -> Result<Trade> {
        self.ask(table, |agent| {
            let Some(method) = agent.getattr_opt("trade")? else {
                return Ok(cell::auto_trade(view, rates));
            };
            let answer =
                method.call1((PyView::new(view), values::rates_array(agent.py(), rates)))?;
            values::trade(&answer, &format!("the trade of player {}", view.player()))
        })
    }
}

pub fn seat(player: Any, name: &str) -> PyResult<Seat> {
    if let Some(spec) = players::spec(player) {
        Ok(Seat::Bot(Bot::parse(&spec)?))
    } else if let Ok(bot) = player.cast::<PyBot>() {
        Ok(Seat::Bot(bot.try_borrow()?.0.clone()))
    } else {
        Ok(Seat::Guest(Arc::new(PyGuests::new(player, name)?)))
    }
}

/// Plays a game for each seed.
#[pyfunction]
pub fn cell_play(
    map: Any,
    players: Any,
    settings: [Bound<PyAny>; 3],
    seeds: Any,
    record: bool,
    stop: Option<Any>,
) -> PyResult<Vec<PyGame>> {
    let (maps, seats) = (boards::deck(Some(map))?, convert::list(players, "players", seat)?);
    let [marbles, leprechauns, max_turns] = &settings;
    let settings = Settings::new(
        convert::int(marbles, "marbles")?,
        convert::int(leprechauns, "leprechauns")?,
        convert::int(max_turns, "max_turns")?,
    )?;
    players::play_each(seeds, stop, |seed, carry_on| {
        let mut game = Game::new(maps.draw(seed)?, seats.len(), settings, seed)?;
        if record {
            game.record(seed);
        }
        cell::play_out(&mut game, &seats, seed, carry_on).map(|()| PyGame(game))
    })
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
