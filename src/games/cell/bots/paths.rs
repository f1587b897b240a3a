//! The cheapest of the shortest paths, when each colour has its price.

use super::detour;
use crate::games::cell::PackedSack;
use crate::games::cell::{Cell, Direction, Map, Sack, View};

/// Beyond this width, the shortest paths are too many to compare, and the straight one is taken.
const WIDEST: usize = 16;

#[derive(Clone, Copy)]
pub struct Path {
    pub first: Direction,
    price: f32,
    marbles: PackedSack,
}

impl Path {
    pub fn cost(&self) -> Sack {
        self.marbles.to_sack()
    }

    pub fn fits(&self, sack: &Sack) -> bool {
        PackedSack::of(sack).covers(self.marbles)
    }
}

/// Shortest paths use two directions only, so they fill a parallelogram, swept here row by row.
pub fn cheapest(map: &Map, from: Cell, to: Cell, prices: &[f32; 6]) -> Path {
    let [a, b] = from.approaches(to).ends();
    let length = from.distance(to) as usize;
    let steps_of = |way: Direction| {
        std::iter::successors(Some(from), |cell| Some(cell.step(way)))
            .take_while(|cell| cell.approaches(to).contains(way))
            .count()
    };
    let steps = if a == b { 0 } else { steps_of(a) };
    let (across, along, width) =
        if 2 * steps <= length { (a, b, steps) } else { (b, a, length - steps) };
    if width >= WIDEST || length > 255 {
        let route = map.route(from, to);
        return Path { first: route.first(), price: 0.0, marbles: route.cost };
    }
    let mut row = [Path { first: along, price: f32::MAX, marbles: PackedSack(0) }; WIDEST];
    let mut start = from;
    for line in 0..=length - width {
        let mut cell = start;
        for place in 0..=width {
            let before = match (line, place) {
                (0, 0) => None,
                (0, 1) => Some(Path { first: across, ..row[0] }),
                (_, 1..) if row[place - 1].price < row[place].price => Some(row[place - 1]),
                _ => Some(row[place]),
            };
            let toll = map.toll(cell);
            row[place] = match before {
                Some(path) => Path {
                    price: path.price + prices[toll],
                    marbles: PackedSack(path.marbles.0 + PackedSack::one(toll)),
                    ..path
                },
                None => Path { first: along, price: 0.0, marbles: PackedSack(0) },
            };
            cell = cell.step(across);
        }
        start = start.step(along);
    }
    row[width]
}

/// A scarce marble is dear: it may be the only way to the next leprechaun.
pub fn scarcity(sack: &Sack) -> [f32; 6] {
    sack.0.map(|count| if count == 0 { 1000.0 } else { 1.0 / (count * count.min(4)) as f32 })
}

/// The first step and the length of the best way to a leprechaun that the sack can pay for.
pub fn affordable(view: View, target: Cell) -> Option<(Direction, u32)> {
    let path = cheapest(view.map(), view.cell(), target, &scarcity(view.sack()));
    if path.fits(view.sack()) {
        Some((path.first, view.cell().distance(target)))
    } else {
        detour::search(view, |cell| cell.distance(target))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Board;

    #[test]
    fn the_sweep_agrees_with_trying_every_shortest_path() {
        const PRICES: [f32; 6] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0];
        fn least(map: &Map, from: Cell, to: Cell) -> f32 {
            let via = |way| PRICES[map.toll(from.step(way))] + least(map, from.step(way), to);
            from.approaches(to).iter().map(via).reduce(f32::min).unwrap_or(0.0)
        }
        let map = Map::load("pond").unwrap();
        for (&from, &to) in map
            .cells()
            .iter()
            .flat_map(|from| map.cells().iter().map(move |to| (from, to)))
            .filter(|(from, to)| from != to)
        {
            let (path, next) =
                (cheapest(&map, from, to, &PRICES), |path: Path| from.step(path.first));
            assert_eq!(path.price, least(&map, from, to));
            assert_eq!(path.price, PRICES[map.toll(next(path))] + least(&map, next(path), to));
            assert_eq!(path.cost().total(), i64::from(from.distance(to)));
        }
    }
}
