//! What maps and mazes share in Python.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::convert::{self, Any, Dict};
use crate::{Board, Deck, Source};

/// The Python class of a kind of board.
pub trait PyBoard: Board {
    const NAME: &str;
    const DEFAULT: &str;

    fn unwrap(value: Any) -> Option<Arc<Self>>;
}

/// From a board, a name, a path or `generated...`, or a list of them. `None` is the default board.
pub fn deck<B: PyBoard>(value: Option<Any>) -> PyResult<Deck<B>> {
    let source = |value: Any, name: &str| match B::unwrap(value) {
        Some(board) => Ok(Source::from(board)),
        None => Ok(Source::open(convert::path(
            value,
            name,
            &format!("a {}, a name or a path", B::NAME),
        )?)?),
    };
    let sources = match value {
        None => vec![Source::open(B::DEFAULT)?],
        Some(value) if convert::is_list(value) => convert::list(value, B::NAME, source)?,
        Some(value) => vec![source(value, B::NAME)?],
    };
    Ok(Deck::new(sources).map_err(|error| error.at(B::NAME))?)
}

/// `{name: what makes it interesting}`, from the first line of each file.
pub fn notes<'py>(py: Python<'py>, shipped: &[(&str, &str)]) -> PyResult<Dict<'py>> {
    let notes = PyDict::new(py);
    for (name, text) in shipped {
        notes.set_item(name, text.lines().next().unwrap_or_default().trim_start_matches("# "))?;
    }
    Ok(notes)
}
