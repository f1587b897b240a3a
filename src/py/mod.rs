//! The native module `leprechaun._native`: the only code that knows Python. Each game adds one of its
//! own, such as `leprechaun.cell._native`.

mod arrays;
mod batch;
mod binding;
mod boards;
mod bots;
mod cell;
mod convert;
mod errors;
mod jax;
mod pacs;
mod play;
mod players;
mod policy;
mod recipe;
mod replay;
mod runner;
mod stepper;
mod xla;

use pyo3::prelude::*;

use crate::batch::{instructions, limit_instructions};
use crate::games::each_game;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    if let Some(name) = std::env::var_os("LEPRECHAUN_INSTRUCTIONS") {
        limit_instructions(&name.to_string_lossy())?;
    }
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DEBUG_BUILD", cfg!(debug_assertions))?;
    module.add("INSTRUCTIONS", instructions().name())?;
    module.add_class::<batch::PyBatch>()?;
    module.add_class::<jax::PyJaxBatch>()?;
    module.add_class::<play::PyLive>()?;
    module.add_class::<replay::PyRecording>()?;
    module.add_function(wrap_pyfunction!(errors::unknown, module)?)?;
    module.add_function(wrap_pyfunction!(play::play, module)?)?;
    module.add_function(wrap_pyfunction!(policy::policy_logits, module)?)?;
    module.add_function(wrap_pyfunction!(policy::draw_actions, module)?)?;
    module.add_function(wrap_pyfunction!(policy::policy_header, module)?)?;
    module.add_function(wrap_pyfunction!(jax::jax_call, module)?)?;
    module.add_function(wrap_pyfunction!(xla::xla_handler, module)?)?;
    module.add_function(wrap_pyfunction!(recipe::describe_encoding, module)?)?;
    module.add_function(wrap_pyfunction!(recipe::extent, module)?)?;
    module.add_function(wrap_pyfunction!(recipe::observe, module)?)?;
    each_game!(G => { binding::register::<G>(module.py())? });
    Ok(())
}
