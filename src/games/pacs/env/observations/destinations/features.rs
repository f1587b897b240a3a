//! A row of features for each destination. The table of names gives the order in which they are written.
//!
//! None depends on a direction or a colour, and sums are of whole numbers, so that their order cannot matter.

use arrayvec::ArrayVec;

use super::{Destination, quarry};
use crate::batch::{Label, at_most, flag, floats_of};
use crate::games::pacs::bots::{Kind, Note, Walker};
use crate::games::pacs::{Element, Maze, Role, Team, View, Way};

pub(crate) const COLUMNS: usize = OWN + WAY + CELL + KNOWN;
const OWN: usize = 9;
const WAY: usize = 10;
const CELL: usize = 12;
/// Two for each kind of note, and three more for each of the three kinds of opponent.
const KNOWN: usize = 2 * Kind::ALL.len() + 3 * 3;
/// Features are scaled so that usual values are near 1, and stop here.
const MOST: f32 = 4.0;
/// A cell's pull fades with its distance, to nothing at this many steps.
const PULL_RANGE: u16 = 12;
const FULL_PULL: f32 = (PULL_RANGE * PULL_RANGE) as f32;
/// The distance of what no way leads to.
const NOWHERE: u32 = Way::NONE.distance();
/// The moves of a hunter or a ghost.
const KILLERS_REACH: u32 = 5;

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

/// Writes a row for each destination.
#[inline(always)]
pub(crate) fn write_features(
    view: View,
    walker: &Walker,
    destinations: &[Destination],
    rows: &mut [[f32; COLUMNS]],
) {
    let (maze, id) = (view.maze(), view.id());
    let count = |element| view.count(element) as f32;
    let mut own = [0.0; OWN];
    own[..4].copy_from_slice(&floats_of(1 << id.role() as u8)[..4]);
    own[4..].copy_from_slice(&[
        at_most(view.turns_left() as f32 / 16.0, 1.0),
        count(Element::Apple) / 16.0,
        count(Element::Bonus) / 2.0,
        count(Element::Mine) / 8.0,
        f32::from(view.ghosts(id.team().other())) / 2.0,
    ]);
    destinations.iter().for_each(|to| maze.prefetch_ways(id.team(), to.spot));
    let teammates: ArrayVec<_, 128> =
        view.players().filter(|(other, _)| other.team() == id.team()).collect();
    let to_home = steps_home(view, id.team(), destinations);
    let to_opponent_home = steps_home(view, id.team().other(), destinations);
    // A run of cells has the difference of two of these as the sum of its ages.
    let (mut ages_before, mut sum) = (ArrayVec::<u16, { Maze::MAX_SIDE.pow(2) + 1 }>::new(), 0u16);
    ages_before.push(0);
    for &age in walker.ages.iter().take(maze.grid().len()) {
        sum = sum.wrapping_add(age.into());
        ages_before.push(sum);
    }
    let before = |cell: usize| ages_before.get(cell).copied().unwrap_or(sum);

    for (index, (&to, row)) in destinations.iter().zip(rows).enumerate() {
        let (front, rest) = row.split_at_mut(OWN + WAY);
        let (cell, known) = rest.split_at_mut(CELL);
        front[..OWN].copy_from_slice(&own);
        front[OWN..].copy_from_slice(&way_features(view, to));
        let (to_home, mut stale_in_sight) = (f32::from(to_home[index]) / 8.0, 0);
        for run in view.sight_through(to.spot, view.radius()).runs(maze) {
            stale_in_sight += u32::from(before(run.end).wrapping_sub(before(run.start)));
        }
        maze.read_ways(
            id.team(),
            to.spot,
            #[inline(always)]
            |ways| {
                let (mut stale_pull, mut apple_pull, mut nearest) = (0u32, 0, [NOWHERE; 2]);
                for (&way, &age) in ways.iter().zip(&walker.ages) {
                    stale_pull = stale_pull.wrapping_add(pull(way).wrapping_mul(age.into()).into());
                }
                for note in walker.notes.of(Kind::Apple) {
                    apple_pull += u32::from(pull(way_to(view, ways, note)));
                }
                for &(other, spot) in &teammates {
                    let nearest = &mut nearest[usize::from(other.role() == Role::Hunter)];
                    *nearest = ways[maze.index(spot)].distance().min(*nearest);
                }
                let [north, east, south, west] = maze.rays(to.spot);
                cell.copy_from_slice(&[
                    flag(walker.notes.has(Kind::Mine, to.spot)),
                    flag(maze.home(to.spot).is_some()),
                    to_home,
                    f32::from(to_opponent_home[index]) / 8.0,
                    flag(id.role() == Role::Eater) * f32::from(to.load) / 3.0 * to_home,
                    (f32::from(north + south) + f32::from(east + west)) / 5.0,
                    maze.exits(id.team(), to.spot).len() as f32 - 2.0,
                    stale_in_sight as f32 / 150.0,
                    stale_pull as f32 / (150.0 * FULL_PULL),
                    apple_pull as f32 / FULL_PULL,
                    nearness(nearest[0].min(nearest[1])),
                    nearness(nearest[1]),
                ]);
                write_nearest(view, walker, to, ways, known);
            },
        );
        row.iter_mut().for_each(|value| *value = at_most(*value, MOST));
    }
}

