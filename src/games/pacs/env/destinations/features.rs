//! A row of features for each destination. The table of names gives the order in which they are written.
//!
//! None depends on a direction or a colour, and sums are of whole numbers, so that their order cannot matter.

use super::{Destination, quarry};
use crate::batch::{Label, at_most, flag, floats_of};
use crate::games::pacs::bots::{Kind, Note, Walker};
use crate::games::pacs::{Element, Role, Spot, Team, View, Way};

pub(crate) const COLUMNS: usize = OWN + WAY + CELL + 2 * Kind::ALL.len() + 3 * OPPONENTS.len();
const OWN: usize = 9;
const WAY: usize = 10;
const CELL: usize = 12;
const OPPONENTS: [Kind; 3] = [Kind::Prey, Kind::Ghost, Kind::Hunter];
/// Features are scaled so that usual values are near 1, and stop here.
const MOST: f32 = 4.0;
/// A cell's pull fades with its distance, to nothing at this many steps.
const PULL_RANGE: u16 = 12;
const FULL_PULL: f32 = (PULL_RANGE * PULL_RANGE) as f32;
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
        let rows = &rows[..1 + usize::from(OPPONENTS.contains(&kind))];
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
    let teammates: arrayvec::ArrayVec<_, 128> =
        view.players().filter(|(other, _)| other.team() == id.team()).collect();
    let [to_home, to_opponent_home] =
        [id.team(), id.team().other()].map(|team| steps_home(view, team, destinations));

    for (index, (&to, row)) in destinations.iter().zip(rows).enumerate() {
        let (front, rest) = row.split_at_mut(OWN + WAY);
        let (cell, known) = rest.split_at_mut(CELL);
        front[..OWN].copy_from_slice(&own);
        front[OWN..].copy_from_slice(&way_features(view, to));
        let to_home = f32::from(to_home[index]) / 8.0;
        maze.read_ways(
            id.team(),
            to.spot,
            #[inline(always)]
            |ways| {
                let nearness = |(_, spot): &(_, Spot)| nearness(ways[maze.index(*spot)].distance());
                let hunters = teammates.iter().filter(|(other, _)| other.role() == Role::Hunter);
                let apples = walker.notes.of(Kind::Apple).iter();
                let apple_pull: u32 =
                    apples.map(|note| u32::from(pull(way_to(view, ways, note)))).sum();
                let ages = ways.iter().zip(&walker.ages);
                let stale_pull = ages.fold(0u32, |sum, (&way, &age)| {
                    sum.wrapping_add(pull(way).wrapping_mul(age.into()).into())
                });
                cell.copy_from_slice(&[
                    flag(walker.notes.has(Kind::Mine, to.spot)),
                    flag(maze.home(to.spot).is_some()),
                    to_home,
                    f32::from(to_opponent_home[index]) / 8.0,
                    flag(id.role() == Role::Eater) * f32::from(to.load) / 3.0 * to_home,
                    f32::from(maze.rays(to.spot).map(u16::from).iter().sum::<u16>()) / 5.0,
                    maze.exits(id.team(), to.spot).len() as f32 - 2.0,
                    walker.age_in_sight(view, to.spot) as f32 / 150.0,
                    stale_pull as f32 / (150.0 * FULL_PULL),
                    apple_pull as f32 / FULL_PULL,
                    teammates.iter().map(nearness).fold(0.0, f32::max),
                    hunters.map(nearness).fold(0.0, f32::max),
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
        maze.read_ways(team, home, |ways| {
            for (least, to) in least.iter_mut().zip(destinations) {
                *least = (ways[maze.index(to.spot)].distance() as u16).min(*least);
            }
        });
    }
    least
}

/// For each kind, the nearest note that is left on arrival.
#[inline(always)]
fn write_nearest(view: View, walker: &Walker, to: Destination, ways: &[Way], mut into: &mut [f32]) {
    let line = view.sight_through(to.spot, 0);
    for kind in Kind::ALL {
        let takes = to.taken > 0 && kind == quarry(view.id().role());
        let is_left = |note: &&Note| !(takes && to.path.passes(view.spot(), note.spot));
        let notes = walker.notes.of(kind).iter().filter(is_left);
        let is_old = |note: &Note| u32::from(note.turn != view.turn());
        let nearest =
            notes.clone().map(|note| way_to(view, ways, note).distance() << 1 | is_old(note));
        let nearest = nearest.fold(Way::NONE.distance() << 1 | 1, u32::min);
        let steps = nearest >> 1;
        let is_known = flag(steps < Way::NONE.distance());
        (into[0], into[1]) = (is_known * nearness(steps), 16u32.saturating_sub(steps) as f32 / 8.0);
        into = &mut into[2..];
        if OPPONENTS.contains(&kind) {
            into[..3].copy_from_slice(&[
                flag(steps <= KILLERS_REACH),
                flag(notes.clone().any(|note| line.covers(note.spot))),
                is_known * flag(nearest & 1 == 0),
            ]);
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
    2.0 / (1 + steps) as f32
}

#[inline(always)]
fn pull(way: Way) -> u16 {
    PULL_RANGE.saturating_sub(way.distance() as u16).pow(2)
}
