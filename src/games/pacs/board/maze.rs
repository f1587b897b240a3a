use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::routes::Routes;
use super::{Direction, Directions, Spot, Team, file, generate};
use crate::core::boards::shipped;
use crate::core::error::{Error, Result, ensure};
use crate::core::processor::prefetch;
use crate::{Board, Generator, Options};

/// How far a window reaches, and so how thick the frame round a maze is.
pub(crate) const WINDOW_RADIUS: usize = 4;
/// What a square's byte holds, above a bit for a wall in each direction.
pub(crate) const HOME_BITS: [u8; 2] = [1 << 4, 1 << 5];
pub(crate) const ALL_WALLS: u8 = 0b1111;

/// What is looked up at every move.
#[derive(Clone, Copy, Debug, Default)]
struct Square {
    /// Open cells in a straight line, in each direction.
    rays: [u8; 4],
    /// Where each team may step.
    exits: [Directions; 2],
    home: Option<Team>,
}

/// A labyrinth, and what can be worked out from it once for all games.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Maze {
    pub(super) name: Option<String>,
    pub(super) width: usize,
    height: usize,
    pub(super) grid: Vec<u8>,
    framed: Vec<u8>,
    squares: Vec<Square>,
    homes: [Vec<Spot>; 2],
    ground: Vec<Spot>,
    pub(super) routes: Routes,
}

impl Serialize for Maze {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.name, self.to_text()).serialize(serializer)
    }
}

#[derive(Deserialize)]
struct Unchecked(Option<String>, String);

impl TryFrom<Unchecked> for Maze {
    type Error = Error;

    fn try_from(Unchecked(name, text): Unchecked) -> Result<Self> {
        Ok(Self { name, ..Self::parse(&text)? })
    }
}

impl Board for Maze {
    const NOUN: &str = "maze";
    const SHIPPED: &[(&str, &str)] = shipped!("pacs": "orchard", "courtyard", "cloister", "warren");

    fn parse(text: &str) -> Result<Self> {
        file::parse(text)
    }

    fn to_text(&self) -> String {
        file::write(&self.grid, self.width)
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn named(self, name: Option<String>) -> Self {
        Self { name, ..self }
    }

    fn generator(kind: Option<&str>, options: &mut Options) -> Result<Generator<Self>> {
        ensure!(kind.is_none(), "mazes have no kinds: expected train, test, width=N or height=N");
        let (width, height) = (options.take("width", 15)?, options.take("height", 11)?);
        let size = generate::checked(width, height)?;
        Ok(Box::new(move |seed, maze| {
            maze.routes.is_own = true;
            maze.build(size, seed);
        }))
    }

    fn slimmed(self: &Arc<Self>) -> Arc<Self> {
        let copy = Self::new(self.width, self.grid.clone(), |spot| spot.to_string());
        copy.map_or_else(|_| Arc::clone(self), |maze| Arc::new(maze.named(self.name.clone())))
    }

    fn heap_bytes(&self) -> usize {
        16 * self.grid.len() + self.route_bytes()
    }
}

impl Maze {
    pub const MAX_SIDE: usize = 128;

    /// `grid` must have walls all round. `place` tells where a cell stands in the file, for errors.
    pub(crate) fn new(width: usize, grid: Vec<u8>, place: impl Fn(Spot) -> String) -> Result<Self> {
        let mut maze = Self { width, grid, ..Self::default() };
        maze.survey();
        for team in Team::ALL {
            let letter = file::HOME_LETTERS[team as usize];
            ensure!(
                !maze.homes(team).is_empty(),
                "{}: expected a home of {team} ({letter}) somewhere from here on",
                place(Spot::default())
            );
        }
        let reached = Team::ALL.map(|team| maze.reachable(team));
        let teams_meet =
            maze.ground.iter().any(|&spot| reached.iter().all(|cells| cells[maze.index(spot)]));
        for team in Team::ALL {
            for &spot in
                maze.ground.iter().filter(|&&spot| !reached[team as usize][maze.index(spot)])
            {
                ensure!(
                    teams_meet && maze.links_homes(team.other(), spot),
                    "{}: {team} cannot reach this cell without passing a wall or the other's home",
                    place(spot)
                );
            }
        }
        Ok(maze)
    }

