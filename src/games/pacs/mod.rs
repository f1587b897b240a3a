//! PACS: two teams gather apples in a labyrinth, and hunt each other.

mod board;
mod bots;
mod env;
mod rules;

pub use board::*;
pub use bots::{Bot, Code, Voice};
pub use env::*;
pub use rules::*;
