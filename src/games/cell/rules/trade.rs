//! Rates and trades.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use crate::Rng;
use crate::core::error::{Error, Result, ensure};
use crate::games::cell::{Color, Sack};

/// What a leprechaun pays and asks for each colour: six numbers from 1 up to the game's `max_rate`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 6]")]
pub struct Rates([f64; 6]);

impl Rates {
    /// The highest `max_rate`.
    pub const LIMIT: f64 = 100.0;

    #[inline(always)]
    pub fn draw(rng: &mut Rng, max_rate: f64) -> Self {
        // The sum can round up to `max_rate` itself.
        let highest = highest_below(max_rate);
        Self(from_fn(|_| {
            let rate = 1.0 + rng.unit() * (max_rate - 1.0);
            if rate < highest { rate } else { highest }
        }))
    }

    /// Refuses rates that `draw` cannot give.
    pub fn new(rates: [f64; 6], max_rate: f64) -> Result<Self> {
        for (color, rate) in Color::ALL.into_iter().zip(rates) {
            ensure!(
                (1.0..=highest_below(max_rate)).contains(&rate),
                "the rate of {color} must be at least 1 and below {max_rate}, not {rate}"
            );
        }
        Ok(Self(rates))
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

/// The highest rate that can be drawn. With a `max_rate` of 1, every rate is 1.
#[inline(always)]
fn highest_below(max_rate: f64) -> f64 {
    f64::from_bits(max_rate.to_bits() - u64::from(max_rate > 1.0))
}

impl TryFrom<[f64; 6]> for Rates {
    type Error = Error;

    fn try_from(rates: [f64; 6]) -> Result<Self> {
        Self::new(rates, Self::LIMIT)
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
