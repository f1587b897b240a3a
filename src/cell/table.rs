//! Players at a game: who decides for each seat.

use std::sync::Arc;

use super::bots::auto_trade;
use super::{Bot, Direction, Game, Map, Phase, Rates, Settings, Trade, View};
use crate::error::{Result, ensure, invalid};

/// An agent from outside the crate. `table` tells the games of a batch apart.
pub trait Guest: Send + Sync {
    fn choose_move(&self, table: usize, view: View) -> Result<Direction>;

    fn choose_trade(&self, _table: usize, view: View, rates: &Rates) -> Result<Trade> {
        Ok(auto_trade(view, rates))
    }
}

pub type Seat = crate::seat::Seat<Bot, dyn Guest>;

/// Everybody but the learners, at one game.
pub(super) struct Others<'a> {
    pub seats: &'a [Seat],
    pub bots: &'a mut [Option<Bot>],
    pub table: usize,
}

impl Others<'_> {
    #[inline(always)]
    pub fn choose_move(&mut self, view: View) -> Result<Direction> {
        match &mut self.bots[view.player()] {
            Some(bot) => Ok(bot.choose_move(view)),
            None => self.guest(view)?.choose_move(self.table, view),
        }
    }

    #[inline(always)]
    pub fn choose_trade(&mut self, view: View, rates: &Rates) -> Result<Trade> {
        match &mut self.bots[view.player()] {
            Some(bot) => Ok(bot.choose_trade(view, rates)),
            None => self.guest(view)?.choose_trade(self.table, view, rates),
        }
    }

    fn guest(&self, view: View) -> Result<&dyn Guest> {
        match &self.seats[view.player()] {
            Seat::Guest(guest) => Ok(&**guest),
            _ => Err(invalid!("nobody plays seat {}", view.player())),
        }
    }
}

/// Plays a whole game.
pub fn play(map: Arc<Map>, seats: &[Seat], settings: Settings, seed: u64) -> Result<Game> {
    let mut game = Game::new(map, seats.len(), settings, seed)?;
    play_out(&mut game, seats, seed, || Ok(()))?;
    Ok(game)
}

/// Plays to the end, unless `carry_on`, which is asked before each turn, fails.
pub fn play_out(
    game: &mut Game,
    seats: &[Seat],
    seed: u64,
    mut carry_on: impl FnMut() -> Result<()>,
) -> Result<()> {
    ensure!(
        seats.len() == game.players(),
        "the game has {} players, not {}",
        game.players(),
        seats.len()
    );
    let mut bots = Bot::seat_all(seats);
    Bot::start_all(&mut bots, seed);
    let mut others = Others { seats, bots: &mut bots, table: 0 };
    loop {
        match game.phase() {
            Phase::Move => {
                carry_on().and_then(|()| game.make_moves(|view| others.choose_move(view)))?
            }
            Phase::Trade => game.make_trades(|view, rates| others.choose_trade(view, rates))?,
            Phase::Over => return Ok(()),
        }
    }
}
