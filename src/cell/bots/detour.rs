//! Ways round, for when the straight route costs more of some colour than the sack holds.

use std::cell::RefCell;

use crate::cell::{Cell, Direction, Sack, View};

/// Bounds the cost of one decision on a huge map.
const MOST_CELLS: usize = 2048;

#[derive(Clone, Copy)]
struct Node {
    cell: Cell,
    first: Direction,
    depth: u16,
    left: [u16; 6],
    /// Grows as marbles run low: of two equally short paths, the less strained one is kept.
    strain: u32,
}

#[derive(Default)]
struct Scratch {
    queue: Vec<Node>,
    /// For each square, its place in `queue`. A stale entry points at some other cell.
    places: Vec<u16>,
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
        let ways = cell.approaches(target).ends();
        let [a, b] = ways.map(|way| map.toll(cell.step(way)));
        let (way, toll) = if sack.0[a] >= sack.0[b] { (ways[0], a) } else { (ways[1], b) };
        if sack.0[toll] == 0 {
            return None;
        }
        sack.0[toll] -= 1;
        cell = cell.step(way);
        first = first.or(Some(way));
    }
    first
}

/// The first step and the length of the shortest way that the sack can pay for to a wanted leprechaun.
#[inline(never)]
pub fn search(view: View, is_wanted: impl Fn(Cell) -> bool) -> Option<(Direction, u32)> {
    let (map, sack) = (view.map(), view.sack());
    let is_hopeful = |&cell: &Cell| {
        is_wanted(cell)
            && sack.0[map.toll(cell)] > 0
            && i64::from(view.cell().distance(cell)) <= sack.total()
    };
    view.leprechauns().iter().copied().find(is_hopeful)?;
    SCRATCH.with_borrow_mut(|Scratch { queue, places }| {
        places.resize(places.len().max(map.grid().len()), 0);
        queue.clear();
        let left = sack.0.map(|count| count.min(1000) as u16);
        queue.push(Node { cell: view.cell(), first: Direction::West, depth: 0, left, strain: 0 });
        places[map.index(view.cell())] = 0;
        let mut next = 0;
        while next < queue.len() {
            let node = queue[next];
            next += 1;
            if view.has_leprechaun(node.cell) && is_wanted(node.cell) {
                return Some((node.first, node.depth.into()));
            }
            for (direction, toll) in Direction::ALL.into_iter().zip(map.tolls_around(node.cell)) {
                let Some(&owned @ 1..) = node.left.get(toll) else { continue };
                let first = if node.depth == 0 { direction } else { node.first };
                let strain = node.strain + (256 >> owned.min(8));
                let mut step = Node {
                    cell: node.cell.step(direction),
                    first,
                    depth: node.depth + 1,
                    strain,
                    ..node
                };
                step.left[toll] -= 1;
                let (place, length) = (&mut places[map.index(step.cell)], queue.len());
                match queue.get_mut(usize::from(*place)).filter(|seen| seen.cell == step.cell) {
                    Some(seen) if seen.depth == step.depth && step.strain < seen.strain => {
                        *seen = step
                    }
                    None if length < MOST_CELLS => {
                        *place = length as u16;
                        queue.push(step);
                    }
                    _ => {}
                }
            }
        }
        None
    })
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
