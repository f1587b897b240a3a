//! The numpy arrays that a batch writes to and hands out.

use bytemuck::{NoUninit, Pod};
use numpy::{PyArrayDyn, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PySlice, PyString};

use crate::batch::{Columns, Dtype, Field, PerColumn};
use crate::core::error::ensure;

/// Below this size, a new array costs less than looking for a free one.
const SMALL_BYTES: usize = 4096;
const MOST_SPARES: usize = 3;

pub type Array<'py> = Bound<'py, PyUntypedArray>;

/// An array that the batch is about to write. Only a pool can make one.
pub struct Output<'py> {
    array: Array<'py>,
    bytes: usize,
}

impl<'py> Output<'py> {
    /// With `copy=False`, Python holds older views of this memory. So it is only ever taken for plain
    /// numbers, of which every bit pattern is valid, and no game reads anything back from it.
    pub fn memory<T: Pod>(&mut self) -> &mut [T] {
        if self.bytes == 0 {
            // Aligned for whatever an empty column is later taken for.
            return bytemuck::cast_slice_mut::<u64, T>(&mut []);
        }
        // SAFETY: the pool has made sure of the size and of a contiguous layout, and no other slice of
        // the array exists in Rust. A caller who chose `copy=False` does not use it during a step.
        let bytes = unsafe {
            std::slice::from_raw_parts_mut(
                numpy::PyArrayMethods::data(self.array.cast_unchecked::<PyArrayDyn<u8>>()),
                self.bytes,
            )
        };
        bytemuck::cast_slice_mut(bytes)
    }

    /// Copies values in while this thread holds the GIL.
    pub fn filled<T: NoUninit>(mut self, values: &[T]) -> Array<'py> {
        self.memory::<u8>().copy_from_slice(bytemuck::cast_slice(values));
        self.array
    }

    pub fn share(self) -> Array<'py> {
        self.array
    }
}

/// Arrays of one shape. The caller gets views, and an array that no view refers to any more is
/// used again: fresh memory would cost more in page faults than the games take to play.
pub struct ArrayPool {
    dtype: Dtype,
    shape: Vec<usize>,
    owners: Vec<Py<PyUntypedArray>>,
}

impl ArrayPool {
    pub fn new(dtype: Dtype, shape: Vec<usize>) -> Self {
        Self { dtype, shape, owners: Vec::new() }
    }

    fn bytes(&self) -> usize {
        self.shape.iter().product::<usize>() * self.dtype.bytes()
    }

    /// With `overwrite`, it may be one that the caller still holds.
    pub fn take<'py>(&mut self, py: Python<'py>, overwrite: bool) -> PyResult<Output<'py>> {
        let bytes = self.bytes();
        if !overwrite && bytes < SMALL_BYTES {
            return Ok(Output { array: zeros(py, self.dtype, &self.shape), bytes });
        }
        Self::checked(self.owner(py, overwrite)?.call_method0(intern!(py, "view"))?, bytes)
    }

    /// The first rows of an array, for a caller whose number of rows varies.
    fn take_rows<'py>(&mut self, py: Python<'py>, rows: usize) -> PyResult<Output<'py>> {
        if rows > self.shape[0] {
            (self.shape[0], self.owners) = (rows + rows / 8, Vec::new());
        }
        let view = self.owner(py, false)?.get_item(PySlice::new(py, 0, rows as isize, 1))?;
        Self::checked(view, self.bytes() / self.shape[0].max(1) * rows)
    }

    fn owner<'py>(&mut self, py: Python<'py>, overwrite: bool) -> PyResult<&Array<'py>> {
        // SAFETY: the pointer is a live object, and this thread is attached to the interpreter.
        let is_free =
            |owner: &Py<_>| overwrite || unsafe { pyo3::ffi::Py_REFCNT(owner.as_ptr()) } == 1;
        let index = match self.owners.iter().position(is_free) {
            Some(index) => index,
            None => {
                // Through Python, so that a lack of memory is an exception.
                let dtype = zeros(py, self.dtype, &[0]).dtype();
                let owner = py.import("numpy")?.call_method1("zeros", (&self.shape, dtype))?;
                self.owners.truncate(MOST_SPARES - 1);
                self.owners.insert(0, owner.cast_into()?.unbind());
                0
            }
        };
        Ok(self.owners[index].bind(py))
    }

    /// A view's `base` leads to its owner, which Python could have reshaped or resized since.
    fn checked(view: Bound<PyAny>, bytes: usize) -> PyResult<Output> {
        let array: Array = view.cast_into()?;
        let size = array.len() * numpy::PyArrayDescrMethods::itemsize(&array.dtype());
        ensure!(
            array.is_c_contiguous() && size == bytes,
            "an array that this batch handed out has been resized"
        );
        Ok(Output { array, bytes })
    }
}

