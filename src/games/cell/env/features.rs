//! A view as features. The tables of names give the order in which they are written.

use std::array::from_fn;

use wide::{f32x4, i16x8, i32x4, u8x16};

use crate::batch::{Label, at_most, flag, floats_of};
use crate::games::cell::Lanes;
use crate::games::cell::PackedSack;
use crate::games::cell::Route;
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
    let (here, mut cells) = (view.cell(), [view.cell(); TARGETS]);
    let places = view.nearest_leprechauns::<TARGETS>(here);
    write_own(view, own);
    for (cell, &place) in cells.iter_mut().zip(&places) {
        *cell = view.leprechauns().get(place).copied().unwrap_or(here);
    }
    let routes = view.map().routes(here, cells);
    write_targets(view, cells, &routes, targets.as_chunks_mut().0);
}

/// The low four lanes.
#[inline(always)]
fn floats(lanes: i16x8) -> f32x4 {
    i32x4::from_array(from_fn(|lane| lanes.as_array()[lane].into())).round_float()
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
    // Whole vectors, since leftovers in unused lanes can be denormal, and slow. `supplies` overwrites the excess.
    let counts: [i32; 8] =
        from_fn(|c| sack.0.get(c).map_or(0, |&count| count.min(i32::MAX.into()) as i32));
    for (feature, count) in features.iter_mut().zip(counts) {
        *feature = at_most(count as f32 * per_goal, 2.0);
    }
    let supplies = units_of(view.packed_sack(), 1.0);
    for (feature, toll) in features[6..].iter_mut().zip(view.map().tolls_around(here)) {
        *feature = supplies[toll];
    }
    let rates = view.rates();
    features[12..18].copy_from_slice(
        &rates.map_or([0.0; 6], |rates| rates.get().map(|rate| (rate - 1.0) as f32)),
    );
    let (turns_left, centre) = (view.turns_left() as f32, (view.map().side() as i32 - 1) as f32);
    features[18..].copy_from_slice(&[
        rates.is_some().into(),
        rates
            .is_some_and(|rates| winning_trade(sack, rates, rates.value(sack), goal).is_some())
            .into(),
        (view.phase() == Phase::Trade && rates.is_none()).into(),
        at_most(sack.total() as f32 * per_goal, 1.0),
        turns_left / view.settings().max_turns() as f32,
        at_most(turns_left / (2.0 * UNIT), 1.0),
        at_most(view.rival_count() as f32 / UNIT, 1.0),
        flag(view.is_crowded()),
        f32::from(here.row) / centre - 1.0,
        f32::from(here.col) / centre - 1.0,
    ]);
}

/// The player's own cell stands in for a missing target.
#[inline(always)]
fn write_targets(
    view: View,
    cells: [Cell; TARGETS],
    routes: &[Route; TARGETS],
    features: &mut [[f32; TARGET_FEATURES]],
) {
    let (here, targets, packed_sack) = (view.cell(), Lanes::of(cells), view.packed_sack());
    let (offsets, own) = (targets.offsets(here), targets.distances(here));
    let rivals: i16x8 = bytemuck::cast([view.steps_to_rivals(cells), [0; 4]]);
    let within =
        |steps: i16x8, most: i16| floats(steps.min(i16x8::splat(most)).max(i16x8::splat(-most)));
    let units = |steps: i16x8| within(steps, (FAR * UNIT) as i16) * (1.0 / UNIT);
    let places =
        f32x4::transpose([1.0 / floats(own), units(own), units(offsets.rows), units(offsets.cols)]);
    let leads = (within(rivals - own, 3) * (1.0 / 3.0)).to_array();
    for (index, features) in features[..TARGETS].iter_mut().enumerate() {
        let route = routes[index];
        features[..4].copy_from_slice(places[index].as_array());
        features[4] = leads[index];
        features[5] = flag(packed_sack.covers(route.cost));
        features[6..12].copy_from_slice(floats_of(route.ways.0));
        features[12..].copy_from_slice(&units_of(route.cost, FAR)[..6]);
        if cells[index] == here {
            features.fill(0.0);
        }
    }
}
