//! `obs="vector"`: a view as features, the first of which also go with planes.
//! The tables of names give the order in which they are written.

use std::array::from_fn;

use wide::{f32x4, i16x8, i32x4, i32x8, u8x16};

use super::{Observation, Runner};
use crate::batch::{FEATURES, Field, Label, MASK, Rows, at_most, flag, floats_of};
use crate::core::processor::{accelerated, prefetch};
use crate::games::cell::{
    Access, Color, Direction, PackedSack, Phase, Rates, Route, Targets, TradeMode, View,
    by_storage, winning_trade,
};

pub(super) const OWN_FEATURES: usize = 28;
const TARGETS: usize = 4;
const TARGET_FEATURES: usize = 18;
const VECTOR_FEATURES: usize = OWN_FEATURES + TARGETS * TARGET_FEATURES;
/// A row is prefetched this many rows before it is written.
const ROWS_AHEAD: usize = 8;
/// Steps and marbles are counted in units of this many, so that usual values are near 1.
const UNIT: f32 = 8.0;
/// The most units shown.
const FAR: f32 = 4.0;

pub(super) static VECTOR: Observation = Observation {
    fields: |_| vec![Field::floats("observation", &[], labels())],
    write: |trade, views, _, into| write_features(trade, views, into),
    network: Some("VectorNetwork"),
    runner: Some(Runner::Perceptron(|trade, view, mask, features| {
        write_vectors(trade, &[Some(view)], mask, features)
    })),
};

/// The column `FEATURES` of an observation with planes.
pub(super) fn own_field() -> Field {
    Field::floats("features", &[], own_labels())
}

fn own_labels() -> Vec<Label> {
    Label::expand(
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
    )
}

