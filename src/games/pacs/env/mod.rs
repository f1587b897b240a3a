//! PACS as its learners meet it.

pub(super) mod action;
mod encoding;
mod environment;
mod export;
pub(super) mod observations;
mod scoring;

pub use encoding::Modes;
pub use observations::ObsMode;
