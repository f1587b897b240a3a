//! Learners hold the first seats, and opponents move in the same step.

use std::ops::Range;

use super::{Illegal, Modes, TradeMode, action, export, scoring};
use crate::batch::{
    Count, Decider, Dtype, Environment, Export, Field, RESULT_FIELDS, Recipe, Round, Row, Schema,
    Seats,
};
use crate::core::processor::{accelerated, prefetch};
use crate::games::cell::{
    Access, Bot, Direction, Event, Fault, Flat, Game, Phase, Rates, Sack, Status, Trade, View,
    Wide, auto_trade, by_storage,
};
use crate::{Extent, Result, Rng, Rules};

#[derive(Clone, Copy)]
pub enum Answer {
    Move(Direction),
    Trade(Trade),
}

/// The rules know one way to forfeit an offer: an illegal trade.
const FORFEITED_TRADE: Trade = Trade { give: Sack([-1; 6]), request: Sack([0; 6]) };

impl Environment for Game {
    type Bot = Bot;
    type Answer = Answer;
    type Encoding = Modes;
    /// The assistant is the bot that trades for the learner.
    type Assistant = Bot;
    type MemberOption = ();

    const REWARDS: &[&str] = scoring::REWARDS;
    const COUNTS: &[&str] = scoring::COUNTS;
    const RESULTS: [&str; RESULT_FIELDS] = ["status", "rank", "turn"];
    const STATUSES: &[&str] = &Status::NAMES;
    const FORFEIT_SETTLES: bool = false;

    fn schema(extent: Extent, recipe: &Recipe<Self>) -> Schema {
        Schema {
            members: None,
            details: vec![Field::new("opponents", Dtype::Int64, &[extent.players - recipe.agents])],
            state: export::state_field(extent),
            arrays: export::array_fields(extent),
        }
    }

    #[inline(always)]
    fn deciders(&self) -> Range<usize> {
        0..self.players()
    }

    fn decides(view: View) -> bool {
        !view.legal_moves().is_empty() || view.has_offer()
    }

    #[inline(always)]
    fn play_round(&mut self, mut round: Round<Self>) -> Result<()> {
        match (self.is_flat(), self.phase()) {
            (true, Phase::Move) => play_moves::<Flat>(self, round),
            (false, Phase::Move) => play_wide_moves(self, round.reborrow()),
            (_, Phase::Over) => Ok(()),
            (true, _) => play_trades::<Flat>(self, round.reborrow()),
            (false, _) => play_trades::<Wide>(self, round.reborrow()),
        }
    }

    fn disqualified(&self, mut report: impl FnMut(usize, String)) {
        self.events(|event| {
            let Event::Disqualified { player, fault } = event else { return };
            let play = match fault {
                Fault::IllegalTrade => "a trade that the sack does not pay for".into(),
                _ => self.view(0).profile(player.into()).last_step.trailing_zeros().to_string(),
            };
            report(player.into(), format!("illegal play: {play}"));
        });
    }

