//! A view as features. The tables of names give the order in which they are written.

use std::array::from_fn;

use wide::{f32x4, i32x4, u8x16};

use crate::batch::{Label, at_most, flag, floats_of};
use crate::games::cell::PackedSack;
use crate::games::cell::winning_trade;
use crate::games::cell::{Cell, Color, Direction, ObsMode, Phase, View};

const OWN_FEATURES: usize = 28;
const TARGETS: usize = 4;
const TARGET_FEATURES: usize = 18;
/// Steps and marbles are counted in units of this many, so that usual values are near 1.
const UNIT: f32 = 8.0;
/// The most units shown.
const FAR: f32 = 4.0;

pub(crate) fn features(mode: ObsMode) -> Vec<Label> {
    let mut features = Label::expand(
        "",
        &[
            ("sack_{}", &Color::NAMES, 0.0, 2.0),
            ("supply_{}", &Direction::NAMES, 0.0, 1.0),
            ("rate_{}", &Color::NAMES, 0.0, 1.0),
            (
                "{}",
                &[
                    "trading",
                    "can_win",
                    "waiting",
                    "wealth",
                    "turns_left",
                    "last_turns",
                    "rivals",
                    "crowded",
                ],
                0.0,
                1.0,
            ),
            ("{}", &["row", "col"], -1.0, 1.0),
        ],
    );
    for target in (0..TARGETS).filter(|_| mode == ObsMode::Vector) {
        features.extend(Label::expand(
            &format!("leprechaun_{target}_"),
            &[
                ("nearness", &[], 0.0, 1.0),
                ("distance", &[], 0.0, FAR),
                ("{}", &["rows", "cols"], -FAR, FAR),
                ("lead", &[], -1.0, 1.0),
                ("affordable", &[], 0.0, 1.0),
                ("via_{}", &Direction::NAMES, 0.0, 1.0),
                ("cost_{}", &Color::NAMES, 0.0, FAR),
            ],
        ));
    }
    features
}

#[inline(always)]
pub(crate) fn write_features(view: View, features: &mut [f32]) {
    let Some((own, targets)) = features.split_first_chunk_mut() else { return };
    if targets.is_empty() {
        return write_own(view, own);
    }

    // Each step of finding the nearest waits for the one before, so other work fills the wait.
    let (here, leprechauns) = (view.cell(), view.leprechauns());
    let places = view.nearest_leprechauns::<TARGETS>(here);
    write_own(view, own);
    let mut cells = [here; TARGETS];
    for (cell, &place) in cells.iter_mut().zip(&places) {
        *cell = *leprechauns.get(place).unwrap_or(&here);
    }
    write_targets(view, cells, targets.as_chunks_mut().0);
}

/// Counts in units, up to `most` of them.
#[inline(always)]
fn units_of(counts: PackedSack, most: f32) -> [f32; 8] {
    let counts = counts.lanes().min(u8x16::splat((most * UNIT) as u8)).to_array();
    from_fn(|c| f32::from(counts[c]) / UNIT)
}

#[inline(always)]
fn write_own(view: View, features: &mut [f32; OWN_FEATURES]) {
    let (sack, here, goal) = (view.sack(), view.cell(), view.settings().goal());
    let per_goal = 1.0 / (6 * goal) as f32;
    // All is read before anything is written, or each write would make the compiler look it up again.
    let (supplies, tolls) = (units_of(view.packed_sack(), 1.0), view.map().tolls_around(here));
    let (rates, is_trade_phase, total) = (view.rates(), view.phase() == Phase::Trade, sack.total());
    let (rivals, is_crowded) = (view.rival_count(), view.is_crowded());
    let (turns_left, centre) = (view.turns_left() as f32, (view.map().side() as i32 - 1) as f32);
    let max_turns = view.settings().max_turns() as f32;
    // Whole vectors, since leftovers in unused lanes can be denormal, and slow. `supplies` overwrites the excess.
    let counts: [i32; 8] =
        from_fn(|c| sack.0.get(c).map_or(0, |&count| count.min(i32::MAX.into()) as i32));
    for (feature, count) in features.iter_mut().zip(counts) {
        *feature = at_most(count as f32 * per_goal, 2.0);
    }
    for (feature, toll) in features[6..].iter_mut().zip(tolls) {
        *feature = supplies[toll];
    }
    features[12..18].copy_from_slice(
        &rates.map_or([0.0; 6], |rates| rates.get().map(|rate| (rate - 1.0) as f32)),
    );
    features[18..].copy_from_slice(&[
        rates.is_some().into(),
        rates
            .is_some_and(|rates| winning_trade(sack, rates, rates.value(sack), goal).is_some())
            .into(),
        (is_trade_phase && rates.is_none()).into(),
        at_most(total as f32 * per_goal, 1.0),
        turns_left / max_turns,
        at_most(turns_left / (2.0 * UNIT), 1.0),
        at_most(rivals as f32 / UNIT, 1.0),
        flag(is_crowded),
        f32::from(here.row) / centre - 1.0,
        f32::from(here.col) / centre - 1.0,
    ]);
}

/// The player's own cell stands in for a missing target.
#[inline(always)]
fn write_targets(view: View, cells: [Cell; TARGETS], features: &mut [[f32; TARGET_FEATURES]]) {
    let (here, packed_sack) = (view.cell(), view.packed_sack());
    let routes = view.map().routes_from(here);
    let pack = |cell: Cell| i32::from(cell.row as u16) | i32::from(cell.col) << 16;
    let packed = i32x4::from_array(cells.map(pack));
    let rows = (packed & i32x4::splat(0xffff)).round_float() - f32::from(here.row);
    let cols = (packed >> 16_i32).round_float() - f32::from(here.col);
    let own = rows.fast_max(cols).fast_max(f32x4::ZERO) - rows.fast_min(cols).fast_min(f32x4::ZERO);
    let rivals = i32x4::from_array(view.steps_to_rivals(cells).map(i32::from)).round_float();

    let within = |steps: f32x4, most: f32| steps.fast_min(most.into()).fast_max((-most).into());
    let units = |steps: f32x4| within(steps, FAR * UNIT) * (1.0 / UNIT);
    let places = f32x4::transpose([1.0 / own, units(own), units(rows), units(cols)]);
    let leads = (within(rivals - own, 3.0) * (1.0 / 3.0)).to_array();
    for (index, features) in features[..TARGETS].iter_mut().enumerate() {
        if cells[index] == here {
            features.fill(0.0);
            continue;
        }
        let route = routes.to(cells[index]);
        features[..4].copy_from_slice(places[index].as_array());
        features[4] = leads[index];
        features[5] = flag(packed_sack.covers(route.cost));
        // A whole vector, whose first two lanes the directions then overwrite.
        features[10..].copy_from_slice(&units_of(PackedSack(route.cost.0 << 16), FAR));
        features[6..12].copy_from_slice(floats_of(route.ways.0));
    }
}
