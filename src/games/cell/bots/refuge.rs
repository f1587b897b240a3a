//! Whether a step leaves a way out. Most players that get stuck have spent their last marbles of a
//! colour on a race into a patch of it, and have lost that race.

use super::paths;
use super::race::Race;
use crate::games::cell::{Cell, Direction, Sack, View};

/// With this many marbles of their colours, a player can wait on two cells side by side.
const PLENTY: i64 = 12;
const FURTHEST: u32 = 4;

/// Whether the sack then still pays for the way to such cells, or to a leprechaun that no rival can contest.
pub fn is_left_after(view: View, way: Direction) -> bool {
    let (map, cell, mut sack) = (view.map(), view.cell().step(way), view.sack());
    sack.0[map.toll(cell)] -= 1;
    let prices = paths::scarcity(&sack);
    let can_reach = |to: Cell| to == cell || paths::cheapest(map, cell, to, &prices).fits(&sack);
    let race = Race::new(view);
    let (own, rivals) = (race.distances(cell), race.rival_arrivals());
    let plentiful = Sack(sack.0.map(|count| i64::from(count >= PLENTY)));
    let is_refuge = |place: Cell| {
        cell.distance(place) <= FURTHEST
            && plentiful.0[map.toll(place)] > 0
            && !map.legal_moves(place, &plentiful).is_empty()
    };
    (0..race.targets).any(|lane| own[lane] + 1 < rivals[lane] && can_reach(race.target(lane)))
        || map.cells().iter().any(|&place| is_refuge(place) && can_reach(place))
}
