//! Random mazes that mirror top to bottom, so that neither team is favoured.

use crate::Board;
use crate::core::chance::{Chance, Stream};
use crate::core::error::{Result, within};
use crate::games::pacs::{ALL_WALLS, HOME_BITS};
use crate::games::pacs::{Direction, Maze, Spot};

/// The part of the walls that goes after the maze is connected.
const EXTRA_OPENINGS: f64 = 0.08;

struct Site {
    width: usize,
    height: usize,
    grid: Vec<u8>,
    /// A union-find forest of the cells, joined by ways that pass no home.
    parents: Vec<usize>,
}

impl Site {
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
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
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
                self.parents[root] = self.root(to);
            }
        }
    }
}

impl Maze {
    /// A connected maze with loops and no dead ends, white's homes in the top corners.
    pub fn generate(width: i64, height: i64, seed: u64) -> Result<Self> {
        let width = within("the width of a maze", width, 2..=Self::MAX_SIDE as i64)? as usize;
        let height = within("the height of a maze", height, 2..=Self::MAX_SIDE as i64)? as usize;
        let mut chance = Chance::new(seed, Stream::Board);
        let mut site = Site {
            width,
            height,
            grid: vec![ALL_WALLS; width * height],
            parents: (0..width * height).collect(),
        };
        for (team, row) in [(0, 0), (1, height - 1)] {
            for col in [0, width - 1] {
                site.grid[row * width + col] |= HOME_BITS[team];
            }
        }
        let mut walls = Vec::new();
        for (row, col) in
            (0..height.div_ceil(2)).flat_map(|row| (0..width).map(move |col| (row, col)))
        {
            walls.extend((col + 1 < width).then_some((Spot::new(row, col), Direction::East)));
            walls.extend((row < height / 2).then_some((Spot::new(row, col), Direction::South)));
        }
        chance.shuffle(&mut walls);
        for &(spot, direction) in &walls {
            let beyond = spot.step(direction);
            if site.is_home(spot) || site.is_home(beyond) || site.root(spot) != site.root(beyond) {
                site.open(spot, direction);
            }
        }
        for &(spot, direction) in &walls {
            if site.is_dead_end(spot)
                || site.is_dead_end(spot.step(direction))
                || chance.happens(EXTRA_OPENINGS)
            {
                site.open(spot, direction);
            }
        }
        Ok(Self::new(width, site.grid, |spot| spot.to_string())?
            .named(Some(format!("generated-{width}x{height}-{seed}"))))
    }
}
