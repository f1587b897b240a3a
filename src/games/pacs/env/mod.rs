//! PACS as its learners meet it.

pub(super) mod action;
mod encoding;
mod environment;
mod export;
mod guide;
pub(super) mod observations;
mod scoring;

pub use encoding::Modes;
pub use environment::Speech;
pub use guide::Guide;
pub use observations::ObsMode;
