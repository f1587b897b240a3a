use std::hint::select_unpredictable;
use std::ops::Range;

use wide::i16x8;

use crate::games::pacs::{Maze, Spot, set_bits};

/// The bits below each column. Looking one up is quicker than shifting 128 bits.
static BELOW: [u128; Maze::MAX_SIDE + 1] = {
    let (mut masks, mut col) = ([0; Maze::MAX_SIDE + 1], 0);
    while col < Maze::MAX_SIDE {
        masks[col + 1] = masks[col] << 1 | 1;
        col += 1;
    }
    masks
};

/// The cells that a player sees: four rays, and a diamond through walls.
#[derive(Clone, Copy)]
pub(crate) struct Sight {
    row: i32,
    col: i32,
    /// The lengths of the rays to the north, east, south and west. With -1, as for the radius, not even
    /// the centre is seen.
    rays: [i32; 4],
    radius: i32,
}

impl Sight {
    pub const BLIND: Self = Self { row: 0, col: 0, rays: [-1; 4], radius: -1 };

    #[inline(always)]
    pub fn new(maze: &Maze, spot: Spot, radius: i32) -> Self {
        Self {
            row: spot.row.into(),
            col: spot.col.into(),
            rays: maze.rays(spot).map(i32::from),
            radius,
        }
    }

    #[inline(always)]
    pub fn covers(&self, spot: Spot) -> bool {
        let (rows, cols) = (i32::from(spot.row) - self.row, i32::from(spot.col) - self.col);
        let [north, east, south, west] = self.rays;
        (rows.abs() + cols.abs() <= self.radius)
            | (rows == 0) & (-west <= cols) & (cols <= east)
            | (cols == 0) & (-north <= rows) & (rows <= south)
    }

    /// `covers` for eight spots.
    #[inline(always)]
    pub fn covers_each(&self, rows: i16x8, cols: i16x8) -> i16x8 {
        let (rows, cols) = (rows - self.row as i16, cols - self.col as i16);
        let beyond = |steps: i16x8, most: i32| steps.simd_gt(i16x8::splat(most as i16));
        let ([north, east, south, west], along) =
            (self.rays, |steps: i16x8| steps.simd_eq(i16x8::ZERO));
        !beyond(rows.abs() + cols.abs(), self.radius)
            | along(rows) & !(beyond(cols, east) | beyond(-cols, west))
            | along(cols) & !(beyond(rows, south) | beyond(-rows, north))
    }

    /// The rows of a maze of this height in which something is in sight.
    #[inline(always)]
    pub fn rows(&self, height: usize) -> Range<usize> {
        let [north, _, south, _] = self.rays;
        (self.row - north.max(self.radius)).max(0) as usize
            ..height.min((self.row + south.max(self.radius) + 1) as usize)
    }

    /// The lengths of the rays, and the radius of the diamond.
    #[inline(always)]
    pub fn shape(&self) -> ([i32; 4], i32) {
        (self.rays, self.radius)
    }

    /// How far the player sees to the west and the east, `rows` rows below its own. -1 means not at
    /// all.
    #[inline(always)]
    fn reach(&self, rows: i32) -> (i32, i32) {
        let [north, east, south, west] = self.rays;
        let on_ray = i32::from((-north <= rows) & (rows <= south)) - 1;
        let reach = (self.radius - rows.abs()).max(on_ray);
        select_unpredictable(rows == 0, (reach.max(west), reach.max(east)), (reach, reach))
    }

    /// The columns in sight in one of `rows`, which are always side by side. They may pass the right edge.
    #[inline(always)]
    pub fn cols(&self, row: usize) -> Range<usize> {
        let (west, east) = self.reach(row as i32 - self.row);
        (self.col - west).max(0) as usize..Maze::MAX_SIDE.min((self.col + east + 1) as usize)
    }

    /// The indices of the cells in sight, row by row.
    #[inline(always)]
    pub fn runs(self, maze: &Maze) -> impl Iterator<Item = Range<usize>> + use<> {
        let width = maze.width();
        self.rows(maze.height()).map(move |row| {
            let cols = self.cols(row);
            row * width + cols.start..row * width + cols.end.min(width)
        })
    }

    /// Calls `visit` with each spot in sight whose bit is set.
    #[inline(always)]
    pub fn scan(&self, layer: &[u128], mut visit: impl FnMut(Spot)) {
        // Most rows are empty.
        let rows = self.rows(layer.len());
        let mut filled =
            rows.clone().rev().fold(0u128, |bits, row| bits << 1 | u128::from(layer[row] != 0));
        while filled != 0 {
            let row = rows.start + filled.trailing_zeros() as usize;
            filled &= filled - 1;
            let cols = self.cols(row);
            let bits = layer[row] & BELOW[cols.end] & !BELOW[cols.start];
            set_bits(bits).for_each(|col| visit(Spot::new(row, col)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_finds_the_covered_cells() {
        let maze = Maze::generate(128, 9, 0).unwrap();
        let sights = maze
            .spots()
            .step_by(5)
            .flat_map(|spot| [0, 3, 254].map(|radius| Sight::new(&maze, spot, radius)));
        for sight in sights.chain([Sight::BLIND]) {
            let mut scanned = Vec::new();
            sight.scan(&[u128::MAX; 9], |spot| scanned.push(spot));
            assert_eq!(
                scanned,
                maze.spots().filter(|&spot| sight.covers(spot)).collect::<Vec<_>>()
            );
        }
    }
}
