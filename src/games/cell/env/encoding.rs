//! How one agent sees the game and acts in it.

use super::{ObsMode, TradeMode, action};
use crate::batch::{ActionSpec, Assistant, Encoding, Field, Rows};
use crate::core::error::{Result, ensure};
use crate::core::named;
use crate::games::cell::{Bot, Game, Phase, Rates, Trade, View};
use crate::{BuiltIn, Extent};

named! {
    /// What an illegal move or trade leads to.
    Illegal "illegal" { Forfeit "forfeit", Random "random", Raise "raise" }
}

#[derive(Clone, Debug, Default)]
pub struct Modes {
    pub obs: ObsMode,
    pub trade: TradeMode,
    pub illegal: Illegal,
    /// With `TradeMode::Auto`, who trades if not `greedy`.
    pub trader: Option<Bot>,
}

impl Modes {
    /// The trade that an action stands for. `trader` is the player's own copy.
    #[inline(never)]
    pub fn read_trade(
        &self,
        action: &[i64],
        trader: Option<&mut Bot>,
        view: View,
        rates: &Rates,
    ) -> Trade {
        let trade = match trader {
            Some(trader) => trader.choose_trade(view, rates),
            None => self.trade.read_trade(action, view, rates),
        };
        if self.illegal == Illegal::Random && !trade.is_legal(&view.sack(), rates) {
            Trade::default()
        } else {
            trade
        }
    }
}

impl Assistant for Bot {
    fn start(&mut self, seed: u64, seat: usize) {
        BuiltIn::start(self, seed, seat);
    }

    fn is_like(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Encoding<Game> for Modes {
    fn fields(&self, extent: Extent) -> Vec<Field> {
        [vec![Field::mask(self.trade.mask_len())], (self.obs.observation().fields)(extent)].concat()
    }

    fn action_spec(&self) -> ActionSpec<Bot> {
        ActionSpec {
            assistant: self.trader.clone(),
            acts_only_first: self.trade == TradeMode::Auto,
            is_strict: self.illegal == Illegal::Raise,
            ..ActionSpec::new(self.trade.action_sizes())
        }
    }

    #[inline(never)]
    fn observe(&self, views: &[Option<View>], _: &[Option<&Bot>], extent: &Extent, mut into: Rows) {
        for (row, _) in views.iter().enumerate().filter(|(_, view)| view.is_none()) {
            into.row(row).clear();
        }
        (self.obs.observation().write)(self.trade, views, extent, into);
    }

    #[inline(always)]
    fn needs_action(&self, view: View, _: Option<&Bot>) -> bool {
        !view.legal_moves().is_empty() || self.trade != TradeMode::Auto && view.has_offer()
    }

    fn advise(&self, asked: Option<(&mut Bot, View)>, _: Option<&Bot>, action: &mut [i64]) {
        let Some((bot, view)) = asked else { return };
        match &view.rates() {
            Some(rates) => {
                self.trade.write_trade(bot.choose_trade(view, rates), view, rates, action)
            }
            None => action[0] = bot.choose_move(view) as i64,
        }
    }

    fn loss_in_advice(&self, bot: &Bot) -> Option<String> {
        let (own, trader) = (bot.trader(), self.trader.as_ref().map_or("greedy", Bot::trader));
        match self.trade {
            TradeMode::Auto if own != trader => Some(format!(
                "its trades: with trade='auto' those are made as {trader} makes them. Pass it as the trader, or use trade='exact'"
            )),
            TradeMode::Portfolio if !bot.trades_by_portfolio() => {
                Some("its trades, which trade='portfolio' rounds coarsely. Use trade='reserves' or 'exact'".into())
            }
            TradeMode::Reserves if own == "random" => {
                Some("its refusal to trade, which trade='reserves' has no action for. Use trade='exact'".into())
            }
            _ => None,
        }
    }

    fn check(&self, view: View, action: &[i64]) -> Result<()> {
        let player = view.player();
        if view.phase() == Phase::Move {
            let direction = action::read_move(action);
            ensure!(
                view.legal_moves().contains(direction),
                "player {player} at {}: move {} ({direction}) is illegal",
                view.cell(),
                action[0]
            );
        } else if let Some(rates) = &view.rates() {
            let trade @ Trade { give, request } = self.trade.read_trade(action, view, rates);
            ensure!(
                trade.is_legal(&view.sack(), rates),
                "player {player}: giving {:?} for {:?} is illegal",
                give.0,
                request.0
            );
        }
        Ok(())
    }
}
