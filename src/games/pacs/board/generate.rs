//! Random mazes that mirror top to bottom, so that neither team is favoured.

use std::fmt::Write;

use arrayvec::ArrayVec;

use crate::core::error::{Result, within};
use crate::core::rng::{Rng, Stream};
use crate::games::pacs::{ALL_WALLS, HOME_BITS};
use crate::games::pacs::{Direction, Maze, Spot};

/// The share of the remaining walls that is removed after the maze is connected.
const EXTRA_OPENINGS: f64 = 0.08;

const MOST_CELLS: usize = Maze::MAX_SIDE * Maze::MAX_SIDE;

struct Site<'a> {
    width: usize,
    height: usize,
    grid: &'a mut [u8],
    /// A union-find forest of the cells, joined by ways that pass no home.
    parents: &'a mut [u16],
}

impl Site<'_> {
    fn index(&self, spot: Spot) -> usize {
        usize::from(spot.row) * self.width + usize::from(spot.col)
    }

    fn is_home(&self, spot: Spot) -> bool {
        self.grid[self.index(spot)] > ALL_WALLS
    }

    fn is_dead_end(&self, spot: Spot) -> bool {
        (self.grid[self.index(spot)] & ALL_WALLS).count_ones() >= 3
    }

    fn root(&mut self, spot: Spot) -> usize {
        let mut index = self.index(spot);
        while usize::from(self.parents[index]) != index {
            self.parents[index] = self.parents[usize::from(self.parents[index])];
            index = self.parents[index].into();
        }
        index
    }

    /// Removes a wall and its mirror image.
    fn open(&mut self, spot: Spot, direction: Direction) {
        let mirrored = Spot::new(self.height - 1 - usize::from(spot.row), spot.col.into());
        let flipped = if direction == Direction::South { Direction::North } else { direction };
        for (from, direction) in [(spot, direction), (mirrored, flipped)] {
            let to = from.step(direction);
            let (near, far) = (self.index(from), self.index(to));
            self.grid[near] &= !(1 << direction as u8);
            self.grid[far] &= !(1 << direction.opposite() as u8);
            if !self.is_home(from) && !self.is_home(to) {
                let root = self.root(from);
                self.parents[root] = self.root(to) as u16;
            }
        }
    }
}

impl Maze {
    /// A connected maze with loops and no dead ends, white's homes in the top corners.
    pub fn generate(width: i64, height: i64, seed: u64) -> Result<Self> {
        let mut maze = Self::default();
        maze.build(checked(width, height)?, seed);
        Ok(maze)
    }

    pub(super) fn build(&mut self, [width, height]: [usize; 2], seed: u64) {
        let mut rng = Rng::new(seed, Stream::Board);
        let mut parents = ArrayVec::<_, MOST_CELLS>::new();
        parents.extend(0..(width * height) as u16);
        self.grid.clear();
        self.grid.resize(width * height, ALL_WALLS);
        let mut site = Site { width, height, grid: &mut self.grid, parents: &mut parents };
        for (team, row) in [(0, 0), (1, height - 1)] {
            for col in [0, width - 1] {
                site.grid[row * width + col] |= HOME_BITS[team];
            }
        }
        let mut walls = ArrayVec::<_, MOST_CELLS>::new();
        for (row, col) in
            (0..height.div_ceil(2)).flat_map(|row| (0..width).map(move |col| (row, col)))
        {
            walls.extend((col + 1 < width).then_some((Spot::new(row, col), Direction::East)));
            walls.extend((row < height / 2).then_some((Spot::new(row, col), Direction::South)));
        }
        rng.shuffle(&mut walls);
        for &(spot, direction) in &walls {
            let beyond = spot.step(direction);
            if site.is_home(spot) || site.is_home(beyond) || site.root(spot) != site.root(beyond) {
                site.open(spot, direction);
            }
        }
        for &(spot, direction) in &walls {
            if site.is_dead_end(spot)
                || site.is_dead_end(spot.step(direction))
                || rng.happens(EXTRA_OPENINGS)
            {
                site.open(spot, direction);
            }
        }
        self.width = width;
        self.survey();
        let name = self.name.get_or_insert_with(|| String::with_capacity(40));
        name.clear();
        _ = write!(name, "generated-{width}x{height}-{seed}");
    }
}

pub(super) fn checked(width: i64, height: i64) -> Result<[usize; 2]> {
    let sides = 2..=Maze::MAX_SIDE as i64;
    let width = within("the width of a maze", width, sides.clone())?;
    Ok([width, within("the height of a maze", height, sides)?].map(|side| side as usize))
}
