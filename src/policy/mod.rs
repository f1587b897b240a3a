//! Trained policies, run natively from safetensors files.

mod file;
mod network;
mod sharing;

pub(crate) use file::Policy;
#[cfg(feature = "python")]
pub(crate) use network::WIDEST;
pub(crate) use sharing::{Shared, with_sharing};
