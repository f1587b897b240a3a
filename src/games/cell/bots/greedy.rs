use serde::{Deserialize, Serialize};

use super::{Strategy, detour};
use crate::games::cell::{Access, Cell, Direction, NOWHERE, View};
use crate::{Options, Result, Rng};

/// Walks to the nearest leprechaun that it can afford to reach.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Greedy {
    /// A leprechaun left to a rival, for as long as it stays there.
    conceded: Option<Cell>,
}

impl Strategy for Greedy {
    fn new(_: &mut Options) -> Result<Self> {
        Ok(Self { conceded: None })
    }

    fn forget(&mut self) {
        self.conceded = None;
    }

    fn choose_move(&mut self, view: View, rng: &mut Rng) -> Direction {
        if view.is_crowded() {
            // A copy of this bot on the same cell would pick the same leprechaun for ever, so a coin
            // toss parts them.
            let nearest = view.nearest_leprechaun(NOWHERE).map(|(cell, _)| cell);
            self.conceded = nearest.filter(|_| rng.happens(0.5));
        } else if self.conceded.is_some_and(|cell| !view.has_leprechaun(cell)) {
            self.conceded = None;
        }
        let conceded = self.conceded.unwrap_or(NOWHERE);
        let Some((target, route)) = view.nearest_leprechaun(conceded) else {
            self.conceded = None;
            return view.legal_moves().pick(rng);
        };
        if view.packed_sack().covers(route.cost) {
            return route.first;
        }
        let search = || detour::search(view, |cell| view.steps_to_leprechaun(cell, conceded));
        detour::by_plenty(view, target)
            .or_else(|| search().map(|(first, _)| first))
            .unwrap_or_else(|| detour::best_effort(view, target))
    }
}

impl Greedy {
    /// The move of `choose_move` in the usual case that nothing is in the way. It is small enough to
    /// inline.
    #[inline(always)]
    pub fn obvious_move(&self, view: View<impl Access>) -> Option<Direction> {
        if self.conceded.is_some() || view.is_crowded() {
            return None;
        }
        let (_, route) = view.nearest_leprechaun(NOWHERE)?;
        view.packed_sack().covers(route.cost).then_some(route.first)
    }
}
