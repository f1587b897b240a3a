//! PACS as its learners meet it.

pub(super) mod action;
pub(super) mod destinations;
mod encoding;
mod environment;
mod export;
pub(super) mod features;
mod planes;
mod scoring;

pub use encoding::{Modes, ObsMode};
