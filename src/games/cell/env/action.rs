//! How a learner's numbers stand for a move and a trade.

use std::array::from_fn;

use crate::batch::bytes_of;
use crate::core::named;
use crate::games::cell::auto_trade;
use crate::games::cell::{
    Access, Direction, Rates, Sack, Trade, View, best_trade, portfolio_trade,
};

const WEIGHT_LEVELS: usize = 8;
/// What the levels of a reserve keep: first in marbles, for walks, and then in tenths of the goal.
const KEPT_MARBLES: [i64; 12] = [0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 22];
const KEPT_TENTHS: [i64; 4] = [4, 8, 12, 17];
const RESERVE_LEVELS: usize = KEPT_MARBLES.len() + KEPT_TENTHS.len();
const EXACT_LEVELS: i64 = 1 << 31;

named! {
    TradeMode "trade" {
        /// An action is a move, and the engine trades.
        Auto "auto",
        /// A move and six weights.
        Portfolio "portfolio",
        /// A move, six numbers to give and six to request.
        Exact "exact",
        /// A move, and for each colour how much to keep.
        Reserves "reserves",
    }
}

impl TradeMode {
    #[inline(always)]
    pub(crate) fn action_sizes(self) -> &'static [i64] {
        const PORTFOLIO: [i64; 7] = after_a_move(WEIGHT_LEVELS as i64);
        const EXACT: [i64; 13] = after_a_move(EXACT_LEVELS);
        const RESERVES: [i64; 7] = after_a_move(RESERVE_LEVELS as i64);
        match self {
            Self::Reserves => &RESERVES,
            Self::Auto => &[6],
            Self::Portfolio => &PORTFOLIO,
            Self::Exact => &EXACT,
        }
    }

    pub(crate) fn mask_len(self) -> usize {
        if self == Self::Exact { 6 } else { self.action_sizes().iter().sum::<i64>() as usize }
    }

    #[inline(always)]
    pub(crate) fn write_mask(self, view: View<impl Access>, mask: &mut [i8]) {
        let (moves, levels) = mask.split_at_mut(6);
        let legal = view.legal_moves().0.max(1);
        moves.copy_from_slice(bytemuck::cast_slice(&bytes_of(legal)[..6]));
        if !levels.is_empty() {
            self.write_levels(view.has_offer(), levels);
        }
    }

    /// A part of the action that does not count allows only 0, so that a learner wastes nothing on it.
    #[inline(never)]
    fn write_levels(self, has_offer: bool, levels: &mut [i8]) {
        levels.fill(has_offer.into());
        levels.iter_mut().step_by(self.action_sizes()[1] as usize).for_each(|first| *first = 1);
    }

    pub(crate) fn read_trade(self, action: &[i64], view: View, rates: &Rates) -> Trade {
        let six = |start: usize| Sack(from_fn(|c| action[start + c]));
        match self {
            Self::Auto => auto_trade(view, rates),
            Self::Portfolio => {
                portfolio_trade(&view.sack(), rates, &six(1), view.settings().goal())
            }
            Self::Exact => Trade { give: six(1), request: six(7) },
            Self::Reserves => best_trade(
                &view.sack(),
                rates,
                &read_reserves(action, view),
                view.settings().goal(),
            ),
        }
    }

    /// The action that comes nearest to a trade.
    pub(crate) fn write_trade(self, trade: Trade, view: View, rates: &Rates, action: &mut [i64]) {
        let after = trade.apply(&view.sack());
        match self {
            Self::Auto => {}
            Self::Portfolio if after.least() >= view.settings().goal() => action[1..].fill(1),
            Self::Portfolio => {
                let most = after.0.into_iter().fold(1, i64::max);
                action[1..].copy_from_slice(
                    &after.0.map(|count| (count * (WEIGHT_LEVELS as i64 - 1) + most - 1) / most),
                );
            }
            Self::Exact
                if trade
                    .give
                    .0
                    .iter()
                    .chain(&trade.request.0)
                    .all(|&count| count < EXACT_LEVELS) =>
            {
                action[1..7].copy_from_slice(&trade.give.0);
                action[7..].copy_from_slice(&trade.request.0);
            }
            Self::Exact => {}
            Self::Reserves => {
                let (goal, lowest) = (view.settings().goal(), rates.lowest());
                let nearest = |count: i64| {
                    (0..RESERVE_LEVELS).min_by_key(|&level| (kept(level, goal) - count).abs())
                };
                for ((level, count), &rate) in action[1..].iter_mut().zip(after.0).zip(rates.get())
                {
                    // The cheapest colour gets all that is left over anyway.
                    let count = if rate == lowest { count.min(KEPT_MARBLES[6]) } else { count };
                    *level = nearest(count).unwrap_or(0) as i64;
                }
            }
        }
    }
}

fn kept(level: usize, goal: i64) -> i64 {
    let most = KEPT_MARBLES[KEPT_MARBLES.len() - 1];
    KEPT_MARBLES
        .get(level)
        .copied()
        .unwrap_or_else(|| (KEPT_TENTHS[level - KEPT_MARBLES.len()] * goal / 10).max(most))
}

const fn after_a_move<const N: usize>(size: i64) -> [i64; N] {
    let mut sizes = [size; N];
    sizes[0] = 6;
    sizes
}

#[inline(always)]
pub(crate) fn read_move(action: &[i64]) -> Direction {
    Direction::ALL[action[0] as usize]
}

/// What an action of `TradeMode::Reserves` keeps.
pub(crate) fn read_reserves(action: &[i64], view: View) -> Sack {
    Sack(from_fn(|c| kept(action[1 + c] as usize, view.settings().goal())))
}
