//! The geometry of the square grid.

use serde::{Deserialize, Serialize};

use crate::Rng;
use crate::core::{clone_in_place, named};

named! {
    Team "a team" { White "white", Black "black" }
}

impl Team {
    pub fn other(self) -> Self {
        Self::ALL[1 - self as usize]
    }
}

named! {
    Direction "a direction" { North "north", East "east", South "south", West "west" }
}

impl Direction {
    #[inline(always)]
    pub fn step(self) -> (i8, i8) {
        static STEPS: [(i8, i8); 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];
        STEPS[self as usize]
    }

    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }
}

/// A cell of a maze.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(u8, u8)", into = "(u8, u8)")]
#[repr(C, align(2))]
pub struct Spot {
    pub row: u8,
    pub col: u8,
}

impl Spot {
    pub const fn new(row: usize, col: usize) -> Self {
        Self { row: row as u8, col: col as u8 }
    }

    /// A step over the top or left edge wraps round, to far outside any maze.
    #[inline(always)]
    pub fn step(self, direction: Direction) -> Self {
        let (rows, cols) = direction.step();
        Self { row: self.row.wrapping_add_signed(rows), col: self.col.wrapping_add_signed(cols) }
    }

    /// The Manhattan distance, which ignores walls.
    #[inline(always)]
    pub fn distance(self, other: Self) -> u32 {
        u32::from(self.row.abs_diff(other.row)) + u32::from(self.col.abs_diff(other.col))
    }
}

impl From<(u8, u8)> for Spot {
    fn from((row, col): (u8, u8)) -> Self {
        Self { row, col }
    }
}

impl From<Spot> for (u8, u8) {
    fn from(spot: Spot) -> Self {
        (spot.row, spot.col)
    }
}

impl std::fmt::Display for Spot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "({}, {})", self.row, self.col)
    }
}

/// A set of directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Directions(pub(crate) u8);

impl Directions {
    #[inline(always)]
    pub fn contains(self, direction: Direction) -> bool {
        self.0 >> direction as u8 & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Direction> {
        set_bits(self.0.into()).map(|index| Direction::ALL[index % 4])
    }

    #[inline(always)]
    pub fn pick(self, rng: &mut Rng) -> Option<Direction> {
        match self.0 {
            0 => None,
            only if only.is_power_of_two() => {
                Some(Direction::ALL[only.trailing_zeros() as usize % 4])
            }
            several => Some(Direction::ALL[rng.pick_bit(several.into()) % 4]),
        }
    }
}

impl std::ops::BitAnd for Directions {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

#[inline(always)]
pub(crate) fn set_bits(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(index)
    })
}

/// A set of spots, as a bit for each column of each row.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Layer {
    pub rows: Vec<u128>,
    /// The number of spots. In a snapshot, it also counts those that have been hidden.
    pub count: u32,
}

clone_in_place!(Layer { rows, count });

impl Layer {
    pub fn clear(&mut self, height: usize) {
        self.rows.clear();
        self.rows.resize(height, 0);
        self.count = 0;
    }

    #[inline(always)]
    pub fn contains(&self, spot: Spot) -> bool {
        self.rows[usize::from(spot.row)] >> spot.col & 1 == 1
    }

    /// Adds a spot, which must not be in the set.
    pub fn insert(&mut self, spot: Spot) {
        self.rows[usize::from(spot.row)] |= 1 << spot.col;
        self.count += 1;
    }

    /// Removes a spot, and returns whether it was there.
    #[inline(always)]
    pub fn remove(&mut self, spot: Spot) -> bool {
        let found = self.contains(spot);
        if found {
            self.rows[usize::from(spot.row)] ^= 1 << spot.col;
            self.count -= 1;
        }
        found
    }

    pub fn iter(&self) -> impl Iterator<Item = Spot> {
        self.rows
            .iter()
            .enumerate()
            .flat_map(|(row, &bits)| set_bits(bits).map(move |col| Spot::new(row, col)))
    }
}