fn zeros<'py>(py: Python<'py>, dtype: Dtype, shape: &[usize]) -> Array<'py> {
    fn of<'py, T: numpy::Element>(py: Python<'py>, shape: &[usize]) -> Array<'py> {
        numpy::PyArrayMethods::as_untyped(&PyArrayDyn::<T>::zeros(py, shape, false)).clone()
    }
    match dtype {
        Dtype::Bool => of::<bool>(py, shape),
        Dtype::Int8 => of::<i8>(py, shape),
        Dtype::Uint8 => of::<u8>(py, shape),
        Dtype::Int64 => of::<i64>(py, shape),
        Dtype::Float32 => of::<f32>(py, shape),
        Dtype::Float64 => of::<f64>(py, shape),
    }
}

/// A pool for each of a list of fields.
#[derive(Default)]
pub struct FieldPools {
    fields: Vec<Field>,
    pools: Vec<(Py<PyString>, ArrayPool)>,
}

impl FieldPools {
    /// `rows` is the shape in front of each field's own.
    pub fn new(py: Python, fields: &[Field], rows: &[usize]) -> Self {
        let pool = |field: &Field| {
            (
                PyString::intern(py, field.name).unbind(),
                ArrayPool::new(field.dtype, [rows, &field.shape].concat()),
            )
        };
        Self { fields: fields.into(), pools: fields.iter().map(pool).collect() }
    }

    pub fn take<'a, 'py>(
        &'a mut self,
        py: Python<'py>,
        overwrite: bool,
    ) -> PyResult<FieldArrays<'a, 'py>> {
        self.take_each(py, |pool| pool.take(py, overwrite))
    }

    pub fn take_rows<'a, 'py>(
        &'a mut self,
        py: Python<'py>,
        rows: usize,
    ) -> PyResult<FieldArrays<'a, 'py>> {
        self.take_each(py, |pool| pool.take_rows(py, rows))
    }

    fn take_each<'a, 'py>(
        &'a mut self,
        py: Python<'py>,
        mut take: impl FnMut(&mut ArrayPool) -> PyResult<Output<'py>>,
    ) -> PyResult<FieldArrays<'a, 'py>> {
        let mut arrays = PerColumn::new();
        for (_, pool) in &mut self.pools {
            arrays.push(take(pool)?);
        }
        Ok(FieldArrays { py, pools: self, arrays })
    }
}

pub struct FieldArrays<'a, 'py> {
    py: Python<'py>,
    pools: &'a FieldPools,
    arrays: PerColumn<Output<'py>>,
}

impl<'py> FieldArrays<'_, 'py> {
    pub fn columns(&mut self) -> Columns<'_> {
        Columns::new(&self.pools.fields, self.arrays.iter_mut().map(Output::memory))
    }

    pub fn memory<T: Pod>(&mut self, column: usize) -> &mut [T] {
        self.arrays[column].memory()
    }

    /// `None` without any field.
    pub fn share(&mut self) -> PyResult<Option<Bound<'py, PyDict>>> {
        if self.arrays.is_empty() {
            return Ok(None);
        }
        let dict = PyDict::new(self.py);
        for ((name, _), array) in self.pools.pools.iter().zip(self.arrays.drain(..)) {
            dict.set_item(name, array.share())?;
        }
        Ok(Some(dict))
    }
}
