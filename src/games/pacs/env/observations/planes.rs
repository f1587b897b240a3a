//! `obs="board"` and `"window"`: a view as planes of bytes, in the order of their names.

use std::array::from_fn;
use std::hint::{black_box, select_unpredictable};

use wide::u8x16;

use super::{Observation, vector, write_each};
use crate::batch::{Dtype, FEATURES, Field, Label, PLANES};
use crate::core::processor::{look_up_bytes, prefetch};
use crate::games::pacs::WINDOW;
use crate::games::pacs::{ALL_WALLS, HOME_BITS};
use crate::games::pacs::{Element, PlayerId, Role, Spot, View};

const TERRAIN_PLANES: [&str; 6] =
    ["wall_north", "wall_east", "wall_south", "wall_west", "own_home", "opponent_home"];
/// After them come four planes of team-mates and four of opponents.
const SEEN_PLANES: [&str; 5] = ["in_sight", "self", "apple", "bonus", "mine"];

pub(super) static BOARD: Observation = Observation {
    fields: |_, extent| fields(extent.players, [extent.height, extent.width]),
    write: |_, views, _, extent, into| {
        write_each(
            views,
            into,
            #[inline(always)]
            |view, row| {
                write_board(view, [extent.height, extent.width], row.get(PLANES));
                vector::write_features(view, extent.players, row.get(FEATURES));
            },
        )
    },
    network: Some("MazeNetwork"),
    runner: None,
};

pub(super) static WINDOW_PLANES: Observation = Observation {
    fields: |_, extent| fields(extent.players, [WINDOW; 2]),
    write: |_, views, _, extent, into| {
        write_each(
            views,
            into,
            #[inline(always)]
            |view, row| {
                write_window(view, row.get(PLANES));
                vector::write_features(view, extent.players, row.get(FEATURES));
            },
        )
    },
    ..BOARD
};

fn fields(players: usize, shape: [usize; 2]) -> Vec<Field> {
    let labels = Label::expand(
        "",
        &[
            ("{}", &TERRAIN_PLANES, 0.0, 1.0),
            ("{}", &SEEN_PLANES, 0.0, 1.0),
            ("teammate_{}", &Role::NAMES, 0.0, 1.0),
            ("opponent_{}", &Role::NAMES, 0.0, 1.0),
        ],
    );
    let features = Field::floats("features", &[], vector::own_labels(players));
    vec![features, Field::planes(Dtype::Uint8, labels, shape)]
}

/// The memory of the next view's planes, which is asked for in parts. All at once, the requests would
/// stall the work.
struct NextRow {
    start: *const u8,
    part: usize,
}

impl NextRow {
    #[inline(always)]
    fn after(planes: &[u8], parts: usize) -> Self {
        let part = planes.len().min(64 * 64).div_ceil(parts * 64) * 64;
        Self { start: planes.as_ptr_range().end, part }
    }

    #[inline(always)]
    fn prefetch_part(&mut self) {
        prefetch(self.start, self.part);
        self.start = self.start.wrapping_add(self.part);
    }
}

/// A maze smaller than the planes keeps its coordinates, and is padded below and to the right.
#[inline(always)]
fn write_board(view: View, [height, width]: [usize; 2], planes: &mut [u8]) {
    let mut next = NextRow::after(planes, TERRAIN_PLANES.len() + 4);
    let (maze, cells) = (view.maze(), height * width);
    let (terrain, seen) = planes.split_at_mut(TERRAIN_PLANES.len() * cells);
    for (bit, plane) in terrain_bits(view).into_iter().zip(terrain.chunks_exact_mut(cells)) {
        next.prefetch_part();
        if maze.grid().len() == cells {
            write_terrain(maze.grid(), bit, plane);
        } else {
            plane.fill(u8::from(ALL_WALLS & bit != 0));
            for (row, squares) in
                plane.chunks_exact_mut(width).zip(maze.grid().chunks_exact(maze.width()))
            {
                write_terrain(squares, bit, row);
            }
        }
    }
    next.prefetch_part();
    seen.fill(0);
    next.prefetch_part();
    let sight = view.sight();
    for row in sight.rows(maze.height()) {
        let cols = sight.cols(row);
        write_ones(cols.end.min(maze.width()) - cols.start, &mut seen[row * width + cols.start..]);
    }
    next.prefetch_part();
    let place = |plane: usize, spot: Spot| {
        (plane * height + usize::from(spot.row)) * width + usize::from(spot.col)
    };
    for element in Element::ALL {
        view.elements(element, |spot| seen[place(2 + element as usize, spot)] = 1);
    }
    next.prefetch_part();
    let others = view
        .everybody()
        .map(|(other, is_seen, spot)| (is_seen, place(plane_of(view, other), spot)));
    write_players(view, place(1, view.spot()), others, seen);
}

