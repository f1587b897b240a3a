//! The ways between all pairs of cells. It is the quickest to read, but grows with the square of the cells.

use std::array::from_fn;

use arrayvec::ArrayVec;

use super::Way;
use crate::core::processor::{accelerated, prefetch};
use crate::games::pacs::{Direction, Maze, Spot, Team};

/// The table of a maze with this many cells takes 4 MiB.
pub(super) const MOST_CELLS: usize = 1024;
/// The distance where there is no way.
const NO_WAY: u8 = u8::MAX;
/// The cells in one cache line.
pub(crate) const LINE: usize = 64;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Line(pub [u8; LINE]);

/// All distances and first steps, by team, start and end. Each row is padded to whole cache lines. The
/// first steps may be left out.
#[derive(Debug, Default)]
pub(super) struct Table {
    distances: Vec<Line>,
    first_steps: Vec<Line>,
}

impl Table {
    pub fn bytes(cells: usize, with_first_steps: bool) -> usize {
        2 * (1 + usize::from(with_first_steps)) * cells * cells.next_multiple_of(LINE)
    }

    /// Rebuilds the table for a maze. Returns `None` if a way is too long for a byte.
    pub fn rebuilt(mut self, maze: &Maze, with_first_steps: bool) -> Option<Self> {
        let half = maze.grid().len() * maze.grid().len().div_ceil(LINE);
        self.distances.clear();
        self.distances.resize(2 * half, Line([NO_WAY; LINE]));
        self.first_steps.resize(if with_first_steps { 2 * half } else { 0 }, Line([0; LINE]));
        let mut first_steps = self.first_steps.chunks_mut(half);
        let fits =
            Team::ALL.into_iter().zip(self.distances.chunks_mut(half)).all(|(team, distances)| {
                let first_steps = first_steps.next().unwrap_or_default();
                accelerated(
                    #[inline(always)]
                    || relax(maze, team, distances, first_steps),
                )
            });
        fits.then_some(self)
    }

    #[inline(always)]
    pub fn way(
        &self,
        maze: &Maze,
        team: Team,
        from: Spot,
        to: Spot,
        with_first_steps: bool,
    ) -> Way {
        let (line, lane) =
            (Self::start(maze, team, from) + maze.index(to) / LINE, maze.index(to) % LINE);
        let distance = self.distances[line].0[lane];
        let first_steps = match self.first_steps.get(line) {
            _ if !with_first_steps => 0,
            Some(known) => known.0[lane],
            None => self.steps_nearer(maze, team, from, to, distance),
        };
        Way(widened(distance) << 4 | u16::from(first_steps))
    }

    /// A bit for each step after which `to` is nearer than `distance`.
    #[inline(never)]
    fn steps_nearer(&self, maze: &Maze, team: Team, from: Spot, to: Spot, distance: u8) -> u8 {
        let (line, lane) = (maze.index(to) / LINE, maze.index(to) % LINE);
        let is_nearer =
            |way: Direction| self.row(maze, team, from.step(way))[line].0[lane] < distance;
        maze.exits(team, from).iter().map(|way| u8::from(is_nearer(way)) << way as u8).sum()
    }

    /// The distances from a spot.
    #[inline(always)]
    pub fn row(&self, maze: &Maze, team: Team, from: Spot) -> &[Line] {
        &self.distances[Self::start(maze, team, from)..][..maze.grid().len().div_ceil(LINE)]
    }

    /// Prefetches the front of a row, which is all of it in a maze of the usual size.
    #[inline(always)]
    pub fn prefetch(&self, maze: &Maze, team: Team, from: Spot, with_first_steps: bool) {
        let start = Self::start(maze, team, from);
        prefetch(self.distances.as_ptr().wrapping_add(start), 3 * LINE);
        if with_first_steps {
            prefetch(self.first_steps.as_ptr().wrapping_add(start), 3 * LINE);
        }
    }

    #[inline(always)]
    fn start(maze: &Maze, team: Team, from: Spot) -> usize {
        let cells = maze.grid().len();
        (team as usize * cells + maze.index(from)) * cells.div_ceil(LINE)
    }
}

/// Converts a distance from the table to that of a `Way`.
#[inline(always)]
pub(super) fn widened(distance: u8) -> u16 {
    if distance == NO_WAY { Way::NONE.distance() as u16 } else { distance.into() }
}

/// A cell's row is one step more than the least of its neighbours' rows. Sweeps to and fro bring that about
/// for all ends at once, which is many times quicker than a search from each cell. Returns whether all fit.
#[inline(always)]
fn relax(maze: &Maze, team: Team, rows: &mut [Line], first_steps: &mut [Line]) -> bool {
    let (cells, width) = (maze.grid().len(), maze.width());
    let len = cells.div_ceil(LINE);
    // A wall leads back to the cell itself.
    let mut neighbours = ArrayVec::<[u32; 4], MOST_CELLS>::new();
    for (index, spot) in maze.spots().enumerate() {
        rows[index * len + index / LINE].0[index % LINE] = 0;
        let beside = [index.wrapping_sub(width), index + 1, index + width, index.wrapping_sub(1)];
        let is_open = |way: usize| maze.exits(team, spot).contains(Direction::ALL[way]);
        neighbours
            .push(from_fn(|way| (if is_open(way) { beside[way] } else { index } * len) as u32));
    }
    // Distances are counted from 1 here, so that `NO_WAY` wraps round to 0.
    let mut longest = [0; LINE];
    for column in 0..len {
        let rows = &mut rows[column..];
        for sweep in 0.. {
            let mut changes = [0; LINE];
            for count in 0..cells {
                let index = if sweep % 2 == 0 { count } else { cells - 1 - count };
                let [a, b, c, d] = neighbours[index].map(|row| row as usize);
                let (a, b, c, d, old) =
                    (rows[a].0, rows[b].0, rows[c].0, rows[d].0, rows[index * len].0);
                for lane in 0..LINE {
                    let least = a[lane].min(b[lane]).min(c[lane].min(d[lane]));
                    let new = old[lane].min(least.saturating_add(1));
                    changes[lane] |= new ^ old[lane];
                    rows[index * len].0[lane] = new;
                }
            }
            if changes == [0; LINE] {
                break;
            }
        }
        for (index, neighbours) in neighbours.iter().enumerate() {
            let (own, mut steps) = (rows[index * len].0, [0; LINE]);
            for (way, &row) in neighbours.iter().enumerate() {
                let beyond = rows[row as usize].0;
                for lane in 0..LINE {
                    steps[lane] |= if beyond[lane] < own[lane] { 1 << way } else { 0 };
                }
            }
            for lane in 0..LINE {
                longest[lane] = own[lane].wrapping_add(1).max(longest[lane]);
            }
            if let Some(into) = first_steps.get_mut(column + index * len) {
                *into = Line(steps);
            }
        }
    }
    !longest.contains(&NO_WAY)
}
