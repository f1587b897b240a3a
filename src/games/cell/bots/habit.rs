//! What can be told about a player from its moves alone.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::race::{LANES, Lanes, Race, least};
use crate::games::cell::Cell;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Habit {
    last: Option<Cell>,
    /// The rival's nearest leprechaun at the last decision, if somebody else was nearer to it.
    lost_cause: Option<Cell>,
    chased: u16,
    declined: u16,
    pub trades: u16,
}

impl Habit {
    /// Takes in the move that brought the player to `cell`, and returns the leprechauns that it
    /// walked away from. `before` is where they stood then, and `soonest` anybody's least distance now.
    pub fn watch(
        &mut self,
        cell: Cell,
        race: &Race,
        before: &[Cell],
        soonest: &Lanes,
    ) -> [bool; LANES] {
        let last = self.last.replace(cell).filter(|last| last.distance(cell) == 1);
        let (steps, lane) = least(race.distances(cell));
        let is_lost = steps > soonest[lane] && lane < race.targets;
        let lost_cause =
            std::mem::replace(&mut self.lost_cause, is_lost.then(|| race.target(lane)));
        let Some(last) = last else { return [false; LANES] };

        let neared = |target: Cell| cell.distance(target) < last.distance(target);
        if let Some(target) = lost_cause {
            let count = if neared(target) { &mut self.chased } else { &mut self.declined };
            *count = count.saturating_add(1);
        }
        let arrived = before.contains(&cell);
        let is_alone =
            race.runners[..race.count].iter().filter(|&&other| other == cell).count() == 1;
        self.trades = self.trades.saturating_add((arrived && is_alone).into());
        from_fn(|lane| {
            !arrived
                && lane < race.targets
                && before.contains(&race.target(lane))
                && !neared(race.target(lane))
        })
    }

    /// The probability that the rival chases races that it cannot win.
    pub fn naivety(&self) -> f64 {
        let (chased, declined) = (f64::from(self.chased), f64::from(self.declined));
        // Even a shrewd rival nears a lost cause by accident about half the time.
        let excess = (2.0 * (chased + 0.6) / (chased + declined + 1.0) - 1.0).clamp(0.0, 1.0);
        excess * excess
    }
}
