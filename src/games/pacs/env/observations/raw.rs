//! `obs="raw"`: a view as plain arrays. The player's own team comes first, whichever colour it has.

use super::{Observation, write_each};
use crate::Extent;
use crate::batch::{Dtype, Field, Label, Row};
use crate::games::pacs::{ALL_WALLS, Element, HOME_BITS, Message, PlayerId, Spot, Team, View};

/// Numbers are clipped at this value, which a float32 holds exactly.
const MOST: f32 = (1u64 << 40) as f32;
type Number = (&'static str, fn(View) -> f64);

const NUMBERS: [Number; 25] = [
    ("player", |view| (view.id().index() / 2) as f64),
    ("team", |view| f64::from(view.id().team() as u8)),
    ("load", |view| view.load().into()),
    ("moves_left", |view| view.moves_left().into()),
    ("last_move", |view| view.heading().map_or(-1.0, |way| f64::from(way as u8))),
    ("can_talk", |view| view.can_talk().into()),
    ("is_newborn", |view| view.is_newborn().into()),
    ("turn", |view| view.turn().into()),
    ("own_score", |view| view.score(view.id().team()) as f64),
    ("opponent_score", |view| view.score(view.id().team().other()) as f64),
    ("apples", |view| view.count(Element::Apple).into()),
    ("bonuses", |view| view.count(Element::Bonus).into()),
    ("mines", |view| view.count(Element::Mine).into()),
    ("own_ghosts", |view| view.ghosts(view.id().team()).into()),
    ("opponent_ghosts", |view| view.ghosts(view.id().team().other()).into()),
    ("max_turns", |view| view.settings().max_turns as f64),
    ("max_ghosts", |view| view.settings().max_ghosts as f64),
    ("apple_rate", |view| view.settings().apple_rate),
    ("bonus_rate", |view| view.settings().bonus_rate),
    ("ghost_rate", |view| view.settings().ghost_rate),
    ("apple_points", |view| view.settings().apple_points as f64),
    ("bonus_points", |view| view.settings().bonus_points as f64),
    ("kill_points", |view| view.settings().kill_points as f64),
    ("radius", |view| view.settings().radius as f64),
    ("hearing", |view| f64::from(view.settings().hearing as u8)),
];

pub(super) static RAW: Observation = Observation {
    fields: |_, extent| fields(extent),
    write: |_, views, _, extent, into| {
        write_each(views, into, |view, row| write(view, extent, row))
    },
    network: None,
    runner: None,
};

fn fields(Extent { height, width, players, .. }: Extent) -> Vec<Field> {
    let names = NUMBERS.map(|(name, _)| name);
    let cells = |name| Field::new(name, Dtype::Uint8, &[height, width]);
    let last = (height.max(width) - 1) as f32;
    vec![
        Field::floats("observation", &[], Label::expand("", &[("{}", &names, -1.0, MOST)])),
        cells("terrain").within(0.0, 63.0),
        cells("in_sight"),
        cells("apples"),
        cells("bonuses"),
        cells("mines"),
        Field::new("positions", Dtype::Int32, &[2, players / 2, 2]).within(-1.0, last),
        Field::new("messages", Dtype::Uint8, &[2, players / 2, 3]).within(0.0, 126.0),
    ]
}

#[inline(never)]
fn write(view: View, &Extent { width, players, .. }: &Extent, into: &mut Row) {
    let (maze, team) = (view.maze(), view.id().team());
    into.clear();
    into.get(1).copy_from_slice(&NUMBERS.map(|(_, number)| (number(view) as f32).min(MOST)));
    let place = |spot: Spot| usize::from(spot.row) * width + usize::from(spot.col);
    into.get(2).fill(ALL_WALLS);
    for (spot, square) in maze.spots().zip(maze.grid()) {
        let home = |home: Team| HOME_BITS[usize::from(home != team)];
        into.get(2)[place(spot)] = square & ALL_WALLS | maze.home(spot).map_or(0, home);
        into.get::<u8>(3)[place(spot)] = view.sees(spot).into();
    }
    for element in Element::ALL {
        let plane = into.get::<u8>(4 + element as usize);
        view.elements(element, |spot| plane[place(spot)] = 1);
    }
    let index = |id: PlayerId| usize::from(id.team() != team) * players / 2 + id.index() / 2;
    let positions = into.get::<[i32; 2]>(7);
    positions.fill([-1; 2]);
    for (id, spot) in view.players().chain(view.is_present().then(|| (view.id(), view.spot()))) {
        positions[index(id)] = [spot.row.into(), spot.col.into()];
    }
    for id in view.ids() {
        into.get(8)[index(id)] = view.message(id).map_or([0; 3], Message::bytes);
    }
}
