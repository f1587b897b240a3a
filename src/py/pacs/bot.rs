//! Built-in and Python teams, each as the other language sees it.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::game::PyGame;
use super::values;
use super::view::PyView;
use crate::error::ensure;
use crate::pacs::{self, Bot, Decision, Game, Guest, Seat, View};
use crate::py::boards;
use crate::py::convert::{self, Any, Dict, Reduced};
use crate::py::players::{self, PyGuests};
use crate::{Result, snapshot};

/// A built-in team, with a memory for each of its players. `pacs.bot` makes one.
#[pyclass(name = "Bot", module = "leprechaun.pacs")]
pub struct PyBot {
    blank: Bot,
    players: Vec<Bot>,
    /// Of the game whose streams of chance the players draw from.
    seed: u64,
}

#[pymethods]
impl PyBot {
    #[new]
    #[pyo3(signature = (name, seed=None, **settings), text_signature = "(name, seed=0, **settings)")]
    fn new(name: Any, seed: Option<Any>, settings: Option<&Dict>) -> PyResult<Self> {
        let (spec, seed) = players::recipe(name, seed, settings)?;
        Ok(Self { blank: Bot::parse(&spec)?.with_seed(seed), players: Vec::new(), seed: 0 })
    }

    #[getter]
    fn name(&self) -> &'static str {
        self.blank.name()
    }

    /// A copy that plays as this team would in the game with this seed.
    fn seated(&self, seed: Any) -> PyResult<Self> {
        Ok(Self { blank: self.blank.clone(), players: Vec::new(), seed: convert::seed(seed)? })
    }

    /// `(action, message)` for the player whose view this is, as `Game.step` takes them.
    #[pyo3(name = "move")]
    fn decide(&mut self, view: &PyView) -> PyResult<(usize, Option<String>)> {
        let view = view.0.view();
        ensure!(view.moves_left() > 0, "{} does not have the go", view.id());
        for seat in self.players.len()..=view.id().index() {
            self.players.push(self.blank.clone());
            self.players[seat].start(self.seed, seat);
        }
        let Decision { action, message } = self.players[view.id().index()].decide(view);
        Ok((action.index(), message.map(String::from)))
    }

    fn __repr__(&self) -> String {
        format!("<PACS bot {}>", self.name())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        convert::reduced::<Self>(py, snapshot::save(&(&self.blank, &self.players, self.seed)))
    }

    #[staticmethod]
    fn _restore(state: &[u8]) -> PyResult<Self> {
        let (blank, players, seed) = snapshot::load(state)?;
        Ok(Self { blank, players, seed })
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
    if let Some(spec) = players::spec(team) {
        Ok(Seat::Bot(Bot::parse(&spec)?))
    } else if let Ok(bot) = team.cast::<PyBot>() {
        Ok(Seat::Bot(bot.try_borrow()?.blank.clone()))
    } else {
        Ok(Seat::Guest(Arc::new(PyGuests::new(team, name)?)))
    }
}

/// Plays a game for each seed.
#[pyfunction]
pub fn pacs_play(
    maze: Any,
    teams: [Bound<PyAny>; 2],
    settings: &Dict,
    seeds: Any,
    record: bool,
    stop: Option<Any>,
) -> PyResult<Vec<PyGame>> {
    let (mazes, settings) = (boards::deck(Some(maze))?, values::settings(Some(settings))?);
    let teams = [seat(&teams[0], "white")?, seat(&teams[1], "black")?];
    players::play_each(seeds, stop, |seed, carry_on| {
        let mut game = Game::new(mazes.draw(seed)?, settings, seed)?;
        if record {
            game.record(seed);
        }
        pacs::play_out(&mut game, &teams, seed, carry_on).map(|()| PyGame(game))
    })
}
