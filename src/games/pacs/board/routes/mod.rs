//! Shortest ways through a maze, players aside. Small mazes have a table of them, and others hub labels.

mod hubs;
mod neighbourhoods;
mod table;

use std::sync::OnceLock;

use arrayvec::ArrayVec;

use self::hubs::Hubs;
use self::neighbourhoods::Neighbourhoods;
pub(crate) use self::table::LINE;
use self::table::{Line, Table, widened};
use crate::core::processor::{accelerated, prefetch};
use crate::games::pacs::{Directions, Maze, Spot, Team};

/// A maze that serves one game has a table only if that stays under a megabyte. Between these two sizes,
/// it leaves out the first steps.
const MOST_CELLS_OF_AN_OWN_TABLE: usize = 640;
const MOST_CELLS_WITH_OWN_FIRST_STEPS: usize = 448;
/// A cell's pull on another fades with the way between them, to nothing at this many steps.
pub(crate) const PULL_RANGE: u16 = 12;

/// A shortest path: its distance, above four bits for its first steps, so that ways sort by distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Way(u16);

impl Way {
    pub const NONE: Self = Self(0xfff0);

    /// The distance, up to 4094. It is 4095 where there is no way.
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

/// Converts a distance from the hub labels to that of a `Way`.
#[inline(always)]
fn counted(distance: u16) -> u16 {
    distance.min(4094) + u16::from(distance == u16::MAX)
}

#[inline(always)]
pub(crate) fn pull(distance: u16) -> u16 {
    PULL_RANGE.saturating_sub(distance).pow(2)
}

/// A maze's tables of shortest paths. Each is built when it is first needed.
#[derive(Debug, Default)]
pub(crate) struct Routes {
    /// The table of all distances, or `None` if the maze is too large or too winding for one.
    table: OnceLock<Option<Table>>,
    hubs: OnceLock<Hubs>,
    neighbourhoods: OnceLock<Neighbourhoods>,
    /// The steps from the nearest home, by cell and team. They are built with the maze.
    steps_from_home: Vec<[u16; 2]>,
    /// Whether the maze is generated anew for each game.
    pub is_own: bool,
}

impl Maze {
    fn suits_a_table(&self) -> bool {
        let most = if self.routes.is_own { MOST_CELLS_OF_AN_OWN_TABLE } else { table::MOST_CELLS };
        self.grid().len() <= most
    }

    fn keeps_first_steps(&self) -> bool {
        !self.routes.is_own || self.grid().len() <= MOST_CELLS_WITH_OWN_FIRST_STEPS
    }

    pub(super) fn route_bytes(&self) -> usize {
        if self.suits_a_table() {
            Table::bytes(self.grid().len(), self.keeps_first_steps())
        } else {
            self.grid().len() * (4 * (self.width() + self.height()) + Neighbourhoods::USUAL_BYTES)
        }
    }

    /// Rebuilds the tables after the maze has been regenerated: those that the last maze needed, in
    /// their old memory.
    pub(super) fn renew_routes(&mut self) {
        fn renew<T>(old: Option<T>, rebuild: impl FnOnce(T) -> T) -> OnceLock<T> {
            old.map(rebuild).map_or_else(OnceLock::new, OnceLock::from)
        }
        let mut steps = std::mem::take(&mut self.routes.steps_from_home);
        steps.clear();
        steps.resize(self.grid().len(), [Way::NONE.distance() as u16; 2]);
        for team in Team::ALL {
            self.flood(team, self.homes(team), |spot, distance| {
                let known = &mut steps[self.index(spot)][team as usize];
                std::mem::replace(known, distance.min(4094).min(*known)) > distance.min(4094)
            });
        }
        self.routes.steps_from_home = steps;
        let (has_table, routes) = (self.suits_a_table(), &mut self.routes);
        let (table, hubs) = (routes.table.take(), routes.hubs.take().filter(|_| !has_table));
        let neighbourhoods = routes.neighbourhoods.take().filter(|_| !has_table);
        self.routes.table = renew(table, |old| self.build_table(old.unwrap_or_default()));
        self.routes.hubs = renew(hubs, |old| old.rebuilt(self));
        self.routes.neighbourhoods = renew(neighbourhoods, |old| old.rebuilt(self));
    }

    fn build_table(&self, memory: Table) -> Option<Table> {
        self.suits_a_table().then(|| memory.rebuilt(self, self.keeps_first_steps()))?
    }

    #[inline(always)]
    fn table(&self) -> Option<&Table> {
        self.routes.table.get_or_init(|| self.build_table(Table::default())).as_ref()
    }

    /// The shortest way between two spots. There is none from or to a spot outside the maze.
    #[inline(always)]
    pub(crate) fn way(&self, team: Team, from: Spot, to: Spot) -> Way {
        self.look_up(team, from, to, true)
    }

