//! The square grid, its mazes, and the ways through them.

mod file;
mod generate;
mod grid;
mod maze;
mod routes;

pub use grid::{Direction, Directions, Spot, Team};
pub(crate) use grid::{Layer, set_bits};
pub use maze::Maze;
pub(crate) use maze::{ALL_WALLS, HOME_BITS, WINDOW_RADIUS};
pub(crate) use routes::{LINE, PULL_RANGE, Way, Ways, pull};
