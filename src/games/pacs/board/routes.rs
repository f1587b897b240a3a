//! Shortest ways through a maze, players aside.

use std::array::from_fn;
use std::cell::RefCell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use arrayvec::ArrayVec;

use crate::core::processor::{accelerated, prefetch};
use crate::games::pacs::{Direction, Directions, Maze, Spot, Team};

/// Cells of the largest maze that gets a table of all pairs (4 MiB).
const TABLE_LIMIT: usize = 1024;
/// The table's rows are worked on in vectors of this many ways.
const LANES: usize = 16;
/// In larger mazes, each thread remembers the ways from this many cells.
const RECENT_FIELDS: usize = 16;

/// A distance above four bits for the first steps. Ways order by distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Way(u16);

impl Way {
    pub const NONE: Self = Self(0xfff0);

    /// One step longer, and without first steps. `NONE` becomes longer still.
    #[inline(always)]
    fn extended(self) -> Self {
        Self((self.0 & !0b1111).saturating_add(1 << 4))
    }

    /// Counted up to 4094. It is 4095 where there is no way.
    #[inline(always)]
    pub const fn distance(self) -> u32 {
        (self.0 >> 4) as u32
    }

    /// The first steps of all shortest ways.
    #[inline(always)]
    pub fn via(self) -> Directions {
        Directions(self.0 as u8 & 0b1111)
    }
}

#[derive(Debug)]
pub(crate) struct Routes {
    /// By team, start and end.
    table: OnceLock<Vec<[Way; LANES]>>,
    /// Tells mazes apart among the recent fields.
    id: u64,
}

impl Default for Routes {
    fn default() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { table: OnceLock::new(), id: NEXT_ID.fetch_add(1, Ordering::Relaxed) }
    }
}

#[derive(Default)]
struct Field {
    source: Option<(u64, Team, Spot)>,
    ways: Vec<Way>,
}

thread_local! {
    /// Most recently used first, and the queue of a search.
    static RECENT: RefCell<([Field; RECENT_FIELDS], Vec<Spot>)> = RefCell::default();
}

impl Maze {
    pub(super) fn route_bytes(&self) -> usize {
        let cells = self.grid().len();
        if cells <= TABLE_LIMIT {
            2 * cells * cells.next_multiple_of(LANES) * size_of::<Way>()
        } else {
            0
        }
    }

    /// There is no way from or to a spot outside the maze.
    #[inline(always)]
    pub(crate) fn way(&self, team: Team, from: Spot, to: Spot) -> Way {
        if !self.contains(from) || !self.contains(to) {
            return Way::NONE;
        }
        match self.routes.table.get() {
            Some(table) => table.as_flattened()[self.row(team, from) + self.index(to)],
            None => self.search(team, from, to),
        }
    }

    /// The shortest way to any home of the team.
    #[inline(always)]
    pub(crate) fn way_home(&self, team: Team, from: Spot) -> (Way, Spot) {
        let mut best = (Way::NONE, from);
        // Backwards, so that the first of equals stays.
        for &home in self.homes(team).iter().rev() {
            let way = self.way(team, from, home);
            best = if way.distance() <= best.0.distance() { (way, home) } else { best };
        }
        best
    }

    #[inline(always)]
    pub(crate) fn prefetch_ways(&self, team: Team, from: Spot) {
        if let Some(table) = self.routes.table.get() {
            prefetch(table.as_flattened().as_ptr().wrapping_add(self.row(team, from)), 6 * 64);
        }
    }

    /// Where the table's ways from a spot begin.
    #[inline(always)]
    fn row(&self, team: Team, from: Spot) -> usize {
        let cells = self.grid().len();
        (team as usize * cells + self.index(from)) * cells.next_multiple_of(LANES)
    }

    /// For a maze that has been rebuilt. If the last one needed a table, this one will.
    pub(super) fn renew_routes(&mut self) {
        let old = std::mem::take(&mut self.routes).table.into_inner();
        if let Some(table) = old.filter(|_| self.grid().len() <= TABLE_LIMIT) {
            self.routes.table = self.tabulate(table).into();
        }
    }

    fn tabulate(&self, mut table: Vec<[Way; LANES]>) -> Vec<[Way; LANES]> {
        let half = self.grid().len() * self.grid().len().div_ceil(LANES);
        table.clear();
        table.resize(2 * half, [Way::NONE; LANES]);
        for (team, rows) in Team::ALL.into_iter().zip(table.chunks_mut(half)) {
            accelerated(
                #[inline(always)]
                || self.relax(team, rows),
            );
        }
        table
    }

