use serde::{Deserialize, Serialize};

use super::hexagon::Hexagon;
use super::routes::Sums;
use super::terrain::Terrain;
use super::{Cell, Color};
use crate::core::error::{Error, Result, ensure, within};

/// A hexagon of coloured cells, and what can be worked out from it once for all games.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Map {
    pub(super) name: Option<String>,
    /// The enclosing square, row by row: a colour's index, or -1 off the board.
    pub(super) grid: Vec<i8>,
    #[serde(skip)]
    pub(super) hexagon: Hexagon,
    /// The toll of each square, which is the colour that entering it costs. Rows have the hexagon's
    /// pitch, and a frame of off-board squares surrounds them.
    #[serde(skip)]
    pub(super) tolls: Vec<u8>,
    /// For each colour, a plane of the square with 1 on its cells. A map that serves one game has none.
    #[serde(skip)]
    planes: Vec<u8>,
    #[serde(skip)]
    terrain: Terrain,
    #[serde(skip)]
    pub(super) sums: Sums,
}

#[derive(Deserialize)]
struct Unchecked(Option<String>, Vec<i8>);

impl TryFrom<Unchecked> for Map {
    type Error = Error;

    fn try_from(Unchecked(name, grid): Unchecked) -> Result<Self> {
        Ok(Self { name, ..Self::new(grid)? })
    }
}

impl Map {
    pub const MAX_SIDE: usize = 256;

    /// `grid` is the enclosing square, row by row: colours 0 to 5, and -1 off the board.
    pub fn new(grid: Vec<i8>) -> Result<Self> {
        let width = grid.len().isqrt();
        ensure!(
            width * width == grid.len() && width % 2 == 1,
            "a map is a square with an odd number of rows"
        );
        let side = within("the side of a map", width.div_ceil(2), 2..=Self::MAX_SIDE)?;
        for (row, colors) in grid.chunks(width).enumerate() {
            for (col, &color) in colors.iter().enumerate() {
                let cell = Cell::new(row as i16, col as i16);
                if row.abs_diff(col) < side {
                    ensure!(
                        (0..6).contains(&color),
                        "{cell} is on the board: expected a colour from 0 to 5, not {color}"
                    );
                } else {
                    ensure!(color == -1, "{cell} is off the board: expected -1, not {color}");
                }
            }
        }
        let mut map = Self { grid, hexagon: Hexagon::of(side), ..Self::default() };
        map.survey();
        Ok(map.with_tables())
    }

    /// Derives the map's tables, except the planes and the sums, which pay only if many games share
    /// them in the cache.
    #[inline(always)]
    pub(super) fn survey(&mut self) {
        self.frame();
        self.planes.clear();
        (self.terrain, self.sums) = (Terrain::survey(self), Sums::default());
    }

    pub(super) fn with_tables(self) -> Self {
        let plane = |color| self.grid.iter().map(move |&cell| u8::from(cell == color));
        Self { planes: (0..6).flat_map(plane).collect(), sums: Sums::new(&self), ..self }
    }

    #[inline(always)]
    pub fn side(&self) -> usize {
        self.width().div_ceil(2)
    }

    /// The side of the enclosing square.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.hexagon.width
    }

    pub fn grid(&self) -> &[i8] {
        &self.grid
    }

    /// Writes what `convert` makes of the grid, padded with -1 below and to the right to `width`.
    #[inline(always)]
    pub(crate) fn write_grid<T: Copy>(
        &self,
        width: usize,
        into: &mut [T],
        convert: impl Fn(i8) -> T,
    ) {
        let copy = |into: &mut [T], colors: &[i8]| {
            into.iter_mut().zip(colors).for_each(|(value, &color)| *value = convert(color))
        };
        if self.width() == width {
            return copy(into, &self.grid);
        }
        into.fill(convert(-1));
        into.chunks_mut(width)
            .zip(self.grid.chunks(self.width()))
            .for_each(|(row, colors)| copy(row, colors));
    }

    pub fn cells(&self) -> &[Cell] {
        self.hexagon.cells
    }

    /// The index of each square's colour, and 7 off the board. `toll_index` finds a cell in it.
    #[inline(always)]
    pub(crate) fn tolls(&self) -> &[u8] {
        &self.tolls
    }

    pub(crate) fn planes(&self) -> &[u8] {
        &self.planes
    }

    pub(crate) fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Where a cell of the board lies in `grid`.
    #[inline(always)]
    pub(crate) fn index(&self, cell: Cell) -> usize {
        cell.row as usize * self.width() + cell.col as usize
    }

    /// `None` off the board.
    #[inline(always)]
    pub fn color(&self, cell: Cell) -> Option<Color> {
        let inside = (cell.row as usize) < self.width() && (cell.col as usize) < self.width();
        inside.then(|| Color::ALL.get(self.toll(cell)).copied())?
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.grid == other.grid
    }
}
