//! `obs="vector"`: a view as features, the first of which also go with planes.
//! The tables of names give the order in which they are written.

use super::{Observation, write_each};
use crate::batch::{FEATURES, Field, Label, at_most, flag, floats_of};
use crate::core::processor::prefetch;
use crate::games::pacs::Way;
use crate::games::pacs::{Direction, Directions, Element, Message, PlayerId, Role, Spot, View};
use crate::policy::Architecture;

const OWN_FEATURES: usize = 28;
const TARGETS: [&str; 7] = ["home", "apple_0", "apple_1", "bonus", "prey", "threat", "teammate"];
const TARGET_FEATURES: usize = 8;
/// Steps and things are counted in units of this many, so that usual values are near 1.
const UNIT: f32 = 8.0;
/// The most units shown.
const FAR: f32 = 4.0;

pub(super) static VECTOR: Observation = Observation {
    fields: |_, extent| vec![Field::floats("observation", &[], labels(extent.players))],
    write: |_, views, _, extent, into| {
        write_each(
            views,
            into,
            #[inline(always)]
            |view, row| write_features(view, extent.players, row.get(FEATURES)),
        )
    },
    network: Some("VectorNetwork"),
    runner: Some(Architecture::Perceptron),
};

/// The player's own features, and the messages of so many players.
pub(super) fn own_labels(players: usize) -> Vec<Label> {
    let mut features = Label::expand(
        "",
        &[
            ("is_{}", &Role::NAMES, 0.0, 1.0),
            ("came_{}", &Direction::NAMES, 0.0, 1.0),
            ("can_go_{}", &Direction::NAMES, 0.0, 1.0),
            (
                "{}",
                &[
                    "moves_left",
                    "load",
                    "on_mine",
                    "can_talk",
                    "turns_left",
                    "last_turns",
                    "row",
                    "col",
                ],
                0.0,
                1.0,
            ),
            (
                "{}",
                &[
                    "apples",
                    "bonuses",
                    "mines",
                    "own_ghosts",
                    "opponent_ghosts",
                    "own_score",
                    "opponent_score",
                ],
                0.0,
                FAR,
            ),
            ("lead", &[], -1.0, 1.0),
        ],
    );
    for id in PlayerId::all(players) {
        let sender = id.to_string().replace("white", "own").replace("black", "opponent");
        features.extend(Label::expand(&sender, &[("_says_{}", &["0", "1", "2"], 0.0, 1.0)]));
    }
    features
}

pub(crate) fn labels(players: usize) -> Vec<Label> {
    let mut features = own_labels(players);
    features.extend(Label::expand("", &[("ray_{}", &Direction::NAMES, 0.0, FAR)]));
    for target in TARGETS {
        let rows: [(_, &[_], _, _); 4] = [
            ("_nearness", &[], 0.0, 1.0),
            ("_distance", &[], 0.0, FAR),
            ("_{}", &["rows", "cols"], -FAR, FAR),
            ("_via_{}", &Direction::NAMES, 0.0, 1.0),
        ];
        features.extend(Label::expand(target, &rows));
    }
    features
}

#[inline(always)]
fn units(count: i32) -> f32 {
    count.clamp(-(FAR * UNIT) as i32, (FAR * UNIT) as i32) as f32 / UNIT
}

#[inline(always)]
fn flags(Directions(bits): Directions) -> &'static [f32] {
    &floats_of(bits)[..4]
}

/// This is not inlined, so that a silent game pays nothing for it.
#[inline(never)]
fn write_messages(view: View, messages: &mut [f32]) {
    for sender in view.ids().take(messages.len() / 3) {
        if let Some(message) = view.message(sender) {
            // Flipping the team's bit puts the own team first.
            let start = 3 * (sender.index() ^ view.id().team() as usize);
            messages[start..][..3].copy_from_slice(
                &message.digits().map(|digit| (digit + 1) as f32 / Message::LETTERS as f32),
            );
        }
    }
}

/// There is room for the messages of the first `senders` players.
#[inline(always)]
pub(crate) fn write_features(view: View, senders: usize, features: &mut [f32]) {
    prefetch(features.as_ptr_range().end, size_of_val(features));
    let Some((own, rest)) = features.split_first_chunk_mut() else { return };
    write_own(view, own);
    let (messages, rest) = rest.split_at_mut(3 * senders);
    messages.fill(0.0);
    if view.is_anybody_speaking() {
        write_messages(view, messages);
    }
    if let Some((rays, targets)) = rest.split_first_chunk_mut() {
        targets.fill(0.0);
        *rays = view
            .maze()
            .rays(view.spot())
            .map(|length| if view.is_present() { units(length.into()) } else { 0.0 });
        if view.is_present() {
            write_targets(view, targets.as_chunks_mut().0);
        }
    }
}

