//! CELL's small values, to and from Python.

use numpy::PyArray1;
use pyo3::prelude::*;

use crate::core::error::within;
use crate::games::cell::{Cell, Direction, Moves, Rates, Sack, Settings, Trade};
use crate::py::convert::{self, Any, Dict, Matrix};
use crate::py::recipe;
use crate::{Number, Numbers};

pub type Vector<'py, T> = Bound<'py, PyArray1<T>>;

pub fn cell(value: Any, name: &str) -> PyResult<Cell> {
    convert::coordinates(value, name).map(|(row, col)| Cell::new(row, col))
}

pub fn direction(value: Any, name: &str) -> PyResult<Direction> {
    Ok(Direction::new(convert::int(value, name)?).map_err(|error| error.at(name))?)
}

pub fn player(value: Any, players: usize) -> PyResult<usize> {
    Ok(within("player", convert::int(value, "player")?, 0..=players as i64 - 1)? as usize)
}

pub fn sack(value: Any, name: &str) -> PyResult<Sack> {
    Ok(Sack(convert::fixed(value, name, convert::int)?)
        .checked()
        .map_err(|error| error.at(name))?)
}

/// Reads the settings from keywords, and from whole numbers that a signature names itself.
pub fn settings<const N: usize>(
    named: [(&str, Option<Any>); N],
    keywords: Option<&Dict>,
) -> PyResult<Settings> {
    let mut given = named.into_iter().filter_map(|(name, value)| Some((name, value?)));
    given.try_fold(recipe::settings(keywords)?, |settings: Settings, (name, value)| {
        Ok(settings.with(name, Number::Whole(convert::int(value, name)?))?)
    })
}

pub fn rates(value: Any, settings: Settings) -> PyResult<Rates> {
    Ok(Rates::new(convert::fixed(value, "rates", convert::float)?, settings.max_rate())?)
}

/// Reads a trade of any whole numbers. The rules judge whether it is legal.
pub fn trade(value: Any, name: &str) -> PyResult<Trade> {
    let [give, request] = convert::fixed(value, name, |side, name| {
        convert::fixed(side, name, convert::int).map(Sack)
    })?;
    Ok(Trade { give, request })
}

pub fn trade_arrays(py: Python, trade: Trade) -> (Vector<i64>, Vector<i64>) {
    (PyArray1::from_slice(py, &trade.give.0), PyArray1::from_slice(py, &trade.request.0))
}

pub fn rates_array<'py>(py: Python<'py>, rates: &Rates) -> Vector<'py, f64> {
    PyArray1::from_slice(py, rates.get())
}

pub fn cells_array(py: Python, cells: impl Iterator<Item = Option<Cell>>) -> PyResult<Matrix> {
    convert::matrix(
        py,
        cells.map(|cell| cell.map_or([-1, -1], |cell| [cell.row.into(), cell.col.into()])),
    )
}

pub fn flags(moves: Moves) -> [bool; 6] {
    Direction::ALL.map(|direction| moves.contains(direction))
}
