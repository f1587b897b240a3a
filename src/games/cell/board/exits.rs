//! The colours round each cell, packed so that one multiplication finds the steps that a sack can pay for.

use super::{Cell, Direction, Map, Moves, PackedSack, Sack};

#[derive(Debug, Default)]
pub(super) struct Exits {
    /// For each square, a byte for each direction with the bit of that neighbour's colour.
    bits: Vec<u64>,
    /// The same with the index of the colour.
    tolls: Vec<[u8; 8]>,
}

impl Exits {
    pub fn survey(map: &Map) -> Self {
        let mut bits = vec![0; map.grid().len()];
        for &cell in map.cells() {
            let bit =
                |direction| map.color(cell.step(direction)).map_or(0, |color| 1 << color as u8);
            bits[map.index(cell)] = Direction::ALL
                .into_iter()
                .rev()
                .fold(0, |bytes, direction| bytes << 8 | bit(direction));
        }
        let indices = |bits: &u64| bits.to_le_bytes().map(|bit| bit.trailing_zeros().min(7) as u8);
        Self { tolls: bits.iter().map(indices).collect(), bits }
    }
}

impl Map {
    /// The colour of each neighbour of a cell of the board, as an index: 7 where there is none.
    #[inline(always)]
    pub(crate) fn tolls_around(&self, cell: Cell) -> [usize; 6] {
        let tolls = &self.exits.tolls[self.index(cell)];
        std::array::from_fn(|direction| usize::from(tolls[direction] & 7))
    }

    /// The steps from a cell of the board that `sack` can pay for.
    #[inline(always)]
    pub fn legal_moves(&self, cell: Cell, sack: &Sack) -> Moves {
        self.payable_moves(cell, PackedSack::of(sack))
    }

    #[inline(always)]
    pub(crate) fn payable_moves(&self, cell: Cell, marbles: PackedSack) -> Moves {
        const BYTES: u64 = 0x0101_0101_0101;
        let payable = self.exits.bits[self.index(cell)] & (u64::from(marbles.colors()) * BYTES);
        // Carry each non-zero byte into its top bit, then gather those bits with one multiplication.
        let flags = (payable + 0x7f * BYTES) >> 7 & BYTES;
        Moves((flags.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8)
    }
}
