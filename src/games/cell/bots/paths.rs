//! The cheapest of the shortest paths, when each colour has its price.

use std::array::from_fn;
use std::hint::select_unpredictable;

use wide::f32x8;

use super::detour;
use crate::games::cell::PackedSack;
use crate::games::cell::{Cell, Direction, Map, Rates, Sack, View};

/// Beyond this width, the shortest paths are too many to compare, and the straight one is taken.
const WIDEST: usize = 16;

#[derive(Clone, Copy)]
pub struct Path {
    pub first: Direction,
    #[cfg_attr(not(test), expect(dead_code, reason = "tests compare it with brute force"))]
    price: f32,
    marbles: PackedSack,
}

impl Path {
    #[inline(always)]
    pub fn cost(&self) -> Sack {
        self.marbles.to_sack()
    }

    pub fn fits(&self, sack: &Sack) -> bool {
        self.is_paid_by(PackedSack::of(sack))
    }

    #[inline(always)]
    pub(crate) fn is_paid_by(&self, sack: PackedSack) -> bool {
        sack.covers(self.marbles)
    }
}

/// A price for each toll. Those past the six colours are never paid.
pub type Prices = [f32; 8];

/// Marks the marbles of a path whose first step goes across.
const ACROSS: u64 = PackedSack::one(7);

/// Shortest paths use two directions only, so they fill a parallelogram, swept here row by row.
pub fn cheapest(map: &Map, from: Cell, to: Cell, prices: &Prices) -> Path {
    let ([a, b], length) = (from.approaches(to).ends(), from.distance(to) as usize);
    // The two directions span a cell, so this area counts the steps of the first.
    let (rows, cols) = (to.row - from.row, to.col - from.col);
    let steps = usize::from((rows * b.step().1 - cols * b.step().0).unsigned_abs());
    let (across, along, width) =
        select_unpredictable(2 * steps <= length, (a, b, steps), (b, a, length - steps));
    if width >= WIDEST || length > 255 {
        let route = map.route(from, to);
        return Path { first: route.first, price: 0.0, marbles: route.cost };
    }
    let (tolls, start) = (map.tolls(), map.toll_index(from));
    let strides = [map.toll_stride(across), map.toll_stride(along)];
    let sweep = Sweep { tolls, prices, start, strides, rows: length - width };
    // The usual widths are compiled without an inner loop, whose end would be mispredicted.
    let (price, marbles) = match width {
        0 => sweep.run(&mut [(0.0, 0); 1]),
        1 => sweep.run(&mut [(0.0, 0); 2]),
        2 => sweep.run(&mut [(0.0, 0); 3]),
        3 => sweep.run(&mut [(0.0, 0); 4]),
        4 => sweep.run(&mut [(0.0, 0); 5]),
        _ => sweep.run(&mut [(0.0, 0); WIDEST][..=width]),
    };
    let first = select_unpredictable(marbles & ACROSS == 0, along, across);
    Path { first, price, marbles: PackedSack(marbles & !ACROSS) }
}

#[derive(Clone, Copy)]
struct Sweep<'a> {
    tolls: &'a [u8],
    prices: &'a Prices,
    start: usize,
    /// The change of index for a step within a row, and for a step to the next row.
    strides: [isize; 2],
    /// The number of rows after the first.
    rows: usize,
}

impl Sweep<'_> {
    /// The price and the marbles of the best path to the far corner. `row` holds those of one row.
    #[inline(always)]
    fn run(self, row: &mut [(f32, u64)]) -> (f32, u64) {
        static MARBLES: [u64; 8] = [1, 1 << 8, 1 << 16, 1 << 24, 1 << 32, 1 << 40, 0, 0];
        let Self { tolls, prices, mut start, strides: [sideways, onwards], rows } = self;
        let enter = |(price, marbles): (f32, u64), square: usize| {
            let toll = usize::from(tolls[square] % 8);
            (price + prices[toll], marbles + MARBLES[toll])
        };
        let (mut square, mut path) = (start, (0.0, ACROSS));
        for best in &mut row[1..] {
            square = square.wrapping_add_signed(sideways);
            path = enter(path, square);
            *best = path;
        }
        for _ in 0..rows {
            start = start.wrapping_add_signed(onwards);
            (square, path) = (start, enter(row[0], start));
            row[0] = path;
            for best in &mut row[1..] {
                square = square.wrapping_add_signed(sideways);
                let marbles = select_unpredictable(path.0 < best.0, path.1, best.1);
                path = enter((if path.0 < best.0 { path.0 } else { best.0 }, marbles), square);
                *best = path;
            }
        }
        row[row.len() - 1]
    }
}

/// Prices marbles by their scarcity, since a scarce one may be the only way to the next leprechaun.
#[inline(always)]
pub fn scarcity(sack: &Sack) -> Prices {
    let [a, b, c, d, e, f] = sack.0;
    let counts =
        f32x8::from([a as f32, b as f32, c as f32, d as f32, e as f32, f as f32, 1.0, 1.0]);
    let prices = f32x8::ONE / (counts * counts.fast_min(4.0.into()));
    prices.fast_min(1000.0.into()).to_array()
}

/// What each colour costs above the cheapest.
#[inline(always)]
pub fn premiums(rates: &Rates) -> Prices {
    let lowest = rates.lowest();
    from_fn(|color| rates.get().get(color).map_or(0.0, |rate| (rate - lowest) as f32))
}

/// The first step and the length of the best way to a leprechaun that the sack can pay for.
#[inline(always)]
pub fn affordable(view: View, target: Cell) -> Option<(Direction, u32)> {
    let path = cheapest(view.map(), view.cell(), target, &scarcity(&view.sack()));
    if view.packed_sack().covers(path.marbles) {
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
        const PRICES: Prices = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 0.0, 0.0];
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
