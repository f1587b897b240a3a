use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods};
use pyo3::prelude::*;

use crate::Board;
use crate::games::pacs::Game;
use crate::games::pacs::Maze;
use crate::py::boards::board_methods;
use crate::py::convert::{self, Any};

/// A labyrinth with the homes of both teams.
#[pyclass(name = "Maze", module = "leprechaun.pacs", frozen, eq)]
#[derive(PartialEq)]
pub struct PyMaze(pub Arc<Maze>);

board_methods!(PyMaze, Game, "(source='orchard', seed=None)");

#[pymethods]
impl PyMaze {
    /// A connected maze with loops, mirrored top to bottom so that it is fair to both teams.
    #[staticmethod]
    #[pyo3(signature = (width=None, height=None, seed=None), text_signature = "(width=15, height=11, seed=None)")]
    fn generate(width: Option<Any>, height: Option<Any>, seed: Option<Any>) -> PyResult<Self> {
        let (width, height) =
            (convert::int_or(width, "width", 15)?, convert::int_or(height, "height", 11)?);
        Ok(Self(Arc::new(Maze::generate(width, height, convert::seed_or_fresh(seed)?)?)))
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

    fn __repr__(&self) -> String {
        format!(
            "<Maze {:?} of {} x {}>",
            self.0.name().unwrap_or("unnamed"),
            self.width(),
            self.height()
        )
    }
}
