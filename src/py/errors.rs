//! How the crate's errors look in Python, and how Python's travel through the crate.

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::Error;

pyo3::import_exception!(gymnasium.error, ResetNeeded);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(message) => PyValueError::new_err(message),
            Error::NeedsReset(message) => ResetNeeded::new_err(message),
            // PyO3 picks the subclass of OSError by the kind.
            Error::Io { ref source, .. } if source.raw_os_error().is_some() => {
                std::io::Error::new(source.kind(), error.to_string()).into()
            }
            Error::Io { .. } => PyOSError::new_err(error.to_string()),
            Error::Callback(error) => error
                .downcast()
                .map_or_else(|other| PyRuntimeError::new_err(other.to_string()), |error| *error),
        }
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self::Callback(Box::new(error))
    }
}

/// Says that there is no such thing, and names the nearest right one.
#[pyfunction]
pub fn unknown(what: &str, name: &Bound<PyAny>, known: &Bound<PyAny>) -> PyResult<String> {
    let known = known.try_iter()?.map(|each| each?.extract()).collect::<PyResult<Vec<String>>>()?;
    let (word, difflib) =
        (name.str()?.to_string_lossy().to_lowercase(), name.py().import("difflib")?);
    let nearest: Vec<String> =
        difflib.call_method1("get_close_matches", (word, &known, 1))?.extract()?;
    let advice = match nearest.first() {
        Some(nearest) => format!("did you mean '{nearest}'?"),
        None => format!("choose from {}", known.join(", ")),
    };
    Ok(format!("there is no {what} {}: {advice}", name.repr()?))
}

pub fn wrong_type(name: &str, expected: &str, found: &Bound<PyAny>) -> PyErr {
    let found =
        found.get_type().name().map_or_else(|_| "something else".into(), |name| name.to_string());
    PyTypeError::new_err(format!("{name} must be {expected}, not {found}"))
}
