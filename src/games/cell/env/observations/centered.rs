//! `obs="centered"`: float planes of the hex cells round the player, for networks that know nothing of the game.
//!
//! Every value fades with its cell's distance. So a network that starts from random weights hears the
//! near cells first, which are those that matter most.

use std::array::from_fn;

use wide::{i8x16, u8x16};

use super::vector::{self, OWN_FEATURES};
use super::{Observation, Runner};
use crate::batch::{Dtype, Field, Label, PLANES, Rows, flag};
use crate::core::processor::{accelerated, look_up_bytes, prefetch};
use crate::games::cell::{Access, Cell, TradeMode, View, by_storage};

const RADIUS: usize = 5;
const WIDTH: usize = 2 * RADIUS + 1;
const CELLS: usize = WIDTH * WIDTH;
/// More marbles of a colour than this look the same.
const MOST_MARBLES: u8 = 8;
/// Each plane's name, and its value on a neighbouring cell.
const SCALES: [(&str, f32); 4] =
    [("supply", 0.25), ("rivals", 2.0), ("leprechauns", 8.0), ("ahead", 8.0)];

type Planes = [[f32; CELLS]; SCALES.len()];

pub(super) static CENTERED: Observation = Observation {
    fields: |_| {
        let labels = SCALES.map(|(name, high)| Label { name: name.into(), low: 0.0, high });
        vec![vector::own_field(), Field::planes(Dtype::Float32, labels.into(), [WIDTH; 2])]
    },
    write: |trade, views, _, into| write(trade, views, into),
    network: Some("VectorNetwork"),
    runner: Some(Runner::Perceptron(|trade, view, mask, inputs| {
        let (features, planes) = inputs.split_at_mut(OWN_FEATURES);
        vector::write_vectors(trade, &[Some(view)], mask, features);
        write_planes(view, planes);
    })),
};

#[inline(never)]
fn write(trade: TradeMode, views: &[Option<View>], mut into: Rows) {
    let rows = into.each::<f32>(PLANES);
    accelerated(
        #[inline(always)]
        move || {
            for (view, planes) in views.iter().zip(rows) {
                if views.len() > 1 {
                    prefetch(planes.as_ptr_range().end, size_of::<Planes>());
                }
                let Some(view) = view else { continue };
                by_storage!(view => write_planes(view, planes));
            }
        },
    );
    vector::write_features(trade, views, into);
}

#[inline(always)]
fn write_planes(view: View<impl Access>, planes: &mut [f32]) {
    let planes: &mut Planes = planes.as_chunks_mut().0.first_chunk_mut().expect("this layout");
    let here = view.cell();
    write_supply(view, planes.as_flattened_mut());
    planes[1..].as_flattened_mut().fill(0.0);
    let [supply, rivals, leprechauns, ahead] = planes;
    // The player's own cell costs nothing, and tells instead whether the player is still in the game.
    supply[CELLS / 2] = SCALES[0].1 * flag(view.position(view.player()).is_some());
    view.rivals().for_each(|cell| Mark::between(here, cell).draw(SCALES[1].1, rivals));
    for cell in view.leprechauns() {
        let (mark, steps) = (Mark::between(here, cell), here.distance(cell));
        // A leprechaun under the player is about to leave.
        let is_shown = steps > 0;
        let is_ahead = is_shown & (steps < view.rival_steps_to(cell));
        mark.draw(SCALES[2].1 * flag(is_shown), leprechauns);
        mark.draw(SCALES[3].1 * flag(is_ahead), ahead);
    }
}

/// The value of one marble on each cell. A row is a whole vector, and is zero outside the hexagon.
static PER_MARBLE: [[f32; 16]; WIDTH] = {
    let (mut values, mut index) = ([[0.0; 16]; WIDTH], 0);
    while index < CELLS {
        let (row, col) = (index / WIDTH, index % WIDTH);
        let steps = (row.abs_diff(RADIUS) + col.abs_diff(RADIUS) + row.abs_diff(col)) / 2;
        if steps <= RADIUS {
            let steps = if steps == 0 { 1.0 } else { steps as f32 };
            values[row][col] = SCALES[0].1 / MOST_MARBLES as f32 / steps;
        }
        index += 1;
    }
    values
};

