//! What it costs to get from one cell to another.
//!
//! The straight route is the shortest path that keeps to the middle: a line, then a zigzag. Running
//! sums along every line and zigzag of a map give its cost in four look-ups, from a table that is
//! small enough to stay in the cache.

use std::sync::LazyLock;

use super::handful::Handful;
use super::{Cell, Direction, Map, Moves};

/// The longest route of a map that gets sums. Those of larger maps are walked.
const REACH: i16 = 126;
const SPAN: usize = 2 * REACH as usize + 1;
/// The two steps of each zigzag, in the order in which `heading` takes them.
const ZIGZAGS: [[Direction; 2]; 6] = {
    use Direction::*;
    [
        [NorthEast, East],
        [East, SouthEast],
        [SouthWest, SouthEast],
        [West, SouthWest],
        [West, NorthWest],
        [NorthEast, NorthWest],
    ]
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Route {
    pub cost: Handful,
    /// The first step alone.
    pub first: u8,
    /// The first steps of all shortest paths.
    pub ways: Moves,
}

impl Route {
    #[inline(always)]
    pub fn first(self) -> Direction {
        Direction::ALL[usize::from(self.first).min(5)]
    }
}

/// The straight route to an offset, on any map.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Shape {
    line: u8,
    /// Counted on from the lines, as in `Sums`.
    zigzag: u8,
    ways: Moves,
    /// The offset at which the line ends.
    bend: (i8, i8),
}

static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    let offsets =
        (-REACH..=REACH).flat_map(|row| (-REACH..=REACH).map(move |col| Cell::new(row, col)));
    offsets.map(Shape::to).collect()
});

impl Shape {
    fn to(offset: Cell) -> Self {
        let origin = Cell::default();
        let (line, ways) = (heading(origin, offset), origin.approaches(offset));
        let zigzag = ZIGZAGS.iter().position(|steps| steps.iter().all(|&way| ways.contains(way)));
        let pairs = offset.row.abs().min(offset.col.abs()).min((offset.row - offset.col).abs());
        let length = origin.distance(offset) as i16 - 2 * pairs;
        Self {
            line: line as u8,
            zigzag: 6 + zigzag.unwrap_or(0) as u8,
            ways,
            bend: ((length * line.step().0) as i8, (length * line.step().1) as i8),
        }
    }
}

/// For each square, the marbles paid on the way to it along the six lines and the six zigzags. The
/// counts overflow into each other, and the walks wrap round the edges: both cancel in a difference.
#[derive(Debug, Default)]
pub(super) struct Sums(Vec<[u64; 12]>);

impl Sums {
    pub fn new(grid: &[i8], width: usize) -> Self {
        if width > REACH as usize + 1 {
            return Self::default();
        }
        let tolls: Vec<u64> =
            grid.iter().map(|&color| usize::try_from(color).map_or(0, Handful::one)).collect();
        let stride =
            |way: Direction| way.step().0 as isize * width as isize + way.step().1 as isize;
        let mut sums = vec![[0; 12]; grid.len()];
        for walk in 0..12 {
            let [a, b] = ZIGZAGS[walk % 6].map(stride);
            let (period, last) =
                if walk < 6 { (stride(Direction::ALL[walk]), None) } else { (a + b, Some(b)) };
            for count in 0..grid.len() {
                let index = if period > 0 { count } else { grid.len() - 1 - count };
                let between = last.and_then(|last| tolls.get(index.wrapping_add_signed(-last)));
                let before =
                    sums.get(index.wrapping_add_signed(-period)).map_or(0, |sums| sums[walk]);
                sums[index][walk] = u64::wrapping_add(before, tolls[index] + between.unwrap_or(&0));
            }
        }
        Self(sums)
    }
}

/// Of the directions that lead towards `to`, the one with more steps left.
#[inline(always)]
pub(super) fn heading(from: Cell, to: Cell) -> Direction {
    let (rows, cols) = (i32::from(to.row - from.row), i32::from(to.col - from.col));
    // The progress of each direction, above a rank that breaks ties, so that one maximum decides.
    const BY_RANK: [Direction; 6] = {
        use Direction::*;
        [SouthEast, SouthWest, NorthWest, East, West, NorthEast]
    };
    let progress = [
        rows + cols,
        2 * rows - cols,
        -rows - cols,
        2 * cols - rows,
        rows - 2 * cols,
        cols - 2 * rows,
    ];
    let best = progress
        .into_iter()
        .zip(0..)
        .map(|(progress, rank)| progress << 3 | rank)
        .fold(0, i32::max);
    BY_RANK[(best & 7) as usize]
}

impl Map {
    #[inline(always)]
    pub(super) fn route(&self, from: Cell, to: Cell) -> Route {
        self.routes(from, [to])[0]
    }

    #[inline(always)]
    pub(super) fn routes<const N: usize>(&self, from: Cell, targets: [Cell; N]) -> [Route; N] {
        let (sums, shapes) = (&self.sums.0[..], &SHAPES[..]);
        if sums.is_empty() {
            return targets.map(|to| self.walk(from, to));
        }
        let mut routes = [Route::default(); N];
        for (route, to) in routes.iter_mut().zip(targets) {
            let (row, col) = (to.row - from.row + REACH, to.col - from.col + REACH);
            let Shape { line, zigzag, ways, bend } = shapes[row as usize * SPAN + col as usize];
            let bend = Cell::new(from.row + i16::from(bend.0), from.col + i16::from(bend.1));
            let paid = |walk: u8, from: Cell, to: Cell| {
                let sum = |cell: Cell| sums[self.index(cell)][usize::from(walk)];
                sum(to).wrapping_sub(sum(from))
            };
            let cost = Handful(paid(line, from, bend) + paid(zigzag, bend, to));
            *route = Route { cost, first: line, ways };
        }
        routes
    }

    #[inline(never)]
    fn walk(&self, from: Cell, to: Cell) -> Route {
        let (mut counts, mut cell) = ([0u8; 8], from);
        while cell != to {
            cell = cell.step(heading(cell, to));
            counts[self.toll(cell)] = counts[self.toll(cell)].saturating_add(1);
        }
        let cost = Handful(u64::from_le_bytes(counts));
        Route { cost, first: heading(from, to) as u8, ways: from.approaches(to) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sums_agree_with_walking_a_shortest_path() {
        for (side, stride) in [(2, 1), (8, 1), (64, 97), (65, 997)] {
            let map = Map::generate(crate::cell::Kind::ALL[0], side, 0).unwrap();
            let cells = map.cells().iter().step_by(stride).chain(map.cells().last());
            for &from in cells.clone() {
                for &to in cells.clone() {
                    let route = map.route(from, to);
                    assert_eq!(route, map.walk(from, to), "{from} to {to}");
                    assert_eq!(route.cost.to_sack().total(), i64::from(from.distance(to)));
                }
            }
        }
    }
}
