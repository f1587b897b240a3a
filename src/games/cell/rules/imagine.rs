//! A whole game from one player's view.

use std::sync::Arc;

use super::position::Origin;
use super::storage::{Either, with_position};
use crate::core::error::ensure;
use crate::core::rng::{Rng, Stream};
use crate::games::cell::{Game, Phase, Rates, Sack, Status, View, best_trade};
use crate::{Result, Rules};

/// What a rival is taken to keep of each colour, beyond half of a usual walk.
const SPARE_MARBLES: i64 = 3;
const MOST_PASTS_TRIED: usize = 16;

impl View<'_> {
    /// A game that agrees with this view. All that the view hides is drawn from `seed`.
    pub fn imagine(self, seed: u64) -> Game {
        let mut game = Game::blank(Arc::clone(&self.game.map));
        self.imagine_in(&mut game, seed);
        game
    }

    /// The same, with this player and the one in `seat` changing seats. With `calibrated`, each
    /// rival's sack comes from a past that is made up to fit its turns and its trades.
    pub fn imagine_as(self, seed: u64, seat: usize, calibrated: bool) -> Result<Game> {
        ensure!(seat < self.players(), "there is no seat {seat}");
        let mut saved = self.imagine(seed).save();
        let mut rng = Rng::new(seed, Stream::ImaginedPast);
        for (other, (sack, profile)) in saved.players.iter_mut().enumerate() {
            if calibrated && other != self.player() && profile.is_playing() {
                *sack = self.likely_sack(other, &mut rng);
            }
        }
        saved.swap_seats(self.player(), seat);
        Game::restore(Arc::clone(&self.game.map), self.settings(), saved)
    }

    /// Draws a rival's sack. The rival still plays, so a history in which it could have won is drawn
    /// again.
    fn likely_sack(self, seat: usize, rng: &mut Rng) -> Sack {
        let mut sack = Sack::default();
        for _ in 0..MOST_PASTS_TRIED {
            if self.relive(seat, &mut sack, rng) {
                break;
            }
        }
        sack
    }

    /// Equal walks lie between the trades, and each trade buys the most marbles. It stops short of a
    /// win, and returns whether it got to the present.
    fn relive(self, seat: usize, sack: &mut Sack, rng: &mut Rng) -> bool {
        let (trades, goal) = (i64::from(self.profile(seat).trades), self.settings().goal());
        let steps = i64::from(self.turn()) + i64::from(self.phase() == Phase::Trade);
        let steps_before = |walk: i64| steps * walk / (trades + 1);
        let keep = Sack::filled(steps_before(1) / 2 + SPARE_MARBLES);
        *sack = Sack::filled(self.settings().marbles());
        pay(sack, steps_before(1), rng);
        for walk in 1..=trades {
            let rates = Rates::draw(rng, self.settings().max_rate());
            let after = best_trade(sack, &rates, &keep, goal).apply(sack);
            if after.least() >= goal {
                return false;
            }
            *sack = after;
            pay(sack, steps_before(walk + 1) - steps_before(walk), rng);
        }
        true
    }

    /// As `imagine`, in the memory of a game that was imagined before.
    pub(crate) fn imagine_in(self, game: &mut Game, seed: u64) {
        game.copy_position(self.game);
        game.draw_rates_ahead();
        let mut rng = Rng::new(seed, Stream::Seat(self.player()));
        let traders = (0..self.players()).filter(|&seat| self.game.view(seat).has_offer());
        for (_, rates) in
            traders.zip(&mut game.drawn_rates).filter(|(seat, _)| *seat != self.player())
        {
            *rates = Rates::draw(&mut rng, self.settings().max_rate());
        }
        // Others have probably fared much as this player has.
        let (marbles, goal) = (self.settings().marbles(), self.settings().goal());
        let typical = (self.marbles() / 6 + marbles) / 2;
        with_position!(Either, game, mut (position, map, _) => {
            position.rng = Rng::new(seed, Stream::Imagination);
            position.origin = Origin::Unknown;
            for seat in (0..self.players()).filter(|&seat| seat != self.player()) {
                let sack = match self.status(seat) {
                    Status::Won => Sack::filled(goal),
                    Status::Stuck => Sack::default(),
                    _ if self.turn() == 0 && self.phase() == Phase::Move => Sack::filled(marbles),
                    _ => Sack([(); 6].map(|()| {
                        ((typical as f64 * (0.5 + rng.unit())) as i64).min(goal - 1).max(1)
                    })),
                };
                position.pieces.set_sack(map, seat, &sack);
            }
        });
    }
}

/// Spreads a walk over the colours, and leaves one of each, since the walker is not stuck.
fn pay(sack: &mut Sack, steps: i64, rng: &mut Rng) {
    let first = rng.below(6) as i64;
    for (color, count) in (0..).zip(&mut sack.0) {
        *count = (*count - (steps + (first + color) % 6) / 6).max(1);
    }
}