#[inline(always)]
fn write_window(view: View, planes: &mut [u8]) {
    const CELLS: usize = WINDOW * WINDOW;
    let planes = &mut planes[..(TERRAIN_PLANES.len() + SEEN_PLANES.len() + 8) * CELLS];
    let mut next = NextRow::after(planes, 5);
    next.prefetch_part();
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
    next.prefetch_part();
    for (plane, bit) in terrain_bits(view).into_iter().enumerate() {
        write_terrain(grid, bit, &mut planes[plane * CELLS..][..grid.len()]);
    }
    let seen = planes[TERRAIN_PLANES.len() * CELLS..].as_chunks_mut::<CELLS>().0;
    seen.as_flattened_mut().fill(0);
    write_bits(window.in_sight(), &mut seen[0]);
    next.prefetch_part();
    write_bits(window.elements(Element::Apple), &mut seen[2]);
    next.prefetch_part();
    write_bits(window.elements(Element::Bonus), &mut seen[3]);
    next.prefetch_part();
    view.elements(Element::Mine, |_| seen[4][CELLS / 2] = 1);
    let others = window
        .players()
        .map(|(other, is_seen, place)| (is_seen, plane_of(view, other) * CELLS + place));
    write_players(view, CELLS + CELLS / 2, others, seen.as_flattened_mut());
}

/// Those out of sight are written where the viewer itself then goes, which saves a branch.
#[inline(always)]
fn write_players(
    view: View,
    own: usize,
    others: impl Iterator<Item = (bool, usize)>,
    seen: &mut [u8],
) {
    for (is_seen, place) in others {
        seen[select_unpredictable(is_seen, place, own)] = 1;
    }
    seen[own] = view.is_present().into();
}

/// A short run is written as one vector, so it may clear some of what follows.
#[inline(always)]
fn write_ones(count: usize, values: &mut [u8]) {
    static STEP: [[u8; 16]; 2] = [[1; 16], [0; 16]];
    if count <= 16 {
        values[..16].copy_from_slice(&STEP.as_flattened()[16 - count..][..16]);
    } else {
        values[..count].fill(1);
    }
}

#[inline(always)]
fn write_bits(rows: [u16; WINDOW], plane: &mut [u8; WINDOW * WINDOW]) {
    /// For each run of 16 cells: where it starts, its first line, and each cell's byte and bit among the
    /// eight lines from there.
    const RUNS: [(usize, usize, [u8; 16], [u8; 16]); 6] = {
        let (mut runs, mut at) = ([(0, 0, [0; 16], [0; 16]); 6], 0);
        while at < 6 * 16 {
            let (run, lane) = (&mut runs[at / 16], at % 16);
            (run.0, run.1) = if at < 80 { (at - lane, at / 64) } else { (WINDOW * WINDOW - 16, 1) };
            let (line, col) = ((run.0 + lane) / WINDOW - run.1, (run.0 + lane) % WINDOW);
            (run.2[lane], run.3[lane]) = ((2 * line + col / 8) as u8, 1 << (col % 8));
            at += 1;
        }
        runs
    };
    let lines =
        |first: usize| bytemuck::cast(from_fn::<_, 8, _>(|line| rows[first + line].to_le()));
    let lines: [u8x16; 2] = [lines(0), lines(1)];
    for (start, first, bytes, bits) in RUNS {
        let values =
            (look_up_bytes(lines[first], bytes.into()) & u8x16::from(bits)).min(u8x16::splat(1));
        plane[start..][..16].copy_from_slice(values.as_array());
    }
}

/// Counted from the first of `SEEN_PLANES`.
#[inline(always)]
fn plane_of(view: View, other: PlayerId) -> usize {
    /// As white sees them. Flipping the team's bit of an id gives black's view.
    static BY_ID: [u8; 256] = {
        let (mut planes, mut id) = ([0; 256], 0);
        while id < planes.len() {
            let role = if id < 6 { id / 2 } else { Role::Ghost as usize };
            planes[id] = (SEEN_PLANES.len() + 4 * (id % 2) + role) as u8;
            id += 1;
        }
        planes
    };
    BY_ID[other.index() ^ view.id().team() as usize].into()
}

#[inline(always)]
fn terrain_bits(view: View) -> [u8; 6] {
    let team = view.id().team();
    [1, 2, 4, 8, HOME_BITS[team as usize], HOME_BITS[team.other() as usize]]
}

#[inline(always)]
fn write_terrain(squares: &[u8], bit: u8, values: &mut [u8]) {
    values.iter_mut().zip(squares).for_each(|(value, square)| *value = u8::from(square & bit != 0));
}
