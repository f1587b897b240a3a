use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

use crate::cell::{Kind, Map};
use crate::error::{ensure, within};
use crate::py::boards::{self, PyBoard};
use crate::py::convert::{self, Any, Dict, Reduced};
use crate::snapshot;

/// A hexagon of coloured cells. `colors` is a square of 0 to 5, with -1 off the board.
#[pyclass(name = "Map", module = "leprechaun.cell", frozen, eq)]
#[derive(PartialEq)]
pub struct PyMap(pub Arc<Map>);

impl PyBoard for Map {
    const NAME: &str = "map";
    const DEFAULT: &str = "meadow";

    fn unwrap(value: Any) -> Option<Arc<Self>> {
        value.cast::<PyMap>().ok().map(|map| Arc::clone(&map.get().0))
    }
}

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

    /// A shipped map by name, or a map file. For `"generated"`, the map of the game with this seed.
    #[staticmethod]
    #[pyo3(signature = (source=None, seed=None), text_signature = "(source='meadow', seed=None)")]
    fn load(source: Option<Any>, seed: Option<Any>) -> PyResult<Self> {
        Ok(Self(boards::deck(source)?.draw(convert::seed_or_fresh(seed)?)?))
    }

    /// Reads the content of a map file.
    #[staticmethod]
    fn parse(text: Any) -> PyResult<Self> {
        Ok(Self(Arc::new(Map::parse(&convert::file_text(text)?)?)))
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

    /// `{name: what makes it interesting}`.
    #[staticmethod]
    fn shipped(py: Python) -> PyResult<Dict> {
        boards::notes(py, Map::SHIPPED)
    }

    /// The content of a clean map file.
    fn to_text(&self) -> String {
        self.0.to_text()
    }

    /// The shipped name or the file's stem, if it has one.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name()
    }

    #[getter]
    fn side(&self) -> usize {
        self.0.side()
    }

    /// int8 `(n, n)`, -1 off the board.
    #[getter]
    fn colors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        PyArray1::from_slice(py, self.0.grid()).reshape([self.0.width(); 2])
    }

    fn __hash__(&self) -> u64 {
        convert::hash(self.0.grid())
    }

    fn _repr_png_<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        convert::png(this)
    }

    fn __repr__(&self) -> String {
        format!("<Map {:?} of side {}>", self.0.name().unwrap_or("unnamed"), self.0.side())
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
