//! Everything that the rules leave to chance. A tape records each outcome, or in playback dictates it.

use super::replay::Entry;
use crate::games::pacs::{Game, PlayerId, Spot, Team};

/// The number of random tries at a free cell, before all free cells are counted.
const TRIES: usize = 16;

impl Game {
    pub(crate) fn draw_whether(&mut self, probability: f64) -> bool {
        let drawn = self.rng.happens(probability);
        let Some(tape) = &mut self.tape else { return drawn };
        let read = |entry: &Entry| match *entry {
            Entry::Whether(happens) => {
                (happens == drawn || 0.0 < probability && probability < 1.0).then_some(happens)
            }
            _ => None,
        };
        tape.roll("whether a birth takes place", drawn, |&happens| Entry::Whether(happens), read)
    }

    pub(crate) fn draw_home(&mut self, team: Team) -> Spot {
        let drawn = self.rng.pick(self.maze.homes(team));
        self.taped_spot("a home of the team", Some(drawn), |game, spot| {
            game.maze.homes(team).contains(&spot)
        })
        .unwrap_or(drawn)
    }

    pub(crate) fn draw_birthplace(&mut self) -> Option<Spot> {
        for _ in 0..TRIES.min(self.maze.ground().len()) {
            let spot = self.rng.pick(self.maze.ground());
            if self.is_free(spot) {
                return self.taped_spot("a free cell", Some(spot), Self::is_free);
            }
        }
        self.draw_free_spot(self.maze.spots())
    }

    pub(crate) fn draw_free_spot(
        &mut self,
        among: impl Iterator<Item = Spot> + Clone,
    ) -> Option<Spot> {
        let count = among.clone().filter(|&spot| self.is_free(spot)).count();
        let index = self.rng.below(count);
        let drawn = among.clone().filter(|&spot| self.is_free(spot)).nth(index);
        self.taped_spot("a free cell within reach", drawn, |game, spot| {
            game.is_free(spot) && among.clone().any(|other| other == spot)
        })
    }

    /// Gives everybody on the board a go.
    pub(crate) fn draw_order(&mut self) {
        for id in self.ids() {
            if self.player(id).present {
                self.player_mut(id).waiting = true;
                self.order.push(id);
            }
        }
        self.rng.shuffle(&mut self.order);
        let Some(tape) = &mut self.tape else { return };
        let write = |order: &Vec<PlayerId>| {
            Entry::Order(order.iter().rev().map(PlayerId::to_string).collect())
        };
        let read = |entry: &Entry| {
            let Entry::Order(names) = entry else { return None };
            let order: Vec<PlayerId> = names
                .iter()
                .rev()
                .map(|name| name.clone().try_into().ok())
                .collect::<Option<_>>()?;
            (order.len() == self.order.len() && self.order.iter().all(|id| order.contains(id)))
                .then_some(order)
        };
        self.order = tape.roll("an order of all on the board", self.order.clone(), write, read);
    }

    #[inline]
    fn taped_spot(
        &mut self,
        expected: &'static str,
        drawn: Option<Spot>,
        is_allowed: impl Fn(&Self, Spot) -> bool,
    ) -> Option<Spot> {
        let Some(mut tape) = self.tape.take() else { return drawn };
        let read = |entry: &Entry| match *entry {
            Entry::Cell(Some((row, col))) => {
                Some(Spot { row: row.try_into().ok()?, col: col.try_into().ok()? })
                    .filter(|&spot| is_allowed(self, spot))
                    .map(Some)
            }
            Entry::Cell(None) => drawn.is_none().then_some(None),
            _ => None,
        };
        let spot = tape.roll(
            expected,
            drawn,
            |spot| Entry::Cell(spot.map(|spot| (spot.row.into(), spot.col.into()))),
            read,
        );
        self.tape = Some(tape);
        spot
    }
}
