//! A view as planes. The names give the order in which they are written.

use std::hint::select_unpredictable;
use std::slice::ChunksExactMut;

use crate::batch::Label;
use crate::core::processor::{accelerated, prefetch};
use crate::games::cell::{Access, Cell, Color, ObsMode, View, by_storage};

const WINDOW_RADIUS: usize = 5;
const WINDOW: usize = 2 * WINDOW_RADIUS + 1;
const MOST_RIVALS_SHOWN: u8 = 4;

pub(crate) fn planes(mode: ObsMode) -> Vec<Label> {
    let names = Color::NAMES
        .into_iter()
        .chain(["self", "rivals", "leprechauns"])
        .filter(|_| mode != ObsMode::Vector);
    names
        .map(|name| Label {
            low: 0.0,
            name: name.into(),
            high: if name == "rivals" { MOST_RIVALS_SHOWN.into() } else { 1.0 },
        })
        .collect()
}

/// `widest` is the width of the largest map.
pub(crate) fn plane_width(mode: ObsMode, widest: usize) -> usize {
    if mode == ObsMode::Window { WINDOW } else { widest }
}

/// Writes the planes of each view. `width` is that of the largest map.
#[inline(never)]
pub(crate) fn write(mode: ObsMode, views: &[Option<View>], width: usize, rows: ChunksExactMut<u8>) {
    accelerated(
        #[inline(always)]
        move || {
            for (view, planes) in views.iter().zip(rows) {
                if views.len() > 1 {
                    prefetch(planes.as_ptr_range().end, planes.len().min(40 * 64));
                }
                let Some(view) = view else { continue };
                by_storage!(view => match mode {
                    ObsMode::Window => write_window(view, planes),
                    _ => write_board(view, width, planes),
                });
            }
        },
    );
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
    let mut grid = [[-1; WINDOW]; WINDOW];
    let (first, indent) = (corner.col.max(0) as usize, (-corner.col).max(0) as usize);
    let len = (WINDOW - indent).min(map.width() - first);
    for (row, cells) in (corner.row..).zip(&mut grid) {
        if (row as usize) < map.width() {
            let start = row as usize * map.width() + first;
            cells[indent..][..len].copy_from_slice(&map.grid()[start..][..len]);
        }
    }
    let (colors, pieces) = planes.split_at_mut(6 * WINDOW * WINDOW);
    write_colors(grid.as_flattened(), colors);
    write_pieces(view, corner, WINDOW, pieces);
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
    // Without branches, which positions make unpredictable: a piece that is not shown adds nothing.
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
