//! Whoever plays: a strategy's name, a bot, or an object written in Python.

use std::time::{Duration, Instant};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyType};

use super::convert::Any;
use super::errors::wrong_type;
use crate::Result;

/// A Python agent, or one for each game of a batch.
pub struct PyGuests(Vec<Py<PyAny>>);

impl PyGuests {
    pub fn new(player: Any, name: &str, method: &str) -> PyResult<Self> {
        let agents: Vec<_> = match player.cast_exact::<PyList>() {
            Ok(copies) if !copies.is_empty() => copies.iter().collect(),
            _ => vec![player.clone()],
        };
        for agent in &agents {
            if let Ok(class) = agent.cast::<PyType>() {
                return Err(PyTypeError::new_err(format!(
                    "{name} is a class: pass an object, {}()",
                    class.name()?
                )));
            }
            if !agent.hasattr(method)? {
                return Err(wrong_type(
                    name,
                    &format!("a strategy's name or an object with a {method}(view) method"),
                    agent,
                ));
            }
        }
        Ok(Self(agents.into_iter().map(Bound::unbind).collect()))
    }

    pub fn ask<T>(&self, table: usize, question: impl FnOnce(Any) -> PyResult<T>) -> Result<T> {
        Ok(Python::attach(|py| question(self.0[table % self.0.len()].bind(py)))?)
    }
}

/// `name:setting=value:...` from keyword arguments.
pub fn spec(name: &str, settings: Option<&Bound<PyDict>>) -> PyResult<String> {
    let mut spec = name.to_owned();
    for (key, value) in settings.into_iter().flatten() {
        spec += &format!(":{key}={}", value.str()?);
    }
    Ok(spec)
}

/// Lets Ctrl-C through while a long game runs without the GIL.
pub fn interruptible() -> impl FnMut() -> Result<()> + Send {
    let mut checked = Instant::now();
    move || {
        if checked.elapsed() > Duration::from_millis(50) {
            Python::attach(|py| py.check_signals())?;
            checked = Instant::now();
        }
        Ok(())
    }
}
