//! A row of features for each destination. The table of names gives the order in which they are written.
//!
//! None depends on a direction or a colour, and sums are of whole numbers, so that their order cannot matter.

use std::array::from_fn;

use arrayvec::ArrayVec;

use super::age_sums::AgeSums;
use super::{Destination, quarry, width};
use crate::batch::{Label, at_most, floats_of, lane_flag as flag};
use crate::core::processor::prefetch;
use crate::games::pacs::bots::{Kind, Walker};
use crate::games::pacs::{Element, PULL_RANGE, Role, Spot, View, Way, Ways, pull};

pub(crate) const COLUMNS: usize = OWN + WAY + CELL + KNOWN;
const OWN: usize = 9;
const WAY: usize = 10;
const CELL: usize = 12;
/// Two for each kind of note, and three more for each of the three kinds of opponent.
const KNOWN: usize = 2 * Kind::ALL.len() + 3 * 3;
/// Features are scaled so that usual values are near 1, and are clipped at this value.
const MOST: f32 = 4.0;
const FULL_PULL: f32 = (PULL_RANGE * PULL_RANGE) as f32;
/// The distance of what no way leads to.
pub(super) const NOWHERE: u16 = Way::NONE.distance() as u16;
/// The moves of a hunter or a ghost.
const KILLERS_REACH: u16 = 5;
/// Destinations are described this many at a time, one in each lane of a vector.
pub(super) const BLOCK: usize = 8;

pub(crate) fn labels() -> Vec<Label> {
    let flags = |names| ("{}", names, 0.0, 1.0);
    let amounts = |names| ("{}", names, 0.0, MOST);
    let mut labels = Label::expand(
        "",
        &[
            ("is_{}", &Role::NAMES, 0.0, 1.0),
            flags(&["last_turns"][..]),
            amounts(&["apples", "bonuses", "mines", "opponent_ghosts"][..]),
            flags(&["stops", "ends_go", "lays_mine"]),
            amounts(&["steps", "moves_left", "load"]),
            amounts(&["apples_taken", "apples_delivered", "bonuses_taken", "kills"]),
            flags(&["on_mine", "at_home"]),
            amounts(&["to_home", "to_opponent_home", "burden", "exposure"]),
            ("exits", &[], -2.0, 2.0),
            amounts(&["stale_in_sight", "stale_pull", "apple_pull"]),
            amounts(&["teammate_nearness", "own_hunter_nearness"]),
        ],
    );
    for (kind, name) in Kind::ALL.into_iter().zip(Kind::NAMES) {
        let rows = [amounts(&["nearness", "closeness"]), flags(&["in_reach", "in_line", "fresh"])];
        let rows = &rows[..1 + usize::from(kind.is_opponent())];
        labels.extend(Label::expand(&format!("{name}_"), rows));
    }
    labels
}

/// Writes the first `COLUMNS` of a row for each destination.
#[inline(always)]
pub(crate) fn write_features(
    view: View,
    walker: &Walker,
    destinations: &[Destination],
    rows: &mut [f32],
    meanwhile: &mut dyn Iterator<Item = ()>,
) {
    let (maze, id) = (view.maze(), view.id());
    let width = width(walker.voice.symbols());
    let count = |element| view.count(element) as f32;
    let mut own = [0.0; OWN];
    own[..4].copy_from_slice(&floats_of(1 << id.role() as u8)[..4]);
    own[4..].copy_from_slice(&[
        at_most(view.turns_left() as f32 / 16.0, 1.0),
        at_most(count(Element::Apple) / 16.0, MOST),
        at_most(count(Element::Bonus) / 2.0, MOST),
        at_most(count(Element::Mine) / 8.0, MOST),
        at_most(f32::from(view.ghosts(id.team().other())) / 2.0, MOST),
    ]);
    let mut teammates = ArrayVec::<_, 128>::new();
    for (other, spot) in view.players().filter(|(other, _)| other.team() == id.team()) {
        teammates.push((other.role() == Role::Hunter, spot));
    }
    let mut sums = AgeSums::default();
    sums.add_up(view, &walker.ages);
    let mut columns = Columns { values: [[0.0; BLOCK]; COLUMNS - OWN], written: 0 };
    for (destinations, rows) in destinations.chunks(BLOCK).zip(rows.chunks_mut(BLOCK * width)) {
        // Spare lanes repeat the last destination.
        let to: [Destination; BLOCK] = from_fn(|at| destinations[at.min(destinations.len() - 1)]);
        let ways = maze.ways_from(id.team(), from_fn(|at| to[at].spot));
        let block = Block { view, walker, to, count: destinations.len(), ways };
        columns.written = 0;
        prefetch(rows.as_ptr(), size_of_val(rows));
        block.write_way(&mut columns);
        block.write_cell(&teammates, &sums, meanwhile, &mut columns);
        for kind in Kind::ALL {
            block.write_nearest(kind, &mut columns);
        }
        for (at, row) in rows.chunks_mut(width).enumerate().take(destinations.len()) {
            let row = &mut row[..COLUMNS];
            row[..OWN].copy_from_slice(&own);
            for (value, column) in row[OWN..].iter_mut().zip(&columns.values) {
                *value = column[at % BLOCK];
            }
        }
    }
}