    /// The distance of `way`, which is quicker to find without the first steps.
    #[inline(always)]
    pub(crate) fn distance(&self, team: Team, from: Spot, to: Spot) -> u32 {
        self.look_up(team, from, to, false).distance()
    }

    #[inline(always)]
    fn look_up(&self, team: Team, from: Spot, to: Spot, with_first_steps: bool) -> Way {
        if !self.contains(from) || !self.contains(to) {
            return Way::NONE;
        }
        match self.routes.table.get() {
            Some(Some(table)) => table.way(self, team, from, to, with_first_steps),
            _ => self.work_out(team, from, to, with_first_steps),
        }
    }

    #[inline(never)]
    fn work_out(&self, team: Team, from: Spot, to: Spot, with_first_steps: bool) -> Way {
        if let Some(table) = self.table() {
            return table.way(self, team, from, to, with_first_steps);
        }
        let hubs = self.routes.hubs.get_or_init(|| Hubs::default().rebuilt(self));
        let (mut least, mut via) = (u16::MAX, 0);
        // No way leads into the other team's home, so its cells have no labels, though ways lead out.
        if from != to && (with_first_steps || self.home(from) == Some(team.other())) {
            for direction in self.exits(team, from).iter() {
                let steps = hubs.distance(self, team, from.step(direction), to).saturating_add(1);
                via = if steps < least { 0 } else { via }
                    | u16::from(steps <= least) << direction as u8;
                least = least.min(steps);
            }
        } else {
            least = hubs.distance(self, team, from, to);
        }
        if least == u16::MAX { Way::NONE } else { Way(counted(least) << 4 | via) }
    }

    /// The shortest way to any home of the team.
    #[inline(always)]
    pub(crate) fn way_home(&self, team: Team, from: Spot) -> (Way, Spot) {
        let mut best = (Way::NONE, from);
        // The homes are tried backwards, so that the first of equally near ones wins.
        for &home in self.homes(team).iter().rev() {
            let way = self.way(team, from, home);
            best = if way.distance() <= best.0.distance() { (way, home) } else { best };
        }
        best
    }

    /// The steps of a player of the team from its nearest home to a spot.
    #[inline(always)]
    pub(crate) fn steps_from_home(&self, team: Team, to: Spot) -> u32 {
        let steps = self.routes.steps_from_home.get(self.index(to)).filter(|_| self.contains(to));
        steps.map_or(Way::NONE.distance(), |steps| steps[team as usize].into())
    }

    /// Prefetches `steps_from_home` for the cells within a few rows of a spot, in a maze of the usual
    /// size.
    pub(crate) fn prefetch_steps_from_home(&self, near: Spot) {
        let first = self.index(near).saturating_sub(64);
        prefetch(self.routes.steps_from_home.as_ptr().wrapping_add(first), 8 * 64);
    }

    #[inline(always)]
    pub(crate) fn prefetch_ways(&self, team: Team, from: Spot, with_first_steps: bool) {
        if let Some(Some(table)) = self.routes.table.get() {
            table.prefetch(self, team, from, with_first_steps);
        }
    }

    /// The ways from several spots of the maze, to be read side by side.
    #[inline(always)]
    pub(crate) fn ways_from<const N: usize>(&self, team: Team, spots: [Spot; N]) -> Ways<'_, N> {
        let mut rows = self.table().map(|_| [&[][..]; N]);
        if let (Some(table), Some(rows)) = (self.table(), &mut rows) {
            for (row, spot) in rows.iter_mut().zip(spots) {
                *row = table.row(self, team, spot);
            }
        }
        Ways { maze: self, team, spots, rows }
    }

    /// A breadth-first search. `enter` gets each cell that a step leads to, with its distance, and says
    /// whether the search goes on from there. It must say so at most once for each cell.
    #[inline(always)]
    fn flood(&self, team: Team, from: &[Spot], mut enter: impl FnMut(Spot, u16) -> bool) {
        let mut queue = ArrayVec::<_, { Self::MAX_SIDE.pow(2) }>::new();
        queue.extend(from.iter().filter(|&&spot| enter(spot, 0)).map(|&spot| (spot, 0)));
        let mut next = 0;
        while let Some(&(spot, distance)) = queue.get(next) {
            next += 1;
            for direction in self.exits(team, spot).iter() {
                if enter(spot.step(direction), distance + 1) {
                    queue.push((spot.step(direction), distance + 1));
                }
            }
        }
    }
}

pub(crate) struct Ways<'a, const N: usize> {
    maze: &'a Maze,
    team: Team,
    spots: [Spot; N],
    rows: Option<[&'a [Line]; N]>,
}

