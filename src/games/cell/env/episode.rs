//! Learners hold the first seats, and opponents move in the same step.

use std::ops::Range;

use super::{Illegal, Modes, TradeMode, action};
use crate::Result;
use crate::batch::{Decider, Episode, Place, Round, Seats};
use crate::games::cell::{Bot, Direction, Game, Phase, Rates, Trade, View};

/// An agent from outside the crate.
pub trait Guest: Send + Sync {
    fn choose_move(&self, place: Place, view: View) -> Result<Direction>;

    fn choose_trade(&self, place: Place, view: View, rates: &Rates) -> Result<Trade>;
}

impl Episode for Game {
    type Bot = Bot;
    type Guest = dyn Guest;
    type Encoding = Modes;

    fn entry_of(_: &Modes, player: usize) -> usize {
        player
    }

    fn deciders(&self) -> Range<usize> {
        0..self.players()
    }

    #[inline(always)]
    fn play_round(&mut self, round: &mut Round<Self>) -> Result<()> {
        if self.phase() == Phase::Move {
            self.make_moves(
                #[inline(always)]
                |view| choose_move(round.decider(view.player(), view.player())?, view),
            )
        } else {
            self.make_trades(
                #[inline(always)]
                |view, rates| {
                    choose_trade(round.decider(view.player(), view.player())?, view, rates)
                },
            )
        }
    }

    #[inline(always)]
    fn awaits_learners(&self, learners: &Modes, agents: usize, _: &Seats<Self>) -> bool {
        self.offers()
            .first()
            .is_none_or(|offer| learners.trade != TradeMode::Auto && offer.player < agents)
    }

    #[inline(always)]
    fn observer(&self, agent: usize, _: &Seats<Self>) -> Option<usize> {
        Some(agent)
    }

    #[inline(always)]
    fn prefetch(&self) {
        self.prefetch_pieces();
    }

    #[inline(always)]
    fn prefetch_board(&self) {
        self.prefetch_map();
    }

    fn decides_ahead(bot: &Bot) -> bool {
        bot.decides_ahead()
    }

    fn decide_ahead<'a>(bots: impl Iterator<Item = (&'a mut Bot, View<'a>)>) {
        Bot::decide_ahead(bots);
    }
}

#[inline(always)]
fn choose_move(decider: Decider<Game>, view: View) -> Result<Direction> {
    match decider {
        Decider::Bot(bot) => Ok(bot.choose_move(view)),
        Decider::Guest(guest, place) => guest.choose_move(place, view),
        Decider::Action { action, encoding, substitute, .. } => {
            let (direction, legal) = (action::read_move(action), view.legal_moves());
            let is_replaced = encoding.illegal == Illegal::Random && !legal.contains(direction);
            Ok(if is_replaced { legal.pick(substitute) } else { direction })
        }
    }
}

#[inline(always)]
fn choose_trade(decider: Decider<Game>, view: View, rates: &Rates) -> Result<Trade> {
    match decider {
        Decider::Bot(bot) => Ok(bot.choose_trade(view, rates)),
        Decider::Guest(guest, place) => guest.choose_trade(place, view, rates),
        Decider::Action { action, encoding, assistant, .. } => {
            Ok(encoding.read_trade(action, assistant, view, rates))
        }
    }
}
