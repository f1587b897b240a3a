//! Everything that the rules leave to chance.

use super::{Game, Spot, Team};

/// Blind tries at a free cell, before counting them all.
const TRIES: usize = 16;

impl Game {
    pub(super) fn draw_whether(&mut self, probability: f64) -> bool {
        self.chance.happens(probability)
    }

    pub(super) fn draw_home(&mut self, team: Team) -> Spot {
        self.chance.pick(self.maze.homes(team))
    }

    pub(super) fn draw_birthplace(&mut self) -> Option<Spot> {
        for _ in 0..TRIES.min(self.maze.ground().len()) {
            let spot = self.chance.pick(self.maze.ground());
            if self.is_free(spot) {
                return Some(spot);
            }
        }
        self.draw_free_spot(self.maze.spots())
    }

    pub(super) fn draw_free_spot(
        &mut self,
        among: impl Iterator<Item = Spot> + Clone,
    ) -> Option<Spot> {
        let count = among.clone().filter(|&spot| self.is_free(spot)).count();
        let index = self.chance.below(count);
        among.filter(|&spot| self.is_free(spot)).nth(index)
    }

    /// Gives everybody on the board a go.
    pub(super) fn draw_order(&mut self) {
        for id in self.ids() {
            if self.player(id).present {
                self.player_mut(id).waiting = true;
                self.order.push(id);
            }
        }
        self.chance.shuffle(&mut self.order);
    }
}
