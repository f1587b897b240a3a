//! Built-in and Python teams, each as the other language sees it.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use super::game::PyGame;
use super::values;
use super::view::PyView;
use crate::error::ensure;
use crate::pacs::{self, Bot, Decision, Guest, Seat, View};
use crate::py::convert::{self, Any, Dict, Reduced};
use crate::py::players::{self, PyGuests};
use crate::{Result, snapshot};

/// A built-in team, with a memory for each of its players. `pacs.bot` makes one.
#[pyclass(name = "Bot", module = "leprechaun.pacs")]
pub struct PyBot {
    blank: Bot,
    players: Vec<Bot>,
}

#[pymethods]
impl PyBot {
    #[new]
    #[pyo3(signature = (name, seed=None, **settings), text_signature = "(name, seed=0, **settings)")]
    fn new(name: Any, seed: Option<Any>, settings: Option<&Dict>) -> PyResult<Self> {
        let (spec, seed) = players::recipe(name, seed, settings)?;
        Ok(Self { blank: Bot::parse(&spec)?.with_seed(seed), players: Vec::new() })
    }

    #[getter]
    fn name(&self) -> &'static str {
        self.blank.name()
    }

    /// `(action, message)` for the player whose view this is, as `Game.step` takes them.
    #[pyo3(name = "move")]
    fn decide(&mut self, view: &PyView) -> PyResult<(usize, Option<String>)> {
        let view = view.0.view();
        ensure!(view.moves_left() > 0, "{} does not have the go", view.id());
        for seat in self.players.len()..=view.id().index() {
            self.players.push(self.blank.clone());
            self.players[seat].start(0, seat);
        }
        let Decision { action, message } = self.players[view.id().index()].decide(view);
        Ok((action.index(), message.map(String::from)))
    }

    fn __repr__(&self) -> String {
        format!("<PACS bot {}>", self.name())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        convert::reduced::<Self>(py, snapshot::save(&(&self.blank, &self.players)))
    }

    #[staticmethod]
    fn _restore(state: &[u8]) -> PyResult<Self> {
        let (blank, players) = snapshot::load(state)?;
        Ok(Self { blank, players })
    }
}

impl Guest for PyGuests {
    fn decide(&self, table: usize, view: View) -> Result<Decision> {
        self.ask(table, |team| {
            let answer = team.call_method1("move", (PyView(view.snapshot()),))?;
            let decision = match answer.cast::<PyTuple>() {
                Ok(pair) if pair.len() == 2 => {
                    values::decision(&pair.get_item(0)?, Some(&pair.get_item(1)?))
                }
                _ => values::decision(&answer, None),
            };
            decision.map_err(|error| {
                PyErr::from_type(
                    error.get_type(team.py()),
                    format!("{}: {}", view.id(), error.value(team.py())),
                )
            })
        })
    }
}

pub fn seat(team: Any, name: &str) -> PyResult<Seat> {
    if team.is_instance_of::<PyString>() {
        Ok(Seat::Bot(Bot::parse(&convert::text(team, name)?)?))
    } else if let Ok(bot) = team.cast::<PyBot>() {
        Ok(Seat::Bot(bot.try_borrow()?.blank.clone()))
    } else {
        Ok(Seat::Guest(Arc::new(PyGuests::new(team, name)?)))
    }
}

/// Plays a copy of `game` to its end.
#[pyfunction]
pub fn pacs_play(game: &PyGame, white: Any, black: Any, seed: Any) -> PyResult<PyGame> {
    let (teams, seed) = ([seat(white, "white")?, seat(black, "black")?], convert::seed(seed)?);
    let mut game = game.0.clone();
    white.py().detach(|| pacs::play_out(&mut game, &teams, seed, players::interruptible()))?;
    Ok(PyGame(game))
}
