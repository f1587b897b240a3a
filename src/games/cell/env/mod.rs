//! CELL as its learners meet it.

mod action;
mod encoding;
mod entities;
mod environment;
mod export;
mod features;
mod planes;
mod scoring;

pub use action::TradeMode;
pub(crate) use action::{read_move, read_reserves};
pub use encoding::{Illegal, Modes, ObsMode};
pub(crate) use entities::Entities;
pub use environment::Answer;
pub(crate) use features::{features, write_vectors};