    fn decide_ahead<'a>(bots: impl Iterator<Item = (&'a mut Bot, View<'a>)>) {
        Bot::decide_ahead(bots);
    }

    #[inline(always)]
    fn awaits_learners(&self, learners: &Modes, agents: usize, _: &Seats<Self>) -> bool {
        let is_trading = self.phase() == Phase::Trade;
        match learners.trade {
            TradeMode::Auto => !is_trading,
            _ => !is_trading || self.first_trader().is_some_and(|seat| seat < agents),
        }
    }

    #[inline(always)]
    fn has_ended(&self, agent: usize) -> bool {
        scoring::has_ended(self.view(agent))
    }

    #[inline(always)]
    fn reward(&self, reward: usize, agent: usize) -> f64 {
        let view = self.view(agent);
        by_storage!(view => scoring::reward(self, view, reward))
    }

    #[inline(always)]
    fn prefetch(&self, seats: &Seats<Self>, owns_board: bool) {
        seats.prefetch();
        if owns_board {
            prefetch(self.board().tolls().as_ptr(), 9 * 64);
        }
    }

    #[inline]
    fn result(&self, agent: usize) -> [i64; RESULT_FIELDS] {
        let turn = self.exit_turn(agent).unwrap_or(self.turn());
        [self.status(agent) as i64, self.rank(agent) as i64, turn.into()]
    }

    #[inline(always)]
    fn count(event: Event, add: impl FnMut(Count)) {
        scoring::count(event, add);
    }

    #[inline]
    fn write_details(&self, agents: usize, seats: &Seats<Self>, first: usize, mut into: Row) {
        let drawn = &seats.drawn()[agents..];
        for (seat, choice) in into.get::<i64>(first).iter_mut().enumerate() {
            *choice = drawn.get(seat).map_or(-1, |&index| index.into());
        }
    }

    #[inline(always)]
    fn export(&self, form: Export, extent: &Extent, mut into: Row) {
        match form {
            Export::State => self.write_state(extent, into.get(0)),
            Export::Arrays => self.write_arrays(extent, into),
        }
    }
}

#[inline(always)]
fn play_moves<A: Access>(game: &mut Game, mut round: Round<Game>) -> Result<()> {
    game.ask_for_moves(
        #[inline(always)]
        |view: View<A>| match round.decider(view.player(), view.player())? {
            Decider::Bot(bot) => Ok(Some(bot.choose_move_inline(view))),
            Decider::Agent(seat) => match seat.ask(view.general())? {
                Some(Answer::Move(direction)) => Ok(Some(direction)),
                _ => Ok(None),
            },
            Decider::Nobody => Ok(None),
            Decider::Action { action, encoding, substitute, .. } => {
                let direction = action::read_move(action);
                Ok(Some(match encoding.illegal {
                    Illegal::Random => legal_or_random(direction, view.general(), substitute),
                    _ => direction,
                }))
            }
        },
    )
}

#[inline(never)]
fn legal_or_random(direction: Direction, view: View, rng: &mut Rng) -> Direction {
    let legal = view.legal_moves();
    if legal.contains(direction) { direction } else { legal.pick(rng) }
}

/// Only the moves of flat games are inlined into the drivers, which keeps their loops small.
#[inline(never)]
fn play_wide_moves(game: &mut Game, round: Round<Game>) -> Result<()> {
    accelerated(
        #[inline(always)]
        move || play_moves::<Wide>(game, round),
    )
}

#[inline(never)]
fn play_trades<A: Access>(game: &mut Game, mut round: Round<Game>) -> Result<()> {
    accelerated(
        #[inline(always)]
        move || {
            game.ask_for_trades(
                #[inline(always)]
                |view: View<A>, rates| {
                    let decider = round.decider(view.player(), view.player())?;
                    Ok(match own_trade(decider, view.general(), rates)? {
                        Some(trade) => trade,
                        None => auto_trade(view, rates),
                    })
                },
            )
        },
    )
}

/// The decider's trade. `None` leaves it to `auto_trade`, so that the solver is inlined just once.
#[inline(always)]
fn own_trade(decider: Decider<Game>, view: View, rates: &Rates) -> Result<Option<Trade>> {
    Ok(match decider {
        Decider::Bot(bot) => bot.own_trade(view, rates),
        Decider::Agent(seat) => match seat.ask(view)? {
            Some(Answer::Trade(trade)) => Some(trade),
            _ => Some(FORFEITED_TRADE),
        },
        Decider::Nobody => Some(FORFEITED_TRADE),
        Decider::Action { encoding, assistant: None, .. } if encoding.trade == TradeMode::Auto => {
            None
        }
        Decider::Action { action, encoding, assistant, .. } => {
            Some(encoding.read_trade(action, assistant, view, rates))
        }
    })
}
