//! What all maps of one size have in common.

use std::sync::OnceLock;

use super::routes::{Leg, Shape, by_offset};
use super::{Cell, Direction, Map};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Hexagon {
    /// The side of the enclosing square.
    pub width: usize,
    pub cells: &'static [Cell],
    /// For each square, a byte for each direction: all ones if that step stays on the board.
    pub neighbours: &'static [u64],
    /// This and the next are empty for the widest maps.
    pub shapes: &'static [Shape],
    pub legs: &'static [Leg],
}

impl Hexagon {
    pub fn of(side: usize) -> Self {
        static BY_SIDE: [OnceLock<Hexagon>; Map::MAX_SIDE + 1] = [const { OnceLock::new() }; _];
        *BY_SIDE[side].get_or_init(|| {
            let (width, centre) = (2 * side - 1, Cell::new(side as i16 - 1, side as i16 - 1));
            let lines = 0..width as i16;
            let squares =
                lines.clone().flat_map(|row| lines.clone().map(move |col| Cell::new(row, col)));
            let contains = |cell: &Cell| (cell.distance(centre) as usize) < side;
            let neighbours = |cell: Cell| {
                let is_open = |&way: &Direction| contains(&cell) && contains(&cell.step(way));
                Direction::ALL
                    .into_iter()
                    .filter(is_open)
                    .map(|way| 0xff << (8 * way as u8))
                    .sum::<u64>()
            };
            Self {
                width,
                cells: Vec::from_iter(squares.clone().filter(contains)).leak(),
                neighbours: Vec::from_iter(squares.map(neighbours)).leak(),
                shapes: by_offset(width, Shape::to).leak(),
                legs: by_offset(width, Leg::to).leak(),
            }
        })
    }
}
