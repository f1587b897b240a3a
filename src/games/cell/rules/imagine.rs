//! A whole game from one player's view.

use std::sync::Arc;

use super::position::Origin;
use super::storage::{Either, with_position};
use crate::Rules;
use crate::core::chance::{Chance, Stream};
use crate::games::cell::{Game, Phase, Rates, Sack, Status, View};

impl View<'_> {
    /// A game that agrees with this view. All that the view hides is drawn from `seed`.
    pub fn imagine(self, seed: u64) -> Game {
        let mut game = Game::blank(Arc::clone(&self.game.map));
        self.imagine_in(&mut game, seed);
        game
    }

    /// The same, in the memory of a game that was imagined before.
    pub(crate) fn imagine_in(self, game: &mut Game, seed: u64) {
        game.copy_position(self.game);
        game.draw_rates_ahead();
        let mut chance = Chance::new(seed, Stream::Seat(self.player()));
        let traders = (0..self.players()).filter(|&seat| self.game.view(seat).has_offer());
        for (_, rates) in
            traders.zip(&mut game.drawn_rates).filter(|(seat, _)| *seat != self.player())
        {
            *rates = Rates::draw(&mut chance);
        }
        // Others have probably fared much as this player has.
        let (marbles, goal) = (self.settings().marbles(), self.settings().goal());
        let typical = (self.marbles() / 6 + marbles) / 2;
        with_position!(Either, game, mut (position, map, _) => {
            position.chance = Chance::new(seed, Stream::Imagination);
            position.origin = Origin::Unknown;
            for seat in (0..self.players()).filter(|&seat| seat != self.player()) {
                let sack = match self.status(seat) {
                    Status::Won => Sack::filled(goal),
                    Status::Stuck => Sack::default(),
                    _ if self.turn() == 0 && self.phase() == Phase::Move => Sack::filled(marbles),
                    _ => Sack([(); 6].map(|()| {
                        ((typical as f64 * (0.5 + chance.unit())) as i64).clamp(1, goal - 1)
                    })),
                };
                position.pieces.set_sack(map, seat, &sack);
            }
        });
    }
}
