//! `obs="raw"`: a view as plain arrays. The player comes first, and the others follow in seat order.

use super::Observation;
use crate::Extent;
use crate::batch::{Dtype, Field, Label, MASK, Row};
use crate::games::cell::{Cell, Map, Rates, Status, View};

/// Counts stop here, which a float32 bound holds exactly.
const MOST: i64 = 1 << 30;

pub(super) static RAW: Observation = Observation {
    fields,
    write: |trade, views, extent, mut into| {
        for (row, view) in views.iter().enumerate() {
            let Some(view) = *view else { continue };
            trade.write_mask(view, into.row(row).get(MASK));
            write(view, extent, into.row(row));
        }
    },
    network: None,
    runner: None,
};

fn fields(Extent { width, players, pieces, .. }: Extent) -> Vec<Field> {
    let (most, last) = (MOST as f32, (2 * Map::MAX_SIDE) as f32);
    let numbers =
        ["seat", "phase", "turn", "max_turns", "marbles", "goal", "side", "max_rate", "collision"];
    vec![
        Field::floats("observation", &[], Label::expand("", &[("{}", &numbers, 0.0, most)])),
        Field::new("colors", Dtype::Int8, &[width, width]).within(-1.0, 5.0),
        Field::new("sack", Dtype::Int32, &[6]).within(0.0, most),
        Field::new("rates", Dtype::Float32, &[6]).within(0.0, Rates::LIMIT as f32),
        Field::new("leprechauns", Dtype::Int32, &[pieces, 2]).within(-1.0, last),
        Field::new("positions", Dtype::Int32, &[players, 2]).within(-1.0, last),
        Field::new("status", Dtype::Int32, &[players]).within(-1.0, (Status::ALL.len() - 1) as f32),
        Field::new("trades", Dtype::Int32, &[players]).within(0.0, u8::MAX.into()),
        Field::new("last_moves", Dtype::Int32, &[players]).within(-1.0, 5.0),
    ]
}

fn write(view: View, extent: &Extent, mut into: Row) {
    let (settings, map) = (view.settings(), view.map());
    into.get(1).copy_from_slice(&[
        view.player() as f32,
        f32::from(view.phase() as u8),
        view.turn() as f32,
        settings.max_turns() as f32,
        settings.marbles() as f32,
        settings.goal() as f32,
        map.side() as f32,
        settings.max_rate() as f32,
        f32::from(settings.collision() as u8),
    ]);
    map.write_grid(extent.width, into.get(2), |color| color);
    into.get(3).copy_from_slice(&view.sack().0.map(|count| count.min(MOST) as i32));
    let rates = view.rates().map_or([0.0; 6], |rates| rates.get().map(|rate| rate as f32));
    into.get(4).copy_from_slice(&rates);
    let others = (0..view.players()).filter(|&seat| seat != view.player());
    let seats = [view.player()].into_iter().chain(others);
    let pair = |cell: Cell| [i32::from(cell.row), i32::from(cell.col)];
    fill(into.get(5), [-1; 2], view.leprechauns().map(pair));
    fill(into.get(6), [-1; 2], seats.clone().map(|seat| view.position(seat).map_or([-1; 2], pair)));
    let profiles = seats.map(|seat| view.profile(seat));
    fill(into.get(7), -1, profiles.clone().map(|player| player.status as i32));
    fill(into.get(8), 0, profiles.clone().map(|player| player.trades.into()));
    let last_moves = profiles.map(|player| player.last_step.checked_ilog2());
    fill(into.get(9), -1, last_moves.map(|way| way.map_or(-1, |way| way as i32)));
}

/// Writes the values, and then `padding` up to the end.
fn fill<T: Copy>(into: &mut [T], padding: T, mut values: impl Iterator<Item = T>) {
    into.fill_with(|| values.next().unwrap_or(padding));
}
