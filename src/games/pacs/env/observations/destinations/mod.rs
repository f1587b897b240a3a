//! The choices of `obs="destinations"`: where a player can go in what is left of its go.

mod age_sums;
mod features;
pub(crate) mod talk;

use arrayvec::ArrayVec;

use features::COLUMNS;
pub(crate) use features::write_features;

use super::Observation;
use crate::batch::{FEATURES, Field, MASK, Rows};
use crate::games::pacs::bots::{Kind, Notes, Path, THINGS, Walker};
use crate::games::pacs::{Action, Direction, Guide, Packing, Role, Spot, View, Voice};
use crate::policy::Architecture;

/// The most destinations in an observation. They hold all cells within four steps, even without walls.
const ROWS: usize = 48;
pub(crate) const MOST_ROWS: usize = 1 + THINGS * Packing::MOST_SYMBOLS as usize;
const MOST_MOVES: usize = 6;
/// Every cell that a go can reach, and the four steps with a mine.
pub(crate) type List = ArrayVec<Destination, { 2 * MOST_MOVES * (MOST_MOVES + 1) + 1 + 4 }>;

/// By the number of symbols, the rows of an observation: one for each destination, or for each thing
/// that can be said.
pub(crate) static HEIGHTS: [i64; 1 + Packing::MOST_SYMBOLS as usize] = {
    let (mut heights, mut symbols) = ([ROWS as i64; _], ROWS.div_ceil(THINGS));
    while symbols < heights.len() {
        heights[symbols] = (1 + THINGS * symbols) as i64;
        symbols += 1;
    }
    heights
};

/// The features in a row.
#[inline(always)]
pub(crate) const fn width(symbols: usize) -> usize {
    COLUMNS + talk::columns(symbols)
}

pub(super) static DESTINATIONS: Observation = Observation {
    fields: |modes, _| {
        let symbols = modes.voice.symbols();
        let labels = features::labels().into_iter().chain(talk::labels(symbols)).collect();
        vec![Field::floats("observation", &[HEIGHTS[symbols] as usize], labels)]
    },
    write: |modes, views, guides, _, into| write(modes.voice, views, guides, into),
    network: Some("DestinationsNetwork"),
    runner: Some(Architecture::RowScorer),
};

fn write(voice: Voice, views: &[Option<View>], guides: &[Option<&Guide>], mut into: Rows) {
    let walker = |row: usize| guides.get(row).copied().flatten()?.walker.as_deref();
    let (mut mask, symbols) = ([0; MOST_ROWS], voice.symbols());
    for (row, view) in views.iter().enumerate() {
        let mut into = into.row(row);
        let (rows, mask) = (into.get::<f32>(FEATURES), &mut mask[..HEIGHTS[symbols] as usize]);
        let next = walker(row + 1).zip(views.get(row + 1).copied().flatten());
        let ahead = &mut next.map(|(walker, view)| walker.prefetching(view)).into_iter().flatten();
        mask.fill(0);
        mask[0] = 1;
        let count = match (*view, walker(row)) {
            (None, _) => 0,
            (Some(view), Some(walker)) => walker.describe(view, (rows, mask), ahead),
            (Some(view), None) => {
                Walker::without_past(view, voice).describe(view, (rows, mask), ahead)
            }
        };
        ahead.for_each(drop);
        rows[count * width(symbols)..].fill(0.0);
        into.get::<i8>(MASK).copy_from_slice(mask);
    }
}

/// A cell in reach, and what the way there brings if the notes are true.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Destination {
    pub spot: Spot,
    pub path: Path,
    pub lays_mine: bool,
    /// The player's apples, bonuses or victims, whichever its role takes.
    taken: u8,
    delivered: u8,
    /// The player's load on arrival, up to a full load of apples.
    load: u8,
}

/// What a role takes by stepping on it.
fn quarry(role: Role) -> Kind {
    match role {
        Role::Eater => Kind::Apple,
        Role::Explorer => Kind::Bonus,
        Role::Hunter => Kind::Ghost,
        Role::Ghost => Kind::Prey,
    }
}