    /// A cell's row is one step more than the least of its neighbours' rows. Sweeps to and fro bring
    /// that about for all ends at once, which is many times quicker than a search from each cell.
    #[inline(always)]
    fn relax(&self, team: Team, rows: &mut [[Way; LANES]]) {
        let (cells, width) = (self.grid().len(), self.width());
        let len = cells.div_ceil(LANES);
        // A wall leads back to the cell itself.
        let mut neighbours = ArrayVec::<[u32; 4], TABLE_LIMIT>::new();
        for (index, spot) in self.spots().enumerate() {
            rows[index * len + index / LANES][index % LANES] = Way(0);
            let beside =
                [index.wrapping_sub(width), index + 1, index + width, index.wrapping_sub(1)];
            let is_open = |way: usize| self.exits(team, spot).contains(Direction::ALL[way]);
            neighbours
                .push(from_fn(|way| (if is_open(way) { beside[way] } else { index } * len) as u32));
        }
        for column in 0..len {
            let rows = &mut rows[column..];
            for sweep in 0.. {
                let mut changes = [0; LANES];
                for count in 0..cells {
                    let index = if sweep % 2 == 0 { count } else { cells - 1 - count };
                    let [a, b, c, d] = neighbours[index].map(|row| row as usize);
                    let (a, b, c, d, old) = (rows[a], rows[b], rows[c], rows[d], rows[index * len]);
                    for lane in 0..LANES {
                        let least = a[lane].0.min(b[lane].0).min(c[lane].0.min(d[lane].0));
                        let new = old[lane].0.min(least.saturating_add(1 << 4));
                        changes[lane] |= new ^ old[lane].0;
                        rows[index * len][lane] = Way(new);
                    }
                }
                if changes == [0; LANES] {
                    break;
                }
            }
            for (index, neighbours) in neighbours.iter().enumerate() {
                let (old, mut new) = (rows[index * len], rows[index * len]);
                for (way, &row) in neighbours.iter().enumerate() {
                    let beyond = rows[row as usize];
                    for lane in 0..LANES {
                        new[lane].0 |= u16::from(beyond[lane].extended() == old[lane]) << way;
                    }
                }
                rows[index * len] = new;
            }
        }
    }

    #[cold]
    fn search(&self, team: Team, from: Spot, to: Spot) -> Way {
        self.read_ways(team, from, |ways| ways[self.index(to)])
    }

    /// Hands `read` the ways from a spot to each cell. It must not ask the maze for other ways.
    #[inline(always)]
    pub(crate) fn read_ways<T>(&self, team: Team, from: Spot, read: impl FnOnce(&[Way]) -> T) -> T {
        let cells = self.grid().len();
        if cells > TABLE_LIMIT {
            return self.read_recent(team, from, read);
        }
        let table = self.routes.table.get_or_init(|| self.tabulate(Vec::new()));
        read(&table.as_flattened()[self.row(team, from)..][..cells])
    }

    #[cold]
    fn read_recent<T>(&self, team: Team, from: Spot, read: impl FnOnce(&[Way]) -> T) -> T {
        let cells = self.grid().len();
        RECENT.with_borrow_mut(|(fields, queue)| {
            let source = Some((self.routes.id, team, from));
            let found = fields.iter().position(|field| field.source == source);
            fields[..=found.unwrap_or(RECENT_FIELDS - 1)].rotate_right(1);
            let field = &mut fields[0];
            if found.is_none() {
                field.source = source;
                field.ways.clear();
                field.ways.resize(cells, Way::NONE);
                self.flood(team, from, &mut field.ways, queue);
            }
            read(&field.ways)
        })
    }

    fn flood(&self, team: Team, from: Spot, ways: &mut [Way], queue: &mut Vec<Spot>) {
        ways[self.index(from)] = Way(0);
        queue.resize(ways.len() + 1, from);
        queue[0] = from;
        let (mut next, mut found, mut level_end, mut distance) = (0, 1, 1, 1);
        while next < found {
            let spot = queue[next];
            if next == level_end {
                (level_end, distance) = (found, (distance + 1).min(4094));
            }
            next += 1;
            let (index, width) = (self.index(spot), self.width());
            let inherited = ways[index].0 & 0b1111;
            let beside =
                [index.wrapping_sub(width), index + 1, index + width, index.wrapping_sub(1)];
            // Without branches, which a maze makes unpredictable: a wall leads back to the cell itself.
            for direction in Direction::ALL {
                let is_open = self.exits(team, spot).contains(direction);
                let way = &mut ways[if is_open { beside[direction as usize] } else { index }];
                let (is_new, via) =
                    (*way == Way::NONE, if next == 1 { 1 << direction as u16 } else { inherited });
                let is_level = way.0 >> 4 == distance && distance < 4094;
                way.0 =
                    if is_new { distance << 4 | via } else { way.0 | (via * u16::from(is_level)) };
                queue[found] = spot.step(direction);
                found += usize::from(is_new);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Board;

    #[test]
    fn the_table_agrees_with_a_search_from_each_cell() {
        let mut mazes = vec![Maze::generate(2, 2, 0).unwrap(), Maze::generate(32, 32, 1).unwrap()];
        mazes.extend(Maze::SHIPPED.iter().map(|(_, text)| Maze::parse(text).unwrap()));
        for (maze, team) in mazes.iter().flat_map(|maze| Team::ALL.map(|team| (maze, team))) {
            for from in maze.spots() {
                let mut ways = vec![Way::NONE; maze.grid().len()];
                maze.flood(team, from, &mut ways, &mut Vec::new());
                assert!(maze.spots().map(|to| maze.way(team, from, to)).eq(ways), "from {from}");
            }
        }
    }

    #[test]
    fn first_steps_are_those_that_shorten_the_way() {
        for (width, height) in [(9, 7), (40, 30)] {
            let maze = Maze::generate(width, height, 1).unwrap();
            let (team, to) = (Team::Black, Spot::new(3, 4));
            for &from in maze.ground().iter().step_by(7) {
                let way = maze.way(team, from, to);
                for direction in maze.exits(team, from).iter() {
                    let shorter =
                        maze.way(team, from.step(direction), to).distance() + 1 == way.distance();
                    assert_eq!(way.via().contains(direction), shorter);
                }
            }
        }
    }
}
