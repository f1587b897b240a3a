use serde::{Deserialize, Serialize};

use super::{Strategy, detour};
use crate::cell::routes::heading;
use crate::cell::{Cell, Direction, View};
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

    #[inline]
    fn choose_move(&mut self, view: View, chance: &mut Chance) -> Direction {
        let here = view.cell();
        if view.rivals().fold(false, |shared, rival| shared | (rival == here)) {
            // A twin on this cell would pick the same leprechaun for ever, so a coin parts them.
            self.conceded = nearest(view, None).filter(|_| chance.happens(0.5));
        } else if self.conceded.is_some_and(|cell| !view.leprechauns().contains(&cell)) {
            self.conceded = None;
        }
        let Some(target) = nearest(view, self.conceded) else {
            self.conceded = None;
            return view.legal_moves().pick(chance);
        };
        // With enough of every colour there is no need to look the route up, which often misses the cache.
        if view.sack().least() >= here.distance(target).into() {
            return heading(here, target);
        }
        let route = view.map().route(here, target);
        if route.is_affordable(view.sack()) {
            return route.first;
        }
        detour::by_plenty(view, target)
            .or_else(|| {
                detour::search(view, |cell| Some(cell) != self.conceded).map(|(first, _)| first)
            })
            .unwrap_or_else(|| detour::best_effort(view, target))
    }
}

#[inline]
fn nearest(view: View, except: Option<Cell>) -> Option<Cell> {
    let (here, leprechauns) = (view.cell(), view.leprechauns());
    let key = |(index, &cell): (usize, &Cell)| {
        if Some(cell) == except { u32::MAX } else { here.distance(cell) << 20 | index as u32 }
    };
    let best = leprechauns.iter().enumerate().map(key).fold(u32::MAX, u32::min);
    leprechauns.get(best as usize & 0xf_ffff).copied()
}
