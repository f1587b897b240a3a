//! The native module `leprechaun._native`: the only code that knows Python.

mod arrays;
mod batch;
mod boards;
mod cell;
mod convert;
mod errors;
mod pacs;
mod players;
mod policy;
mod replay;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DEBUG_BUILD", cfg!(debug_assertions))?;
    module.add_class::<batch::PyBatch>()?;
    module.add_class::<replay::PyRecording>()?;
    module.add_function(wrap_pyfunction!(policy::policy_logits, module)?)?;
    cell::register(module)?;
    pacs::register(module)
}
