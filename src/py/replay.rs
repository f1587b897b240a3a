use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::convert::{self, Any};
use super::errors::wrong_type;
use crate::error::within;
use crate::replay::{Playback, Replay, Replayable};
use crate::{cell, pacs};

type CellGame = super::cell::PyGame;
type PacsGame = super::pacs::PyGame;

/// The content of a replay file, checked against the rules.
#[pyclass(name = "Recording", module = "leprechaun._native", frozen)]
pub struct PyRecording(Replay);

#[pymethods]
impl PyRecording {
    #[staticmethod]
    fn of(game: Any, players: Any) -> PyResult<Self> {
        let players = convert::list(players, "players", convert::text)?;
        Ok(Self(match (game.cast::<CellGame>(), game.cast::<PacsGame>()) {
            (Ok(game), _) => Replay::of(&game.try_borrow()?.0, players)?,
            (_, Ok(game)) => Replay::of(&game.try_borrow()?.0, players)?,
            _ => return Err(wrong_type("game", "a Game", game)),
        }))
    }

    #[staticmethod]
    fn load(path: Any) -> PyResult<Self> {
        let (py, path) = (path.py(), convert::path(path, "path", "a path")?);
        Ok(Self(py.detach(|| Replay::load(path))?))
    }

    #[staticmethod]
    fn parse(text: Any) -> PyResult<Self> {
        Ok(Self(Replay::parse(&convert::file_text(text)?)?))
    }

    fn to_json(&self) -> PyResult<String> {
        Ok(self.0.to_json()?)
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

    /// The game after each action, from the start of this turn on.
    fn positions(&self, turn: Any) -> PyResult<PyPositions> {
        let turn = within("turn", convert::int(turn, "turn")?, 0..=self.0.turns.into())? as u32;
        if self.0.game == cell::Game::NAME {
            PyPositions::new::<cell::Game>(self.0.play()?, turn, |py, game| {
                super::cell::PyGame(game).into_py_any(py)
            })
        } else {
            PyPositions::new::<pacs::Game>(self.0.play()?, turn, |py, game| {
                super::pacs::PyGame(game).into_py_any(py)
            })
        }
    }
}

type Next = dyn FnMut(Python) -> PyResult<Option<Py<PyAny>>> + Send + Sync;

#[pyclass(name = "Positions", module = "leprechaun._native")]
pub struct PyPositions(Box<Next>);

impl PyPositions {
    fn new<G: Replayable + Send + Sync + 'static>(
        mut playback: Playback<G>,
        turn: u32,
        wrap: fn(Python, G) -> PyResult<Py<PyAny>>,
    ) -> PyResult<Self> {
        while playback.turn() < turn && playback.advance()? {}
        let mut is_first = true;
        Ok(Self(Box::new(move |py| {
            (std::mem::take(&mut is_first) || playback.advance()?)
                .then(|| wrap(py, playback.game()))
                .transpose()
        })))
    }
}

#[pymethods]
impl PyPositions {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        self.0(py)
    }
}
