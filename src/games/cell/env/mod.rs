//! CELL as its learners meet it.

mod action;
mod encoding;
mod entities;
mod episode;
mod features;
mod planes;
mod scoring;
mod state;

pub use action::TradeMode;
pub(crate) use action::{read_move, read_reserves};
pub use encoding::{Illegal, Modes, ObsMode};
pub(crate) use entities::Entities;
pub use episode::Guest;
pub(crate) use features::{features, write_features};
