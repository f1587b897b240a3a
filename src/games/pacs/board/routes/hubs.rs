//! Distances by hub labels, whose size grows with a maze's side and not with its cells.
//!
//! The maze is halved again and again, as in nested dissection. Each opening in a cut has a hub, and a
//! cell's label holds its distance to each hub of each region that it lies in. A shortest way crosses the
//! cut of the smallest region that holds it, so it passes a hub that is in the labels of both its ends.

use wide::{u16x8, u16x16};

use crate::games::pacs::{Direction, Maze, Spot, Team};

/// Labels are compared in vectors of this many distances.
const LANES: usize = 16;
/// The bits of a Morton code, and so the number of nested cuts.
const LEVELS: usize = 2 * Maze::MAX_SIDE.ilog2() as usize;

/// A slice of this table is a mask that hides all lanes from some lane on.
static HIDING: [u16; 2 * LANES] = {
    let (mut masks, mut lane) = ([u16::MAX; 2 * LANES], 0);
    while lane < LANES {
        masks[lane] = 0;
        lane += 1;
    }
    masks
};

#[derive(Debug, Default)]
pub(super) struct Hubs {
    /// The hub labels, by team and cell. The hubs of the largest region come first.
    labels: Vec<[u16; LANES]>,
    /// The number of vectors in one label.
    stride: usize,
    /// By the level of the cut that parts two cells, how many places of their labels mean the same hubs.
    shared: [usize; LEVELS + 1],
}

/// The bits of the row and the column in turn. The cells of a region share the code's first bits.
#[inline(always)]
fn morton(spot: Spot) -> u32 {
    static SPREAD: [u16; 256] = {
        let (mut spread, mut bit) = ([0; 256], 0);
        while bit < 256 * 8 {
            spread[bit / 8] |= ((bit / 8) as u16 >> (bit % 8) & 1) << (2 * (bit % 8));
            bit += 1;
        }
        spread
    };
    u32::from(SPREAD[usize::from(spot.row)]) << 1 | u32::from(SPREAD[usize::from(spot.col)])
}

/// The level of the cut between two different cells. The last cuts have level 0.
#[inline(always)]
fn level(one: Spot, other: Spot) -> usize {
    ((morton(one) ^ morton(other)) | 1).ilog2() as usize
}

/// Calls `visit` with each hub, the level of its cut, and its number among the hubs of that cut.
fn each_hub(maze: &Maze, mut visit: impl FnMut(Spot, usize, usize)) {
    let mut counts = [0u8; 1 << LEVELS];
    for spot in maze.spots() {
        for way in [Direction::East, Direction::South] {
            if maze.rays(spot)[way as usize] > 0 {
                let level = level(spot, spot.step(way));
                let count = &mut counts[(morton(spot) as usize | 1 << LEVELS) >> (level + 1)];
                visit(spot, level, usize::from(*count));
                *count += 1;
            }
        }
    }
}

impl Hubs {
    pub fn rebuilt(mut self, maze: &Maze) -> Self {
        self.shared.fill(0);
        each_hub(maze, |_, level, number| self.shared[level] = self.shared[level].max(number + 1));
        for level in (0..LEVELS).rev() {
            self.shared[level] += self.shared[level + 1];
        }
        self.stride = self.shared[0].div_ceil(LANES);
        self.labels.clear();
        self.labels.resize(2 * maze.grid().len() * self.stride, [u16::MAX; LANES]);
        each_hub(maze, |hub, level, number| {
            let place = self.shared[level + 1] + number;
            // The region is an aligned block, so its cells share the high bits of their row and column.
            let (row_bits, col_bits) = (level.div_ceil(2), level / 2 + 1);
            for team in Team::ALL.into_iter().filter(|team| maze.home(hub) != Some(team.other())) {
                maze.flood(team, &[hub], |spot, distance| {
                    let is_outside =
                        (spot.row ^ hub.row) >> row_bits | (spot.col ^ hub.col) >> col_bits;
                    let start = self.start(maze, team, spot) * LANES;
                    let known = &mut self.labels.as_flattened_mut()[start + place];
                    let is_new = (is_outside == 0) & (*known == u16::MAX);
                    *known = if is_new { distance } else { *known };
                    is_new
                });
            }
        });
        self
    }

    #[inline(always)]
    fn start(&self, maze: &Maze, team: Team, spot: Spot) -> usize {
        (team as usize * maze.grid().len() + maze.index(spot)) * self.stride
    }

    /// `u16::MAX` if there is no way, or if it would start in the other team's home.
    #[inline(always)]
    pub fn distance(&self, maze: &Maze, team: Team, from: Spot, to: Spot) -> u16 {
        self.distances(maze, team, [from], to)[0]
    }

    #[inline(always)]
    pub fn distances<const N: usize>(
        &self,
        maze: &Maze,
        team: Team,
        from: [Spot; N],
        to: Spot,
    ) -> [u16; N] {
        let (mut distances, theirs) = ([0; N], &self.labels[self.start(maze, team, to)..]);
        for (distance, from) in distances.iter_mut().zip(from) {
            let shared = self.shared[level(from, to)];
            let ours = &self.labels[self.start(maze, team, from)..][..shared.div_ceil(LANES)];
            let mut least = u16x16::splat(if from == to { 0 } else { u16::MAX });
            for (at, (&ours, &theirs)) in ours.iter().zip(theirs).enumerate() {
                let hidden = &HIDING[LANES.saturating_sub(shared - at * LANES)..];
                let hidden = u16x16::from(*hidden.first_chunk::<LANES>().expect("a whole vector"));
                least = least.min(u16x16::from(ours).saturating_add(theirs.into()) | hidden);
            }
            let [low, high]: [u16x8; 2] = bytemuck::cast(least);
            *distance = low.min(high).to_array().into_iter().fold(u16::MAX, u16::min);
        }
        distances
    }
}
