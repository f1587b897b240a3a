//! PACS as its learners meet it.

pub(super) mod action;
mod encoding;
mod episode;
pub(super) mod features;
mod planes;
mod scoring;
mod state;

pub use encoding::{Modes, ObsMode};
pub use episode::Guest;
