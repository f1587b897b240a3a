use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

use crate::Board;
use crate::core::error::{ensure, within};
use crate::games::cell::Game;
use crate::games::cell::{Kind, Map};
use crate::py::boards::board_methods;
use crate::py::convert::{self, Any};

/// A hexagon of coloured cells. `colors` is a square of 0 to 5, with -1 off the board.
#[pyclass(name = "Map", module = "leprechaun.cell", frozen, eq)]
#[derive(PartialEq)]
pub struct PyMap(pub Arc<Map>);

board_methods!(PyMap, Game, "(source='meadow', seed=None)");

#[pymethods]
impl PyMap {
    #[new]
    fn new(colors: Any) -> PyResult<Self> {
        let color =
            |value: Any, name: &str| Ok(within(name, convert::int(value, name)?, -1..=5)? as i8);
        let most = 2 * Map::MAX_SIDE - 1;
        ensure!(
            colors.len().unwrap_or(0) <= most,
            "colors has more than {most} rows: the side of a map must be from 2 to {}",
            Map::MAX_SIDE
        );
        let rows = convert::list(colors, "colors", |row, name| convert::list(row, name, color))?;
        for (index, row) in rows.iter().enumerate() {
            ensure!(
                row.len() == rows.len(),
                "colors must be square, but row {index} of {} has {} entries",
                rows.len(),
                row.len()
            );
        }
        Ok(Self(Arc::new(Map::new(rows.concat())?)))
    }

    /// A random map of one of the kinds in `MAP_KINDS`.
    #[staticmethod]
    #[pyo3(signature = (kind=None, side=None, seed=None), text_signature = "(kind='mixed', side=8, seed=None)")]
    fn generate(kind: Option<Any>, side: Option<Any>, seed: Option<Any>) -> PyResult<Self> {
        let kind = kind.map_or(Ok(Kind::Mixed), convert::choice)?;
        Ok(Self(Arc::new(Map::generate(
            kind,
            convert::int_or(side, "side", 8)?,
            convert::seed_or_fresh(seed)?,
        )?)))
    }

    #[getter]
    fn side(&self) -> usize {
        self.0.side()
    }

    /// Each cell's colour, as an int8 array `(n, n)` with -1 off the board.
    #[getter]
    fn colors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        PyArray1::from_slice(py, self.0.grid()).reshape([self.0.width(); 2])
    }

    fn __repr__(&self) -> String {
        format!("<Map {:?} of side {}>", self.0.name().unwrap_or("unnamed"), self.0.side())
    }
}
