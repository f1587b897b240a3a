use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::pacs::Maze;
use crate::py::convert::{self, Any, Reduced};
use crate::snapshot;

/// A labyrinth with the homes of both teams.
#[pyclass(name = "Maze", module = "leprechaun.pacs", frozen, eq)]
#[derive(PartialEq)]
pub struct PyMaze(pub Arc<Maze>);

/// A `Maze`, a shipped name or a path. `None` is the default maze.
pub fn resolve(maze: Option<Any>) -> PyResult<Arc<Maze>> {
    let Some(maze) = maze else { return Ok(Maze::load("orchard")?) };
    match maze.cast::<PyMaze>() {
        Ok(maze) => Ok(Arc::clone(&maze.get().0)),
        Err(_) => Ok(Maze::load(convert::path(maze, "maze", "a Maze, a name or a path")?)?),
    }
}

#[pymethods]
impl PyMaze {
    /// A shipped maze by name, or a maze file.
    #[staticmethod]
    #[pyo3(signature = (source=None), text_signature = "(source='orchard')")]
    fn load(source: Option<Any>) -> PyResult<Self> {
        resolve(source).map(Self)
    }

    /// Reads the content of a maze file.
    #[staticmethod]
    fn parse(text: Any) -> PyResult<Self> {
        Ok(Self(Arc::new(Maze::parse(&convert::file_text(text)?)?)))
    }

    /// A connected maze with loops, mirrored top to bottom so that it is fair to both teams.
    #[staticmethod]
    #[pyo3(signature = (width=None, height=None, seed=None), text_signature = "(width=15, height=11, seed=None)")]
    fn generate(width: Option<Any>, height: Option<Any>, seed: Option<Any>) -> PyResult<Self> {
        let (width, height) =
            (convert::int_or(width, "width", 15)?, convert::int_or(height, "height", 11)?);
        Ok(Self(Arc::new(Maze::generate(width, height, convert::seed_or_fresh(seed)?)?)))
    }

    /// The names of the shipped mazes.
    #[staticmethod]
    fn names(py: Python) -> PyResult<Bound<PyTuple>> {
        PyTuple::new(py, Maze::SHIPPED.iter().map(|(name, _)| name))
    }

    /// The content of a clean maze file.
    fn to_text(&self) -> String {
        self.0.to_text()
    }

    /// The shipped name or the file's stem, if it has one.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name()
    }

    #[getter]
    fn width(&self) -> usize {
        self.0.width()
    }

    #[getter]
    fn height(&self) -> usize {
        self.0.height()
    }

    /// bool `(height, width, 4)`: whether a wall stands north, east, south and west of each cell.
    #[getter]
    fn walls<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray3<bool>>> {
        let walls = self.0.spots().flat_map(|spot| self.0.rays(spot).map(|length| length == 0));
        PyArray1::from_iter(py, walls).reshape([self.height(), self.width(), 4])
    }

    /// int8 `(height, width)`: 0 on white's homes, 1 on black's, else -1.
    #[getter]
    fn homes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        let homes = self.0.spots().map(|spot| self.0.home(spot).map_or(-1, |team| team as i8));
        PyArray1::from_iter(py, homes).reshape([self.height(), self.width()])
    }

    fn __hash__(&self) -> u64 {
        convert::hash(self.0.to_text())
    }

    fn __repr__(&self) -> String {
        format!(
            "<Maze {:?} of {} x {}>",
            self.0.name().unwrap_or("unnamed"),
            self.width(),
            self.height()
        )
    }

    fn __deepcopy__(this: Py<Self>, _memo: Any) -> Py<Self> {
        this
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        convert::reduced::<Self>(py, snapshot::save(&self.0))
    }

    #[staticmethod]
    fn _restore(state: &[u8]) -> PyResult<Self> {
        Ok(Self(snapshot::load(state)?))
    }
}
