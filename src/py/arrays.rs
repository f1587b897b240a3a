//! The numpy arrays that a batch writes to and hands out.

use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::batch::{Layout, Observations};

/// Below this size, a new array costs less than looking for a free one.
const SMALL_BYTES: usize = 4096;
const MOST_SPARES: usize = 3;

pub type Array<'py, T> = Bound<'py, PyArrayDyn<T>>;

/// Arrays of one shape. The caller gets views, and an array that no view refers to any more is
/// used again: fresh memory would cost more in page faults than the games take to play.
pub struct Stock<T> {
    shape: Vec<usize>,
    /// Whether to overwrite an array that the caller may still hold.
    overwrite: bool,
    owners: Vec<Py<PyArrayDyn<T>>>,
}

impl<T: Element> Stock<T> {
    pub fn new(shape: Vec<usize>, overwrite: bool) -> Self {
        Self { shape, overwrite, owners: Vec::new() }
    }

    pub fn take<'py>(&mut self, py: Python<'py>) -> PyResult<Array<'py, T>> {
        if !self.overwrite && self.shape.iter().product::<usize>() * size_of::<T>() < SMALL_BYTES {
            return Ok(PyArrayDyn::zeros(py, &self.shape[..], false));
        }
        // SAFETY: the pointer is a live object, and this thread is attached to the interpreter.
        let is_free =
            |owner: &Py<_>| self.overwrite || unsafe { pyo3::ffi::Py_REFCNT(owner.as_ptr()) } == 1;
        let index = match self.owners.iter().position(is_free) {
            Some(index) => index,
            None => {
                // Through Python, so that a lack of memory is an exception.
                let owner = py
                    .import("numpy")?
                    .call_method1("zeros", (&self.shape, numpy::dtype::<T>(py)))?;
                self.owners.truncate(MOST_SPARES - 1);
                self.owners.insert(0, owner.cast_into()?.unbind());
                0
            }
        };
        Ok(self.owners[index].bind(py).call_method0(intern!(py, "view"))?.cast_into()?)
    }
}

/// The memory of an array that has just come from a `Stock`.
pub fn memory<'a, T: Element>(array: &'a mut Array<T>) -> &'a mut [T] {
    // SAFETY: the array is contiguous and initialised, and Python has not seen it yet. A caller
    // who chose `copy=False` has agreed not to use the earlier views of it during a step.
    unsafe { std::slice::from_raw_parts_mut(array.data(), array.len()) }
}

pub struct ObservationStock {
    planes: Option<Stock<u8>>,
    features: Stock<f32>,
    mask: Stock<i8>,
}

impl ObservationStock {
    /// `rows` is the shape in front of one agent's observation.
    pub fn new(layout: &Layout, rows: &[usize], overwrite: bool) -> Self {
        let [height, width] = layout.plane_shape;
        let planes = [rows, &[layout.planes.len(), height, width]].concat();
        Self {
            planes: (!layout.planes.is_empty()).then(|| Stock::new(planes, overwrite)),
            features: Stock::new([rows, &[layout.features.len()]].concat(), overwrite),
            mask: Stock::new([rows, &[layout.mask_len]].concat(), overwrite),
        }
    }

    pub fn take<'py>(&mut self, py: Python<'py>) -> PyResult<ObservationArrays<'py>> {
        let planes = self.planes.as_mut().map(|stock| stock.take(py)).transpose()?;
        Ok(ObservationArrays {
            planes,
            features: self.features.take(py)?,
            mask: self.mask.take(py)?,
        })
    }
}

pub struct ObservationArrays<'py> {
    planes: Option<Array<'py, u8>>,
    features: Array<'py, f32>,
    pub mask: Array<'py, i8>,
}

impl<'py> ObservationArrays<'py> {
    pub fn buffers<'a>(&'a mut self, active: &'a mut [bool]) -> Observations<'a> {
        let planes = self.planes.as_mut().map(memory).unwrap_or_default();
        Observations {
            planes,
            features: memory(&mut self.features),
            mask: memory(&mut self.mask),
            active,
        }
    }

    pub fn into_dict(self) -> PyResult<Bound<'py, PyDict>> {
        let py = self.mask.py();
        let dict = PyDict::new(py);
        dict.set_item(intern!(py, "action_mask"), self.mask)?;
        if let Some(planes) = self.planes {
            dict.set_item(intern!(py, "features"), self.features)?;
            dict.set_item(intern!(py, "observation"), planes)?;
        } else {
            dict.set_item(intern!(py, "observation"), self.features)?;
        }
        Ok(dict)
    }
}
