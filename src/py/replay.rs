use std::collections::BTreeMap;

use pyo3::prelude::*;

use super::binding::{Binding, with_game};
use super::convert::{self, Any};
use super::errors::wrong_type;
use super::play::{by_side, check_signals};
use super::recipe;
use crate::batch::{Config, Interrupt};
use crate::core::error::within;
use crate::games::{each_game, load_replay, parse_replay};
use crate::replay::{Forfeit, Playback, Replay};

/// The content of a replay file, checked against the rules.
#[pyclass(name = "Recording", module = "leprechaun._native", frozen)]
pub struct PyRecording(Replay);

#[pymethods]
impl PyRecording {
    #[staticmethod]
    fn of(game: Any, players: Any, forfeits: Any) -> PyResult<Self> {
        let forfeits: BTreeMap<usize, String> = forfeits
            .extract()
            .map_err(|_| wrong_type("forfeits", "a dict {side: reason}", forfeits))?;
        let forfeits =
            forfeits.into_iter().map(|(side, reason)| Forfeit { side, reason }).collect();
        let players = convert::list(players, "players", convert::text)?;
        each_game!(G => {
            if let Some(game) = <G as Binding>::unwrap(game) {
                return Ok(Self(Replay::of(&game, players, forfeits)?));
            }
        });
        Err(wrong_type("game", "a Game", game))
    }

    #[staticmethod]
    fn load(path: Any) -> PyResult<Self> {
        let (py, path) = (path.py(), convert::path(path, "path", "a path")?);
        Ok(Self(py.detach(|| load_replay(&path))?))
    }

    #[staticmethod]
    fn parse(text: Any) -> PyResult<Self> {
        Ok(Self(parse_replay(&convert::file_text(text)?)?))
    }

    fn to_json(&self) -> PyResult<String> {
        with_game!(self.0.game.clone(), G => Ok(self.0.to_json::<G>()?))
    }

    #[getter]
    fn game(&self) -> &str {
        &self.0.game
    }

    #[getter]
    fn players(&self) -> Vec<String> {
        self.0.players.clone()
    }

    #[getter]
    fn turns(&self) -> u32 {
        self.0.turns
    }

    #[getter]
    fn forfeits(&self) -> BTreeMap<usize, String> {
        by_side(&self.0.forfeits)
    }

    /// For each action, what the recipe's players would have done instead, as entries of a tape.
    fn advice(&self, recipe: Any) -> PyResult<Walk> {
        with_game!(self.0.game.clone(), G => Walk::advice::<G>(self.0.play()?, recipe))
    }

    /// The game after each action, from the start of this turn on.
    fn positions(&self, turn: Any) -> PyResult<Walk> {
        let turn = within("turn", convert::int(turn, "turn")?, 0..=self.0.turns.into())? as u32;
        with_game!(self.0.game.clone(), G => Walk::positions::<G>(self.0.play()?, turn))
    }
}

type Next = dyn FnMut(Python) -> PyResult<Option<Py<PyAny>>> + Send + Sync;

/// An iterator that follows a replay.
#[pyclass(module = "leprechaun._native")]
pub struct Walk(Box<Next>);

impl Walk {
    fn advice<G: Binding>(mut playback: Playback<G>, recipe: Any) -> PyResult<Self> {
        let start = playback.game();
        let mut review =
            Config::around(recipe::recipe(recipe)?, start.settings())?.review(start, 0)?;
        Ok(Self(Box::new(move |py| {
            let position = playback.game();
            if !playback.advance()? {
                return Ok(None);
            }
            let actions =
                py.detach(|| review.actions(position, &Interrupt::new(&check_signals)))?;
            Ok(Some(convert::to_python(py, &actions)?.unbind()))
        })))
    }

    fn positions<G: Binding>(mut playback: Playback<G>, turn: u32) -> PyResult<Self> {
        while playback.turn() < turn && playback.advance()? {}
        let mut is_first = true;
        Ok(Self(Box::new(move |py| {
            (std::mem::take(&mut is_first) || playback.advance()?)
                .then(|| playback.game().wrap(py))
                .transpose()
        })))
    }
}

#[pymethods]
impl Walk {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        self.0(py)
    }
}
