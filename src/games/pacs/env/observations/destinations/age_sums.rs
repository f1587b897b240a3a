//! How stale the cells are that a destination would bring into sight.

use arrayvec::ArrayVec;

use super::MOST_MOVES;
use crate::games::pacs::{Maze, Spot, View};

/// Running sums of the ages, over the rows that a diamond round any destination can reach. A run of cells
/// has the difference of two of them as its sum.
#[derive(Default)]
pub struct AgeSums {
    before: ArrayVec<u16, { Maze::MAX_SIDE.pow(2) + 1 }>,
    /// The index of the first cell that is counted.
    first: usize,
}

impl AgeSums {
    #[inline(always)]
    pub fn add_up(&mut self, view: View, ages: &[u8]) {
        let (row, width) = (usize::from(view.spot().row), view.maze().width());
        let reach = MOST_MOVES.min(view.moves_left().into()) + view.radius() as usize;
        self.first = row.saturating_sub(reach) * width;
        let end = view.maze().grid().len().min((row + reach + 1) * width);
        let mut sum = 0u16;
        self.before.push(0);
        for ages in ages.get(self.first..end).unwrap_or_default().chunks(64) {
            let mut sums = [0; 64];
            for (into, &age) in sums.iter_mut().zip(ages) {
                sum = sum.wrapping_add(age.into());
                *into = sum;
            }
            _ = self.before.try_extend_from_slice(&sums[..ages.len()]);
        }
    }

    #[inline(always)]
    pub fn in_sight(&self, view: View, ages: &[u8], from: Spot) -> u32 {
        let (maze, radius) = (view.maze(), view.radius() as usize);
        let (row, col, width) = (usize::from(from.row), usize::from(from.col), maze.width());
        let [north, east, south, west] = maze.rays(from).map(usize::from);
        let before = |cell: usize| self.before.get(cell - self.first).copied().unwrap_or(0);
        let run = |row: usize, west: usize, east: usize| {
            let (start, end) = (col.saturating_sub(west), width.min(col + east + 1));
            u32::from(before(row * width + end).wrapping_sub(before(row * width + start)))
        };
        let mut sum = run(row, radius.max(west), radius.max(east));
        for rows in 1..=radius.min(maze.height()) {
            let half = radius - rows;
            sum += if rows <= row { run(row - rows, half, half) } else { 0 };
            sum += if row + rows < maze.height() { run(row + rows, half, half) } else { 0 };
        }
        let age = |row: usize| ages.get(row * width + col).copied().map_or(0, u32::from);
        for rows in radius + 1..north + 1 {
            sum += age(row - rows);
        }
        for rows in radius + 1..south + 1 {
            sum += age(row + rows);
        }
        sum
    }
}
