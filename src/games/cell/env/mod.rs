//! CELL as its learners meet it.

mod action;
mod encoding;
mod environment;
mod export;
mod observations;
mod scoring;

pub use action::TradeMode;
pub(crate) use action::{read_move, read_reserves};
pub use encoding::{Illegal, Modes};
pub use environment::Answer;
pub use observations::ObsMode;
pub(crate) use observations::{Entities, Runner};
