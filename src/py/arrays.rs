//! The numpy arrays that a batch writes to and hands out.

use std::ops::Range;

use bytemuck::{NoUninit, Pod};
use numpy::npyffi::{_PyArray_GET_ITEM_DATA, NPY_ARRAY_WRITEABLE};
use numpy::{PyArrayDescr, PyArrayDescrMethods, PyArrayDyn, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PySlice, PyString};

use super::convert::Any;
use super::errors::{unknown, wrong_type};
use crate::batch::{Columns, Dtype, Field, PerColumn};
use crate::core::error::{ensure, invalid};

/// Below this size, a new array costs less than looking for a free one.
const SMALL_BYTES: usize = 4096;
const MOST_SPARES: usize = 3;

pub type Array<'py> = Bound<'py, PyUntypedArray>;

/// An array that the batch is about to write. Only a pool or `Output::given` can make one.
pub struct Output<'py> {
    array: Array<'py>,
    bytes: usize,
}

impl<'py> Output<'py> {
    /// One of the caller's own, which must be exactly what the pool would have given.
    pub fn given(
        value: Any<'_, 'py>,
        name: impl Fn() -> String,
        like: &ArrayPool,
        dtypes: &[Dtype],
    ) -> PyResult<Self> {
        let expected = "a numpy array (of a torch tensor, pass tensor.numpy())";
        let array: &Array = value.cast().map_err(|_| wrong_type(&name(), expected, value))?;
        let wanted = || dtypes.iter().map(|&dtype| descriptor(value.py(), dtype));
        ensure!(
            wanted().any(|dtype| array.dtype().is_equiv_to(&dtype)),
            "{} must have the dtype {}, not {}",
            name(),
            wanted().map(|dtype| dtype.to_string()).collect::<Vec<_>>().join(" or "),
            array.dtype()
        );
        ensure!(
            array.shape() == like.shape,
            "{} must have the shape {:?}, not {:?}",
            name(),
            like.shape,
            array.shape()
        );
        ensure!(
            array.is_c_contiguous() && array.is_aligned(),
            "{} must be aligned and C-contiguous, and it has the strides {:?}",
            name(),
            array.strides()
        );
        // SAFETY: the pointer is a live array, and this thread is attached to the interpreter.
        let flags = unsafe { (*_PyArray_GET_ITEM_DATA(array.as_array_ptr())).flags };
        ensure!(flags & NPY_ARRAY_WRITEABLE != 0, "{} is read-only", name());
        Ok(Self { array: array.clone(), bytes: array.len() * array.dtype().itemsize() })
    }

    pub fn addresses(&self) -> Range<usize> {
        self.start() as usize..self.start() as usize + self.bytes
    }

    fn start(&self) -> *mut u8 {
        // SAFETY: the pointer is a live array, and this thread is attached to the interpreter.
        unsafe { (*_PyArray_GET_ITEM_DATA(self.array.as_array_ptr())).data.cast() }
    }

    /// With `out` or `copy=False`, Python holds views of this memory too. So it is only ever taken for plain
    /// numbers, of which every bit pattern is valid, and no game reads anything back from it.
    pub fn memory<T: Pod>(&mut self) -> &mut [T] {
        if self.bytes == 0 {
            // Aligned for whatever an empty column is later taken for.
            return bytemuck::cast_slice_mut::<u64, T>(&mut []);
        }
        // SAFETY: the size and a contiguous layout have been checked, and no other `Output` overlaps this
        // one. A caller who passes `out` or chooses `copy=False` does not use the array during a step.
        let bytes = unsafe { std::slice::from_raw_parts_mut(self.start(), self.bytes) };
        bytemuck::cast_slice_mut(bytes)
    }

    /// Copies values in while this thread holds the GIL.
    pub fn filled<T: NoUninit>(mut self, values: &[T]) -> Array<'py> {
        self.memory::<u8>().copy_from_slice(bytemuck::cast_slice(values));
        self.array
    }

    /// As `filled`, for an array of either kind of float.
    pub fn filled_with_floats(mut self, values: &[f64]) -> Array<'py> {
        if self.bytes == size_of_val(values) {
            return self.filled(values);
        }
        self.memory().iter_mut().zip(values).for_each(|(into, &value)| *into = value as f32);
        self.array
    }

    pub fn share(self) -> Array<'py> {
        self.array
    }
}

