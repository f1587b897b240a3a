//! What all maps of one size have in common.

use std::sync::OnceLock;

use super::place::{Square, offsets};
use super::routes::{Leg, Shape, WIDEST};
use super::{Cell, Map};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Hexagon {
    /// The side of the enclosing square.
    pub width: usize,
    /// The length of a row in a map's tables. It leaves a gap between rows, and is that of `Square` where it can be.
    pub pitch: usize,
    pub cells: &'static [Cell],
    /// The shape of the route to each offset. This table and the next are empty for the widest maps.
    pub shapes: &'static [Shape],
    pub legs: &'static [Leg],
}

impl Hexagon {
    pub fn of(side: usize) -> Self {
        static BY_SIDE: [OnceLock<Hexagon>; Map::MAX_SIDE + 1] = [const { OnceLock::new() }; _];
        *BY_SIDE[side].get_or_init(|| {
            let (width, centre) = (2 * side - 1, Cell::new(side as i16 - 1, side as i16 - 1));
            let lines = || 0..width as i16;
            let squares = lines().flat_map(|row| lines().map(move |col| Cell::new(row, col)));
            let cells = squares.filter(|cell| (cell.distance(centre) as usize) < side);
            let pitch = Square::PITCH.max(width + 1);
            let (shapes, legs) = if width < pitch - 1 {
                let largest = Self::of(pitch / 2);
                (largest.shapes, largest.legs)
            } else {
                let offsets = || offsets(pitch).take_while(|_| width <= WIDEST);
                let shapes = Vec::from_iter(offsets().map(|offset| Shape::to(offset, pitch)));
                let legs = Vec::from_iter(offsets().map(|offset| Leg::to(offset, pitch)));
                (&*shapes.leak(), &*legs.leak())
            };
            Self { width, pitch, cells: Vec::from_iter(cells).leak(), shapes, legs }
        })
    }
}
