//! The few structures of XLA's foreign function interface through which a compiled JAX program calls a batch.
//!
//! They follow `xla/ffi/api/c_api.h`. Later versions only add fields at the end of a structure.

use std::ffi::{CString, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{NonNull, null_mut};

use pyo3::prelude::*;

use super::jax;
use crate::batch::PerColumn;
use crate::core::error::{Result, ensure, invalid};

/// Every jaxlib from 0.6 takes a handler of this version. It refuses one of a version newer than its own.
const VERSION: [c_int; 2] = [0, 1];
const METADATA_EXTENSION: c_int = 1;
const INVALID_ARGUMENT: c_int = 3;

/// The start of nearly every structure.
#[repr(C)]
struct Head {
    struct_size: usize,
    extension: *mut Extension,
}

/// Only one of the kind `METADATA_EXTENSION` has the last field.
#[repr(C)]
struct Extension {
    struct_size: usize,
    kind: c_int,
    next: *mut Extension,
    metadata: *mut Metadata,
}

#[repr(C)]
struct Version {
    head: Head,
    numbers: [c_int; 2],
}

#[repr(C)]
struct Metadata {
    struct_size: usize,
    version: Version,
    traits: u32,
}

#[repr(C)]
struct Api {
    head: Head,
    version: Version,
    internal: *const c_void,
    create_error: unsafe extern "C" fn(*mut NewError) -> *mut c_void,
}

#[repr(C)]
struct NewError {
    head: Head,
    message: *const c_char,
    code: c_int,
}

#[repr(C)]
struct Buffer {
    head: Head,
    dtype: c_int,
    data: *mut u8,
    rank: i64,
    dims: *const i64,
}

#[repr(C)]
struct Buffers {
    head: Head,
    size: i64,
    kinds: *const c_int,
    items: *const *const Buffer,
}

#[repr(C)]
struct CallFrame {
    head: Head,
    api: *const Api,
    context: *mut c_void,
    stage: c_int,
    arguments: Buffers,
    results: Buffers,
}

impl Buffers {
    /// The memory of the first `most` buffers.
    ///
    /// # Safety
    /// `self` must be part of a call frame that XLA has passed.
    unsafe fn memory(&self, most: usize) -> Result<PerColumn<*mut [u8]>> {
        let each = (0..most.min(self.size as usize)).map(|index| {
            // SAFETY: XLA lists `size` buffers, each with `rank` dimensions.
            let buffer = unsafe { &**self.items.add(index) };
            let dims = (0..buffer.rank as usize).map(|axis| unsafe { *buffer.dims.add(axis) });
            let element = match buffer.dtype {
                1 | 2 | 6 => 1,  // PRED, S8 and U8
                4 | 8 | 11 => 4, // S32, U32 and F32
                other => return Err(invalid!("XLA has passed a buffer of the type {other}")),
            };
            let bytes = dims.product::<i64>() as usize * element;
            let start =
                if bytes == 0 { NonNull::<u64>::dangling().as_ptr().cast() } else { buffer.data };
            ensure!(!start.is_null(), "XLA has passed a buffer without memory");
            Ok(std::ptr::slice_from_raw_parts_mut(start, bytes))
        });
        each.collect()
    }
}

/// # Safety
/// `frame` must be a call frame that XLA has passed.
unsafe fn execute(frame: &CallFrame) -> Result<()> {
    // SAFETY: the memory lives for this call. No two results overlap, and only the arguments that follow
    // the first `jax::INPUTS` are aliased with results. Those are not read.
    let (arguments, results) =
        unsafe { (frame.arguments.memory(jax::INPUTS)?, frame.results.memory(usize::MAX)?) };
    let inputs: PerColumn<&[u8]> = arguments.into_iter().map(|bytes| unsafe { &*bytes }).collect();
    jax::call(&inputs, results.into_iter().map(|bytes| unsafe { &mut *bytes }).collect())
}

/// XLA may call it on any thread, and it never takes the GIL.
unsafe extern "C" fn handler(frame: *mut CallFrame) -> *mut c_void {
    // SAFETY: XLA passes a valid frame. With the extension, it only asks for the handler's version.
    unsafe {
        let (frame, extension) = (&*frame, (*frame).head.extension);
        if !extension.is_null() && (*extension).kind == METADATA_EXTENSION {
            let metadata = &mut *(*extension).metadata;
            let head = Head { struct_size: size_of::<Version>(), extension: null_mut() };
            (metadata.version, metadata.traits) = (Version { head, numbers: VERSION }, 0);
            return null_mut();
        }
        let message = match catch_unwind(AssertUnwindSafe(|| execute(frame))) {
            Ok(Ok(())) => return null_mut(),
            Ok(Err(error)) => CString::new(error.to_string()).unwrap_or_default(),
            Err(_) => c"the batch has failed in this step".into(),
        };
        let head = Head { struct_size: size_of::<NewError>(), extension: null_mut() };
        let mut error = NewError { head, message: message.as_ptr(), code: INVALID_ARGUMENT };
        ((*frame.api).create_error)(&mut error)
    }
}

/// The handler as `jax.ffi.register_ffi_target` takes it.
#[pyfunction]
pub fn xla_handler(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    // SAFETY: the capsule holds the address of a function, which lives as long as the process.
    unsafe {
        let capsule = pyo3::ffi::PyCapsule_New(handler as *mut c_void, std::ptr::null(), None);
        Bound::from_owned_ptr_or_err(py, capsule)
    }
}