/// Arrays of one shape. The caller gets views, and an array that no view refers to any more is
/// used again: fresh memory would cost more in page faults than the games take to play.
pub struct ArrayPool {
    pub dtype: Dtype,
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

    /// Takes an array from the pool. With `overwrite`, it may be one that the caller still holds.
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
                // The array is allocated through Python, so that a lack of memory is an exception.
                let dtype = descriptor(py, self.dtype);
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
        let size = array.len() * array.dtype().itemsize();
        ensure!(
            array.is_c_contiguous() && size == bytes,
            "an array that this batch handed out has been resized"
        );
        Ok(Output { array, bytes })
    }
}

/// Calls a function that is generic over the type of an array's elements.
macro_rules! by_dtype {
    ($dtype:expr, $function:ident($($argument:expr),*)) => {
        match $dtype {
            Dtype::Bool => $function::<bool>($($argument),*),
            Dtype::Int8 => $function::<i8>($($argument),*),
            Dtype::Uint8 => $function::<u8>($($argument),*),
            Dtype::Int32 => $function::<i32>($($argument),*),
            Dtype::Int64 => $function::<i64>($($argument),*),
            Dtype::Float32 => $function::<f32>($($argument),*),
            Dtype::Float64 => $function::<f64>($($argument),*),
        }
    };
}

fn descriptor(py: Python<'_>, kind: Dtype) -> Bound<'_, PyArrayDescr> {
    use numpy::dtype;
    by_dtype!(kind, dtype(py))
}

fn zeros<'py>(py: Python<'py>, dtype: Dtype, shape: &[usize]) -> Array<'py> {
    fn of<'py, T: numpy::Element>(py: Python<'py>, shape: &[usize]) -> Array<'py> {
        numpy::PyArrayMethods::as_untyped(&PyArrayDyn::<T>::zeros(py, shape, false)).clone()
    }
    by_dtype!(dtype, of(py, shape))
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
        self.take_each(py, |_, pool| pool.take(py, overwrite))
    }

    /// The caller's arrays, by name. Those that it leaves out are fresh ones.
    pub fn take_given<'a, 'py>(
        &'a mut self,
        given: Any<'_, 'py>,
    ) -> PyResult<FieldArrays<'a, 'py>> {
        let py = given.py();
        let given = given.cast::<PyDict>().map_err(|_| {
            wrong_type("out: the observations", "a dict of arrays, as reset returns them", given)
        })?;
        for (key, _) in given {
            if !self.pools.iter().any(|(name, _)| key.is(name) || key.eq(name).unwrap_or(false)) {
                let known = PyList::new(py, self.pools.iter().map(|(name, _)| name))?;
                return Err(invalid!("out: {}", unknown("observation", &key, &known)?).into());
            }
        }
        self.take_each(py, |name, pool| match given.get_item(name)? {
            Some(array) => Output::given(&array, || format!("out: {name}"), pool, &[pool.dtype]),
            None => pool.take(py, false),
        })
    }

    pub fn take_rows<'a, 'py>(
        &'a mut self,
        py: Python<'py>,
        rows: usize,
    ) -> PyResult<FieldArrays<'a, 'py>> {
        self.take_each(py, |_, pool| pool.take_rows(py, rows))
    }

    fn take_each<'a, 'py>(
        &'a mut self,
        py: Python<'py>,
        mut take: impl FnMut(&Py<PyString>, &mut ArrayPool) -> PyResult<Output<'py>>,
    ) -> PyResult<FieldArrays<'a, 'py>> {
        let mut arrays = PerColumn::new();
        for (name, pool) in &mut self.pools {
            arrays.push(take(name, pool)?);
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

    pub fn named(&self) -> impl Iterator<Item = (&'static str, &Output<'py>)> {
        self.pools.fields.iter().map(|field| field.name).zip(&self.arrays)
    }

    pub fn memory<T: Pod>(&mut self, column: usize) -> &mut [T] {
        self.arrays[column].memory()
    }

    /// The arrays as a dict, or `None` if there is no field.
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