impl<const N: usize> Ways<'_, N> {
    #[inline(always)]
    pub fn distances(&self, to: Spot) -> [u16; N] {
        let (mut distances, index) = ([0; N], self.maze.index(to));
        match &self.rows {
            Some(rows) if self.maze.contains(to) => {
                let mut bytes = [0; N];
                for (byte, row) in bytes.iter_mut().zip(rows) {
                    *byte = row[index / LINE].0[index % LINE];
                }
                distances
                    .iter_mut()
                    .zip(bytes)
                    .for_each(|(distance, byte)| *distance = widened(byte));
            }
            _ => distances = self.without_table(to),
        }
        distances
    }

    #[inline(never)]
    fn without_table(&self, to: Spot) -> [u16; N] {
        let (maze, team) = (self.maze, self.team);
        let is_usual = |from: &Spot| maze.home(*from) != Some(team.other());
        match maze.routes.hubs.get() {
            Some(hubs) if maze.contains(to) && self.spots.iter().all(is_usual) => accelerated(
                #[inline(always)]
                || hubs.distances(maze, team, self.spots, to).map(counted),
            ),
            _ => self.spots.map(|from| maze.distance(team, from, to) as u16),
        }
    }

    /// The sum over all cells of their weight, times their `pull` on one of the spots. The weights are
    /// at most 50, and are padded to whole lines.
    #[inline(always)]
    pub fn pull_on(&self, at: usize, weights: &[u8]) -> u32 {
        let (maze, from) = (self.maze, self.spots[at]);
        let Some(rows) = &self.rows else {
            let build = || Neighbourhoods::default().rebuilt(maze);
            return maze
                .routes
                .neighbourhoods
                .get_or_init(build)
                .pull_on(maze, self.team, from, weights);
        };
        let reach = usize::from(PULL_RANGE - 1) * maze.width();
        let (first, last) = (maze.index(from).saturating_sub(reach), maze.index(from) + reach);
        let lines = rows[at].iter().zip(weights.as_chunks::<LINE>().0);
        // A lane meets at most one cell of each row in range, so its sum fits.
        let mut sums = [0u16; LINE];
        for (Line(steps), weights) in lines.take(last / LINE + 1).skip(first / LINE) {
            for lane in 0..LINE {
                let pulled = pull(steps[lane].into()).wrapping_mul(weights[lane].into());
                sums[lane] = sums[lane].wrapping_add(pulled);
            }
            // Keeps the compiler from vectorising across lines, which gathers.
            std::hint::black_box(());
        }
        sums.into_iter().map(u32::from).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Board;

    #[test]
    fn hub_labels_agree_with_the_table() {
        let sizes = [(2, 2), (32, 32), (128, 3), (5, 100), (19, 21)];
        let mut texts: Vec<_> =
            sizes.map(|(width, height)| Maze::generate(width, height, 1).unwrap().to_text()).into();
        texts.extend(Maze::SHIPPED.iter().map(|(_, text)| (*text).to_owned()));
        for (text, team) in texts.iter().flat_map(|text| Team::ALL.map(|team| (text, team))) {
            let (small, mut own) = (Maze::parse(text).unwrap(), Maze::parse(text).unwrap());
            own.routes.is_own = true;
            let (hubs, near) =
                (Hubs::default().rebuilt(&own), Neighbourhoods::default().rebuilt(&own));
            let weights: Vec<_> =
                (0..own.grid().len() + LINE).map(|at| (at * 7 % 21) as u8).collect();
            for from in small.spots() {
                let pulled = small.ways_from(team, [from]).pull_on(0, &weights);
                assert_eq!(near.pull_on(&own, team, from, &weights), pulled, "on {from}");
                for to in small.spots() {
                    let way = small.way(team, from, to);
                    assert_eq!(own.way(team, from, to), way, "from {from} to {to}");
                    assert_eq!(own.distance(team, from, to), way.distance());
                    let labelled = u32::from(hubs.distance(&own, team, from, to).min(4095));
                    assert!(labelled == way.distance() || own.home(from) == Some(team.other()));
                }
            }
        }
    }

    #[test]
    fn a_way_too_long_for_the_table_is_found_without_it() {
        // One corridor that winds through all rows.
        let (width, height) = (30, 20);
        let mut grid = vec![0b0101; width * height];
        for row in 0..height {
            (grid[row * width], grid[(row + 1) * width - 1]) = (0b1101, 0b0111);
        }
        for row in 1..height {
            let turn = row * width + (row % 2) * (width - 1);
            (grid[turn], grid[turn - width]) = (grid[turn] & !1, grid[turn - width] & !4);
        }
        grid[0] |= 1 << 4;
        grid[(height - 1) * width] |= 1 << 5;
        let maze = Maze::new(width, grid, |spot| spot.to_string()).unwrap();
        let way = maze.way(Team::White, Spot::new(0, 0), Spot::new(height - 1, 1));
        assert_eq!((way.distance() as usize, way.via().len()), (width * height - 2, 1));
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
