use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods};
use pyo3::prelude::*;

use crate::pacs::Maze;
use crate::py::boards::{self, PyBoard};
use crate::py::convert::{self, Any, Dict, Reduced};
use crate::snapshot;

/// A labyrinth with the homes of both teams.
#[pyclass(name = "Maze", module = "leprechaun.pacs", frozen, eq)]
#[derive(PartialEq)]
pub struct PyMaze(pub Arc<Maze>);

impl PyBoard for Maze {
    const NAME: &str = "maze";
    const DEFAULT: &str = "orchard";

    fn unwrap(value: Any) -> Option<Arc<Self>> {
        value.cast::<PyMaze>().ok().map(|maze| Arc::clone(&maze.get().0))
    }
}

#[pymethods]
impl PyMaze {
    /// A shipped maze by name, or a maze file. For `"generated"`, the maze of the game with this seed.
    #[staticmethod]
    #[pyo3(signature = (source=None, seed=None), text_signature = "(source='orchard', seed=None)")]
    fn load(source: Option<Any>, seed: Option<Any>) -> PyResult<Self> {
        Ok(Self(boards::deck(source)?.draw(convert::seed_or_fresh(seed)?)?))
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

    /// `{name: what makes it interesting}`.
    #[staticmethod]
    fn shipped(py: Python) -> PyResult<Dict> {
        boards::notes(py, Maze::SHIPPED)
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

    fn _repr_png_<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        convert::png(this)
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
