//! The hex grid, its maps, and what walking on them costs.

mod file;
mod generate;
mod hex;
mod hexagon;
mod map;
mod marbles;
mod packed_sack;
mod place;
mod routes;
mod surroundings;
mod terrain;

pub use generate::Kind;
pub use hex::{Cell, Direction, Moves};
pub use map::Map;
pub use marbles::{Color, Sack};
pub(crate) use packed_sack::PackedSack;
pub(crate) use place::{NOWHERE, Place, Square};
pub(crate) use routes::{Route, heading};
pub(crate) use surroundings::Surroundings;
