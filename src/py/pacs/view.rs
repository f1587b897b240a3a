use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::game::PyGame;
use super::maze::PyMaze;
use super::values;
use crate::core::error::ensure;
use crate::games::pacs::{Element, Role, Snapshot, Spot, Team};
use crate::py::convert::{self, Any, Dict, Matrix, Reduced};

/// What one player may know at one moment. It does not change as the game goes on.
#[pyclass(name = "View", module = "leprechaun.pacs", frozen)]
pub struct PyView(pub Snapshot);

impl PyView {
    fn elements<'py>(&self, py: Python<'py>, element: Element) -> PyResult<Matrix<'py>> {
        let mut spots = Vec::new();
        self.0.view().elements(element, |spot| spots.push(spot));
        values::spots_array(py, spots)
    }
}

#[pymethods]
impl PyView {
    /// The name of the player whose view this is.
    #[getter]
    fn name(&self) -> String {
        self.0.view().id().into()
    }

    /// The players in sight that it would kill by stepping on them.
    #[getter]
    fn _victims(&self) -> Vec<String> {
        let view = self.0.view();
        view.players().filter(|(id, _)| view.id().kills(*id)).map(|(id, _)| id.into()).collect()
    }

    /// The cells that players in sight block for this one.
    #[getter]
    fn _blocked(&self) -> Vec<(usize, usize)> {
        self.0.view().blocked().map(|spot| (spot.row.into(), spot.col.into())).collect()
    }

    /// The directions in which its team may leave a cell, if nobody is in the way.
    fn _exits(&self, cell: (u8, u8)) -> PyResult<Vec<usize>> {
        let (view, spot) = (self.0.view(), Spot { row: cell.0, col: cell.1 });
        let maze = view.maze();
        let is_inside =
            usize::from(spot.row) < maze.height() && usize::from(spot.col) < maze.width();
        ensure!(is_inside, "{spot} is outside the maze");
        Ok(maze.exits(view.id().team(), spot).iter().map(|way| way as usize).collect())
    }

    /// "white" or "black".
    #[getter]
    fn team(&self) -> &'static str {
        self.0.view().id().team().name()
    }

    /// One of `pacs.ROLES`.
    #[getter]
    fn role(&self) -> &'static str {
        self.0.view().id().role().name()
    }

    #[getter]
    fn maze(&self) -> PyMaze {
        PyMaze(Arc::clone(self.0.view().maze()))
    }

    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::to_python(py, self.0.view().settings())
    }

    /// Turns completed.
    #[getter]
    fn turn(&self) -> u32 {
        self.0.view().turn()
    }

    /// The points, as `(white, black)`.
    #[getter]
    fn score(&self) -> (i64, i64) {
        Team::ALL.map(|team| self.0.view().score(team)).into()
    }

    /// `(row, col)`, or `None` for an empty ghost slot.
    #[getter]
    fn position(&self) -> Option<(u8, u8)> {
        self.0.view().is_present().then(|| self.0.view().spot().into())
    }

    /// An eater's apples or an explorer's bonuses.
    #[getter]
    fn load(&self) -> u32 {
        self.0.view().load()
    }

    /// The moves left in the player's go, or 0 unless it has the go.
    #[getter]
    fn moves_left(&self) -> u8 {
        self.0.view().moves_left()
    }

    /// Whether the player has the go, and has sent no message in it.
    #[getter]
    fn can_talk(&self) -> bool {
        self.0.view().can_talk()
    }

    /// Whether the player has not acted yet: in a new game, or as a new ghost in an old slot.
    #[getter]
    fn is_newborn(&self) -> bool {
        self.0.view().is_newborn()
    }

    /// `{name: (row, col)}` of the other players in sight.
    #[getter]
    fn players<'py>(&self, py: Python<'py>) -> PyResult<Dict<'py>> {
        values::named(py, self.0.view().players().map(|(id, spot)| (id, <(u8, u8)>::from(spot))))
    }

    /// `{sender: message}` of all that this player can hear.
    #[getter]
    fn messages<'py>(&self, py: Python<'py>) -> PyResult<Dict<'py>> {
        let view = self.0.view();
        values::named(py, view.ids().filter_map(|id| Some((id, String::from(view.message(id)?)))))
    }

    /// Those in sight, `(k, 2)`.
    #[getter]
    fn apples<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        self.elements(py, Element::Apple)
    }

    /// `(bonuses, 2)`: those in sight.
    #[getter]
    fn bonuses<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        self.elements(py, Element::Bonus)
    }

    /// The one under an explorer's feet, if there is one.
    #[getter]
    fn mines<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        self.elements(py, Element::Mine)
    }

    /// How many are on the board, seen or not: `"apple"`, `"bonus"`, `"mine"`, `"white_ghost"`, ...
    #[getter]
    fn counts<'py>(&self, py: Python<'py>) -> PyResult<Dict<'py>> {
        let (view, counts) = (self.0.view(), PyDict::new(py));
        Element::ALL
            .into_iter()
            .try_for_each(|element| counts.set_item(element.name(), view.count(element)))?;
        for (team, role) in
            Team::ALL.into_iter().flat_map(|team| Role::ALL.map(|role| (team, role)))
        {
            counts.set_item(
                format!("{team}_{role}"),
                if role == Role::Ghost { view.ghosts(team) } else { 1 },
            )?;
        }
        Ok(counts)
    }

    /// bool `(height, width)`.
    #[getter]
    fn in_sight<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<bool>>> {
        let (view, maze) = (self.0.view(), self.0.view().maze());
        PyArray1::from_iter(py, maze.spots().map(|spot| view.sees(spot)))
            .reshape([maze.height(), maze.width()])
    }

    /// bool `(9,)`. Without the go, only stopping.
    fn legal_actions<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_slice(py, &self.0.view().legal_actions().flags())
    }

    /// A game that agrees with this view, with all that it hides drawn afresh.
    #[pyo3(signature = (seed=None))]
    fn imagine(&self, seed: Option<Any>) -> PyResult<PyGame> {
        Ok(PyGame(self.0.imagine(convert::seed_or_fresh(seed)?)?))
    }

    /// A pickle has the maze apart, so that one that is sent often can leave it out.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py, (PyMaze, Vec<u8>)>> {
        let restore = py.get_type::<Self>().getattr("_restore")?;
        Ok((restore, (PyMaze(Arc::clone(self.0.view().maze())), self._state()?)))
    }

    fn _state(&self) -> PyResult<Vec<u8>> {
        Ok(self.0.to_bytes()?)
    }

    #[staticmethod]
    fn _restore(maze: &PyMaze, state: &[u8]) -> PyResult<Self> {
        Ok(Self(Snapshot::from_bytes(Arc::clone(&maze.0), state)?))
    }
}