/// Turns the features of `ObsMode::Vector` into those of the maze upside down.
pub(crate) fn mirror(senders: usize, features: &mut [f32]) {
    let swap_poles =
        |ways: &mut [f32]| ways.swap(Direction::North as usize, Direction::South as usize);
    let (own, rest) = features.split_at_mut(OWN_FEATURES + 3 * senders);
    let (rays, targets) = rest.split_at_mut(4);
    own[4..12].chunks_mut(4).chain([rays]).for_each(swap_poles);
    own[18] = 1.0 - own[18];
    for target in targets.chunks_mut(TARGET_FEATURES) {
        target[2] = -target[2];
        swap_poles(&mut target[4..]);
    }
}

#[inline(always)]
fn write_own(view: View, features: &mut [f32; OWN_FEATURES]) {
    let (team, spot, maze) = (view.id().team(), view.spot(), view.maze());
    features[..4].copy_from_slice(flags(Directions(1 << view.id().role() as u8)));
    features[4..8]
        .copy_from_slice(flags(Directions(view.heading().map_or(0, |heading| 1 << heading as u8))));
    features[8..12].copy_from_slice(flags(view.legal_actions().moves));
    let mut on_mine = 0.0;
    view.elements(Element::Mine, |_| on_mine = 1.0);
    let (turns_left, own, other) =
        (view.turns_left() as f32, view.score(team), view.score(team.other()));
    let count = |element| units(view.count(element) as i32);
    features[12..].copy_from_slice(&[
        f32::from(view.moves_left()) / 6.0,
        at_most(view.load() as f32 / Role::MOST_APPLES as f32, 1.0),
        on_mine,
        flag(view.can_talk()),
        turns_left / view.settings().max_turns as f32,
        at_most(turns_left / (2.0 * UNIT), 1.0),
        f32::from(spot.row) / (maze.height() as i32 - 1) as f32,
        f32::from(spot.col) / (maze.width() as i32 - 1) as f32,
        at_most(view.count(Element::Apple) as f32 / (4.0 * UNIT), FAR),
        count(Element::Bonus),
        count(Element::Mine),
        units(view.ghosts(team).into()),
        units(view.ghosts(team.other()).into()),
        at_most(own as f32 / 256.0, FAR),
        at_most(other as f32 / 256.0, FAR),
        (own - other).clamp(-32, 32) as f32 / 32.0,
    ]);
}

#[inline(always)]
fn write_targets(view: View, features: &mut [[f32; TARGET_FEATURES]]) {
    let (id, here, maze) = (view.id(), view.spot(), view.maze());
    let way = |spot: Spot| (maze.way(id.team(), here, spot), spot);
    let nearer = |best: &mut (Way, Spot), other: (Way, Spot)| {
        if other.0 < best.0 { std::mem::replace(best, other) } else { other }
    };
    let [mut apple, mut second_apple, mut bonus, mut prey, mut threat, mut teammate] =
        [(Way::NONE, here); 6];
    view.elements(Element::Apple, |spot| {
        _ = nearer(&mut second_apple, nearer(&mut apple, way(spot)))
    });
    view.elements(Element::Bonus, |spot| _ = nearer(&mut bonus, way(spot)));
    for (other, spot) in view.players() {
        if id.kills(other) {
            nearer(&mut prey, way(spot));
        } else if other.kills(id) {
            // A threat in its home is out of this player's reach, but not the other way round.
            nearer(&mut threat, (way(spot).0.min(maze.way(other.team(), here, spot)), spot));
        } else if other.team() == id.team() {
            nearer(&mut teammate, way(spot));
        }
    }
    let targets =
        [maze.way_home(id.team(), here), apple, second_apple, bonus, prey, threat, teammate];
    for ((way, spot), features) in
        targets.into_iter().zip(features).filter(|((way, _), _)| *way != Way::NONE)
    {
        let distance = way.distance() as i32;
        let offset = |to: u8, from: u8| units(i32::from(to) - i32::from(from));
        features[..4].copy_from_slice(&[
            1.0 / (1 + distance) as f32,
            units(distance),
            offset(spot.row, here.row),
            offset(spot.col, here.col),
        ]);
        features[4..].copy_from_slice(flags(way.via()));
    }
}
