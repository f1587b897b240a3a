//! Good trades, in a time that does not depend on the number of marbles.

use std::array::from_fn;
use std::hint::select_unpredictable;

use crate::games::cell::PackedSack;
use crate::games::cell::{Rates, Sack, Trade};

/// More than the relative error of the rules' sums. Closer calls are put to the rules themselves.
const ROUNDING: f64 = 1.0 / (1u64 << 46) as f64;

/// A trade that wins if any does. Otherwise the one that leaves the most marbles with at least
/// `keep` of each colour, or with as large a part of `keep` as the sack is worth.
#[inline(always)]
pub fn best_trade(sack: &Sack, rates: &Rates, keep: &Sack, goal: i64) -> Trade {
    let value = rates.value(sack);
    match winning_trade(sack, rates, value, goal) {
        Some(trade) => trade,
        None => most_marbles(sack, rates, value, keep),
    }
}

/// Turns the sack into marbles in the proportions of `weights`. Equal weights win if any trade does.
pub fn portfolio_trade(sack: &Sack, rates: &Rates, weights: &Sack, goal: i64) -> Trade {
    let value = rates.value(sack);
    let equal = weights.0 == [weights.0[0]; 6];
    if equal && let Some(trade) = winning_trade(sack, rates, value, goal) {
        return trade;
    }
    let weights = if equal { Sack::filled(1) } else { *weights };
    let cheapest = cheapest_of(rates, PackedSack::of(&weights).colors());
    let split = |value: f64| {
        let mut target = scaled(&weights, value / rates.value(&weights));
        target.0[cheapest] += ((value - rates.value(&target)) / rates.get()[cheapest]) as i64;
        Some(Trade::between(sack, &target)).filter(|trade| trade.is_legal(sack, rates))
    };
    split(value).or_else(|| split(value * (1.0 - ROUNDING))).unwrap_or_default()
}

/// `value` is what the sack is worth at these rates.
#[inline(always)]
pub(crate) fn winning_trade(sack: &Sack, rates: &Rates, value: f64, goal: i64) -> Option<Trade> {
    let price = rates.get().iter().sum::<f64>() * goal as f64;
    if value * (1.0 + ROUNDING) >= price { settle(sack, rates, &Sack::filled(goal)) } else { None }
}

#[inline(always)]
fn most_marbles(sack: &Sack, rates: &Rates, value: f64, keep: &Sack) -> Trade {
    let price = rates.value(keep);
    let margin = value * ROUNDING;
    // The generous estimate is tried first, because a tie may round in the player's favour.
    for spare in [value - price + margin, value - price - margin] {
        if spare >= 0.0
            && let Some(trade) = settle(sack, rates, &spend(rates, keep, spare))
        {
            return trade;
        }
    }
    part_of_keep(sack, rates, value - margin, keep)
}

#[cold]
fn part_of_keep(sack: &Sack, rates: &Rates, value: f64, keep: &Sack) -> Trade {
    let keep = scaled(keep, value / rates.value(keep));
    settle(sack, rates, &spend(rates, &keep, value - rates.value(&keep))).unwrap_or_default()
}

/// Adds all the marbles that `spare` buys of the cheapest colour. The change, too little for
/// another marble, swaps as many of them as it can for the next cheapest, which spreads the risk.
#[inline(always)]
fn spend(rates: &Rates, keep: &Sack, spare: f64) -> Sack {
    let rate = rates.get();
    let mut color = cheapest_of(rates, 0b11_1111);
    let bought = (spare / rate[color]) as i64;
    let mut change = spare - bought as f64 * rate[color];
    let mut dearer = 0b11_1111 ^ 1 << color;
    let (mut next, mut swapped) = (color, 0);
    while dearer != 0 {
        next = cheapest_of(rates, dearer);
        let premium = rate[next] - rate[color];
        if change < premium * bought as f64 {
            swapped = (change / premium) as i64;
            break;
        }
        change -= premium * bought as f64;
        color = next;
        dearer ^= 1 << next;
    }
    // Adding at an index would go through memory, and stall the vector loads that follow.
    let only = |chosen: usize, count: i64, c: usize| count & -i64::from(c == chosen);
    Sack(from_fn(|c| keep.0[c] + only(color, bought - swapped, c) + only(next, swapped, c)))
}

/// The index of the cheapest colour among those whose bit is set.
#[inline(always)]
fn cheapest_of(rates: &Rates, colors: u8) -> usize {
    // Rates have few exponents, so their distance in bits from 1 orders them and leaves room for the index.
    let mut least = u64::MAX;
    for (c, rate) in rates.get().iter().enumerate() {
        let key = (rate.to_bits() - 1f64.to_bits()) << 3
            | c as u64
            | u64::from(colors >> c & 1).wrapping_sub(1);
        least = select_unpredictable(key < least, key, least);
    }
    (least & 7).min(5) as usize
}

fn scaled(marbles: &Sack, factor: f64) -> Sack {
    Sack(marbles.0.map(|count| (count as f64 * factor) as i64))
}

/// A legal trade that turns `sack` into `target`.
#[inline(always)]
fn settle(sack: &Sack, rates: &Rates, target: &Sack) -> Option<Trade> {
    let trade = Trade::between(sack, target);
    if rates.value(&trade.request) <= rates.value(&trade.give) {
        Some(trade)
    } else {
        break_tie(sack, rates, &trade)
    }
}

/// Giving marbles and asking for them back changes only how the sums round, which decides a tie.
/// Tries none, one, two, three and all of each colour.
#[cold]
fn break_tie(sack: &Sack, rates: &Rates, net: &Trade) -> Option<Trade> {
    const CHOICES: [i64; 5] = [0, 1, 2, 3, i64::MAX];
    if rates.value(&net.request) - rates.value(&net.give) > rates.value(sack) * ROUNDING {
        return None;
    }
    (1..CHOICES.len().pow(6)).find_map(|combination| {
        let choice = |c: usize| CHOICES[combination / CHOICES.len().pow(c as u32) % CHOICES.len()];
        let padded =
            |side: &Sack| Sack(from_fn(|c| side.0[c] + choice(c).min(sack.0[c] - net.give.0[c])));
        Some(Trade { give: padded(&net.give), request: padded(&net.request) })
            .filter(|trade| trade.is_legal(sack, rates))
    })
}
