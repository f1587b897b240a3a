//! Trained policies, run natively from safetensors files.

mod file;
mod header;
mod network;
mod thinking;

pub(crate) use file::Policy;
pub(crate) use header::Architecture;
#[cfg(feature = "python")]
pub(crate) use network::WIDEST;
pub(crate) use network::{Active, Layer, choose_parts, probabilities, relu};
pub(crate) use thinking::Together;

/// The bytes of a policy file in `agents/`.
macro_rules! shipped {
    ($name:literal) => {
        include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/agents/", $name, ".safetensors"))
    };
}

pub(crate) use shipped;
