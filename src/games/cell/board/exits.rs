//! The colours round each cell, packed so that one multiplication finds the steps that a sack can pay for.

use super::hexagon::Hexagon;
use super::{Cell, Direction, Map, Moves, PackedSack, Sack};
use crate::core::processor::prefetch;

/// The lowest bit of each direction's byte.
const BYTES: u64 = 0x0101_0101_0101;
/// Stands for the colour of a neighbour that is not there.
const NO_COLOR: u64 = 1 << 7;

/// For each square, a byte for each direction with the bit of that neighbour's colour.
#[derive(Debug, Default)]
pub(super) struct Exits(Vec<u64>);

impl Exits {
    #[inline(always)]
    pub fn survey(&mut self, grid: &[i8], hexagon: &Hexagon) {
        self.0.clear();
        self.0.resize(grid.len(), 0);
        // Whole rows are shifted, so steps wrap round the edges until those are masked.
        for way in Direction::ALL {
            let stride = way.stride(hexagon.width);
            let (near, far) = ((-stride).max(0) as usize, stride.max(0) as usize);
            for (bits, &color) in self.0[near..].iter_mut().zip(&grid[far..]) {
                *bits |= 1 << (8 * way as u8) << (color & 7);
            }
        }
        for (bits, &open) in self.0.iter_mut().zip(hexagon.neighbours) {
            *bits = *bits & open | (NO_COLOR * BYTES) & !open;
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, square: usize) {
        prefetch(&self.0[square..], 1);
    }
}

impl Map {
    /// The colour of each neighbour of a cell of the board, as an index: 7 where there is none.
    #[inline(always)]
    pub(crate) fn tolls_around(&self, cell: Cell) -> [usize; 6] {
        let bits = self.exits.0[self.index(cell)];
        std::array::from_fn(|way| (bits >> (8 * way)).trailing_zeros() as usize & 7)
    }

    /// How many neighbours of a cell of the board have its colour.
    #[inline(always)]
    pub(super) fn neighbours_alike(&self, cell: Cell) -> u32 {
        (self.exits.0[self.index(cell)] & BYTES << self.toll(cell)).count_ones()
    }

    /// The steps from a cell of the board that `sack` can pay for.
    #[inline(always)]
    pub fn legal_moves(&self, cell: Cell, sack: &Sack) -> Moves {
        self.payable_moves(cell, PackedSack::of(sack))
    }

    #[inline(always)]
    pub(crate) fn payable_moves(&self, cell: Cell, marbles: PackedSack) -> Moves {
        let payable = self.exits.0[self.index(cell)] & (u64::from(marbles.colors()) * BYTES);
        // Carry each non-zero byte into its top bit, then gather those bits with one multiplication.
        let flags = (payable + 0x7f * BYTES) >> 7 & BYTES;
        Moves((flags.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8)
    }
}
