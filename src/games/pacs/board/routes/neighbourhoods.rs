//! For each cell of a maze without a table, the cells that are near enough to pull on it.

use super::{PULL_RANGE, pull};
use crate::games::pacs::{Maze, Spot, Team};

const SIDE: usize = 2 * PULL_RANGE as usize + 1;

#[derive(Debug, Default)]
pub(super) struct Neighbourhoods {
    /// A neighbour's index less that of the cell, above four bits for its distance.
    neighbours: Vec<i16>,
    /// By team and cell, where its neighbours start.
    starts: Vec<u32>,
}

impl Neighbourhoods {
    /// The typical memory for each cell of a generated maze.
    pub const USUAL_BYTES: usize = 400;

    pub fn rebuilt(mut self, maze: &Maze) -> Self {
        self.neighbours.clear();
        self.starts.clear();
        self.starts.push(0);
        for (team, from) in
            Team::ALL.into_iter().flat_map(|team| maze.spots().map(move |from| (team, from)))
        {
            let mut seen = [[false; SIDE]; SIDE];
            let offset = |to: u8, from: u8| usize::from(to) + SIDE / 2 - usize::from(from);
            maze.flood(team, &[from], |spot, distance| {
                let seen = &mut seen[offset(spot.row, from.row)][offset(spot.col, from.col)];
                let is_new = !std::mem::replace(seen, true);
                if is_new {
                    let shift = maze.index(spot) as i16 - maze.index(from) as i16;
                    self.neighbours.push(shift << 4 | distance as i16);
                }
                is_new && distance + 1 < PULL_RANGE
            });
            self.starts.push(self.neighbours.len() as u32);
        }
        self
    }

    pub fn pull_on(&self, maze: &Maze, team: Team, from: Spot, weights: &[u8]) -> u32 {
        let (cell, pulls) =
            (maze.index(from), std::array::from_fn::<_, 16, _>(|at| pull(at as u16)));
        let starts = &self.starts[team as usize * maze.grid().len() + cell..];
        let pulled = |&neighbour: &i16| {
            let weight = weights.get(cell.wrapping_add_signed((neighbour >> 4).into()));
            weight
                .map_or(0, |&weight| u32::from(weight) * u32::from(pulls[neighbour as usize % 16]))
        };
        self.neighbours[starts[0] as usize..starts[1] as usize].iter().map(pulled).sum()
    }
}