/// Each row is written as a whole vector, so the last one spills into the next plane.
#[inline(always)]
fn write_supply(view: View<impl Access>, planes: &mut [f32]) {
    let here = view.cell();
    let (map, marbles) = (view.map(), view.packed_sack().lanes().min(u8x16::splat(MOST_MARBLES)));
    let first_col = here.col - RADIUS as i16;
    // A row of the map's tolls runs on into the next one, so lanes beyond its ends are blanked.
    let (lanes, bound) = (i8x16::from(from_fn::<_, 16, _>(|lane| lane as i8)), |at: i16| {
        i8x16::splat(at.clamp(-1, 16) as i8)
    });
    let is_inside =
        lanes.simd_gt(bound(-first_col - 1)) & lanes.simd_lt(bound(map.width() as i16 - first_col));
    for (line, per_marble) in PER_MARBLE.iter().enumerate() {
        let row = here.row + line as i16 - RADIUS as i16;
        let held = if (row as usize) < map.width() {
            let start = map.toll_index(Cell::new(row, here.col)) - RADIUS;
            let tolls: [u8; 16] = *map.tolls()[start..].first_chunk().expect("a row of the frame");
            look_up_bytes(marbles, tolls.into()) & bytemuck::cast::<_, u8x16>(is_inside)
        } else {
            u8x16::ZERO
        };
        let values: [f32; 16] = from_fn(|lane| f32::from(held.as_array()[lane]) * per_marble[lane]);
        planes[line * WIDTH..][..16].copy_from_slice(&values);
    }
}

/// Where a piece shows in a plane, and how strongly: as 1 over its distance.
///
/// A piece out of range shows where the straight line to it crosses the rim. If that is between two
/// cells they share it, so that every symmetry of the board holds.
#[derive(Clone, Copy)]
struct Mark {
    places: [u8; 2],
    values: [f32; 2],
}

impl Mark {
    /// The table holds every offset of up to this many steps, which covers a map of the usual size.
    const REACH: i32 = 15;

    #[inline(always)]
    fn between(here: Cell, there: Cell) -> Self {
        const SIDE: usize = 2 * Mark::REACH as usize + 1;
        static NEAR: [[Mark; SIDE]; SIDE] = {
            let (mut marks, mut index) = ([[Mark::at(0, 0); SIDE]; SIDE], 0);
            while index < SIDE * SIDE {
                let (row, col) = (index / SIDE, index % SIDE);
                marks[row][col] = Mark::at(row as i32 - Mark::REACH, col as i32 - Mark::REACH);
                index += 1;
            }
            marks
        };
        let (rows, cols) = (i32::from(there.row - here.row), i32::from(there.col - here.col));
        let near = NEAR.get((rows + Self::REACH) as usize);
        match near.and_then(|marks| marks.get((cols + Self::REACH) as usize)) {
            Some(&mark) => mark,
            None => Self::at(rows, cols),
        }
    }

    #[inline(never)]
    const fn at(rows: i32, cols: i32) -> Self {
        const fn place(rows: i32, cols: i32) -> u8 {
            ((rows + RADIUS as i32) * WIDTH as i32 + cols + RADIUS as i32) as u8
        }
        let steps = (rows.abs() + cols.abs() + (rows - cols).abs()) / 2;
        if steps <= RADIUS as i32 {
            let value = if steps == 0 { 1.0 } else { 1.0 / steps as f32 };
            return Self { places: [place(rows, cols); 2], values: [value; 2] };
        }
        // On four sides of the rim, one coordinate is constant. On the other two, both rise together.
        let (rows, cols) = (rows * RADIUS as i32, cols * RADIUS as i32);
        let (row, col) = (rows.div_euclid(steps), cols.div_euclid(steps));
        let (row_rest, col_rest) = (rows.rem_euclid(steps), cols.rem_euclid(steps));
        let (rest, whole) =
            (if row_rest > 0 { row_rest } else { col_rest }, (steps * steps) as f32);
        Self {
            places: [place(row, col), place(row + row_rest.signum(), col + col_rest.signum())],
            values: [(steps - rest) as f32 / whole, rest as f32 / whole],
        }
    }

    /// Of several pieces on one cell, the strongest counts.
    #[inline(always)]
    fn draw(self, scale: f32, plane: &mut [f32; CELLS]) {
        for (place, value) in self.places.into_iter().zip(self.values) {
            let (shown, value) = (&mut plane[usize::from(place)], scale * value);
            *shown = if *shown > value { *shown } else { value };
        }
    }
}
