//! A player's sack as each storage keeps it.

use std::array::from_fn;
use std::fmt::Debug;

use wide::{i16x8, u8x16};

use crate::games::cell::{PackedSack, Sack};

pub(super) trait StoredSack: Copy + Debug {
    /// Converts a sack, which must fit this type.
    fn new(sack: &Sack) -> Self;

    fn get(&self) -> Sack;

    fn total(&self) -> i64;

    fn packed(&self) -> PackedSack;

    /// Each count and the total, up to `i32::MAX`, and a number that means nothing, to fill a vector.
    fn counts(&self) -> [i32; 8];

    /// Takes out one marble of a colour that is there.
    fn pay(&mut self, color: usize);

    /// Replaces the marbles after a trade.
    fn exchange(&mut self, sack: &Sack);

    /// What the last trade added to the total, as long as nothing has been paid since.
    fn gained(&self) -> i64;

    fn set_gained(&mut self, gained: i64);
}

/// One vector: six counts, their total, and the total before the last trade.
#[derive(Clone, Copy, Debug)]
pub(super) struct NarrowSack(i16x8);

impl NarrowSack {
    /// The most marbles of all colours together.
    pub const MOST_MARBLES: i64 = i16::MAX as i64;
    const TOTAL: usize = 6;
    const TOTAL_BEFORE: usize = 7;

    #[inline(always)]
    pub fn holds(sack: &Sack) -> bool {
        sack.total() <= Self::MOST_MARBLES
    }

    #[inline(always)]
    fn with_total_before(sack: &Sack, before: i64) -> Self {
        debug_assert!(Self::holds(sack));
        let [a, b, c, d, e, f] = sack.0;
        Self([a, b, c, d, e, f, sack.total(), before].map(|count| count as i16).into())
    }
}

impl StoredSack for NarrowSack {
    #[inline(always)]
    fn new(sack: &Sack) -> Self {
        Self::with_total_before(sack, 0)
    }

    #[inline(always)]
    fn get(&self) -> Sack {
        Sack(from_fn(|color| (self.0.as_array()[color] as u16).into()))
    }

    #[inline(always)]
    fn total(&self) -> i64 {
        (self.0.as_array()[Self::TOTAL] as u16).into()
    }

    #[inline(always)]
    fn packed(&self) -> PackedSack {
        let bytes: [u64; 2] = bytemuck::cast(u8x16::narrow_i16x8(self.0, self.0));
        PackedSack(u64::from_le(bytes[0]) & 0xffff_ffff_ffff)
    }

    #[inline(always)]
    fn counts(&self) -> [i32; 8] {
        from_fn(|lane| self.0.as_array()[lane].into())
    }

    #[inline(always)]
    fn pay(&mut self, color: usize) {
        static ONE_MARBLE: [i16x8; 8] = {
            let (mut marbles, mut color) = ([i16x8::ZERO; 8], 0);
            while color < 6 {
                let mut lanes = [0; 8];
                (lanes[color], lanes[NarrowSack::TOTAL]) = (1, 1);
                marbles[color] = i16x8::from_array(lanes);
                color += 1;
            }
            marbles
        };
        self.0 -= ONE_MARBLE[color % 8];
    }

    #[inline(always)]
    fn exchange(&mut self, sack: &Sack) {
        *self = Self::with_total_before(sack, self.total());
    }

    fn gained(&self) -> i64 {
        self.total() - i64::from(self.0.as_array()[Self::TOTAL_BEFORE])
    }

    fn set_gained(&mut self, gained: i64) {
        *self = Self::with_total_before(&self.get(), self.total().wrapping_sub(gained));
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct WideSack {
    sack: Sack,
    packed: PackedSack,
    gained: i64,
}

impl StoredSack for WideSack {
    #[inline(always)]
    fn new(sack: &Sack) -> Self {
        Self { sack: *sack, packed: PackedSack::of(sack), gained: 0 }
    }

    #[inline(always)]
    fn get(&self) -> Sack {
        self.sack
    }

    #[inline(always)]
    fn total(&self) -> i64 {
        self.sack.total()
    }

    #[inline(always)]
    fn packed(&self) -> PackedSack {
        self.packed
    }

    #[inline(always)]
    fn counts(&self) -> [i32; 8] {
        from_fn(|lane| {
            self.sack.0.get(lane).map_or(self.total(), |&count| count).min(i32::MAX.into()) as i32
        })
    }

    #[inline(always)]
    fn pay(&mut self, color: usize) {
        self.packed.0 -= u64::from(self.sack.0[color] <= 255) * PackedSack::one(color);
        self.sack.0[color] -= 1;
    }

    #[inline(always)]
    fn exchange(&mut self, sack: &Sack) {
        *self = Self { gained: sack.total() - self.total(), ..Self::new(sack) };
    }

    fn gained(&self) -> i64 {
        self.gained
    }

    fn set_gained(&mut self, gained: i64) {
        self.gained = gained;
    }
}
