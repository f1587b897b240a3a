//! What it costs to get from one cell to another.
//!
//! The straight route is the shortest path that keeps to the middle: a line, then a zigzag. Running
//! sums along every line and zigzag of a map give its cost in four look-ups, from a table that is
//! small enough to stay in the cache. A map for one game has no sums, and adds up the squares that
//! the route's legs list.

use crate::games::cell::PackedSack;
use crate::games::cell::{Cell, Direction, Map, Moves};

/// The routes of wider maps are walked: their tables would be large, and counts could pass 255.
const WIDEST: usize = 127;
/// Six lines, then six zigzags.
const WALKS: usize = 12;
/// Steps that are added up at once, whatever the distance, since a loop's end is hard to predict.
const LEG: usize = 6;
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
pub(crate) struct Route {
    pub cost: PackedSack,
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

/// The straight route to an offset, on all maps of one width.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// Where to find the sums at the line's end and at the zigzag's ends, from the first sum of the start.
    places: [i32; 3],
    line: u8,
    ways: Moves,
}

/// The first steps of the straight route to an offset.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    /// The squares that it enters, from the start's. The start itself pads a short route.
    squares: [i16; LEG],
    padding: u16,
    /// The index of the offset that is left after it. 0, the longest route's, stands for nothing.
    rest: u16,
}

/// Something for every offset on maps of this width, row by row.
pub(super) fn by_offset<T>(width: usize, describe: fn(Cell, usize) -> T) -> Vec<T> {
    let steps = if width > WIDEST { 0..0 } else { 1 - width as i16..width as i16 };
    let offsets = steps.clone().flat_map(|row| steps.clone().map(move |col| Cell::new(row, col)));
    offsets.map(|offset| describe(offset, width)).collect()
}

impl Shape {
    pub fn to(offset: Cell, width: usize) -> Self {
        let origin = Cell::default();
        let (line, ways) = (heading(origin, offset), origin.approaches(offset));
        let zigzag = ZIGZAGS.iter().position(|steps| steps.iter().all(|&way| ways.contains(way)));
        let zigzag = 6 + zigzag.unwrap_or(0);
        let pairs = offset.row.abs().min(offset.col.abs()).min((offset.row - offset.col).abs());
        let length = origin.distance(offset) as i16 - 2 * pairs;
        let bend = Cell::new(length * line.step().0, length * line.step().1);
        let place = |cell: Cell, walk: usize| {
            (i32::from(cell.row) * width as i32 + i32::from(cell.col)) * WALKS as i32 + walk as i32
        };
        let places = [place(bend, line as usize), place(bend, zigzag), place(offset, zigzag)];
        Self { places, line: line as u8, ways }
    }
}

