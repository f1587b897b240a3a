//! The built-in strategies. A new one is a file here, declared and listed in the table below.

mod champion;
pub(super) mod detour;
pub(super) mod endgame;
mod entities_network;
mod futures;
mod greedy;
mod habit;
mod learned;
pub(super) mod paths;
mod planner;
pub(super) mod race;
mod random;
mod refuge;
mod reserves;
mod search;
mod temper;

#[cfg(feature = "python")]
pub(crate) use learned::entities_logits;
pub use reserves::auto_trade;

use super::{Access, Direction, Rates, Trade, TradeMode, View};
use crate::{Options, Result, Rng};

crate::core::strategy::strategies! {
    "random" => random::Random,
    "greedy" => greedy::Greedy,
    "planner" => planner::Planner,
    "search" => search::Search,
    "learned" => learned::Learned,
    "stubborn" => temper::Stubborn,
    "shy" => temper::Shy,
    "spoiler" => temper::Spoiler,
    "gambler" => temper::Gambler,
    "champion" => champion::Champion,
    "champion-v1" => champion::ChampionV1,
}

/// The order in which errors list them: the strongest first, and any others last.
const BY_STRENGTH: &[&str] = &[
    "champion-v1",
    "champion",
    "search",
    "gambler",
    "stubborn",
    "planner",
    "spoiler",
    "shy",
    "learned",
    "greedy",
    "random",
];

trait Strategy: Sized {
    fn new(options: &mut Options) -> Result<Self>;

    /// Clears the strategy's memory before each game.
    fn forget(&mut self) {}

    /// Estimates the time of a decision.
    fn microseconds(&self) -> usize {
        0
    }

    /// Chooses a move. It is called only when the player has a legal one.
    fn choose_move(&mut self, view: View, rng: &mut Rng) -> Direction;

    /// The probability of each move, if a network decides.
    fn probabilities(&self, _view: View) -> Option<Vec<f32>> {
        None
    }

    fn choose_trade(&mut self, view: View, rates: &Rates, _rng: &mut Rng) -> Trade {
        auto_trade(view, rates)
    }
}

impl Bot {
    /// Whether it is a policy that draws its actions.
    pub fn is_sampling(&self) -> bool {
        matches!(&self.strategy, AnyStrategy::Learned(learned) if learned.sample)
    }

    /// The strategy's networks. It starts a game with the first.
    #[cfg(feature = "python")]
    pub(crate) fn policies(&self) -> Vec<&crate::policy::Policy> {
        match &self.strategy {
            AnyStrategy::Learned(learned) => {
                let of_trader = learned.trader.iter().flat_map(|trader| trader.policies());
                [&*learned.policy.0].into_iter().chain(of_trader).collect()
            }
            AnyStrategy::Champion(champion) | AnyStrategy::ChampionV1(champion) => {
                champion.networks.iter().map(|network| &*network.policy.0).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The name of the strategy whose trades it makes.
    pub(crate) fn trader(&self) -> &'static str {
        match &self.strategy {
            AnyStrategy::Planner(planner) if !planner.reserves => "greedy",
            AnyStrategy::Learned(learned) if learned.trade == TradeMode::Auto => {
                learned.trader.as_deref().map_or("greedy", Self::trader)
            }
            _ => crate::BuiltIn::name(self),
        }
    }

    pub(crate) fn trades_by_portfolio(&self) -> bool {
        matches!(&self.strategy, AnyStrategy::Learned(learned) if learned.trade == TradeMode::Portfolio)
    }

    /// Lets the bots that can be batched choose the moves that they are about to be asked for.
    pub(crate) fn decide_ahead<'a>(bots: impl Iterator<Item = (&'a mut Self, View<'a>)>) {
        learned::decide_ahead(bots.filter_map(|(bot, view)| match &mut bot.strategy {
            AnyStrategy::Learned(learned)
                if learned.decides_ahead() && !view.legal_moves().is_empty() =>
            {
                Some((learned, &mut bot.rng, view))
            }
            _ => None,
        }));
    }

    /// The probability of each move, if a network decides.
    pub fn probabilities(&mut self, view: View) -> Option<Vec<f32>> {
        dispatch!(self, strategy => strategy.probabilities(view))
    }

    #[inline(never)]
    pub fn choose_move(&mut self, view: View) -> Direction {
        if view.legal_moves().is_empty() {
            return Direction::West;
        }
        dispatch!(self, strategy => strategy.choose_move(view, &mut self.rng))
    }

    /// As `choose_move`, but inlined for a batch, where most of `greedy`'s moves take less time than a
    /// call does.
    #[inline(always)]
    pub(crate) fn choose_move_inline(&mut self, view: View<impl Access>) -> Direction {
        if let AnyStrategy::Greedy(greedy) = &self.strategy
            && let Some(direction) = greedy.obvious_move(view)
        {
            return direction;
        }
        self.choose_move(view.general())
    }

    #[inline(never)]
    pub fn choose_trade(&mut self, view: View, rates: &Rates) -> Trade {
        dispatch!(self, strategy => strategy.choose_trade(view, rates, &mut self.rng))
    }

    /// The bot's trade, or `None` where it is known to be `auto_trade`, which a batch inlines.
    #[inline(always)]
    pub(crate) fn own_trade(&mut self, view: View, rates: &Rates) -> Option<Trade> {
        (!matches!(self.strategy, AnyStrategy::Greedy(_))).then(|| self.choose_trade(view, rates))
    }
}
