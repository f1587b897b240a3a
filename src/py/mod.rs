//! The native module `leprechaun._native`: the only code that knows Python.

mod arrays;
mod batch;
mod cell;
mod convert;
mod errors;
mod pacs;
mod players;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DEBUG_BUILD", cfg!(debug_assertions))?;
    module.add_class::<batch::PyBatch>()?;
    cell::register(module)?;
    pacs::register(module)
}
