//! The ways between all pairs of cells. It is the quickest to read, but grows with the square of the cells.

use std::array::from_fn;

use arrayvec::ArrayVec;

use super::{LANES, Way};
use crate::core::processor::accelerated;
use crate::games::pacs::{Direction, Maze, Spot, Team};

/// The table of a maze with this many cells takes 4 MiB.
pub(super) const MOST_CELLS: usize = 1024;

/// By team, start and end. Each row is padded to whole vectors.
#[derive(Debug, Default)]
pub(super) struct Table(Vec<[Way; LANES]>);

impl Table {
    pub fn bytes(cells: usize) -> usize {
        2 * cells * cells.next_multiple_of(LANES) * size_of::<Way>()
    }

    pub fn rebuilt(mut self, maze: &Maze) -> Self {
        let half = maze.grid().len() * maze.grid().len().div_ceil(LANES);
        self.0.clear();
        self.0.resize(2 * half, [Way::NONE; LANES]);
        for (team, rows) in Team::ALL.into_iter().zip(self.0.chunks_mut(half)) {
            accelerated(
                #[inline(always)]
                || relax(maze, team, rows),
            );
        }
        self
    }

    #[inline(always)]
    pub fn way(&self, maze: &Maze, team: Team, from: Spot, to: Spot) -> Way {
        self.0.as_flattened()[Self::start(maze, team, from) * LANES + maze.index(to)]
    }

    #[inline(always)]
    pub fn row(&self, maze: &Maze, team: Team, from: Spot) -> &[[Way; LANES]] {
        &self.0[Self::start(maze, team, from)..][..maze.grid().len().div_ceil(LANES)]
    }

    #[inline(always)]
    fn start(maze: &Maze, team: Team, from: Spot) -> usize {
        let cells = maze.grid().len();
        (team as usize * cells + maze.index(from)) * cells.div_ceil(LANES)
    }
}

/// A cell's row is one step more than the least of its neighbours' rows. Sweeps to and fro bring
/// that about for all ends at once, which is many times quicker than a search from each cell.
#[inline(always)]
fn relax(maze: &Maze, team: Team, rows: &mut [[Way; LANES]]) {
    let (cells, width) = (maze.grid().len(), maze.width());
    let len = cells.div_ceil(LANES);
    // A wall leads back to the cell itself.
    let mut neighbours = ArrayVec::<[u32; 4], MOST_CELLS>::new();
    for (index, spot) in maze.spots().enumerate() {
        rows[index * len + index / LANES][index % LANES] = Way(0);
        let beside = [index.wrapping_sub(width), index + 1, index + width, index.wrapping_sub(1)];
        let is_open = |way: usize| maze.exits(team, spot).contains(Direction::ALL[way]);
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
