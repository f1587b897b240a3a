//! Teams at a game: who decides for each player.

use std::sync::Arc;

use super::{Bot, Decision, Game, Maze, PlayerId, Settings, View};
use crate::error::{Result, invalid};

/// A team from outside the crate. `table` tells the games of a batch apart.
pub trait Guest: Send + Sync {
    fn decide(&self, table: usize, view: View) -> Result<Decision>;
}

pub type Seat = crate::seat::Seat<Bot, dyn Guest>;

/// A seat for each player, from white's and black's.
pub(super) fn line_up(teams: &[Seat; 2], settings: &Settings) -> Vec<Seat> {
    PlayerId::all(settings.players()).map(|id| teams[id.team() as usize].clone()).collect()
}

/// Plays until the game is over or a learner has the go, unless `carry_on`, asked after each move, fails.
#[inline(always)]
pub(super) fn run(
    game: &mut Game,
    seats: &[Seat],
    bots: &mut [Option<Bot>],
    table: usize,
    mut carry_on: impl FnMut(&Game) -> Result<()>,
) -> Result<()> {
    while let Some(id) = game.to_act() {
        let decision = match (&mut bots[id.index()], &seats[id.index()]) {
            (Some(bot), _) => bot.decide(game.view(id)),
            (_, Seat::Guest(guest)) => guest.decide(table, game.view(id))?,
            _ => break,
        };
        game.step(decision)?;
        carry_on(game)?;
    }
    Ok(())
}

/// Plays a whole game between white and black.
pub fn play(maze: Arc<Maze>, teams: &[Seat; 2], settings: Settings, seed: u64) -> Result<Game> {
    let mut game = Game::new(maze, settings, seed)?;
    play_out(&mut game, teams, seed, || Ok(()))?;
    Ok(game)
}

/// Plays to the end, unless `carry_on`, which is asked once a turn, fails.
pub fn play_out(
    game: &mut Game,
    teams: &[Seat; 2],
    seed: u64,
    mut carry_on: impl FnMut() -> Result<()>,
) -> Result<()> {
    let seats = line_up(teams, game.settings());
    let (mut bots, mut turn) = (Bot::seat_all(&seats), game.turn());
    Bot::start_all(&mut bots, seed);
    run(game, &seats, &mut bots, 0, |game| {
        if std::mem::replace(&mut turn, game.turn()) == turn { Ok(()) } else { carry_on() }
    })?;
    game.to_act().map_or(Ok(()), |id| Err(invalid!("nobody plays {id}")))
}
