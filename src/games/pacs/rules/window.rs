//! What a player sees near itself, as a bit for each column of each line of a square round it.

use super::game::State;
use super::sight::Sight;
use crate::games::pacs::{Element, Maze, PlayerId, Spot, WINDOW_RADIUS};

pub(crate) const WINDOW: usize = 2 * WINDOW_RADIUS + 1;
/// A whole vector of lines. Those past the window are empty.
const LINES: usize = 16;
/// How far each line lies below the viewer's.
const OFFSETS: [i16; LINES] = {
    let (mut offsets, mut line) = ([i16::MAX; LINES], 0);
    while line < WINDOW {
        offsets[line] = line as i16 - WINDOW_RADIUS as i16;
        line += 1;
    }
    offsets
};
/// What is seen through walls, for each radius from -1 to one that fills the window.
static DIAMONDS: [[u16; LINES]; WINDOW + 1] = {
    let (mut diamonds, mut cell) = ([[0; LINES]; WINDOW + 1], 0);
    while cell < WINDOW * WINDOW {
        let (line, col) = (cell / WINDOW, cell % WINDOW);
        let mut index = line.abs_diff(WINDOW_RADIUS) + col.abs_diff(WINDOW_RADIUS) + 1;
        while index <= WINDOW {
            diamonds[index][line] |= 1 << col;
            index += 1;
        }
        cell += 1;
    }
    diamonds
};

pub(crate) struct Window<'a> {
    in_sight: [u16; LINES],
    state: &'a State,
    viewer: PlayerId,
    /// The coordinates of the top left cell. They wrap round below 0.
    corner: (usize, usize),
}

impl<'a> Window<'a> {
    #[inline(always)]
    pub fn new(maze: &Maze, state: &'a State, viewer: PlayerId, sight: Sight) -> Self {
        let Spot { row, col } = state.players[viewer.index()].spot;
        let [row, col] = [row, col].map(usize::from);
        let inside = span(col as i32, (maze.width() - 1 - col) as i32);
        let corner = (row.wrapping_sub(WINDOW_RADIUS), col.wrapping_sub(WINDOW_RADIUS));

        let ([north, east, south, west], radius) = sight.shape();
        let (diamond, along) =
            (&DIAMONDS[(radius + 1).min(WINDOW as i32) as usize], span(west, east));
        let between = |line: i16, above: i32, below: i32| {
            u16::from((-above as i16 <= line) & (line <= below as i16)).wrapping_neg()
        };
        let mut in_sight = [0; LINES];
        for ((bits, diamond), line) in in_sight.iter_mut().zip(diamond).zip(OFFSETS) {
            let rays =
                between(line, north, south) & 1 << WINDOW_RADIUS | between(line, 0, 0) & along;
            *bits = (diamond | rays)
                & inside
                & between(line, row as i32, (maze.height() - 1 - row) as i32);
        }
        Self { in_sight, state, viewer, corner }
    }

    #[inline(always)]
    pub fn in_sight(&self) -> [u16; WINDOW] {
        std::array::from_fn(|line| self.in_sight[line])
    }

    /// The apples or the bonuses in the window, a line of bits for each row.
    #[inline(always)]
    pub fn elements(&self, element: Element) -> [u16; WINDOW] {
        debug_assert_ne!(element, Element::Mine);
        let rows = &self.state.elements[element as usize].rows;
        let (turn, is_narrow) = (self.corner.1 as u32, self.corner.1.wrapping_add(WINDOW) <= 64);
        // What comes from beyond the maze's edges is not in sight.
        let mut lines = self.in_sight();
        let Some(last) = rows.len().checked_sub(1) else { return lines };
        let row = |line: usize| rows[self.corner.0.wrapping_add(line).min(last)];
        if is_narrow {
            for (line, bits) in lines.iter_mut().enumerate() {
                *bits &= (row(line) as u64).rotate_right(turn) as u16;
            }
        } else {
            for (line, bits) in lines.iter_mut().enumerate() {
                *bits &= row(line).rotate_right(turn) as u16;
            }
        }
        lines
    }

    /// Each other player, with its place in the window if it is in sight. There is no branch, since
    /// positions are unpredictable.
    #[inline(always)]
    pub fn players(&self) -> impl Iterator<Item = (PlayerId, bool, usize)> {
        PlayerId::all(self.state.players.len()).zip(&self.state.players).map(move |(id, player)| {
            let offset = |at: u8, corner: usize| at.wrapping_sub(corner as u8).min(15);
            let (line, col) =
                (offset(player.spot.row, self.corner.0), offset(player.spot.col, self.corner.1));
            let is_seen = (self.in_sight[usize::from(line)] >> col & 1 == 1)
                & player.present
                & (id != self.viewer);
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
