use wide::{u8x16, u64x2};

use crate::games::cell::Sack;

/// Marbles of each colour, counted up to 255: all that a walk needs to know of a sack, in one word.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct PackedSack(pub u64);

impl PackedSack {
    #[inline(always)]
    pub fn of(sack: &Sack) -> Self {
        Self(sack.0.iter().rev().fold(0, |bytes, &count| bytes << 8 | (count as u64).min(255)))
    }

    pub fn to_sack(self) -> Sack {
        Sack(std::array::from_fn(|color| self.get(color).into()))
    }

    /// The count of one colour, or 0 for an index that is no colour.
    #[inline(always)]
    pub fn get(self, color: usize) -> u8 {
        (self.0 >> (8 * color)) as u8
    }

    /// One marble of a colour. Adding or taking it must leave a count from 0 to 255.
    #[inline(always)]
    pub const fn one(color: usize) -> u64 {
        1 << (8 * color)
    }

    #[inline(always)]
    pub fn lanes(self) -> u8x16 {
        bytemuck::cast(u64x2::from_array([self.0.to_le(), 0]))
    }

    #[inline(always)]
    pub fn covers(self, cost: Self) -> bool {
        bytemuck::cast::<_, [u64; 2]>(cost.lanes().saturating_sub(self.lanes()))[0] == 0
    }

    /// A bit for each colour of which the sack has a marble.
    #[inline(always)]
    pub fn colors(self) -> u8 {
        !self.lanes().simd_eq(u8x16::ZERO).to_bitmask() as u8
    }
}