    /// Derives all other fields from `grid` and `width`, and reuses their memory.
    pub(super) fn survey(&mut self) {
        self.height = self.grid.len() / self.width;
        // A spare line at the end lets the last one be read in a whole vector.
        let outer = self.width + 2 * WINDOW_RADIUS;
        self.framed.clear();
        self.framed.resize(outer * (self.height + 2 * WINDOW_RADIUS + 1), ALL_WALLS);
        for (line, row) in
            self.framed.chunks_mut(outer).skip(WINDOW_RADIUS).zip(self.grid.chunks(self.width))
        {
            line[WINDOW_RADIUS..][..self.width].copy_from_slice(row);
        }
        self.squares.clear();
        self.ground.clear();
        self.homes.iter_mut().for_each(Vec::clear);
        for spot in self.spots() {
            let square = self.square(spot);
            self.squares.push(square);
            square.home.map_or(&mut self.ground, |team| &mut self.homes[team as usize]).push(spot);
        }
        self.renew_routes();
    }

    fn square(&self, spot: Spot) -> Square {
        let byte = |spot: Spot| self.grid[self.index(spot)];
        let home = |spot: Spot| {
            Team::ALL.into_iter().find(|&team| byte(spot) & HOME_BITS[team as usize] != 0)
        };
        let rays = Direction::ALL.map(|direction| {
            let beyond = |&from: &Spot| {
                (byte(from) >> direction as u8 & 1 == 0).then(|| from.step(direction))
            };
            std::iter::successors(Some(spot), beyond).count() as u8 - 1
        });
        let exits = Team::ALL.map(|team| {
            let is_exit = |&way: &Direction| {
                rays[way as usize] > 0 && home(spot.step(way)) != Some(team.other())
            };
            Directions(Direction::ALL.into_iter().filter(is_exit).map(|way| 1 << way as u8).sum())
        });
        Square { rays, exits, home: home(spot) }
    }

    fn reachable(&self, team: Team) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.grid.len()], self.homes(team).to_vec());
        while let Some(spot) = pending.pop() {
            if !std::mem::replace(&mut reached[self.index(spot)], true) {
                pending.extend(self.exits(team, spot).iter().map(|direction| spot.step(direction)));
            }
        }
        reached
    }

    /// Whether the cell lies in a straight passage between two homes of a team. The classic
    /// example of a maze has one that only white can enter, so such a passage is allowed.
    fn links_homes(&self, team: Team, spot: Spot) -> bool {
        let ends_at_home = |direction: Direction| {
            let ray = std::iter::successors(Some(spot), |from| Some(from.step(direction)));
            ray.take(1 + usize::from(self.rays(spot)[direction as usize]))
                .any(|cell| self.home(cell) == Some(team))
        };
        [Direction::North, Direction::East]
            .into_iter()
            .any(|way| ends_at_home(way) && ends_at_home(way.opposite()))
    }

    #[inline(always)]
    pub(crate) fn prefetch_squares(&self) {
        prefetch(self.squares.as_ptr(), size_of_val(&self.squares[..]).min(20 * 64));
        self.homes.iter().for_each(|homes| prefetch(homes.as_ptr(), 1));
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn grid(&self) -> &[u8] {
        &self.grid
    }

    /// The grid amid solid cells, so that every window lies within it, and its width.
    #[inline(always)]
    pub(crate) fn framed(&self) -> (&[u8], usize) {
        (&self.framed, self.width + 2 * WINDOW_RADIUS)
    }

    pub fn spots(&self) -> impl Iterator<Item = Spot> + Clone + use<> {
        let width = self.width;
        (0..self.height()).flat_map(move |row| (0..width).map(move |col| Spot::new(row, col)))
    }

    #[inline(always)]
    pub fn contains(&self, spot: Spot) -> bool {
        usize::from(spot.col) < self.width && self.index(spot) < self.grid.len()
    }

    #[inline(always)]
    pub(crate) fn index(&self, spot: Spot) -> usize {
        usize::from(spot.row) * self.width + usize::from(spot.col)
    }

    #[inline(always)]
    pub fn home(&self, spot: Spot) -> Option<Team> {
        self.squares[self.index(spot)].home
    }

    pub fn homes(&self, team: Team) -> &[Spot] {
        &self.homes[team as usize]
    }

    /// The cells that are no home.
    pub fn ground(&self) -> &[Spot] {
        &self.ground
    }

    /// How many cells lie in a straight line before a wall, in each direction.
    #[inline(always)]
    pub fn rays(&self, spot: Spot) -> [u8; 4] {
        self.squares[self.index(spot)].rays
    }

    /// The steps that neither a wall nor the other team's home forbids.
    #[inline(always)]
    pub fn exits(&self, team: Team, spot: Spot) -> Directions {
        self.squares[self.index(spot)].exits[team as usize]
    }
}

impl PartialEq for Maze {
    fn eq(&self, other: &Self) -> bool {
        (self.width, &self.grid) == (other.width, &other.grid)
    }
}
