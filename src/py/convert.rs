//! Python values as Rust ones. Each function takes the name that its errors should use.

use std::path::PathBuf;
use std::str::FromStr;

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyInt, PySet, PyString};

use super::errors::wrong_type;
use crate::Error;
use crate::core::error::ensure;
use crate::core::rng::fresh_seed;

pub type Any<'a, 'py> = &'a Bound<'py, PyAny>;
pub type Dict<'py> = Bound<'py, PyDict>;
pub type Matrix<'py> = Bound<'py, PyArray2<i64>>;

fn index<'py>(value: Any<'_, 'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    if value.is_exact_instance_of::<PyInt>() {
        return Ok(value.clone());
    }
    let whole = value
        .call_method0(pyo3::intern!(value.py(), "__index__"))
        .ok()
        .filter(|_| !value.is_instance_of::<PyBool>());
    whole.ok_or_else(|| wrong_type(name, "a whole number", value))
}

/// A number beyond 64 bits becomes the nearest one within, which is past every limit too.
pub fn int(value: Any, name: &str) -> PyResult<i64> {
    let value = index(value, name)?;
    value.extract().or_else(|_| Ok(if value.lt(0)? { i64::MIN } else { i64::MAX }))
}

pub fn int_or(value: Option<Any>, name: &str, default: i64) -> PyResult<i64> {
    value.map_or(Ok(default), |value| int(value, name))
}

pub fn float(value: Any, name: &str) -> PyResult<f64> {
    value.extract().map_err(|_| wrong_type(name, "a number", value))
}

pub fn flag(value: Any, name: &str) -> PyResult<bool> {
    value.extract().map_err(|_| wrong_type(name, "True or False", value))
}

pub fn seed(value: Any) -> PyResult<u64> {
    let value = index(value, "seed")?;
    ensure!(!value.lt(0)?, "seed must be 0 or more, not {value}");
    value.bitand(u64::MAX)?.extract()
}

pub fn seed_or_fresh(value: Option<Any>) -> PyResult<u64> {
    value.map_or_else(|| Ok(fresh_seed()?), seed)
}

pub fn text(value: Any, name: &str) -> PyResult<String> {
    Ok(value
        .cast::<PyString>()
        .map_err(|_| wrong_type(name, "a string", value))?
        .to_string_lossy()
        .into_owned())
}

/// The content of a map or maze file, decoded or not.
pub fn file_text(value: Any) -> PyResult<String> {
    value.cast::<PyBytes>().map_or_else(
        |_| text(value, "text"),
        |bytes| Ok(crate::core::text::decode(bytes.as_bytes())),
    )
}

pub fn path(value: Any, name: &str, expected: &str) -> PyResult<PathBuf> {
    value.extract().map_err(|_| wrong_type(name, expected, value))
}

pub fn choice<T: FromStr<Err = Error>>(value: Any) -> PyResult<T> {
    Ok(value.str()?.to_string_lossy().parse()?)
}

pub fn is_list(value: Any) -> bool {
    let unordered = value.is_instance_of::<PyDict>() || value.is_instance_of::<PySet>();
    !unordered
        && !value.is_instance_of::<PyString>()
        && !value.is_instance_of::<PyBytes>()
        && value.len().is_ok()
}

/// The items of a list, tuple or array.
pub fn list<'py, T>(
    value: Any<'_, 'py>,
    name: &str,
    mut item: impl FnMut(Any<'_, 'py>, &str) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    const LONGEST: usize = 1 << 24;
    if !is_list(value) {
        return Err(wrong_type(name, "a list", value));
    }
    ensure!(value.len()? <= LONGEST, "{name} has more than {LONGEST} entries");
    let entries = value.try_iter()?.take(LONGEST).enumerate();
    // Naming an entry costs more than reading it, so only a failure gets its index.
    entries
        .map(|(index, entry)| {
            entry.and_then(|entry| {
                item(&entry, name).or_else(|_| item(&entry, &format!("{name}[{index}]")))
            })
        })
        .collect()
}

pub fn fixed<'py, T, const N: usize>(
    value: Any<'_, 'py>,
    name: &str,
    item: impl FnMut(Any<'_, 'py>, &str) -> PyResult<T>,
) -> PyResult<[T; N]> {
    list(value, name, item)?.try_into().map_err(|items: Vec<T>| {
        crate::core::error::invalid!("{name} must have {N} entries, not {}", items.len()).into()
    })
}

/// A `(row, col)` pair.
pub fn coordinates(value: Any, name: &str) -> PyResult<(i16, i16)> {
    let [row, col] = fixed(value, name, int)?;
    ensure!(
        (-999..=999).contains(&row) && (-999..=999).contains(&col),
        "{name}: ({row}, {col}) is off the board"
    );
    Ok((row as i16, col as i16))
}

pub fn matrix<'py, const N: usize>(
    py: Python<'py>,
    rows: impl IntoIterator<Item = [i64; N]>,
) -> PyResult<Matrix<'py>> {
    let values: Vec<i64> = rows.into_iter().flatten().collect();
    PyArray1::from_slice(py, &values).reshape([values.len() / N, N])
}

/// Plain dicts and lists, by way of JSON.
pub fn to_python<'py>(
    py: Python<'py>,
    value: &impl serde::Serialize,
) -> PyResult<Bound<'py, PyAny>> {
    let text =
        serde_json::to_string(value).map_err(|error| crate::core::error::invalid!("{error}"))?;
    py.import("json")?.call_method1("loads", (text,))
}

pub fn hash(value: impl std::hash::Hash) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

pub type Reduced<'py, Arguments = (Bound<'py, PyBytes>,)> = (Bound<'py, PyAny>, Arguments);

/// What `__reduce__` returns for a class with a `_restore` method.
pub fn reduced<'py, T: pyo3::PyTypeInfo>(
    py: Python<'py>,
    bytes: crate::Result<Vec<u8>>,
) -> PyResult<Reduced<'py>> {
    Ok((py.get_type::<T>().getattr("_restore")?, (PyBytes::new(py, &bytes?),)))
}
