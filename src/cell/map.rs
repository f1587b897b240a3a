use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::handful::Handful;
use super::routes::Sums;
use super::terrain::Terrain;
use super::{Cell, Color, Direction, Moves, Sack, map_file};
use crate::error::{Error, Result, ensure, within};
use crate::text::{load_board, shipped};

/// A hexagon of coloured cells, and what can be worked out from it once for all games.
#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Map {
    name: Option<String>,
    /// The enclosing square, row by row: a colour's index, or -1 off the board.
    grid: Vec<i8>,
    #[serde(skip)]
    width: usize,
    #[serde(skip)]
    cells: Vec<Cell>,
    /// For each square, a byte for each direction with the bit of that neighbour's colour.
    #[serde(skip)]
    exits: Vec<u64>,
    /// The same with the index of the colour.
    #[serde(skip)]
    tolls: Vec<[u8; 8]>,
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
    pub const SHIPPED: &[(&str, &str)] = shipped!("cell": "meadow", "pond", "ribbons", "pinwheel", "desert", "onion", "castle", "burrows", "patchwork", "crossroads", "hive", "steppe");

    /// `grid` is the enclosing square, row by row: colours 0 to 5, and -1 off the board.
    pub fn new(grid: Vec<i8>) -> Result<Self> {
        Self::for_one_game(grid).map(Self::with_sums)
    }

    /// Without the sums, which pay only where many games share them in the cache.
    pub(super) fn for_one_game(grid: Vec<i8>) -> Result<Self> {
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
        let (exits, tolls, terrain, sums) = Default::default();
        let planes = (0..6)
            .flat_map(|color| grid.iter().map(move |&cell| u8::from(cell == color)))
            .collect();
        let mut map = Self { name: None, grid, width, cells, planes, exits, tolls, terrain, sums };
        let mut exits = vec![0; width * width];
        for &cell in &map.cells {
            let bit =
                |direction| map.color(cell.step(direction)).map_or(0, |color| 1 << color as u8);
            exits[map.index(cell)] = Direction::ALL
                .into_iter()
                .rev()
                .fold(0, |bytes, direction| bytes << 8 | bit(direction));
        }
        let indices = |bits: u64| bits.to_le_bytes().map(|bit| bit.trailing_zeros().min(7) as u8);
        map.tolls = exits.iter().copied().map(indices).collect();
        map.exits = exits;
        map.terrain = Terrain::survey(&map);
        Ok(map)
    }

    pub(super) fn with_sums(self) -> Self {
        Self { sums: Sums::new(&self.grid, self.width), ..self }
    }

    /// A shipped map by name, or a map file.
    pub fn load(source: impl AsRef<Path>) -> Result<Arc<Self>> {
        load_board("map", source.as_ref(), Self::SHIPPED, |text, name| {
            Ok(Arc::new(Self::parse(text)?.named(name)))
        })
    }

    pub fn parse(text: &str) -> Result<Self> {
        Self::new(map_file::parse(text)?)
    }

    pub fn to_text(&self) -> String {
        map_file::write(&self.grid, self.width)
    }

    pub fn named(self, name: String) -> Self {
        Self { name: Some(name), ..self }
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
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

    pub(super) fn planes(&self) -> &[u8] {
        &self.planes
    }

    pub(super) fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Where a cell of the board lies in `grid`.
    #[inline(always)]
    pub(super) fn index(&self, cell: Cell) -> usize {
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
    pub(super) fn toll(&self, cell: Cell) -> usize {
        self.grid[self.index(cell)] as usize
    }

    /// The colour of each neighbour of a cell of the board, as an index: 7 where there is none.
    #[inline(always)]
    pub(super) fn tolls_around(&self, cell: Cell) -> [usize; 6] {
        let tolls = &self.tolls[self.index(cell)];
        std::array::from_fn(|direction| usize::from(tolls[direction] & 7))
    }

    /// The steps from a cell of the board that `sack` can pay for.
    #[inline(always)]
    pub fn legal_moves(&self, cell: Cell, sack: &Sack) -> Moves {
        self.payable_moves(cell, Handful::of(sack))
    }

    #[inline(always)]
    pub(super) fn payable_moves(&self, cell: Cell, marbles: Handful) -> Moves {
        const BYTES: u64 = 0x0101_0101_0101;
        let payable = self.exits[self.index(cell)] & (u64::from(marbles.colors()) * BYTES);
        // Carry each non-zero byte into its top bit, then gather those bits with one multiplication.
        let flags = (payable + 0x7f * BYTES) >> 7 & BYTES;
        Moves((flags.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8)
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.grid == other.grid
    }
}
