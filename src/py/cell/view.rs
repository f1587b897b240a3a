use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;

use super::game::PyGame;
use super::map::PyMap;
use super::values::{self, Vector};
use crate::Rules;
use crate::core::error::ensure;
use crate::core::snapshot;
use crate::games::cell::{Game, View};
use crate::py::convert::{self, Any, Matrix, Reduced};

/// What one player may know at one moment. It does not change as the game goes on.
#[pyclass(name = "View", module = "leprechaun.cell", frozen)]
pub struct PyView {
    /// The view is kept as an imagined game, so that not even its pickle holds a secret.
    game: Game,
    player: usize,
}

impl PyView {
    pub fn new(view: View) -> Self {
        Self { game: view.imagine(0), player: view.player() }
    }

    pub fn view(&self) -> View<'_> {
        self.game.view(self.player)
    }
}

#[pymethods]
impl PyView {
    /// The seat of the player who looks.
    #[getter]
    fn player(&self) -> usize {
        self.player
    }

    #[getter]
    fn map(&self) -> PyMap {
        PyMap(Arc::clone(self.game.board()))
    }

    /// The settings of the rules, by name. Their `goal` is a multiple of `marbles`.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::to_python(py, &self.game.settings())
    }

    /// What each player started with, of each colour.
    #[getter]
    fn marbles(&self) -> i64 {
        self.view().settings().marbles()
    }

    /// What a winner holds of every colour.
    #[getter]
    fn goal(&self) -> i64 {
        self.view().settings().goal()
    }

    #[getter]
    fn max_turns(&self) -> u32 {
        self.view().settings().max_turns()
    }

    /// "move", "trade" or "over".
    #[getter]
    fn phase(&self) -> &'static str {
        self.view().phase().name()
    }

    /// Turns completed.
    #[getter]
    fn turn(&self) -> u32 {
        self.view().turn()
    }

    /// The player's own `(row, col)`, or `(-1, -1)` once it is out.
    #[getter]
    fn position(&self) -> (i16, i16) {
        self.view().position(self.player).map_or((-1, -1), |cell| (cell.row, cell.col))
    }

    /// The player's own marbles, `(6,)`.
    #[getter]
    fn sack<'py>(&self, py: Python<'py>) -> Vector<'py, i64> {
        PyArray1::from_slice(py, &self.view().sack().0)
    }

    /// Everybody's `(row, col)`, with `(-1, -1)` for those who are out.
    #[getter]
    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        values::cells_array(
            py,
            (0..self.view().players()).map(|player| self.view().position(player)),
        )
    }

    /// For each player: "playing", "won", "stuck" or "disqualified".
    #[getter]
    fn status(&self) -> Vec<&'static str> {
        (0..self.view().players()).map(|player| self.view().status(player).name()).collect()
    }

    /// Each leprechaun's `(row, col)`, as an array `(leprechauns, 2)`.
    #[getter]
    fn leprechauns<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        values::cells_array(py, self.view().leprechauns().map(Some))
    }

    /// The rates offered to this player, or `None`.
    #[getter]
    fn rates<'py>(&self, py: Python<'py>) -> Option<Vector<'py, f64>> {
        self.view().rates().map(|rates| values::rates_array(py, &rates))
    }

    /// Whether the player may step in each direction, as a bool array `(6,)`.
    fn legal_moves<'py>(&self, py: Python<'py>) -> Vector<'py, bool> {
        PyArray1::from_slice(py, &values::flags(self.view().legal_moves()))
    }

    /// A game that agrees with this view, with all that it hides drawn afresh. The rivals' sacks fit
    /// how long they have walked and how often they have traded. `calibrated=False` is a quicker guess,
    /// which gives them too few marbles late in a game. With `seat`, this
    /// player changes seats with the one there: a batch's agent has seat 0.
    #[pyo3(signature = (seed=None, *, calibrated=None, seat=None))]
    #[pyo3(text_signature = "($self, seed=None, *, calibrated=True, seat=None)")]
    fn imagine(
        &self,
        seed: Option<Any>,
        calibrated: Option<Any>,
        seat: Option<Any>,
    ) -> PyResult<PyGame> {
        let (view, seed) = (self.view(), convert::seed_or_fresh(seed)?);
        let calibrated = calibrated.map_or(Ok(true), |flag| convert::flag(flag, "calibrated"))?;
        let seat = seat.map_or(Ok(self.player), |seat| values::player(seat, view.players()))?;
        Ok(PyGame(match calibrated || seat != self.player {
            true => view.imagine_as(seed, seat, calibrated)?,
            false => view.imagine(seed),
        }))
    }

    /// A pickle has the map apart, so that one that is sent often can leave it out.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py, (PyMap, Vec<u8>)>> {
        let restore = py.get_type::<Self>().getattr("_restore")?;
        Ok((restore, (PyMap(Arc::clone(self.game.board())), self._state()?)))
    }

    fn _state(&self) -> PyResult<Vec<u8>> {
        Ok(snapshot::save(&(self.game.settings(), self.game.save(), self.player))?)
    }

    #[staticmethod]
    fn _restore(map: &PyMap, state: &[u8]) -> PyResult<Self> {
        let (settings, saved, player) = snapshot::load::<(_, _, usize)>(state)?;
        let game = Game::restore(Arc::clone(&map.0), settings, saved)?;
        ensure!(player < game.players(), "the saved view has no player {player}");
        Ok(Self { game, player })
    }
}