fn labels() -> Vec<Label> {
    let mut features = own_labels();
    for target in 0..TARGETS {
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

/// Writes the columns `MASK` and `FEATURES`.
#[inline(always)]
pub(super) fn write_features(trade: TradeMode, views: &[Option<View>], mut into: Rows) {
    let (masks, features) = into.flat_pair(MASK, FEATURES);
    write_vectors(trade, views, masks, features);
}

/// Writes a mask and a row of features for each view, and leaves the rows of the others as they are. Rows
/// with no room for the leprechauns get only the player's own features.
#[inline(never)]
pub(super) fn write_vectors(
    trade: TradeMode,
    views: &[Option<View>],
    masks: &mut [i8],
    features: &mut [f32],
) {
    let len = features.len() / views.len().max(1);
    accelerated(
        #[inline(always)]
        move || {
            let targets_of =
                |row: usize| views.get(row).copied().flatten().filter(|_| len > OWN_FEATURES);
            // Sorting is one long chain of instructions, which the processor overlaps only with those next
            // to it. So each row sorts the leprechauns of the next, while its own routes are looked up.
            let mut next =
                if let Some(view) = targets_of(0) { view.targets() } else { Targets::default() };
            let rows = masks.chunks_exact_mut(trade.mask_len()).zip(features.chunks_exact_mut(len));
            for (later, (view, (mask, row))) in (1..).zip(views.iter().zip(rows)) {
                let found = next;
                if let Some(view) = targets_of(later) {
                    by_storage!(view => next = view.targets());
                }
                let (Some(view), Some((own, targets))) = (view, row.split_first_chunk_mut()) else {
                    continue;
                };
                by_storage!(view => {
                    if let Some(targets) = targets.as_chunks_mut().0.first_chunk_mut() {
                        let later_row = own.as_ptr().wrapping_add(ROWS_AHEAD * VECTOR_FEATURES);
                        prefetch(later_row, size_of::<[f32; VECTOR_FEATURES]>());
                        write_targets(view, &found, targets);
                    }
                    write_own(view, own);
                    trade.write_mask(view, mask);
                });
            }
        },
    );
}

/// Counts in units, up to `most` of them.
#[inline(always)]
fn units_of(counts: u8x16, most: f32) -> [f32; 8] {
    let counts = counts.min(u8x16::splat((most * UNIT) as u8)).to_array();
    from_fn(|c| f32::from(counts[c]) / UNIT)
}

#[inline(always)]
fn write_own(view: View<impl Access>, features: &mut [f32; OWN_FEATURES]) {
    // All is read before anything is written, or each write would make the compiler look it up again.
    let (here, settings, centre) = (view.cell(), view.settings(), (view.map().width() / 2) as i32);
    let supplies = units_of(view.surroundings().supplies(view.packed_sack()), 1.0);
    let (counts, is_trade_phase) = (view.sack_lanes(), view.phase() == Phase::Trade);
    let ratios = |above: [i32; 4], below: [i32; 4]| {
        i32x4::from(above).round_float() / i32x4::from(below).round_float()
    };
    let (turns_left, unit) = (view.turns_left() as i32, UNIT as i32);
    let clock = ratios(
        [1, turns_left, turns_left, view.rival_count() as i32],
        [6 * settings.goal() as i32, settings.max_turns() as i32, 2 * unit, unit],
    );
    let place = ratios(
        [0, view.is_crowded().into(), here.row.into(), here.col.into()],
        [1, 1, centre, centre],
    );
    let sack = i32x8::from(counts).round_float() * clock.as_array()[0];
    // Whole vectors are written, and later writes overwrite their spare lanes.
    features[..8].copy_from_slice(sack.fast_min(2.0.into()).as_array());
    features[6..14].copy_from_slice(&supplies);
    features[12..21].fill(0.0);
    features[24..].copy_from_slice((place - f32x4::from([0.0, 0.0, 1.0, 1.0])).as_array());
    features[21..25].copy_from_slice(clock.fast_min(1.0.into()).as_array());
    features[21] = at_most(sack.as_array()[6], 1.0);
    if is_trade_phase {
        features[12..21].copy_from_slice(&offer_features(view.general()));
    }
}

/// In the trade phase: the rates, `trading`, `can_win` and `waiting`.
#[inline(never)]
fn offer_features(view: View) -> [f32; 9] {
    let Some(rates) = view.rates() else { return from_fn(|index| flag(index == 8)) };
    let [a, b, c, d, e, f] = rates.get().map(|rate| view.settings().share_of_range(rate - 1.0));
    [a, b, c, d, e, f, 1.0, flag(can_win(view, &rates)), 0.0]
}

pub(super) fn can_win(view: View, rates: &Rates) -> bool {
    let sack = view.sack();
    winning_trade(&sack, rates, rates.value(&sack), view.settings().goal()).is_some()
}

#[inline(always)]
fn write_targets(
    view: View<impl Access>,
    targets: &Targets,
    features: &mut [[f32; TARGET_FEATURES]; TARGETS],
) {
    let (sack, &Targets { rows, cols, steps, rival_steps }) = (view.packed_sack(), targets);
    let mut routes = [Route::default(); TARGETS];
    view.routes_to(
        targets,
        #[inline(always)]
        |lane, route| routes[lane] = route,
    );
    let floats = |lanes: i16x8| {
        i32x4::from(from_fn::<_, 4, _>(|lane| i32::from(lanes.as_array()[lane]))).round_float()
    };
    let within = |steps: i16x8, most: i16| floats(steps.min(most.into()).max((-most).into()));
    let units = |steps: i16x8| within(steps, (FAR * UNIT) as i16) * (1.0 / UNIT);
    let nearness = floats(steps.min(i16x8::ONE)) / floats(steps.max(i16x8::ONE));
    let places = f32x4::transpose([nearness, units(steps), units(rows), units(cols)]);
    let leads = (rival_steps - steps) & steps.simd_gt(i16x8::ZERO);
    let leads = (within(leads, 3) * (1.0 / 3.0)).to_array();
    for lane in 0..TARGETS {
        let (Route { cost, ways, .. }, features) = (routes[lane], &mut features[lane]);
        // Whole vectors are written, and later writes overwrite their spare lanes.
        features[10..].copy_from_slice(&units_of(PackedSack(cost.0 << 16).lanes(), FAR));
        let is_affordable = sack.covers(cost) & (cost.0 != 0);
        features[4..12].copy_from_slice(floats_of(ways.0 << 2 | u8::from(is_affordable) << 1));
        features[..4].copy_from_slice(places[lane].as_array());
        features[4] = leads[lane];
    }
}