/// The features in which the destinations of a block differ.
struct Columns {
    values: [[f32; BLOCK]; COLUMNS - OWN],
    written: usize,
}

impl Columns {
    #[inline(always)]
    fn push(&mut self, feature: impl Fn(usize) -> f32) {
        for (at, value) in self.values[self.written].iter_mut().enumerate() {
            *value = at_most(feature(at), MOST);
        }
        self.written += 1;
    }
}

struct Block<'a> {
    view: View<'a>,
    walker: &'a Walker,
    to: [Destination; BLOCK],
    /// The number of lanes that hold a destination.
    count: usize,
    ways: Ways<'a, BLOCK>,
}

impl Block<'_> {
    #[inline(always)]
    fn write_way(&self, into: &mut Columns) {
        let (to, role) = (&self.to, self.view.id().role());
        let steps: [f32; BLOCK] = from_fn(|at| to[at].path.len().into());
        let taken: [f32; BLOCK] = from_fn(|at| to[at].taken.into());
        let left = |at: usize| f32::from(self.view.moves_left()) - steps[at];
        into.push(|at| flag(steps[at] == 0.0));
        into.push(|at| flag((steps[at] == 0.0) | (left(at) == 0.0)));
        into.push(|at| flag(to[at].lays_mine));
        into.push(|at| steps[at] / 4.0);
        into.push(|at| left(at) / 4.0);
        into.push(|at| f32::from(to[at].load) / 3.0);
        into.push(|at| taken[at] * flag(role == Role::Eater));
        into.push(|at| f32::from(to[at].delivered) / 2.0);
        into.push(|at| taken[at] * flag(role == Role::Explorer));
        into.push(|at| taken[at] * flag(!role.sees_through_walls()));
    }

    /// `teammates` are those in sight, each with whether it is the hunter.
    #[inline(always)]
    fn write_cell(
        &self,
        teammates: &[(bool, Spot)],
        sums: &AgeSums,
        meanwhile: &mut dyn Iterator<Item = ()>,
        into: &mut Columns,
    ) {
        let (view, notes, to) = (self.view, &self.walker.notes, &self.to);
        let (maze, id, ages) = (view.maze(), view.id(), &self.walker.ages[..]);
        let mut of_cells = [[0; BLOCK]; 7];
        for (at, to) in to.iter().enumerate().take(self.count) {
            meanwhile.next();
            let values = [
                maze.home(to.spot).is_some().into(),
                maze.steps_from_home(id.team(), to.spot),
                maze.steps_from_home(id.team().other(), to.spot),
                maze.rays(to.spot).into_iter().map(u32::from).sum(),
                maze.exits(id.team(), to.spot).len() as u32,
                sums.in_sight(view, ages, to.spot),
                self.ways.pull_on(at, ages),
            ];
            for (column, value) in of_cells.iter_mut().zip(values) {
                column[at] = value as i32;
            }
        }
        let [at_home, home, to_opponent_home, exposure, exits, stale_in_sight, stale_pull] =
            of_cells;
        let (mut on_mine, mut apple_pull) = ([false; BLOCK], [0; BLOCK]);
        for &mine in notes.spots(Kind::Mine) {
            (0..BLOCK).for_each(|at| on_mine[at] |= mine == to[at].spot);
        }
        for &apple in notes.spots(Kind::Apple) {
            let steps = self.ways.distances(apple);
            (0..BLOCK).for_each(|at| apple_pull[at] += pull(steps[at]));
        }
        let [mut teammate, mut hunter] = [[NOWHERE; BLOCK]; 2];
        for &(is_hunter, spot) in teammates {
            keep_least(
                if is_hunter { &mut hunter } else { &mut teammate },
                self.ways.distances(spot),
            );
        }
        let to_home = |at: usize| home[at] as f32 / 8.0;
        into.push(|at| flag(on_mine[at]));
        into.push(|at| at_home[at] as f32);
        into.push(to_home);
        into.push(|at| to_opponent_home[at] as f32 / 8.0);
        into.push(|at| flag(id.role() == Role::Eater) * f32::from(to[at].load) / 3.0 * to_home(at));
        into.push(|at| exposure[at] as f32 / 5.0);
        into.push(|at| exits[at] as f32 - 2.0);
        into.push(|at| stale_in_sight[at] as f32 / 150.0);
        into.push(|at| stale_pull[at] as f32 / (150.0 * FULL_PULL));
        into.push(|at| f32::from(apple_pull[at]) / FULL_PULL);
        into.push(|at| nearness(teammate[at].min(hunter[at])));
        into.push(|at| nearness(hunter[at]));
    }

    /// The nearest note of a kind that is left on arrival.
    #[inline(always)]
    fn write_nearest(&self, kind: Kind, into: &mut Columns) {
        let (view, to) = (self.view, &self.to);
        let takes = kind == quarry(view.id().role()) && to.iter().any(|to| to.taken > 0);
        // Twice the steps, and 1 if the note is not of this turn.
        let (mut nearest, mut is_in_line) = ([NOWHERE << 1 | 1; BLOCK], [false; BLOCK]);
        for note in self.walker.notes.of(kind) {
            let (steps, is_old) = (self.ways.distances(note.spot), note.turn != view.turn());
            let mut keys = from_fn(|at| steps[at] << 1 | u16::from(is_old));
            let mut is_left = [true; BLOCK];
            if takes && note.spot.distance(view.spot()) <= view.moves_left().into() {
                for (at, to) in to.iter().enumerate() {
                    if to.taken > 0 && to.path.passes(view.spot(), note.spot) {
                        (keys[at], is_left[at]) = (u16::MAX, false);
                    }
                }
            }
            keep_least(&mut nearest, keys);
            if kind.is_opponent() && view.maze().contains(note.spot) {
                // Whoever is in line with a cell has that cell in line.
                let line = view.sight_through(note.spot, 0);
                (0..BLOCK).for_each(|at| is_in_line[at] |= is_left[at] & line.covers(to[at].spot));
            }
        }
        let steps = |at: usize| nearest[at] >> 1;
        into.push(|at| nearness(steps(at)));
        into.push(|at| closeness(steps(at)));
        if kind.is_opponent() {
            into.push(|at| flag(steps(at) <= KILLERS_REACH));
            into.push(|at| flag(is_in_line[at]));
            into.push(|at| flag((steps(at) < NOWHERE) & (nearest[at] & 1 == 0)));
        }
    }
}

#[inline(always)]
pub(super) fn keep_least(least: &mut [u16; BLOCK], others: [u16; BLOCK]) {
    (0..BLOCK).for_each(|at| least[at] = least[at].min(others[at]));
}

#[inline(always)]
pub(super) fn nearness(steps: u16) -> f32 {
    flag(steps < NOWHERE) * 2.0 / f32::from(1 + steps)
}

#[inline(always)]
pub(super) fn closeness(steps: u16) -> f32 {
    f32::from(16u16.saturating_sub(steps)) / 8.0
}
