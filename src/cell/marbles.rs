//! Colours, sacks, rates and trades.

use std::array::from_fn;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::Chance;
use crate::error::{Error, Result, ensure, named, within};

named! {
    Color "a colour" { Red "red", Green "green", Blue "blue", Yellow "yellow", Purple "purple", Orange "orange" }
}

/// A number of marbles for each colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sack(pub [i64; 6]);

impl Sack {
    /// The most that a sack holds of a colour: beyond it, floats no longer count single marbles.
    pub const CAPACITY: i64 = 1 << 53;

    pub const fn filled(count: i64) -> Self {
        Self([count; 6])
    }

    /// Refuses counts that no sack can hold.
    pub fn checked(self) -> Result<Self> {
        for count in self.0 {
            within("a number of marbles", count, 0..=Self::CAPACITY)?;
        }
        Ok(self)
    }

    #[inline(always)]
    pub fn total(&self) -> i64 {
        self.0.iter().sum()
    }

    #[inline(always)]
    pub fn least(&self) -> i64 {
        self.0.into_iter().fold(i64::MAX, i64::min)
    }
}

impl Index<Color> for Sack {
    type Output = i64;

    fn index(&self, color: Color) -> &i64 {
        &self.0[color as usize]
    }
}

impl IndexMut<Color> for Sack {
    fn index_mut(&mut self, color: Color) -> &mut i64 {
        &mut self.0[color as usize]
    }
}

/// What a leprechaun pays and asks for each colour: six numbers in `[1, 2)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 6]")]
pub struct Rates([f64; 6]);

impl Rates {
    #[inline(always)]
    pub fn draw(chance: &mut Chance) -> Self {
        Self(from_fn(|_| 1.0 + chance.unit()))
    }

    pub fn get(&self) -> &[f64; 6] {
        &self.0
    }

    /// The sum that the rules compare: in colour order, from 0.0, with nothing fused.
    #[inline(always)]
    pub fn value(&self, marbles: &Sack) -> f64 {
        self.0.iter().zip(marbles.0).fold(0.0, |sum, (rate, count)| sum + rate * count as f64)
    }
}

impl TryFrom<[f64; 6]> for Rates {
    type Error = Error;

    fn try_from(rates: [f64; 6]) -> Result<Self> {
        for (color, rate) in Color::ALL.into_iter().zip(rates) {
            ensure!(
                (1.0..2.0).contains(&rate),
                "the rate of {color} must be at least 1 and below 2, not {rate}"
            );
        }
        Ok(Self(rates))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trade {
    pub give: Sack,
    pub request: Sack,
}

impl Trade {
    /// The smallest trade that turns `sack` into `target`.
    #[inline(always)]
    pub fn between(sack: &Sack, target: &Sack) -> Self {
        Self {
            give: Sack(from_fn(|c| (sack.0[c] - target.0[c]).max(0))),
            request: Sack(from_fn(|c| (target.0[c] - sack.0[c]).max(0))),
        }
    }

    #[inline(always)]
    pub fn is_legal(&self, sack: &Sack, rates: &Rates) -> bool {
        let counts_fit = (0..6).fold(true, |fit, c| {
            fit & (self.give.0[c] as u64 <= sack.0[c] as u64) & (self.request.0[c] >= 0)
        });
        counts_fit && rates.value(&self.request) <= rates.value(&self.give)
    }

    /// The sack after this trade, which must be legal.
    #[inline(always)]
    pub fn apply(&self, sack: &Sack) -> Sack {
        Sack(from_fn(|c| (sack.0[c] - self.give.0[c] + self.request.0[c]).min(Sack::CAPACITY)))
    }
}
