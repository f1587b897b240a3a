//! Seeded randomness. The rules' sampling is spelled out here, so no library update can change a game.

use rand::TryRng;
use rand::distr::Distribution;
use rand::rngs::SysRng;
use rand_xoshiro::Xoroshiro128PlusPlus;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::core::error::{Error, Result, ensure, invalid};

/// The independent RNG streams that one seed gives rise to.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Rules,
    Board,
    NextSeed,
    Imagination,
    ImaginedPast,
    /// Replaces illegal actions, and scrambles messages.
    Substitute,
    Seat(usize),
    /// The draw among boards.
    BoardChoice,
    /// The draw of the learner's side.
    SideChoice,
    /// The draw of one number of the rules.
    NumberChoice(usize),
    /// The draw of one entry of the lineup.
    PlayerChoice(usize),
    /// The seeds that a policy is handed for one player.
    Policy(usize),
    /// The draw among players who reach a leprechaun together.
    Lottery,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Xoroshiro128PlusPlus")]
pub struct Rng(Xoroshiro128PlusPlus);

impl Rng {
    /// The RNG of the rules themselves, for the game with this seed.
    pub fn of_rules(seed: u64) -> Self {
        Self::new(seed, Stream::Rules)
    }

    pub(crate) fn new(seed: u64, stream: Stream) -> Self {
        let id = match stream {
            Stream::Rules => 0,
            Stream::Board => 1,
            Stream::NextSeed => 2,
            Stream::Imagination => 3,
            Stream::Substitute => 4,
            Stream::BoardChoice => 5,
            Stream::SideChoice => 6,
            Stream::ImaginedPast => 7,
            Stream::Lottery => 8,
            Stream::NumberChoice(number) => 1 << 16 | number as u64,
            Stream::PlayerChoice(entry) => 2 << 16 | entry as u64,
            Stream::Policy(player) => 3 << 16 | player as u64,
            Stream::Seat(seat) => 16 + seat as u64,
        };
        Self(Xoroshiro128PlusPlus::seed_from_u64(scramble(scramble(seed).wrapping_add(id))))
    }

    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform in `0..count`, with a bias below `count / 2^64`.
    #[inline(always)]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// Uniform in `[0, 1)`, on a grid so coarse that adding 1 is exact.
    #[inline(always)]
    pub fn unit(&mut self) -> f64 {
        f64::from_bits(1f64.to_bits() | self.bits() >> 12) - 1.0
    }

    #[inline(always)]
    pub fn happens(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    #[inline(always)]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// The index of a random set bit, or 0 when none is set.
    #[inline(always)]
    pub(crate) fn pick_bit(&mut self, mut bits: u32) -> usize {
        for _ in 0..self.below(bits.count_ones() as usize) {
            bits &= bits - 1;
        }
        bits.trailing_zeros() as usize % 32
    }

    pub(crate) fn sample<T>(&mut self, distribution: &impl Distribution<T>) -> T {
        distribution.sample(&mut self.0)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

impl TryFrom<Xoroshiro128PlusPlus> for Rng {
    type Error = Error;

    fn try_from(generator: Xoroshiro128PlusPlus) -> Result<Self> {
        let mut advanced = generator.clone();
        advanced.next_u64();
        ensure!(advanced != generator, "the random generator is stuck");
        Ok(Self(generator))
    }
}

/// The SplitMix64 finaliser: a bijection that sends neighbouring numbers far apart, and 0 to 0.
pub(crate) fn scramble(mut x: u64) -> u64 {
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

pub(crate) fn fresh_seed() -> Result<u64> {
    SysRng
        .try_next_u64()
        .map_err(|error| invalid!("the system offers no randomness ({error}): pass a seed"))
}
