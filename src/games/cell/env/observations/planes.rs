//! `obs="board"` and `"window"`: a view as planes of bytes, in the order of their names.

use std::hint::select_unpredictable;

use super::{Observation, vector};
use crate::batch::{Dtype, Field, Label, PLANES, Rows};
use crate::core::processor::{accelerated, prefetch};
use crate::games::cell::{Access, Cell, Color, TradeMode, View, by_storage};

const WINDOW_RADIUS: usize = 5;
const WINDOW_WIDTH: usize = 2 * WINDOW_RADIUS + 1;
const MOST_RIVALS_SHOWN: u8 = 4;

pub(super) static BOARD: Observation = Observation {
    fields: |extent| fields(extent.width),
    write: |trade, views, extent, into| write(trade, views, Some(extent.width), into),
    network: Some("BoardNetwork"),
    runner: None,
};

pub(super) static WINDOW: Observation = Observation {
    fields: |_| fields(WINDOW_WIDTH),
    write: |trade, views, _, into| write(trade, views, None, into),
    ..BOARD
};

fn fields(width: usize) -> Vec<Field> {
    let labels = Label::expand(
        "",
        &[
            ("{}", &Color::NAMES, 0.0, 1.0),
            ("self", &[], 0.0, 1.0),
            ("rivals", &[], 0.0, MOST_RIVALS_SHOWN.into()),
            ("leprechauns", &[], 0.0, 1.0),
        ],
    );
    vec![vector::own_field(), Field::planes(Dtype::Uint8, labels, [width; 2])]
}

/// `board_width` is that of the largest map. Without it, the planes are the window.
#[inline(never)]
fn write(trade: TradeMode, views: &[Option<View>], board_width: Option<usize>, mut into: Rows) {
    let rows = into.each::<u8>(PLANES);
    accelerated(
        #[inline(always)]
        move || {
            for (view, planes) in views.iter().zip(rows) {
                if views.len() > 1 {
                    prefetch(planes.as_ptr_range().end, planes.len().min(40 * 64));
                }
                let Some(view) = view else { continue };
                by_storage!(view => match board_width {
                    Some(width) => write_board(view, width, planes),
                    None => write_window(view, planes),
                });
            }
        },
    );
    vector::write_features(trade, views, into);
}

/// A map narrower than `width` keeps its coordinates, and is padded below and to the right.
#[inline(always)]
fn write_board(view: View<impl Access>, width: usize, planes: &mut [u8]) {
    let map = view.map();
    let (colors, pieces) = planes.split_at_mut(6 * width * width);
    if map.planes().len() == colors.len() {
        colors.copy_from_slice(map.planes());
    } else if map.width() == width {
        write_colors(map.grid(), colors);
    } else {
        colors.fill(0);
        for &cell in map.cells() {
            colors[(map.toll(cell) * width + cell.row as usize) * width + cell.col as usize] = 1;
        }
    }
    write_pieces(view, Cell::new(0, 0), width, pieces);
}

#[inline(always)]
fn write_window(view: View<impl Access>, planes: &mut [u8]) {
    let (map, here) = (view.map(), view.cell());
    let corner = Cell::new(here.row - WINDOW_RADIUS as i16, here.col - WINDOW_RADIUS as i16);
    let mut grid = [[-1; WINDOW_WIDTH]; WINDOW_WIDTH];
    let (first, indent) = (corner.col.max(0) as usize, (-corner.col).max(0) as usize);
    let len = (WINDOW_WIDTH - indent).min(map.width() - first);
    for (row, cells) in (corner.row..).zip(&mut grid) {
        if (row as usize) < map.width() {
            let start = row as usize * map.width() + first;
            cells[indent..][..len].copy_from_slice(&map.grid()[start..][..len]);
        }
    }
    let (colors, pieces) = planes.split_at_mut(6 * WINDOW_WIDTH * WINDOW_WIDTH);
    write_colors(grid.as_flattened(), colors);
    write_pieces(view, corner, WINDOW_WIDTH, pieces);
}

#[inline(always)]
fn write_colors(grid: &[i8], planes: &mut [u8]) {
    for (color, plane) in (0..).zip(planes.chunks_exact_mut(grid.len())) {
        plane.iter_mut().zip(grid).for_each(|(value, &cell)| *value = u8::from(cell == color));
    }
}

#[inline(always)]
fn write_pieces(view: View<impl Access>, corner: Cell, width: usize, planes: &mut [u8]) {
    planes.fill(0);
    // This has no branches, which would be unpredictable: a piece that is not shown adds nothing.
    let mut add = |plane: usize, cell: Cell| {
        let (row, col) = (
            usize::from((cell.row - corner.row) as u16),
            usize::from((cell.col - corner.col) as u16),
        );
        let is_shown = (row < width) & (col < width);
        let count =
            &mut planes[select_unpredictable(is_shown, (plane * width + row) * width + col, 0)];
        *count = (*count + u8::from(is_shown)).min(MOST_RIVALS_SHOWN);
    };
    for seat in 0..view.players() {
        add(usize::from(seat != view.player()), view.cell_or_nowhere(seat));
    }
    view.leprechauns().for_each(|cell| add(2, cell));
}
