//! Where to end a go: near the goal, but safe and in nobody's way.

use serde::{Deserialize, Serialize};

use super::doctrine::Habits;
use super::notes::{Kind, Notes};
use crate::Rng;
use crate::games::pacs::{Direction, Role, Spot, View};

/// More than the cells within six steps.
const MOST_CELLS: usize = 88;
/// The chance of being found by a killer that nobody has seen, for each cell that has a view of this one.
const RISK_PER_RAY_CELL: f32 = 0.02;
/// A known killer is a risk that fades out at this distance.
const PURSUIT_RANGE: f32 = 8.0;

/// A few steps, two bits each, the first lowest.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Path {
    steps: u16,
    len: u8,
}

impl Path {
    pub fn then(self, direction: Direction) -> Self {
        Self { steps: self.steps | (direction as u16) << (2 * self.len), len: self.len + 1 }
    }

    pub fn first(self) -> Option<Direction> {
        (self.len > 0).then_some(Direction::ALL[usize::from(self.steps % 4)])
    }

    pub fn len(self) -> u8 {
        self.len
    }

    /// Whether it steps on `spot`, if it starts at `from`.
    pub fn passes(mut self, mut from: Spot, spot: Spot) -> bool {
        while let Some(direction) = self.first() {
            (from, self) = (from.step(direction), self.rest());
            if from == spot {
                return true;
            }
        }
        false
    }

    pub fn rest(self) -> Self {
        Self { steps: self.steps / 4, len: self.len.saturating_sub(1) }
    }
}

/// The way to the goal if this go can reach it, or else to the best cell that it can. `caution` scales all
/// that speaks against a cell.
pub fn plan(
    view: View,
    notes: &Notes,
    habits: &Habits,
    caution: f32,
    goal: Spot,
    rng: &mut Rng,
) -> Path {
    let (maze, id, here) = (view.maze(), view.id(), view.spot());
    let mut others = [None; 8];
    others
        .iter_mut()
        .zip(view.players().filter(|&(_, spot)| maze.home(spot).is_none()))
        .for_each(|(slot, other)| *slot = Some(other));
    let others = others.iter().map_while(|other| *other);
    let in_the_way = |spot: Spot| {
        let in_corridor = maze.exits(id.team(), spot).len() <= 2 && maze.home(spot).is_none();
        in_corridor
            && others.clone().any(|(other, at)| other.team() == id.team() && at.distance(spot) <= 2)
    };
    let steps_to_go = |spot: Spot| maze.distance(id.team(), goal, spot) as f32;
    let trouble = |spot: Spot| {
        caution
            * (hazard(view, notes, habits, spot)
                + if in_the_way(spot) { habits.in_the_way } else { 0.0 })
    };
    let is_worth_ending_on = |goal: Spot| {
        let prize = habits.prize[id.role() as usize];
        !notes.has(Kind::Mine, goal) && (prize.is_infinite() || trouble(goal) < prize)
    };

    let mut reached = [(here, Path::default()); MOST_CELLS];
    // Cells within six steps are less than 16 apart, so their coordinates can wrap.
    let mut seen = [0u16; 16];
    let mut is_new = |spot: Spot| {
        let (row, bit) = (&mut seen[usize::from(spot.row % 16)], 1 << (spot.col % 16));
        std::mem::replace(row, *row | bit) & bit == 0
    };
    is_new(here);
    others
        .clone()
        .filter(|&(other, at)| !id.kills(other) && at.distance(here) <= 6)
        .for_each(|(_, at)| _ = is_new(at));
    let (mut next, mut count) = (0, 1);
    while next < count && reached[next].1.len < view.moves_left() {
        let (from, path) = reached[next];
        let exits =
            if next == 0 { view.legal_actions().moves } else { maze.exits(id.team(), from) };
        next += 1;
        for direction in exits.iter() {
            let (spot, path) = (from.step(direction), path.then(direction));
            if !is_new(spot) {
                continue;
            }
            if spot == goal && (path.len < view.moves_left() || is_worth_ending_on(goal)) {
                return path;
            }
            reached[count] = (spot, path);
            count += 1;
        }
    }
    let mut best = (f32::MAX, Path::default());
    for &(spot, path) in reached[..count].iter().rev() {
        // A little noise keeps ties fair to both colours.
        let least = steps_to_go(spot) + 0.01 * rng.unit() as f32;
        if least < best.0
            && let cost = least + trouble(spot)
            && cost < best.0
        {
            best = (cost, path);
        }
    }
    best.1
}

/// What ending the go on this cell risks, in steps that would be worth avoiding it.
fn hazard(view: View, notes: &Notes, habits: &Habits, spot: Spot) -> f32 {
    let (maze, id) = (view.maze(), view.id());
    if notes.has(Kind::Mine, spot) {
        return 10_000.0;
    }
    let (killer, points) = match id.role() {
        _ if maze.home(spot).is_some() => return 0.0,
        Role::Hunter => return 0.0,
        Role::Ghost => (Kind::Hunter, 2),
        Role::Explorer => (Kind::Ghost, 2),
        Role::Eater => (Kind::Ghost, 2 + view.load()),
    };
    // Killers see along rays only, so a nook is safer than a crossing.
    let exposure = maze.rays(spot).into_iter().map(f32::from).sum::<f32>() * RISK_PER_RAY_CELL;
    let pursuit = notes.spots(killer).iter().map(|&killer| {
        (PURSUIT_RANGE - maze.distance(id.team().other(), killer, spot) as f32).max(0.0)
            / PURSUIT_RANGE
    });
    habits.steps_per_point[id.role() as usize] * points as f32 * (exposure + pursuit.sum::<f32>())
}
