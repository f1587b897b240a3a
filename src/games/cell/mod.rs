//! CELL: walk a hex grid, pay for each step in marbles, and trade with leprechauns.

mod board;
mod bots;
mod env;
mod rules;

pub use board::*;
#[cfg(feature = "python")]
pub(crate) use bots::entities_logits;
pub use bots::{Bot, auto_trade};
pub use env::*;
pub use rules::*;
