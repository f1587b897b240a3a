//! A cell in either of two forms: `Cell` for any map, and `Square`, one number, for small ones.

use std::fmt::Debug;

use super::{Cell, Direction, Map};

/// Fills an empty place in a list. It is further from every cell than any two cells are from each other.
pub(crate) const NOWHERE: Cell = Cell::new(2000, 0);

pub(crate) trait Place: Copy + Debug + PartialEq {
    const NOWHERE: Self;
    /// The number of `offsets`, if all maps of this kind of place have the same pitch.
    const OFFSETS: Option<usize>;

    fn of(cell: Cell) -> Self;

    fn cell(self) -> Cell;

    fn step(self, direction: Direction) -> Self;

    /// The length of a row in the map's tables.
    fn pitch(map: &Map) -> usize;

    /// Where a cell of the board lies in rows of this pitch.
    fn index(self, pitch: usize) -> usize;

    /// Where the offset to another cell of the board lies among `offsets`.
    fn offset_index(self, to: Self, pitch: usize) -> usize;
}

impl Place for Cell {
    const NOWHERE: Self = NOWHERE;
    const OFFSETS: Option<usize> = None;

    #[inline(always)]
    fn of(cell: Cell) -> Self {
        cell
    }

    #[inline(always)]
    fn cell(self) -> Cell {
        self
    }

    #[inline(always)]
    fn step(self, direction: Direction) -> Self {
        Cell::step(self, direction)
    }

    #[inline(always)]
    fn pitch(map: &Map) -> usize {
        map.hexagon.pitch
    }

    #[inline(always)]
    fn index(self, pitch: usize) -> usize {
        self.row as usize * pitch + self.col as usize
    }

    #[inline(always)]
    fn offset_index(self, to: Self, pitch: usize) -> usize {
        no_offset(pitch) + to.index(2 * pitch) - self.index(2 * pitch)
    }
}

/// `row * 32 + col`, on a map of side 16 or less.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Square(pub u16);

impl Square {
    pub const COL_BITS: u32 = 5;
    pub const PITCH: usize = 1 << Self::COL_BITS;

    /// Whether a `Square` can stand for every cell of the map.
    #[inline(always)]
    pub fn suits(map: &Map) -> bool {
        map.hexagon.pitch == Self::PITCH
    }
}

/// Every offset on maps of this pitch, row by row. The offset zero has the index `no_offset`.
pub(super) fn offsets(pitch: usize) -> impl Iterator<Item = Cell> {
    let steps = move || -(pitch as i16)..pitch as i16;
    steps().flat_map(move |row| steps().map(move |col| Cell::new(row, col)))
}

#[inline(always)]
const fn no_offset(pitch: usize) -> usize {
    pitch * 2 * pitch + pitch
}

/// Where an offset lies among `offsets`.
#[inline(always)]
pub(super) fn index_of_offset(offset: Cell, pitch: usize) -> usize {
    no_offset(pitch)
        .wrapping_add_signed(offset.row as isize * 2 * pitch as isize + offset.col as isize)
}

impl Place for Square {
    const NOWHERE: Self = Self((NOWHERE.row as u16) << Self::COL_BITS);
    const OFFSETS: Option<usize> = Some(4 * Self::PITCH * Self::PITCH);

    #[inline(always)]
    fn of(cell: Cell) -> Self {
        Self(((cell.row as u16) << Self::COL_BITS).wrapping_add(cell.col as u16))
    }

    #[inline(always)]
    fn cell(self) -> Cell {
        Cell::new((self.0 >> Self::COL_BITS) as i16, (self.0 % Self::PITCH as u16) as i16)
    }

    #[inline(always)]
    fn step(self, direction: Direction) -> Self {
        static STRIDES: [i16; 6] = {
            let (mut strides, mut way) = ([0; 6], 0);
            while way < 6 {
                strides[way] = Direction::ALL[way].stride(Square::PITCH) as i16;
                way += 1;
            }
            strides
        };
        Self(self.0.wrapping_add_signed(STRIDES[direction as usize]))
    }

    #[inline(always)]
    fn pitch(_: &Map) -> usize {
        Self::PITCH
    }

    #[inline(always)]
    fn index(self, _: usize) -> usize {
        self.0.into()
    }

    #[inline(always)]
    fn offset_index(self, to: Self, _: usize) -> usize {
        // Adding its row once more gives a square's index in rows that are twice as long.
        let spaced =
            |Self(square): Self| usize::from(square) + (usize::from(square) & !(Self::PITCH - 1));
        no_offset(Self::PITCH).wrapping_sub(spaced(self)).wrapping_add(spaced(to))
            % (4 * Self::PITCH * Self::PITCH)
    }
}
