//! What it costs to get from one cell to another.

use super::{Cell, Direction, Map, Sack};

/// Squares of the largest map whose routes are worth a table of all pairs (5.7 MB).
const TABLE_LIMIT: usize = 29 * 29;

/// The straight route between two cells: a shortest path that keeps to the middle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(8))]
pub(super) struct Route {
    /// Marbles of each colour, counted up to 255.
    pub cost: [u8; 6],
    pub first: Direction,
}

impl Route {
    #[inline]
    pub fn is_affordable(&self, sack: &Sack) -> bool {
        self.cost
            .iter()
            .zip(sack.0)
            .fold(true, |enough, (&cost, owned)| enough & (i64::from(cost) <= owned))
    }
}

/// Of the directions that lead towards `to`, the one with more steps left.
#[inline]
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
    #[inline]
    pub(super) fn route(&self, from: Cell, to: Cell) -> Route {
        match self.routes.get() {
            Some(table) => table[self.index(from) * self.grid().len() + self.index(to)],
            None => self.walk(from, to),
        }
    }

    fn walk(&self, mut from: Cell, to: Cell) -> Route {
        let mut route = Route { cost: [0; 6], first: heading(from, to) };
        while from != to {
            from = from.step(heading(from, to));
            let cost = &mut route.cost[self.toll(from)];
            *cost = cost.saturating_add(1);
        }
        route
    }

    /// Speeds up the games of a small map that will see many. It changes no result.
    pub fn tabulate_routes(&self) {
        let squares = self.grid().len();
        if squares > TABLE_LIMIT {
            return;
        }
        if self.routes.get().is_none() {
            let mut table = vec![Route { cost: [0; 6], first: Direction::West }; squares * squares];
            for &from in self.cells() {
                for &to in self.cells() {
                    table[self.index(from) * squares + self.index(to)] = self.walk(from, to);
                }
            }
            self.routes.get_or_init(|| table);
        }
    }
}

/// How the colours of a map are spread.
#[derive(Debug, Default)]
pub(super) struct Terrain {
    /// The part of the board that each colour covers.
    pub share: [f32; 6],
    /// How many cells of a colour a straight walk meets in a row, on average. 0 for an absent one.
    pub run: [f32; 6],
}

impl Terrain {
    pub fn survey(map: &Map) -> Self {
        let (mut cells, mut borders) = ([0; 6], [0; 6]);
        for &cell in map.cells() {
            let color = map.toll(cell);
            cells[color] += 1;
            borders[color] +=
                map.tolls_around(cell).iter().filter(|&&other| other != color).count();
        }
        Self {
            share: cells.map(|count| count as f32 / map.cells().len() as f32),
            run: std::array::from_fn(|c| (6 * cells[c]) as f32 / borders[c].max(1) as f32),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn straight_routes_are_shortest_and_the_table_agrees() {
        let map = Map::load("meadow").unwrap();
        map.tabulate_routes();
        for &from in map.cells() {
            for &to in map.cells() {
                let route = map.route(from, to);
                assert_eq!(route, map.walk(from, to));
                assert_eq!(u32::from(route.cost.iter().sum::<u8>()), from.distance(to));
            }
        }
    }
}
