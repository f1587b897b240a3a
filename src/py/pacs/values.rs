//! PACS's small values, to and from Python.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use crate::error::ensure;
use crate::pacs::{Action, Decision, Message, PlayerId, Settings, Spot};
use crate::py::convert::{self, Any, Dict, Table};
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
    Ok(Decision { action, message: message.map(Message::try_from).transpose()? })
}

pub fn settings(given: Option<&Dict>) -> PyResult<Settings> {
    let mut settings = Settings::default();
    for (key, value) in given.into_iter().flatten() {
        let (key, value) = (convert::text(&key, "a setting's name")?, &value);
        match key.as_str() {
            "ghosts" if convert::is_list(value) => {
                settings.ghosts = convert::fixed(value, &key, convert::int)?
            }
            "ghosts" => settings.ghosts = [convert::int(value, &key)?; 2],
            "max_turns" => settings.max_turns = convert::int(value, &key)?,
            "max_ghosts" => settings.max_ghosts = convert::int(value, &key)?,
            "radius" => settings.radius = convert::int(value, &key)?,
            "apple_points" => settings.apple_points = convert::int(value, &key)?,
            "bonus_points" => settings.bonus_points = convert::int(value, &key)?,
            "kill_points" => settings.kill_points = convert::int(value, &key)?,
            "apple_rate" => settings.apple_rate = convert::float(value, &key)?,
            "bonus_rate" => settings.bonus_rate = convert::float(value, &key)?,
            "ghost_rate" => settings.ghost_rate = convert::float(value, &key)?,
            _ => return Err(PyTypeError::new_err(format!("PACS has no setting {key:?}"))),
        }
    }
    settings.check()?;
    Ok(settings)
}

pub fn spots_array(py: Python, spots: impl IntoIterator<Item = Spot>) -> PyResult<Table> {
    convert::table(py, spots.into_iter().map(|spot| [spot.row.into(), spot.col.into()]))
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
