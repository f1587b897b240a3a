//! Random maps, of kinds that each ask for a different way of playing.

use std::fmt::Write;

use super::hexagon::Hexagon;
use crate::core::error::{Result, within};
use crate::core::named;
use crate::core::processor::accelerated;
use crate::core::rng::{Rng, Stream};
use crate::games::cell::{Cell, Map};
use crate::{Generator, Options};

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
        let (kind, side) = (kind.map(str::parse).transpose()?, checked(options.take("side", 8)?)?);
        let by_seed = |seed| Kind::ALL[(seed % Kind::ALL.len() as u64) as usize];
        Ok(Box::new(move |seed, map| {
            accelerated(
                #[inline(always)]
                || map.paint(kind.unwrap_or(by_seed(seed)), side, seed),
            )
        }))
    }

    pub fn generate(kind: Kind, side: i64, seed: u64) -> Result<Self> {
        let mut map = Self::default();
        map.paint(kind, checked(side)?, seed);
        Ok(map.with_tables())
    }

    #[inline(always)]
    fn paint(&mut self, kind: Kind, side: i16, seed: u64) {
        self.hexagon = Hexagon::of(side as usize);
        self.grid.clear();
        self.grid.resize(self.width() * self.width(), -1);
        let mut rng = Rng::new(seed, Stream::Board);
        let mut colors = [0, 1, 2, 3, 4, 5];
        rng.shuffle(&mut colors);
        let (width, centre) = (self.width(), Cell::new(side - 1, side - 1));
        let (band, axis) = (1 + rng.below(2) as i16, rng.below(3));
        let hub =
            Cell::new(centre.row + rng.below(3) as i16 - 1, centre.col + rng.below(3) as i16 - 1);
        let salt = rng.bits();
        if let Kind::Blobs | Kind::Traps = kind {
            self.note_nearest_sites(if kind == Kind::Traps { 5 } else { 4 }, salt);
        }
        for &cell in self.hexagon.cells {
            let square = &mut self.grid[cell.row as usize * width + cell.col as usize];
            let shade = match kind {
                Kind::Mixed => rng.below(6),
                Kind::Single => 0,
                Kind::Stripes => {
                    ([cell.row, cell.col, cell.row - cell.col + side][axis] >> (band - 1)) as usize
                }
                Kind::Rings => (cell.distance(hub) >> (band - 1)) as usize,
                Kind::Wedges => super::routes::heading(hub, cell) as usize,
                Kind::Blobs => *square as usize % 8,
                Kind::Moat
                    if (0..=band).contains(&(cell.distance(centre) as i16 - side / 3 - 1)) =>
                {
                    0
                }
                Kind::Traps if *square / 8 == 1 => 0,
                Kind::Moat | Kind::Traps => 1 + rng.below(5),
            };
            *square = colors[shade % 6];
        }
        self.survey();
        let name = self.name.get_or_insert_with(|| String::with_capacity(32));
        name.clear();
        _ = write!(name, "{kind}-{side}-{seed}");
    }

    /// Leaves in each cell's square the distance to its nearest site, above three bits for that site's
    /// shade. There is one site in each block, so a cell need only look at the nine blocks round it.
    #[inline(always)]
    fn note_nearest_sites(&mut self, block: i16, salt: u64) {
        let (side, width) = (self.side() as i16, self.width() as i16);
        let site = |row: i16, col: i16| {
            let mut local =
                Rng::new(salt ^ (row as u16 as u64) << 16 ^ col as u16 as u64, Stream::Board);
            let mut within_block = |start: i16| start * block + local.below(block as usize) as i16;
            (Cell::new(within_block(row), within_block(col)), local.below(6) as u32)
        };
        let span = |index: i16| index * block..width.min((index + 1) * block);
        for block_row in 0..=(width - 1) / block {
            let column = |col: i16| [-1, 0, 1].map(|rows| site(block_row + rows, col));
            let mut around = [[Default::default(); 3], column(-1), column(0)];
            for block_col in 0..=(width - 1) / block {
                around = [around[1], around[2], column(block_col + 1)];
                for row in span(block_row) {
                    for col in span(block_col).filter(|col| (row - col).abs() < side) {
                        let cell = Cell::new(row, col);
                        let keys = around
                            .as_flattened()
                            .iter()
                            .map(|&(site, shade)| cell.distance(site) << 3 | shade);
                        let index = self.index(cell);
                        self.grid[index] = keys.fold(u32::MAX, u32::min) as i8;
                    }
                }
            }
        }
    }
}

fn checked(side: i64) -> Result<i16> {
    Ok(within("the side of a map", side, 2..=Map::MAX_SIDE as i64)? as i16)
}
