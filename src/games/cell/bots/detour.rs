//! Ways round, for when the straight route costs more of some colour than the sack holds.

use std::cell::RefCell;
use std::hint::select_unpredictable;

use crate::games::cell::PackedSack;
use crate::games::cell::{Cell, Direction, Map, Sack, View};

/// Bounds the cost of one decision on a huge map.
const MOST_CELLS: usize = 2048;

/// The steps beyond the distance that a first, quick search allows.
const SLACK: u32 = 1;
/// Of a path's cost, a step counts above the sum of all strains.
const STEP: u32 = 1 << 20;

/// The best path found to a square.
#[derive(Clone, Copy)]
struct Path {
    /// Its steps, and a strain that grows as marbles run low.
    cost: u32,
    first: u32,
    left: PackedSack,
}

const NO_PATH: Path = Path { cost: u32::MAX, first: 0, left: PackedSack(0) };

#[derive(Default)]
struct Scratch {
    queue: Vec<Cell>,
    /// By square. Between searches, there is none.
    paths: Vec<Path>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// The first step of a walk that always takes the plentiful one of the ways towards `target`, if
/// that walk gets there. Far cheaper than a search, and usually enough.
pub fn by_plenty(view: View, target: Cell) -> Option<Direction> {
    let (map, mut cell, mut sack) = (view.map(), view.cell(), *view.sack());
    let mut first = None;
    while cell != target {
        let [a, b] = cell.approaches(target).ends().map(|way| (way, map.toll(cell.step(way))));
        let (way, toll) = select_unpredictable(sack.0[a.1] >= sack.0[b.1], a, b);
        if sack.0[toll] == 0 {
            return None;
        }
        sack.0[toll] -= 1;
        cell = cell.step(way);
        first = first.or(Some(way));
    }
    first
}

/// The first step and the length of the shortest way that the sack can pay for to a wanted
/// leprechaun. `distance` tells how far the nearest of those is from a cell.
#[inline(never)]
pub fn search(view: View, distance: impl Fn(Cell) -> u32) -> Option<(Direction, u32)> {
    let (map, sack) = (view.map(), view.sack());
    let marbles = sack.total().min(MOST_CELLS as i64) as u32;
    let is_hopeful = |&&cell: &&Cell| {
        sack.0[map.toll(cell)] > 0 && view.cell().distance(cell) <= marbles && distance(cell) == 0
    };
    view.leprechauns().iter().find(is_hopeful)?;
    // Most ways round are short, and a search for those alone looks at few cells.
    let short = marbles.min(distance(view.cell()) + SLACK);
    within(view, &distance, short)
        .or_else(|| (short < marbles).then(|| within(view, &distance, marbles))?)
}

fn within(
    view: View,
    distance: &impl Fn(Cell) -> u32,
    most_steps: u32,
) -> Option<(Direction, u32)> {
    let map = view.map();
    SCRATCH.with_borrow_mut(|Scratch { queue, paths }| {
        paths.resize(paths.len().max(map.grid().len()), NO_PATH);
        queue.resize(MOST_CELLS + 6, Cell::default());
        queue[0] = view.cell();
        paths[map.index(view.cell())] = Path { cost: 0, first: 0, left: view.packed_sack() };
        let (mut level, mut found, mut steps) = (0..1, 1, 0);
        let goal = loop {
            let is_goal = |&&cell: &&Cell| {
                steps <= most_steps && view.has_leprechaun(cell) && distance(cell) == 0
            };
            let goal = queue[level.clone()].iter().find(is_goal);
            if goal.is_some() || level.is_empty() {
                break goal.map(|&cell| paths[map.index(cell)]);
            }
            for next in level.clone() {
                if found < MOST_CELLS && steps + distance(queue[next]) <= most_steps {
                    found = extend(map, queue[next], paths, queue, found);
                }
            }
            (level, steps) = (level.end..found, steps + 1);
        };
        queue[..found].iter().for_each(|&cell| paths[map.index(cell)] = NO_PATH);
        goal.map(|path| (Direction::ALL[path.first as usize], path.cost / STEP))
    })
}

/// Offers the path to `cell` to its neighbours, queues the new ones, and returns the queue's length.
/// It has no branches, since colours make them unpredictable: a blocked step leads back to `cell`.
#[inline]
fn extend(
    map: &Map,
    cell: Cell,
    paths: &mut [Path],
    queue: &mut [Cell],
    mut found: usize,
) -> usize {
    let path = paths[map.index(cell)];
    for (direction, toll) in Direction::ALL.into_iter().zip(map.tolls_around(cell)) {
        let (owned, next) = (path.left.get(toll), cell.step(direction));
        let best = &mut paths[map.index(select_unpredictable(owned > 0, next, cell))];
        let cost = path.cost + STEP + (256 >> owned.min(8));
        let first = select_unpredictable(path.cost == 0, direction as u32, path.first);
        let left = path.left.0.wrapping_sub(PackedSack::one(toll));
        queue[found] = next;
        found += usize::from(best.cost == NO_PATH.cost);
        best.first = select_unpredictable(cost < best.cost, first, best.first);
        best.left.0 = select_unpredictable(cost < best.cost, left, best.left.0);
        best.cost = cost.min(best.cost);
    }
    found
}

/// With nothing in reach: stay able to move, then near `target`, then spend what is plentiful.
#[inline(never)]
pub fn best_effort(view: View, target: Cell) -> Direction {
    let map = view.map();
    let merit = |&direction: &Direction| {
        let cell = view.cell().step(direction);
        let mut sack: Sack = *view.sack();
        sack.0[map.toll(cell)] -= 1;
        (
            !map.legal_moves(cell, &sack).is_empty(),
            std::cmp::Reverse(cell.distance(target)),
            sack.0[map.toll(cell)],
        )
    };
    view.legal_moves().iter().max_by_key(merit).unwrap_or(Direction::West)
}
