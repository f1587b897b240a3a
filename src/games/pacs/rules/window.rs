//! What a player sees near itself, as a bit for each column of each line of a square round it.

use super::game::State;
use super::sight::Sight;
use crate::games::pacs::{Element, Maze, PlayerId, Spot, WINDOW_RADIUS};

pub(crate) const WINDOW: usize = 2 * WINDOW_RADIUS + 1;

pub(crate) struct Window<'a> {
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
        let (turn, is_narrow) = (self.corner.1 as u32, self.corner.1.wrapping_add(WINDOW) <= 64);
        // What comes from beyond the maze's edges is not in sight.
        let mut lines = self.in_sight;
        for (line, bits) in lines.iter_mut().enumerate() {
            let row = rows[self.corner.0.wrapping_add(line).min(rows.len() - 1)];
            *bits &= if is_narrow {
                (row as u64).rotate_right(turn) as u16
            } else {
                row.rotate_right(turn) as u16
            };
        }
        lines
    }

    /// Each other player, with its place in the window if it is in sight. There is no branch, since
    /// positions are unpredictable.
    #[inline(always)]
    pub fn players(&self) -> impl Iterator<Item = (PlayerId, bool, usize)> {
        let mut lines = [0; 16];
        lines[..WINDOW].copy_from_slice(&self.in_sight);
        PlayerId::all(self.state.players.len()).zip(&self.state.players).map(move |(id, player)| {
            let offset = |at: u8, corner: usize| at.wrapping_sub(corner as u8).min(15);
            let (line, col) =
                (offset(player.spot.row, self.corner.0), offset(player.spot.col, self.corner.1));
            let is_seen =
                (lines[usize::from(line)] >> col & 1 == 1) & player.present & (id != self.viewer);
            (id, is_seen, usize::from(line) * WINDOW + usize::from(col))
        })
    }
}

/// The columns that reach so far to each side of the middle one. -1 on both sides is none.
#[inline(always)]
fn span(west: i32, east: i32) -> u16 {
    const MIDDLE: i32 = WINDOW_RADIUS as i32;
    ((2 << (MIDDLE + east.min(MIDDLE))) - 1) & u16::MAX << (MIDDLE - west.min(MIDDLE))
}
