//! How far a player is from winning, and how to hold its marbles when it is close.
//!
//! Only arithmetic and square roots appear here: they round the same on every platform.

use std::array::from_fn;

use crate::games::cell::{Rates, Sack, Settings, Trade, View, best_trade};

/// With rates from 1 to 2: the factor by which a trade grows a sack, net of the walk to it, and its
/// deviation.
const GROWTH: f32 = 1.28;
const SPREAD: f32 = 0.18;

/// How a figure that depends on the range of the rates compares with its value for rates from 1 to 2.
#[inline(always)]
fn relative(settings: Settings, figure: impl Fn(f32) -> f32) -> f32 {
    let range = settings.rate_range() as f32;
    if range == 1.0 { 1.0 } else { (figure(range) / figure(1.0)).max(0.01) }
}

/// The rates' deviation over their mean, relative to that of rates from 1 to 2.
#[inline(always)]
pub fn relative_spread(settings: Settings) -> f32 {
    relative(settings, |range| range / (2.0 + range))
}

/// The chance that a player with `marbles` in all needs more than 1, 2, ... further trades.
#[inline(always)]
pub fn needs_more_than<const N: usize>(view: View, marbles: i64) -> [f32; N] {
    let settings = view.settings();
    // A trade sells at the mean rate, and buys at the least of six.
    let growth = GROWTH * relative(settings, |range| (2.0 + range) / (7.0 + range));
    let spread = SPREAD * relative_spread(settings);
    let mut wealth = marbles as f32 / (6 * settings.goal()) as f32 / growth;
    from_fn(|trades| {
        wealth *= growth;
        let z = 2.0 * (wealth - 1.0) / (wealth + 1.0) / (spread * (trades as f32 + 1.0).sqrt());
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
        let width = width * view.settings().rate_range();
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
