//! Rates and trades.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use crate::Chance;
use crate::core::error::{Error, Result, ensure};
use crate::games::cell::{Color, Sack};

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

    #[inline(always)]
    pub(crate) fn lowest(&self) -> f64 {
        self.0
            .into_iter()
            .fold(f64::INFINITY, |least, rate| if rate < least { rate } else { least })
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
