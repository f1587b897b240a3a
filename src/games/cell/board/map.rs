use serde::{Deserialize, Serialize};

use super::exits::Exits;
use super::routes::Sums;
use super::terrain::Terrain;
use super::{Cell, Color};
use crate::core::error::{Error, Result, ensure, within};

/// A hexagon of coloured cells, and what can be worked out from it once for all games.
#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Map {
    pub(super) name: Option<String>,
    /// The enclosing square, row by row: a colour's index, or -1 off the board.
    grid: Vec<i8>,
    #[serde(skip)]
    width: usize,
    #[serde(skip)]
    cells: Vec<Cell>,
    #[serde(skip)]
    pub(super) exits: Exits,
    /// For each colour, a plane of the square with 1 on its cells.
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
        Self::for_one_game(grid).map(Self::with_sums)
    }

    /// Without the sums, which pay only where many games share them in the cache.
    pub(crate) fn for_one_game(grid: Vec<i8>) -> Result<Self> {
        let width = grid.len().isqrt();
        ensure!(
            width * width == grid.len() && width % 2 == 1,
            "a map is a square with an odd number of rows"
        );
        let side = within("the side of a map", width.div_ceil(2), 2..=Self::MAX_SIDE)?;
        let mut cells = Vec::with_capacity(3 * side * (side - 1) + 1);
        for (row, colors) in grid.chunks(width).enumerate() {
            for (col, &color) in colors.iter().enumerate() {
                let cell = Cell::new(row as i16, col as i16);
                if row.abs_diff(col) < side {
                    ensure!(
                        (0..6).contains(&color),
                        "{cell} is on the board: expected a colour from 0 to 5, not {color}"
                    );
                    cells.push(cell);
                } else {
                    ensure!(color == -1, "{cell} is off the board: expected -1, not {color}");
                }
            }
        }
        let (exits, terrain, sums) = Default::default();
        let planes = (0..6)
            .flat_map(|color| grid.iter().map(move |&cell| u8::from(cell == color)))
            .collect();
        let mut map = Self { name: None, grid, width, cells, planes, exits, terrain, sums };
        map.exits = Exits::survey(&map);
        map.terrain = Terrain::survey(&map);
        Ok(map)
    }

    pub(crate) fn with_sums(self) -> Self {
        Self { sums: Sums::new(&self.grid, self.width), ..self }
    }

    pub fn side(&self) -> usize {
        self.width.div_ceil(2)
    }

    /// The side of the enclosing square.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn grid(&self) -> &[i8] {
        &self.grid
    }

    pub fn cells(&self) -> &[Cell] {
        &self.cells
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
        cell.row as usize * self.width + cell.col as usize
    }

    /// `None` off the board.
    #[inline(always)]
    pub fn color(&self, cell: Cell) -> Option<Color> {
        let inside = (cell.row as usize) < self.width && (cell.col as usize) < self.width;
        inside.then(|| Color::ALL.get(self.grid[self.index(cell)] as usize).copied())?
    }

    /// The colour of a cell that is known to be on the board, as an index.
    #[inline(always)]
    pub(crate) fn toll(&self, cell: Cell) -> usize {
        self.grid[self.index(cell)] as usize
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.grid == other.grid
    }
}
