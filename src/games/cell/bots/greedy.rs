use serde::{Deserialize, Serialize};

use super::{Strategy, detour};
use crate::games::cell::NOWHERE;
use crate::games::cell::{Cell, Direction, View};
use crate::{Chance, Options, Result};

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

    #[inline(always)]
    fn choose_move(&mut self, view: View, chance: &mut Chance) -> Direction {
        let here = view.cell();
        if view.is_crowded() {
            // A twin on this cell would pick the same leprechaun for ever, so a coin parts them.
            self.conceded = nearest(view, None).filter(|_| chance.happens(0.5));
        } else if self.conceded.is_some_and(|cell| !view.leprechauns().contains(&cell)) {
            self.conceded = None;
        }
        let Some(target) = nearest(view, self.conceded) else {
            self.conceded = None;
            return view.legal_moves().pick(chance);
        };
        view.map()
            .set_out(here, target, view.packed_sack())
            .unwrap_or_else(|| self.go_round(view, target))
    }
}

impl Greedy {
    #[inline(never)]
    fn go_round(&self, view: View, target: Cell) -> Direction {
        detour::by_plenty(view, target)
            .or_else(|| {
                detour::search(view, |cell| {
                    view.steps_to_leprechaun(cell, self.conceded.unwrap_or(NOWHERE))
                })
                .map(|(first, _)| first)
            })
            .unwrap_or_else(|| detour::best_effort(view, target))
    }
}

#[inline(always)]
fn nearest(view: View, except: Option<Cell>) -> Option<Cell> {
    let [place] = view.nearest_leprechauns(except.unwrap_or(NOWHERE));
    view.leprechauns().get(place).copied()
}
