//! The colours on and round a cell. They are all that a step needs of the map, and lie in a few cache lines.

use wide::{u8x16, u16x8};

use super::place::Place;
use super::{Cell, Direction, Map, Moves, PackedSack, Sack};
use crate::core::processor::look_up_bytes;

/// The toll of a square that is off the board. No sack has a marble of it.
pub(super) const NO_COLOR: u8 = 7;

#[derive(Clone, Copy)]
pub(crate) struct Surroundings {
    /// The index of the cell's colour.
    pub toll: usize,
    /// The toll of each neighbour, in the order of the directions. The other lanes mean nothing.
    tolls: u8x16,
}

impl Surroundings {
    /// The marbles in the sack that pay for each step, in the order of the directions.
    #[inline(always)]
    pub fn supplies(self, marbles: PackedSack) -> u8x16 {
        look_up_bytes(marbles.lanes(), self.tolls)
    }

    #[inline(always)]
    pub fn payable_moves(self, marbles: PackedSack) -> Moves {
        Moves(!self.supplies(marbles).simd_eq(u8x16::ZERO).to_bitmask() as u8 & 0b11_1111)
    }
}

impl Map {
    /// Fills `tolls` from the grid.
    #[inline(always)]
    pub(super) fn frame(&mut self) {
        let (width, pitch) = (self.width(), self.hexagon.pitch);
        self.tolls.clear();
        self.tolls.resize((width + 2) * pitch + 2, NO_COLOR);
        for (tolls, colors) in
            self.tolls[pitch + 1..].chunks_mut(pitch).zip(self.grid.chunks(width))
        {
            tolls.iter_mut().zip(colors).for_each(|(toll, &color)| *toll = color as u8 & NO_COLOR);
        }
    }

    /// The tolls from a cell's neighbour to the north-west to that to the south-east.
    #[inline(always)]
    fn neighbourhood<P: Place>(&self, place: P) -> (&[u8], usize) {
        let pitch = P::pitch(self);
        (&self.tolls[place.index(pitch)..place.index(pitch) + 2 * pitch + 3], pitch)
    }

    /// Where a cell of the board lies in `tolls`.
    #[inline(always)]
    pub(crate) fn toll_index(&self, cell: Cell) -> usize {
        cell.index(self.hexagon.pitch) + self.hexagon.pitch + 1
    }

    /// How far a step goes in `tolls`.
    #[inline(always)]
    pub(crate) fn toll_stride(&self, direction: Direction) -> isize {
        direction.stride(self.hexagon.pitch)
    }

    /// The colour of a cell that is known to be on the board, as an index.
    #[inline(always)]
    pub(crate) fn toll(&self, cell: Cell) -> usize {
        self.tolls[self.toll_index(cell)].into()
    }

    /// The colour of each neighbour of a cell of the board, as an index: 7 where there is none.
    #[inline(always)]
    fn tolls_around(&self, cell: Cell) -> [u8; 6] {
        let (tolls, pitch) = self.neighbourhood(cell);
        let toll =
            |way: usize| tolls[(pitch + 1).wrapping_add_signed(Direction::ALL[way].stride(pitch))];
        [toll(0), toll(1), toll(2), toll(3), toll(4), toll(5)]
    }

    /// The tolls of a cell of the board and of its neighbours.
    #[inline(always)]
    pub(crate) fn surroundings(&self, place: impl Place) -> Surroundings {
        let (tolls, pitch) = self.neighbourhood(place);
        // Two neighbours in one row are read in one load.
        let pair = |at: usize| u16::from_ne_bytes([tolls[at], tolls[at + 1]]);
        let sides = u16::from_ne_bytes([tolls[pitch], tolls[pitch + 2]]);
        let pairs = u16x8::from([sides, pair(0), pair(2 * pitch + 1), 0, 0, 0, 0, 0]);
        Surroundings { toll: tolls[pitch + 1].into(), tolls: bytemuck::cast(pairs) }
    }

    /// The steps from a cell of the board that `sack` can pay for.
    #[inline]
    pub fn legal_moves(&self, cell: Cell, sack: &Sack) -> Moves {
        let colors = PackedSack::of(sack).colors();
        let tolls = self.tolls_around(cell).into_iter().rev();
        Moves(tolls.fold(0, |bits, toll| bits << 1 | colors >> (toll % 8) & 1))
    }
}
