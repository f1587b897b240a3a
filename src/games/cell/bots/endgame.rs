//! How far a player is from winning, and how to hold its marbles when it is close.
//!
//! Only arithmetic and square roots appear here: they round the same on every platform.

use std::array::from_fn;

use crate::games::cell::{Rates, Sack, Trade, View, best_trade};

/// What a trade multiplies a sack by, less the walk to it, and the spread of that.
const GROWTH: f32 = 1.28;
const SPREAD: f32 = 0.18;

/// The chance that a player with `marbles` in all needs more than 1, 2, ... further trades.
#[inline(always)]
pub fn needs_more_than<const N: usize>(view: View, marbles: i64) -> [f32; N] {
    let mut wealth = marbles as f32 / (6 * view.settings().goal()) as f32 / GROWTH;
    from_fn(|trades| {
        wealth *= GROWTH;
        let z = 2.0 * (wealth - 1.0) / (wealth + 1.0) / (SPREAD * (trades as f32 + 1.0).sqrt());
        (0.5 - 0.6 * z / (z * z + 2.0).sqrt()).clamp(0.0, 1.0)
    })
}

/// The most marbles are not always the best. When the next trade will probably win, a spread
/// over several cheap colours makes that surer.
pub fn trade(view: View, rates: &Rates, keep: &Sack) -> Trade {
    let (sack, goal, rate) = (&view.sack(), view.settings().goal(), rates.get());
    let greedy = best_trade(sack, rates, keep, goal);
    let most = greedy.apply(sack);
    // The mean of the value that the next trade has to spare, over its deviation.
    let certainty = |sack: &Sack| {
        let spare = sack
            .0
            .iter()
            .zip(keep.0)
            .map(|(&count, walk)| count as f64 - 0.5 * walk as f64 - goal as f64);
        spare.clone().sum::<f64>() / spare.map(|spare| spare * spare).sum::<f64>().sqrt()
    };
    if most.least() >= goal || certainty(&most) <= 0.0 {
        return greedy;
    }
    let (budget, lowest) = (rates.value(sack) - rates.value(keep), rates.lowest());
    let mut best = (certainty(&most), None);
    for width in [0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.1, 1.6, 3.0, 8.0] {
        let weights = rate.map(|rate| (lowest + width - rate).max(0.0));
        let scale =
            budget / weights.iter().zip(rate).map(|(weight, rate)| weight * rate).sum::<f64>();
        let spread = Sack(from_fn(|c| keep.0[c] + (weights[c] * scale).max(0.0) as i64));
        if certainty(&spread) > best.0 {
            best = (certainty(&spread), Some(spread));
        }
    }
    best.1.map_or(greedy, |spread| best_trade(sack, rates, &spread, goal))
}