impl Destination {
    #[inline(always)]
    fn then(self, direction: Direction, view: View, has_quarry: bool) -> Self {
        let (spot, role) = (self.spot.step(direction), view.id().role());
        let mut next = Self { spot, path: self.path.then(direction), ..self };
        let (is_home, has_room) = (view.maze().home(spot).is_some(), self.load < FULL);
        let takes = has_quarry & !is_home & (role != Role::Eater || has_room);
        next.taken += u8::from(takes);
        next.load += u8::from(takes && role.sees_through_walls() && has_room);
        if role == Role::Eater && is_home {
            next.delivered += std::mem::take(&mut next.load);
        }
        next
    }
}

const FULL: u8 = Role::MOST_APPLES as u8;

/// Stopping, the single steps, the same with a mine, and then the other cells by distance. Of equally short
/// ways, the one that brings most is taken. A distance whose cells do not all fit is left out, with all
/// beyond it, so that no direction is favoured.
#[inline(never)]
pub(crate) fn in_reach(view: View, notes: &Notes, found: &mut List) {
    const SIDE: usize = 2 * MOST_MOVES + 1;
    const UNSEEN: u8 = u8::MAX;
    let (maze, id, here, legal) = (view.maze(), view.id(), view.spot(), view.legal_actions());
    let place = |spot: Spot| {
        let offset = |to: u8, from: u8| usize::from(to) + MOST_MOVES - usize::from(from);
        offset(spot.row, here.row) * SIDE + offset(spot.col, here.col)
    };
    // By place, the row of each cell that has been reached. One that is blocked counts as the start.
    let mut rows = [UNSEEN; SIDE * SIDE];
    rows[place(here)] = 0;
    for spot in view.blocked().filter(|spot| spot.distance(here) as usize <= MOST_MOVES) {
        rows[place(spot)] = 0;
    }
    let mut has_quarry = [false; SIDE * SIDE];
    for note in notes.of(quarry(id.role())) {
        let is_there = id.role().sees_through_walls() || note.turn == view.turn();
        if is_there && note.spot.distance(here) as usize <= MOST_MOVES {
            has_quarry[place(note.spot)] = true;
        }
    }
    let load = view.load().min(Role::MOST_APPLES) as u8;
    found.clear();
    found.push(Destination { spot: here, load, ..Destination::default() });
    let mut ring = 0..1;
    for steps in 0..view.moves_left() {
        let first = found.len();
        for from in ring {
            let from = found[from];
            let exits = if steps == 0 { legal.moves } else { maze.exits(id.team(), from.spot) };
            for direction in exits.iter() {
                let place = place(from.spot.step(direction));
                let (row, arrive) =
                    (&mut rows[place], || from.then(direction, view, has_quarry[place]));
                if *row == UNSEEN || steps == 0 {
                    *row = found.len() as u8;
                    found.push(arrive());
                } else if usize::from(*row) >= first {
                    let (new, old) = (arrive(), &mut found[*row as usize]);
                    if (new.taken, new.delivered) > (old.taken, old.delivered) {
                        *old = new;
                    }
                }
            }
        }
        ring = first..found.len();
        if found.len() > ROWS {
            found.truncate(first);
            break;
        }
        for step in ring.clone().filter(|_| steps == 0 && legal.can_mine) {
            let load = (view.load().saturating_sub(1) + u32::from(found[step].taken))
                .min(Role::MOST_APPLES) as u8;
            found.push(Destination { lays_mine: true, load, ..found[step] });
        }
    }
}

/// The row that makes just this move. An action that is not allowed ends the go, as row 0 does.
pub(crate) fn row_of(action: Action, view: View) -> usize {
    let legal = view.legal_actions();
    let after = |way| 1 + legal.moves.iter().take_while(|&other| other != way).count();
    match action {
        Action::Move(way) if legal.contains(action) => after(way),
        Action::Mine(way) if legal.contains(action) => after(way) + legal.moves.len(),
        _ => 0,
    }
}
