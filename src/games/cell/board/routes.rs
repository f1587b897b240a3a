//! What it costs to get from one cell to another.
//!
//! The straight route is the shortest path that keeps to the middle: a line, then a zigzag. Running
//! sums along every line and zigzag of a map give its cost in four look-ups, from a table that is
//! small enough to stay in the cache. A map for one game has no sums, and adds up the squares that
//! the route's legs list.

use super::place::{Place, index_of_offset};
use super::{Cell, Direction, Map, Moves, PackedSack};

/// On wider maps, routes are walked step by step: their tables would be large, and counts could pass
/// 255.
pub(super) const WIDEST: usize = 127;
/// The kinds of walk that have running sums: six straight lines, then six zigzags.
const WALKS: usize = 12;
/// This many steps are added up at once, whatever the distance, since a loop's end is hard to predict.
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
    pub first: Direction,
    /// The first steps of all shortest paths.
    pub ways: Moves,
}

/// The straight route to an offset, on all maps of one pitch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// Where to find the sums at the line's end and at the zigzag's ends, from the first sum of the start.
    places: [i32; 3],
    line: Direction,
    ways: Moves,
}

/// The first steps of the straight route to an offset.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    /// The squares that the leg enters, relative to the start. A short route is padded with the start
    /// itself.
    squares: [i16; LEG],
    padding: u16,
    /// The index of the offset that is left after this leg, or 0 if none is left. No route has the
    /// index 0.
    rest: u16,
}

impl Shape {
    pub fn to(offset: Cell, pitch: usize) -> Self {
        let origin = Cell::default();
        let (line, ways) = (heading(origin, offset), origin.approaches(offset));
        let zigzag = ZIGZAGS.iter().position(|steps| steps.iter().all(|&way| ways.contains(way)));
        let zigzag = 6 + zigzag.unwrap_or(0);
        let pairs = offset.row.abs().min(offset.col.abs()).min((offset.row - offset.col).abs());
        let length = origin.distance(offset) as i16 - 2 * pairs;
        let bend = Cell::new(length * line.step().0, length * line.step().1);
        let place = |cell: Cell, walk: usize| {
            (i32::from(cell.row) * pitch as i32 + i32::from(cell.col)) * WALKS as i32 + walk as i32
        };
        let places = [place(bend, line as usize), place(bend, zigzag), place(offset, zigzag)];
        Self { places, line, ways }
    }
}

