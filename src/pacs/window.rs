//! What a player sees near itself, as a bit for each column of each line of a square round it.

use std::array::from_fn;

use super::game::State;
use super::sight::Sight;
use super::{Element, Maze, PlayerId, Spot};

pub(super) const WINDOW_RADIUS: usize = 4;
pub(super) const WINDOW: usize = 2 * WINDOW_RADIUS + 1;

pub(super) struct Window<'a> {
    pub in_sight: [u16; WINDOW],
    state: &'a State,
    viewer: PlayerId,
    /// Of the top left cell. They wrap round below 0.
    corner: (usize, usize),
}

impl<'a> Window<'a> {
    #[inline(always)]
    pub fn new(maze: &Maze, state: &'a State, viewer: PlayerId, sight: Sight) -> Self {
        let Spot { row, col } = state.players[viewer.index()].spot;
        let [row, col] = [row, col].map(usize::from);
        let inside = span(col as i32, (maze.width() - 1 - col) as i32);
        let corner = (row.wrapping_sub(WINDOW_RADIUS), col.wrapping_sub(WINDOW_RADIUS));

        let mut in_sight = [0; WINDOW];
        for (line, bits) in in_sight.iter_mut().enumerate() {
            let (west, east) = sight.reach(line as i32 - WINDOW_RADIUS as i32);
            let is_inside = corner.0.wrapping_add(line) < maze.height();
            *bits = span(west, east) & inside & u16::from(is_inside).wrapping_neg();
        }
        Self { in_sight, state, viewer, corner }
    }

    /// Apples or bonuses.
    #[inline(always)]
    pub fn elements(&self, element: Element) -> [u16; WINDOW] {
        debug_assert_ne!(element, Element::Mine);
        let rows = &self.state.elements[element as usize].rows;
        // What comes from beyond the maze's edges is not in sight.
        from_fn(
            #[inline(always)]
            |line| {
                let row = rows[self.corner.0.wrapping_add(line).min(rows.len() - 1)];
                row.rotate_right(self.corner.1 as u32) as u16 & self.in_sight[line]
            },
        )
    }

    /// Calls `visit` with each other player, its line and its column.
    #[inline(always)]
    pub fn players(&self, mut visit: impl FnMut(PlayerId, usize, usize)) {
        let lines: [u16; WINDOW + 1] = from_fn(|line| *self.in_sight.get(line).unwrap_or(&0));
        for (id, player) in PlayerId::all(self.state.players.len()).zip(&self.state.players) {
            let line = usize::from(player.spot.row).wrapping_sub(self.corner.0).min(WINDOW);
            let col = usize::from(player.spot.col).wrapping_sub(self.corner.1).min(WINDOW);
            if lines[line] >> col & u16::from(player.present & (id != self.viewer)) != 0 {
                visit(id, line, col);
            }
        }
    }
}

/// The columns that reach so far to each side of the middle one. -1 on both sides is none.
#[inline(always)]
fn span(west: i32, east: i32) -> u16 {
    const MIDDLE: i32 = WINDOW_RADIUS as i32;
    ((2 << (MIDDLE + east.min(MIDDLE))) - 1) & u16::MAX << (MIDDLE - west.min(MIDDLE))
}
