//! PACS's small values, to and from Python.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use crate::core::error::ensure;
use crate::games::pacs::{Action, Decision, Message, PlayerId, Settings, Spot};
use crate::py::convert::{self, Any, Dict, Matrix};
use crate::py::errors::wrong_type;

pub fn spot(value: Any, name: &str) -> PyResult<Spot> {
    let (row, col) = convert::coordinates(value, name)?;
    ensure!(
        (0..128).contains(&row) && (0..128).contains(&col),
        "{name}: ({row}, {col}) is outside the maze"
    );
    Ok(Spot::new(row as usize, col as usize))
}

pub fn player(value: Any, settings: &Settings) -> PyResult<PlayerId> {
    Ok(PlayerId::parse(&convert::text(value, "a player's name")?, settings.players())?)
}

/// The entries of a dict by players' names.
pub fn by_player<T>(
    value: Any,
    name: &str,
    settings: &Settings,
    item: impl Fn(Any, &str) -> PyResult<T>,
) -> PyResult<Vec<(PlayerId, T)>> {
    let entries = value
        .cast::<PyMapping>()
        .map_err(|_| wrong_type(name, "a dict by players' names", value))?
        .items()?;
    let entry = |entry: Bound<PyAny>| {
        let id = player(&entry.get_item(0)?, settings)?;
        Ok((id, item(&entry.get_item(1)?, &format!("{name}[{id}]"))?))
    };
    entries.iter().map(entry).collect()
}

pub fn decision(action: Any, message: Option<Any>) -> PyResult<Decision> {
    let action = Action::new(convert::int(action, "an action")?)?;
    let message = message
        .filter(|message| !message.is_none())
        .map(|message| convert::text(message, "a message"))
        .transpose()?;
    Ok(Decision { message: message.map(Message::try_from).transpose()?, ..action.into() })
}

pub fn spots_array(py: Python, spots: impl IntoIterator<Item = Spot>) -> PyResult<Matrix> {
    convert::matrix(py, spots.into_iter().map(|spot| [spot.row.into(), spot.col.into()]))
}

pub fn named<'py, T: IntoPyObject<'py>>(
    py: Python<'py>,
    entries: impl Iterator<Item = (PlayerId, T)>,
) -> PyResult<Dict<'py>> {
    let dict = PyDict::new(py);
    for (id, value) in entries {
        dict.set_item(id.to_string(), value)?;
    }
    Ok(dict)
}
