//! A view as planes. The tables of names give the order in which they are written.

use std::hint::{black_box, select_unpredictable};

use crate::batch::{Label, bytes_of};
use crate::core::processor::{prefetch, takes_long_prefetches};
use crate::games::pacs::WINDOW;
use crate::games::pacs::{ALL_WALLS, HOME_BITS};
use crate::games::pacs::{Element, ObsMode, PlayerId, Role, Spot, View};

const TERRAIN_PLANES: [&str; 6] =
    ["wall_north", "wall_east", "wall_south", "wall_west", "own_home", "opponent_home"];
/// After them come four planes of team-mates and four of opponents.
const SEEN_PLANES: [&str; 5] = ["in_sight", "self", "apple", "bonus", "mine"];

pub(crate) fn planes(mode: ObsMode) -> Vec<Label> {
    let players = ["teammate", "opponent"]
        .into_iter()
        .flat_map(|side| Role::NAMES.map(|role| format!("{side}_{role}")));
    let names = TERRAIN_PLANES.into_iter().chain(SEEN_PLANES).map(String::from).chain(players);
    names
        .filter(|_| mode != ObsMode::Vector)
        .map(|name| Label { name, low: 0.0, high: 1.0 })
        .collect()
}

/// `largest` is the height and width that hold every maze.
pub(crate) fn plane_shape(mode: ObsMode, largest: [usize; 2]) -> [usize; 2] {
    if mode == ObsMode::Window { [WINDOW; 2] } else { largest }
}

/// A maze smaller than `shape` keeps its coordinates, and is padded below and to the right.
#[inline(always)]
pub(crate) fn write_board(view: View, shape: [usize; 2], planes: &mut [u8]) {
    if takes_long_prefetches() {
        prefetch(planes.as_ptr_range().end, planes.len().min(64 * 64));
    }
    let (maze, cells) = (view.maze(), shape[0] * shape[1]);
    let (terrain, seen) = planes.split_at_mut(TERRAIN_PLANES.len() * cells);
    if maze.grid().len() == cells {
        write_terrain(view, maze.grid(), terrain);
    } else {
        for (bit, plane) in terrain_bits(view).into_iter().zip(terrain.chunks_exact_mut(cells)) {
            plane.fill(u8::from(ALL_WALLS & bit != 0));
            for (row, squares) in
                plane.chunks_exact_mut(shape[1]).zip(maze.grid().chunks_exact(maze.width()))
            {
                row.iter_mut()
                    .zip(squares)
                    .for_each(|(value, square)| *value = u8::from(square & bit != 0));
            }
        }
    }
    write_seen(view, shape, seen);
}

#[inline(always)]
pub(crate) fn write_window(view: View, planes: &mut [u8]) {
    const CELLS: usize = WINDOW * WINDOW;
    // The next row's memory is asked for in parts. All at once, the requests would stall the work.
    let (next, part) = (planes.as_ptr_range().end, 5 * 64);
    let prefetch_part = |index: usize| prefetch(next.wrapping_add(index * part), part);
    prefetch_part(0);
    // Rows and planes are written in whole vectors, and the next one overwrites the excess.
    let mut grid = [ALL_WALLS; (CELLS + 15).next_multiple_of(32)];
    if view.is_present() {
        let (framed, width) = view.maze().framed();
        let corner = usize::from(view.spot().row) * width + usize::from(view.spot().col);
        for line in 0..WINDOW {
            grid[line * WINDOW..][..16].copy_from_slice(&framed[corner + line * width..][..16]);
        }
    }
    // Left to itself, the compiler merges the rows in registers, with four times the instructions.
    let (grid, window) = (black_box(&grid), view.window());
    prefetch_part(1);
    let planes = &mut planes[..(TERRAIN_PLANES.len() + SEEN_PLANES.len() + 8) * CELLS];
    for (plane, bit) in terrain_bits(view).into_iter().enumerate() {
        let values = planes[plane * CELLS..][..grid.len()].iter_mut().zip(grid);
        values.for_each(|(value, square)| *value = u8::from(square & bit != 0));
    }
    let seen = planes[TERRAIN_PLANES.len() * CELLS..].as_chunks_mut::<CELLS>().0;
    seen.as_flattened_mut().fill(0);
    write_bits(window.in_sight(), &mut seen[0]);
    prefetch_part(2);
    write_bits(window.elements(Element::Apple), &mut seen[2]);
    prefetch_part(3);
    write_bits(window.elements(Element::Bonus), &mut seen[3]);
    prefetch_part(4);
    view.elements(Element::Mine, |_| seen[4][CELLS / 2] = 1);
    // Those out of sight are written where the viewer itself then goes.
    let (seen, own) = (seen.as_flattened_mut(), CELLS + CELLS / 2);
    for (other, is_seen, place) in window.players() {
        seen[select_unpredictable(is_seen, plane_of(view, other) * CELLS + place, own)] = 1;
    }
    seen[own] = view.is_present().into();
}

#[inline(always)]
fn write_bits(rows: [u16; WINDOW], plane: &mut [u8; WINDOW * WINDOW]) {
    for (values, bits) in plane.as_chunks_mut::<WINDOW>().0.iter_mut().zip(rows) {
        values[..8].copy_from_slice(bytes_of(bits as u8));
        values[8] = (bits >> 8) as u8;
    }
}

/// Counted from the first of `SEEN_PLANES`.
#[inline(always)]
fn plane_of(view: View, other: PlayerId) -> usize {
    /// As white sees them. Flipping the team's bit of an id gives black's view.
    static PLANES: [u8; 256] = {
        let (mut planes, mut id) = ([0; 256], 0);
        while id < planes.len() {
            let role = if id < 6 { id / 2 } else { Role::Ghost as usize };
            planes[id] = (SEEN_PLANES.len() + 4 * (id % 2) + role) as u8;
            id += 1;
        }
        planes
    };
    PLANES[other.index() ^ view.id().team() as usize].into()
}

#[inline(always)]
fn terrain_bits(view: View) -> [u8; 6] {
    let team = view.id().team();
    [1, 2, 4, 8, HOME_BITS[team as usize], HOME_BITS[team.other() as usize]]
}

#[inline(always)]
fn write_terrain(view: View, grid: &[u8], planes: &mut [u8]) {
    for (bit, plane) in terrain_bits(view).into_iter().zip(planes.chunks_exact_mut(grid.len())) {
        plane.iter_mut().zip(grid).for_each(|(value, square)| *value = u8::from(square & bit != 0));
    }
}

#[inline(always)]
fn write_seen(view: View, [height, width]: [usize; 2], planes: &mut [u8]) {
    planes.fill(0);
    let (sight, maze) = (view.sight(), view.maze());
    for row in sight.rows(maze.height()) {
        let cols = sight.cols(row);
        planes[row * width..][cols.start..cols.end.min(maze.width())].fill(1);
    }
    let mut mark = |plane: usize, spot: Spot| {
        planes[(plane * height + usize::from(spot.row)) * width + usize::from(spot.col)] = 1;
    };
    if view.is_present() {
        mark(1, view.spot());
    }
    for element in Element::ALL {
        view.elements(element, |spot| mark(2 + element as usize, spot));
    }
    view.players().for_each(|(other, spot)| mark(plane_of(view, other), spot));
}
