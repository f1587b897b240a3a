//! How a learner's numbers stand for a move and a trade.

use std::array::from_fn;

use super::bots::auto_trade;
use super::{Direction, Rates, Sack, Trade, View, portfolio_trade};
use crate::batch::bytes_of;
use crate::error::named;

const WEIGHT_LEVELS: usize = 8;
const EXACT_LEVELS: i64 = 1 << 31;

named! {
    TradeMode "trade" {
        /// A move. The engine trades.
        Auto "auto",
        /// A move and six weights.
        Portfolio "portfolio",
        /// A move, six numbers to give and six to request.
        Exact "exact",
    }
}

impl TradeMode {
    pub(super) fn action_sizes(self) -> &'static [i64] {
        const PORTFOLIO: [i64; 7] = after_a_move(WEIGHT_LEVELS as i64);
        const EXACT: [i64; 13] = after_a_move(EXACT_LEVELS);
        match self {
            Self::Auto => &[6],
            Self::Portfolio => &PORTFOLIO,
            Self::Exact => &EXACT,
        }
    }

    pub(super) fn mask_len(self) -> usize {
        if self == Self::Portfolio { 6 + 6 * WEIGHT_LEVELS } else { 6 }
    }

    #[inline(always)]
    pub(super) fn read_trade(self, action: &[i64], view: View, rates: &Rates) -> Trade {
        let six = |start: usize| Sack(from_fn(|c| action[start + c]));
        match self {
            Self::Auto => auto_trade(view, rates),
            Self::Portfolio => portfolio_trade(view.sack(), rates, &six(1), view.settings().goal()),
            Self::Exact => Trade { give: six(1), request: six(7) },
        }
    }

    /// The action that comes nearest to a trade.
    pub(super) fn write_trade(self, trade: Trade, view: View, action: &mut [i64]) {
        let after = trade.apply(view.sack());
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
        }
    }
}

const fn after_a_move<const N: usize>(size: i64) -> [i64; N] {
    let mut sizes = [size; N];
    sizes[0] = 6;
    sizes
}

#[inline(always)]
pub(super) fn read_move(action: &[i64]) -> Direction {
    Direction::ALL[action[0] as usize]
}

/// A part of the action that does not count allows only 0, so that a learner wastes nothing on it.
#[inline(always)]
pub(super) fn write_mask(view: View, mask: &mut [i8]) {
    let (moves, weights) = mask.split_at_mut(6);
    let legal = view.legal_moves().0.max(1);
    moves.copy_from_slice(bytemuck::cast_slice(&bytes_of(legal)[..6]));
    if !weights.is_empty() {
        let trading = i8::from(view.rates().is_some());
        weights
            .as_chunks_mut::<WEIGHT_LEVELS>()
            .0
            .fill(from_fn(|level| if level == 0 { 1 } else { trading }));
    }
}