impl Leg {
    pub fn to(offset: Cell, pitch: usize) -> Self {
        let (mut squares, mut padding, mut cell) = ([0; LEG], LEG as u16, Cell::default());
        for square in squares.iter_mut().take(cell.distance(offset) as usize) {
            cell = cell.step(heading(cell, offset));
            (*square, padding) = (cell.row * pitch as i16 + cell.col, padding - 1);
        }
        let left = |to: i16, from: i16| (to - from + pitch as i16) as usize;
        let rest = left(offset.row, cell.row) * 2 * pitch + left(offset.col, cell.col);
        let rest = if cell == offset { 0 } else { rest as u16 };
        Self { squares, padding, rest }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Sums {
    /// For each square and walk, the marbles paid on the way there. The counts overflow into each
    /// other, and the walks wrap round the edges: both cancel in a difference.
    paid: Vec<[u64; WALKS]>,
}

impl Sums {
    pub fn new(map: &Map) -> Self {
        if map.width() > WIDEST {
            return Self::default();
        }
        let pitch = map.hexagon.pitch;
        let grid = &map.tolls[pitch + 1..][..map.width() * pitch];
        let tolls: Vec<u64> = grid
            .iter()
            .map(|&toll| if toll < 6 { PackedSack::one(toll.into()) } else { 0 })
            .collect();
        let stride = |way: Direction| way.stride(pitch);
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
        Self { paid: sums }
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
pub(crate) struct RoutesFrom<'a, P> {
    map: &'a Map,
    from: P,
    shapes: &'a [Shape],
    paid: &'a [[u64; WALKS]],
}

impl<P: Place> RoutesFrom<'_, P> {
    /// Whether the map has running sums. Asking before a loop over routes takes the branch out of the
    /// loop.
    #[inline(always)]
    pub fn have_sums(&self) -> bool {
        self.from.index(P::pitch(self.map)) < self.paid.len()
    }

    #[inline(always)]
    pub fn to(&self, to: P) -> Route {
        self.look_up(self.from.offset_index(to, P::pitch(self.map)), || to.cell())
    }

    /// The route to the cell of the board at this offset.
    #[inline(always)]
    pub fn by(&self, offset: Cell) -> Route {
        let to = || Cell::new(self.from.cell().row + offset.row, self.from.cell().col + offset.col);
        let index = index_of_offset(offset, P::pitch(self.map));
        self.look_up(P::OFFSETS.map_or(index, |len| index % len), to)
    }

    #[inline(always)]
    fn look_up(&self, offset: usize, to: impl Fn() -> Cell) -> Route {
        let (from, pitch) = (self.from, P::pitch(self.map));
        let start = from.index(pitch);
        let Some(&Shape { places: [bend, zigzag, end], line, ways }) = self.shapes.get(offset)
        else {
            return self.map.walk(from.cell(), to());
        };
        let sum = |place: i32| {
            self.paid.as_flattened()[(start * WALKS).wrapping_add_signed(place as isize)]
        };
        let cost = match self.paid.get(start) {
            Some(before) => {
                sum(bend).wrapping_sub(before[line as usize]) + sum(end).wrapping_sub(sum(zigzag))
            }
            None => self.map.add_up(start + pitch + 1, offset),
        };
        Route { cost: PackedSack(cost), first: line, ways }
    }
}

impl Map {
    #[inline(always)]
    pub(crate) fn route<P: Place>(&self, from: P, to: P) -> Route {
        self.routes_from(from).to(to)
    }

    #[inline(always)]
    pub(crate) fn routes_from<P: Place>(&self, from: P) -> RoutesFrom<'_, P> {
        // With a length that the compiler knows, no offset between squares needs a check.
        let shapes = P::OFFSETS.map_or(self.hexagon.shapes, |len| &self.hexagon.shapes[..len]);
        RoutesFrom { map: self, from, shapes, paid: &self.sums.paid }
    }

    /// `start` is an index into `tolls`.
    #[inline(always)]
    fn add_up(&self, mut start: usize, offset: usize) -> u64 {
        /// The table covers every byte, so that no index needs a bounds check.
        static MARBLES: [u64; 256] = {
            let (mut marbles, mut color) = ([0; 256], 0);
            while color < 6 {
                marbles[color] = PackedSack::one(color);
                color += 1;
            }
            marbles
        };
        let (mut cost, mut leg) = (0, &self.hexagon.legs[offset]);
        loop {
            let toll = |step: i16| {
                MARBLES[usize::from(self.tolls[start.wrapping_add_signed(step.into())])]
            };
            let [a, b, c, d, e, f] = leg.squares;
            cost += toll(a) + toll(b) + toll(c) + toll(d) + toll(e) + toll(f)
                - u64::from(leg.padding) * toll(0);
            if leg.rest == 0 {
                return cost;
            }
            start = start.wrapping_add_signed(f.into());
            leg = &self.hexagon.legs[usize::from(leg.rest)];
        }
    }

    #[cold]
    #[inline(never)]
    fn walk(&self, from: Cell, to: Cell) -> Route {
        let (mut counts, mut cell) = ([0u8; 8], from);
        while cell != to {
            cell = cell.step(heading(cell, to));
            counts[self.toll(cell)] = counts[self.toll(cell)].saturating_add(1);
        }
        let cost = PackedSack(u64::from_le_bytes(counts));
        Route { cost, first: heading(from, to), ways: from.approaches(to) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::cell::Square;

    #[test]
    fn the_sums_and_the_legs_agree_with_walking_a_shortest_path() {
        for (side, stride) in [(2, 1), (8, 1), (10, 3), (16, 5), (17, 7), (64, 97), (65, 997)] {
            let map = Map::generate(crate::games::cell::Kind::ALL[0], side, 0).unwrap();
            let mut without_sums = Map::new(map.grid.clone()).unwrap();
            without_sums.survey();
            let cells = map.cells().iter().step_by(stride).chain(map.cells().last());
            for &from in cells.clone() {
                for &to in cells.clone() {
                    let route = map.route(from, to);
                    assert_eq!(route, map.walk(from, to), "{from} to {to}");
                    assert_eq!(route, without_sums.route(from, to), "{from} to {to}");
                    assert!(side > 16 || route == map.route(Square::of(from), Square::of(to)));
                    assert_eq!(route.cost.to_sack().total(), i64::from(from.distance(to)));
                }
            }
        }
    }
}
