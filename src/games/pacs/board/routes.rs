//! Shortest ways through a maze, players aside.

use std::cell::RefCell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::games::pacs::{Direction, Directions, Maze, Spot, Team};

/// Cells of the largest maze that gets a table of all pairs (4 MiB).
const TABLE_LIMIT: usize = 1024;
/// In larger mazes, each thread remembers the ways from this many cells.
const RECENT_FIELDS: usize = 16;

/// A distance above four bits for the first steps. Ways order by distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Way(u16);

impl Way {
    pub const NONE: Self = Self(0xfff0);

    /// Counted up to 4094. It is 4095 where there is no way.
    #[inline(always)]
    pub fn distance(self) -> u32 {
        u32::from(self.0 >> 4)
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
    table: OnceLock<Vec<Way>>,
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
        if cells <= TABLE_LIMIT { 2 * cells * cells * size_of::<Way>() } else { 0 }
    }

    /// There is no way from or to a spot outside the maze.
    #[inline(always)]
    pub(crate) fn way(&self, team: Team, from: Spot, to: Spot) -> Way {
        if !self.contains(from) || !self.contains(to) {
            return Way::NONE;
        }
        let cells = self.grid().len();
        match self.routes.table.get() {
            Some(table) => {
                table[(team as usize * cells + self.index(from)) * cells + self.index(to)]
            }
            None => self.search(team, from, to),
        }
    }

    /// The shortest way to any home of the team.
    #[inline(always)]
    pub(crate) fn way_home(&self, team: Team, from: Spot) -> (Way, Spot) {
        let ways = self.homes(team).iter().map(|&home| (self.way(team, from, home), home));
        ways.min_by_key(|(way, _)| way.distance()).unwrap_or((Way::NONE, from))
    }

    #[cold]
    fn search(&self, team: Team, from: Spot, to: Spot) -> Way {
        let cells = self.grid().len();
        if cells <= TABLE_LIMIT {
            let (mut table, mut queue) = (vec![Way::NONE; 2 * cells * cells], Vec::new());
            let sources =
                Team::ALL.into_iter().flat_map(|team| self.spots().map(move |spot| (team, spot)));
            for (ways, (team, spot)) in table.chunks_mut(cells).zip(sources) {
                self.flood(team, spot, ways, &mut queue);
            }
            self.routes.table.get_or_init(|| table);
            return self.way(team, from, to);
        }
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
            field.ways[self.index(to)]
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