#[inline(always)]
fn way_features(view: View, to: Destination) -> [f32; WAY] {
    let (steps, role) = (to.path.len(), view.id().role());
    let (left, taken) = (view.moves_left() - steps, f32::from(to.taken));
    [
        flag(steps == 0),
        flag(steps == 0 || left == 0),
        flag(to.lays_mine),
        f32::from(steps) / 4.0,
        f32::from(left) / 4.0,
        f32::from(to.load) / 3.0,
        taken * flag(role == Role::Eater),
        f32::from(to.delivered) / 2.0,
        taken * flag(role == Role::Explorer),
        taken * flag(!role.sees_through_walls()),
    ]
}

/// For each destination, a player of `team`'s steps between it and that team's nearest home.
#[inline(always)]
fn steps_home(view: View, team: Team, destinations: &[Destination]) -> [u16; super::ROWS] {
    let (maze, mut least) = (view.maze(), [u16::MAX; super::ROWS]);
    for &home in maze.homes(team) {
        maze.read_ways(
            team,
            home,
            #[inline(always)]
            |ways| {
                for (least, to) in least.iter_mut().zip(destinations) {
                    *least = (ways[maze.index(to.spot)].distance() as u16).min(*least);
                }
            },
        );
    }
    least
}

/// For each kind, the nearest note that is left on arrival.
#[inline(always)]
fn write_nearest(view: View, walker: &Walker, to: Destination, ways: &[Way], mut into: &mut [f32]) {
    let line = view.sight_through(to.spot, 0);
    for kind in Kind::ALL {
        let is_opponent = kind.is_opponent();
        let takes = to.taken > 0 && kind == quarry(view.id().role());
        // Twice the steps, and 1 if the note is not of this turn.
        let (mut nearest, mut is_in_line) = (NOWHERE << 1 | 1, false);
        for note in walker.notes.of(kind) {
            let steps = way_to(view, ways, note).distance();
            if takes && steps < to.path.len().into() && to.path.passes(view.spot(), note.spot) {
                continue;
            }
            nearest = nearest.min(steps << 1 | u32::from(note.turn != view.turn()));
            is_in_line |= is_opponent && line.covers(note.spot);
        }
        let steps = nearest >> 1;
        (into[0], into[1]) = (nearness(steps), 16u32.saturating_sub(steps) as f32 / 8.0);
        into = &mut into[2..];
        if is_opponent {
            let is_fresh = steps < NOWHERE && nearest & 1 == 0;
            (into[0], into[1], into[2]) =
                (flag(steps <= KILLERS_REACH), flag(is_in_line), flag(is_fresh));
            into = &mut into[3..];
        }
    }
}

#[inline(always)]
fn way_to(view: View, ways: &[Way], note: &Note) -> Way {
    ways.get(view.maze().index(note.spot)).copied().unwrap_or(Way::NONE)
}

#[inline(always)]
fn nearness(steps: u32) -> f32 {
    flag(steps < NOWHERE) * 2.0 / (1 + steps) as f32
}

#[inline(always)]
fn pull(way: Way) -> u16 {
    PULL_RANGE.saturating_sub(way.distance() as u16).pow(2)
}
