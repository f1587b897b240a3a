//! Ways round, for when the straight route costs more of some colour than the sack holds.

use std::cell::RefCell;
use std::hint::select_unpredictable;
use std::ops::ControlFlow::{self, Break, Continue};

use crate::core::processor::accelerated;
use crate::games::cell::{Cell, Direction, Map, PackedSack, Sack, View};

/// Bounds the cost of one decision on a huge map.
const MOST_CELLS: usize = 2048;

/// The steps beyond the distance that a first, quick search allows.
const SLACK: u32 = 1;
/// The cost of one step, which outweighs the sum of all penalties for scarce marbles.
const STEP: u32 = 1 << 20;

/// The best path found to a square.
#[derive(Clone, Copy)]
struct Path {
    /// The path's steps, plus a penalty that grows as marbles run low.
    cost: u32,
    first: u32,
    left: PackedSack,
}

impl Path {
    /// The path's first step and its length.
    #[inline(always)]
    fn way(&self) -> (Direction, u32) {
        (Direction::ALL[self.first as usize], self.cost / STEP)
    }
}

const NO_PATH: Path = Path { cost: u32::MAX, first: 0, left: PackedSack(0) };

#[derive(Default)]
struct Scratch {
    queue: Vec<Cell>,
    /// The best path to each square, laid out as the map's tolls are. Between searches, all are empty.
    paths: Vec<Path>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// The first step of a walk that always takes the plentiful one of the ways towards `target`, if
/// that walk gets there. Far cheaper than a search, and usually enough.
pub fn by_plenty(view: View, target: Cell) -> Option<Direction> {
    let (map, mut cell, mut sack) = (view.map(), view.cell(), view.sack());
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
    let is_hopeful = |&cell: &Cell| {
        sack.0[map.toll(cell)] > 0 && view.cell().distance(cell) <= marbles && distance(cell) == 0
    };
    view.leprechauns().find(is_hopeful)?;
    // Most detours are short, and a search for short ones alone looks at few cells.
    let short = marbles.min(distance(view.cell()) + SLACK);
    within(view, &distance, short)
        .or_else(|| (short < marbles).then(|| within(view, &distance, marbles))?)
}

/// What `search` gives for each of several leprechauns. No path that it finds depends on which cells it
/// has left aside, so one sweep outwards serves them all.
#[inline(never)]
pub fn search_each(view: View, targets: &[Cell], ways: &mut [Option<(Direction, u32)>]) {
    let (map, sack) = (view.map(), view.sack());
    if targets.len() < 2 || map.cells().len() >= MOST_CELLS {
        for (way, &target) in ways.iter_mut().zip(targets) {
            *way = search(view, |cell| cell.distance(target));
        }
        return;
    }
    let marbles = sack.total().min(MOST_CELLS as i64) as u32;
    let is_hopeful =
        |&&cell: &&Cell| sack.0[map.toll(cell)] > 0 && view.cell().distance(cell) <= marbles;
    let mut left = targets.iter().filter(is_hopeful).count();
    ways.fill(None);
    if left > 0 {
        sweep(
            view,
            marbles,
            #[inline(always)]
            |cell, _, path| {
                if let Some(at) = targets.iter().position(|&target| target == cell) {
                    (ways[at], left) = (Some(path.way()), left.saturating_sub(1));
                }
                if left == 0 { Break(()) } else { Continue(true) }
            },
        );
    }
}

fn within(
    view: View,
    distance: &impl Fn(Cell) -> u32,
    most_steps: u32,
) -> Option<(Direction, u32)> {
    sweep(
        view,
        most_steps,
        #[inline(always)]
        |cell, steps, path| match distance(cell) {
            0 if view.has_leprechaun(cell) => Break(path.way()),
            steps_left => Continue(steps + steps_left <= most_steps),
        },
    )
}

/// Shows `visit` each cell in the order of its steps, with its best path. It says whether to go on from there.
#[inline(always)]
fn sweep<T>(
    view: View,
    most_steps: u32,
    mut visit: impl FnMut(Cell, u32, &Path) -> ControlFlow<T, bool>,
) -> Option<T> {
    SCRATCH.with_borrow_mut(|Scratch { queue, paths }| {
        paths.resize(paths.len().max(view.map().tolls().len()), NO_PATH);
        queue.resize(MOST_CELLS + 6, Cell::default());
        accelerated(
            #[inline(always)]
            || {
                let (map, paths, queue) = (view.map(), &mut paths[..], &mut queue[..]);
                queue[0] = view.cell();
                paths[map.toll_index(view.cell())] =
                    Path { cost: 0, first: 0, left: view.packed_sack() };
                let (mut next, mut level_end, mut found, mut steps) = (0, 1, 1, 0);
                let goal = loop {
                    if next == level_end {
                        (level_end, steps) = (found, steps + 1);
                    }
                    if next == found || steps > most_steps {
                        break None;
                    }
                    // No path to a cell gets better once its level has begun.
                    let cell = queue[next];
                    match visit(cell, steps, &paths[map.toll_index(cell)]) {
                        Break(goal) => break Some(goal),
                        Continue(true) if found < MOST_CELLS => {
                            found = extend(map, cell, paths, queue, found)
                        }
                        Continue(_) => {}
                    }
                    next += 1;
                };
                queue[..found]
                    .iter()
                    .for_each(|&cell| paths[map.toll_index(cell)].cost = NO_PATH.cost);
                goal
            },
        )
    })
}

/// Offers the path to `cell` to its neighbours, queues the new ones, and returns the queue's length.
/// It has no branches, since colours make them unpredictable: a blocked step costs as much as no path.
#[inline(always)]
fn extend(map: &Map, cell: Cell, paths: &mut [Path], queue: &mut [Cell], found: usize) -> usize {
    /// The cost of a step, by the marbles that are left of the colour to pay.
    static COSTS: [u32; 256] = {
        let (mut costs, mut owned) = ([STEP + 1; 256], 1);
        while owned < 8 {
            costs[owned] = STEP + (256 >> owned);
            owned += 1;
        }
        costs[0] = NO_PATH.cost;
        costs
    };
    let (square, reach) = (map.toll_index(cell), map.toll_stride(Direction::SouthEast) as usize);
    let around = square - reach..=square + reach;
    let (tolls, paths) = (&map.tolls()[around.clone()], &mut paths[around]);
    let (path, queue, mut added) = (paths[reach], &mut queue[found..][..6], 0);
    for direction in Direction::ALL {
        let next = reach.wrapping_add_signed(map.toll_stride(direction));
        let (toll, best) = (usize::from(tolls[next] % 8), &mut paths[next]);
        let cost = path.cost.saturating_add(COSTS[usize::from(path.left.get(toll))]);
        let first = select_unpredictable(path.cost == 0, direction as u32, path.first);
        let left = path.left.0.wrapping_sub(PackedSack::one(toll));
        let is_better = cost < best.cost;
        queue[added] = cell.step(direction);
        added += usize::from(is_better & (best.cost == NO_PATH.cost));
        best.first = select_unpredictable(is_better, first, best.first);
        best.left.0 = select_unpredictable(is_better, left, best.left.0);
        best.cost = cost.min(best.cost);
    }
    found + added
}

/// The move when no leprechaun is in reach: stay able to move, then near `target`, then spend what is
/// plentiful.
#[inline(never)]
pub fn best_effort(view: View, target: Cell) -> Direction {
    let map = view.map();
    let merit = |&direction: &Direction| {
        let cell = view.cell().step(direction);
        let mut sack: Sack = view.sack();
        sack.0[map.toll(cell)] -= 1;
        (
            !map.legal_moves(cell, &sack).is_empty(),
            std::cmp::Reverse(cell.distance(target)),
            sack.0[map.toll(cell)],
        )
    };
    view.legal_moves().iter().max_by_key(merit).unwrap_or(Direction::West)
}