impl Leg {
    pub fn to(offset: Cell, width: usize) -> Self {
        let (mut squares, mut padding, mut cell) = ([0; LEG], LEG as u16, Cell::default());
        for square in squares.iter_mut().take(cell.distance(offset) as usize) {
            cell = cell.step(heading(cell, offset));
            (*square, padding) = (cell.row * width as i16 + cell.col, padding - 1);
        }
        let left = |to: i16, from: i16| (to - from + width as i16 - 1) as usize;
        let rest = left(offset.row, cell.row) * (2 * width - 1) + left(offset.col, cell.col);
        let rest = if cell == offset { 0 } else { rest as u16 };
        Self { squares, padding, rest }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Sums {
    /// For each square and walk, the marbles paid on the way there. The counts overflow into each
    /// other, and the walks wrap round the edges: both cancel in a difference.
    paid: Vec<u64>,
}

impl Sums {
    pub fn new(grid: &[i8], width: usize) -> Self {
        if width > WIDEST {
            return Self::default();
        }
        let tolls: Vec<u64> =
            grid.iter().map(|&color| usize::try_from(color).map_or(0, PackedSack::one)).collect();
        let stride = |way: Direction| way.stride(width);
        let mut sums = vec![[0; WALKS]; grid.len()];
        for walk in 0..WALKS {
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
        Self { paid: sums.into_flattened() }
    }
}

/// Of the directions that lead towards `to`, the one with more steps left.
#[inline(always)]
pub(crate) fn heading(from: Cell, to: Cell) -> Direction {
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

/// What the routes from one cell share, looked up once.
#[derive(Clone, Copy)]
pub(crate) struct RoutesFrom<'a> {
    map: &'a Map,
    from: Cell,
    start: usize,
    /// They begin with the shape of the route to `(0, 0)`, and each row has `pitch` of them.
    shapes: &'a [Shape],
    first_shape: usize,
    pitch: usize,
    paid: &'a [u64],
}

impl RoutesFrom<'_> {
    #[inline(always)]
    pub fn to(&self, to: Cell) -> Route {
        let offset = usize::from(to.row as u16) * self.pitch + usize::from(to.col as u16);
        let Some(&Shape { places: [bend, zigzag, end], line, ways }) = self.shapes.get(offset)
        else {
            return self.map.walk(self.from, to);
        };
        let sum = |place: i32| self.paid[(self.start * WALKS).wrapping_add_signed(place as isize)];
        let cost = if self.paid.is_empty() {
            self.map.add_up(self.start, self.first_shape + offset)
        } else {
            sum(bend).wrapping_sub(sum(line.into())) + sum(end).wrapping_sub(sum(zigzag))
        };
        Route { cost: PackedSack(cost), first: line, ways }
    }
}

impl Map {
    #[inline(always)]
    pub(crate) fn route(&self, from: Cell, to: Cell) -> Route {
        self.routes_from(from).to(to)
    }

    #[inline(always)]
    pub(crate) fn routes_from(&self, from: Cell) -> RoutesFrom<'_> {
        let (reach, pitch) = (self.width() - 1, 2 * self.width() - 1);
        let first_shape = (reach - from.row as usize) * pitch + reach - from.col as usize;
        let shapes = self.hexagon.shapes.get(first_shape..).unwrap_or_default();
        RoutesFrom {
            map: self,
            from,
            start: self.index(from),
            shapes,
            first_shape,
            pitch,
            paid: &self.sums.paid,
        }
    }

    /// The first step of the straight route, if these marbles pay for it all.
    #[inline(always)]
    pub(crate) fn set_out(&self, from: Cell, to: Cell, marbles: PackedSack) -> Option<Direction> {
        let route = self.route(from, to);
        marbles.covers(route.cost).then(|| route.first())
    }

    #[inline(always)]
    fn add_up(&self, mut start: usize, offset: usize) -> u64 {
        let (mut cost, mut leg) = (0, &self.hexagon.legs[offset]);
        loop {
            let toll = |step: i16| {
                PackedSack::one(self.grid[start.wrapping_add_signed(step.into())] as usize & 7)
            };
            cost +=
                leg.squares.into_iter().map(toll).sum::<u64>() - u64::from(leg.padding) * toll(0);
            if leg.rest == 0 {
                return cost;
            }
            start = start.wrapping_add_signed(leg.squares[LEG - 1].into());
            leg = &self.hexagon.legs[usize::from(leg.rest)];
        }
    }

    #[inline(never)]
    fn walk(&self, from: Cell, to: Cell) -> Route {
        let (mut counts, mut cell) = ([0u8; 8], from);
        while cell != to {
            cell = cell.step(heading(cell, to));
            counts[self.toll(cell)] = counts[self.toll(cell)].saturating_add(1);
        }
        let cost = PackedSack(u64::from_le_bytes(counts));
        Route { cost, first: heading(from, to) as u8, ways: from.approaches(to) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sums_and_the_shapes_agree_with_walking_a_shortest_path() {
        for (side, stride) in [(2, 1), (8, 1), (64, 97), (65, 997)] {
            let map = Map::generate(crate::games::cell::Kind::ALL[0], side, 0).unwrap();
            let mut without_sums = Map::new(map.grid.clone()).unwrap();
            without_sums.survey();
            let cells = map.cells().iter().step_by(stride).chain(map.cells().last());
            for &from in cells.clone() {
                for &to in cells.clone() {
                    let route = map.route(from, to);
                    assert_eq!(route, map.walk(from, to), "{from} to {to}");
                    assert_eq!(route, without_sums.route(from, to), "{from} to {to}");
                    assert_eq!(route.cost.to_sack().total(), i64::from(from.distance(to)));
                }
            }
        }
    }
}
