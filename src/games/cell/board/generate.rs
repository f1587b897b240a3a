//! Random maps, of kinds that each ask for a different way of playing.

use crate::core::chance::{Chance, Stream};
use crate::core::error::{Result, within};
use crate::core::named;
use crate::games::cell::{Cell, Map};
use crate::{Board, Generator, Options};

named! {
    Kind "the kind of a map" {
        /// Any route is affordable.
        Mixed "mixed",
        /// Only one colour pays for walking, whatever its rate.
        Single "single",
        /// Walking along a band drains a colour, and crossing bands does not.
        Stripes "stripes",
        /// Reaching the centre costs a little of everything.
        Rings "rings",
        /// The hub touches every colour, the rim only one at a time.
        Wedges "wedges",
        /// Reserves must follow the next walk.
        Blobs "blobs",
        /// One colour parts the inside from the outside.
        Moat "moat",
        /// Pockets ringed by a rare colour: a marble to get in, and one to get out.
        Traps "traps",
    }
}

impl Map {
    /// Without a kind, the seed picks one.
    pub(super) fn painter(kind: Option<&str>, options: &mut Options) -> Result<Generator<Self>> {
        let (kind, side) = (kind.map(str::parse).transpose()?, options.take("side", 8)?);
        let by_seed = |seed| Kind::ALL[(seed % Kind::ALL.len() as u64) as usize];
        Ok(Box::new(move |seed| Self::paint(kind.unwrap_or(by_seed(seed)), side, seed)))
    }

    pub fn generate(kind: Kind, side: i64, seed: u64) -> Result<Self> {
        Self::paint(kind, side, seed).map(Self::with_sums)
    }

    fn paint(kind: Kind, side: i64, seed: u64) -> Result<Self> {
        let side = within("the side of a map", side, 2..=Self::MAX_SIDE as i64)? as i16;
        let mut chance = Chance::new(seed, Stream::Board);
        let mut colors = [0, 1, 2, 3, 4, 5];
        chance.shuffle(&mut colors);
        let (width, centre) = (2 * side - 1, Cell::new(side - 1, side - 1));
        let (band, axis) = (1 + chance.below(2) as i16, chance.below(3));
        let hub = Cell::new(
            centre.row + chance.below(3) as i16 - 1,
            centre.col + chance.below(3) as i16 - 1,
        );
        // One site in each block of this size, so that a cell need only look at the blocks around it.
        let block = if kind == Kind::Traps { 5 } else { 4 };
        let salt = chance.bits();
        let site = |row: i16, col: i16| {
            let mut local =
                Chance::new(salt ^ (row as u16 as u64) << 16 ^ col as u16 as u64, Stream::Board);
            let mut within_block = |start: i16| start * block + local.below(block as usize) as i16;
            (Cell::new(within_block(row), within_block(col)), local.below(6))
        };
        // A ring of blocks lies outside the board.
        let blocks = if matches!(kind, Kind::Blobs | Kind::Traps) { width / block + 3 } else { 0 };
        let sites: Vec<_> = (0..blocks * blocks)
            .map(|index| site(index / blocks - 1, index % blocks - 1))
            .collect();
        let nearest_site = |cell: Cell| {
            let corner = cell.row / block * blocks + cell.col / block;
            let around =
                (0..9).map(|index| sites[(corner + index / 3 * blocks + index % 3) as usize]);
            around.map(|(site, shade)| (cell.distance(site), shade)).min().unwrap_or_default()
        };
        let mut shade = |cell: Cell| match kind {
            Kind::Mixed => chance.below(6),
            Kind::Single => 0,
            Kind::Stripes => {
                ([cell.row, cell.col, cell.row - cell.col + side][axis] / band) as usize
            }
            Kind::Rings => (cell.distance(hub) as i16 / band) as usize,
            Kind::Wedges => super::routes::heading(hub, cell) as usize,
            Kind::Blobs => nearest_site(cell).1,
            Kind::Moat if (0..=band).contains(&(cell.distance(centre) as i16 - side / 3 - 1)) => 0,
            Kind::Traps if nearest_site(cell).0 == 1 => 0,
            Kind::Moat | Kind::Traps => 1 + chance.below(5),
        };
        let squares = (0..width).flat_map(|row| (0..width).map(move |col| Cell::new(row, col)));
        let grid = squares
            .map(
                |cell| {
                    if (cell.row - cell.col).abs() < side { colors[shade(cell) % 6] } else { -1 }
                },
            )
            .collect();
        Ok(Self::for_one_game(grid)?.named(Some(format!("{kind}-{side}-{seed}"))))
    }
}
