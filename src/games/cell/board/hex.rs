//! The geometry of the hex grid.

use serde::{Deserialize, Serialize};

use crate::Rng;
use crate::core::error::{Result, within};
use crate::core::named;

named! {
    Direction "a direction" {
        West "west",
        East "east",
        NorthWest "north_west",
        NorthEast "north_east",
        SouthWest "south_west",
        SouthEast "south_east",
    }
}

const STEPS: [(i16, i16); 6] = [(0, -1), (0, 1), (-1, -1), (-1, 0), (1, 0), (1, 1)];

impl Direction {
    /// The change of index for one step, in a square of this width that is stored row by row.
    #[inline(always)]
    pub(super) const fn stride(self, width: usize) -> isize {
        self.step().0 as isize * width as isize + self.step().1 as isize
    }

    pub fn new(index: i64) -> Result<Self> {
        Ok(Self::ALL[within("a move", index, 0..=5)? as usize])
    }

    #[inline(always)]
    pub const fn step(self) -> (i16, i16) {
        STEPS[self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[repr(C, align(4))]
pub struct Cell {
    pub row: i16,
    pub col: i16,
}

impl Cell {
    pub const fn new(row: i16, col: i16) -> Self {
        Self { row, col }
    }

    #[inline(always)]
    pub fn step(self, direction: Direction) -> Self {
        let (rows, cols) = direction.step();
        Self::new(self.row + rows, self.col + cols)
    }

    #[inline(always)]
    pub fn distance(self, other: Self) -> u32 {
        let rows = i32::from(other.row) - i32::from(self.row);
        let cols = i32::from(other.col) - i32::from(self.col);
        (rows.max(cols).max(0) - rows.min(cols).min(0)) as u32
    }

    /// The one or two directions that bring `target` nearer.
    #[inline(always)]
    pub fn approaches(self, target: Self) -> Moves {
        let (rows, cols) = (target.row - self.row, target.col - self.col);
        let nearer = [
            cols < rows.min(0),
            cols > rows.max(0),
            rows.max(cols) < 0,
            rows < cols.min(0),
            rows > cols.max(0),
            rows.min(cols) > 0,
        ];
        Moves(nearer.iter().rev().fold(0, |bits, &nearer| bits << 1 | u8::from(nearer)))
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "({}, {})", self.row, self.col)
    }
}

/// A set of directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moves(pub(crate) u8);

impl Moves {
    #[inline(always)]
    pub fn contains(self, direction: Direction) -> bool {
        self.0 >> direction as u8 & 1 == 1
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn iter(self) -> impl Iterator<Item = Direction> {
        Direction::ALL.into_iter().filter(move |&direction| self.contains(direction))
    }

    #[inline(always)]
    pub(crate) fn only(direction: Option<Direction>) -> Self {
        Self(direction.map_or(0, |direction| 1 << direction as u8))
    }

    /// The first and the last direction of a set that is not empty.
    #[inline(always)]
    pub(crate) fn ends(self) -> [Direction; 2] {
        [self.0.trailing_zeros(), self.0.ilog2()].map(|index| Direction::ALL[index as usize])
    }

    pub fn pick(self, rng: &mut Rng) -> Direction {
        Direction::ALL[rng.pick_bit(self.0.into())]
    }
}

impl std::ops::BitAnd for Moves {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn approaches_are_the_steps_that_shorten_the_distance() {
        let from = Cell::new(5, 5);
        for target in (0..11).flat_map(|row| (0..11).map(move |col| Cell::new(row, col))) {
            for direction in Direction::ALL {
                let nearer = from.step(direction).distance(target) < from.distance(target);
                assert_eq!(
                    from.approaches(target).contains(direction),
                    nearer,
                    "{target} {direction}"
                );
            }
        }
    }
}
