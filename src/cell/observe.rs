//! A view as planes and features. The tables of names give the order in which they are written.

use std::array::from_fn;

use super::routes::Route;
use super::solver::winning_trade;
use super::{Cell, Color, Direction, Phase, View};
use crate::batch::{Feature, ObsMode, Plane, at_most, cut_window};

const WINDOW_RADIUS: usize = 5;
const WINDOW: usize = 2 * WINDOW_RADIUS + 1;
const MOST_RIVALS_SHOWN: u8 = 4;

const OWN_FEATURES: usize = 28;
const TARGETS: usize = 4;
const TARGET_FEATURES: usize = 18;
/// Steps and marbles are counted in units of this many, so that usual values are near 1.
const UNIT: f32 = 8.0;
/// The most units shown.
const FAR: f32 = 4.0;

pub(super) fn planes(mode: ObsMode) -> Vec<Plane> {
    let names = Color::NAMES
        .into_iter()
        .chain(["self", "rivals", "leprechauns"])
        .filter(|_| mode != ObsMode::Vector);
    names
        .map(|name| Plane {
            name: name.into(),
            high: if name == "rivals" { MOST_RIVALS_SHOWN } else { 1 },
        })
        .collect()
}

/// `widest` is the width of the largest map.
pub(super) fn plane_width(mode: ObsMode, widest: usize) -> usize {
    if mode == ObsMode::Window { WINDOW } else { widest }
}

pub(super) fn features(mode: ObsMode) -> Vec<Feature> {
    let mut features = Feature::table(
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
        features.extend(Feature::table(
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

#[inline]
pub(super) fn write_features(view: View, features: &mut [f32]) {
    let Some((own, targets)) = features.split_first_chunk_mut() else { return };
    if targets.is_empty() {
        return write_own(view, own);
    }
    // The routes are often far out in the cache, so they are sent for before the other work.
    let cells = nearest(view);
    let routes = cells.map(|cell| view.map().route(view.cell(), cell));
    write_own(view, own);
    write_targets(view, cells, &routes, targets.as_chunks_mut().0);
}

#[inline]
fn write_own(view: View, features: &mut [f32; OWN_FEATURES]) {
    let (sack, here, goal) = (view.sack(), view.cell(), view.settings().goal());
    let per_goal = 1.0 / (6 * goal) as f32;
    // Off-board neighbours have toll 8, and nothing to pay with.
    let owned: [f32; 9] = from_fn(|c| sack.0.get(c).map_or(0.0, |&count| count as f32));
    features[..6].copy_from_slice(&from_fn::<_, 6, _>(|c| at_most(owned[c] * per_goal, 2.0)));
    features[6..12].copy_from_slice(
        &view.map().tolls_around(here).map(|toll| at_most(owned[toll] / UNIT, 1.0)),
    );
    let rates = view.rates();
    features[12..18].copy_from_slice(
        &rates.map_or([0.0; 6], |rates| rates.get().map(|rate| (rate - 1.0) as f32)),
    );
    let (rivals, crowded) = view
        .rivals()
        .fold((0, false), |(count, crowded), rival| (count + 1, crowded | (rival == here)));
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
        at_most(rivals as f32 / UNIT, 1.0),
        crowded.into(),
        f32::from(here.row) / centre - 1.0,
        f32::from(here.col) / centre - 1.0,
    ]);
}

/// The nearest leprechauns, nearest first, but not one that the player is standing on. Its own
/// cell stands in for those that are missing.
#[inline]
fn nearest(view: View) -> [Cell; TARGETS] {
    let (here, leprechauns) = (view.cell(), view.leprechauns());
    let mut best = [u32::MAX; TARGETS];
    for (index, &cell) in leprechauns.iter().enumerate() {
        let mut key =
            if cell == here { u32::MAX } else { here.distance(cell) << 20 | index as u32 };
        for best in &mut best {
            (*best, key) = (key.min(*best), key.max(*best));
        }
    }
    best.map(|key| leprechauns.get(key as usize & 0xf_ffff).copied().unwrap_or(here))
}

/// Works on all targets at once, in arrays that the compiler keeps in vector registers.
#[inline]
fn write_targets(
    view: View,
    cells: [Cell; TARGETS],
    routes: &[Route; TARGETS],
    features: &mut [[f32; TARGET_FEATURES]],
) {
    let here = view.cell();
    let offsets = |from: Cell| {
        (
            cells.map(|cell| i32::from(cell.row - from.row)),
            cells.map(|cell| i32::from(cell.col - from.col)),
        )
    };
    let distances = |from: Cell| -> [i32; TARGETS] {
        let (rows, cols) = offsets(from);
        from_fn(|i| rows[i].max(cols[i]).max(0) - rows[i].min(cols[i]).min(0))
    };
    let ((rows, cols), own) = (offsets(here), distances(here));
    let rivals = view
        .rivals()
        .map(distances)
        .fold([i32::from(i16::MAX); TARGETS], |best, next| from_fn(|i| best[i].min(next[i])));
    let units = |steps: [i32; TARGETS]| {
        steps.map(|steps| steps.clamp(-(FAR * UNIT) as i32, (FAR * UNIT) as i32) as f32 / UNIT)
    };
    let columns = [
        own.map(|steps| 1.0 / steps as f32),
        units(own),
        units(rows),
        units(cols),
        from_fn(|i| (rivals[i] - own[i]).clamp(-3, 3) as f32 * (1.0 / 3.0)),
    ];
    let owned: [u8; 8] = from_fn(|c| view.sack().0.get(c).map_or(0, |&count| count.min(255) as u8));
    for (index, features) in features[..TARGETS].iter_mut().enumerate() {
        let (target, route) = (cells[index], &routes[index]);
        if target == here {
            features.fill(0.0);
            continue;
        }
        let cost: [u8; 8] = from_fn(|c| route.cost.get(c).copied().unwrap_or(0));
        features[..5].copy_from_slice(&columns.map(|column| column[index]));
        features[5] = (from_fn(|c| cost[c].saturating_sub(owned[c])) == [0; 8]).into();
        features[6..12].copy_from_slice(&FLAGS[usize::from(here.approaches(target).0 & 63)]);
        features[12..]
            .copy_from_slice(&cost.map(|cost| f32::from(cost.min((FAR * UNIT) as u8)) / UNIT)[..6]);
    }
}

/// Each set of directions as six floats.
static FLAGS: [[f32; 6]; 64] = {
    let mut flags = [[0.0; 6]; 64];
    let mut index = 0;
    while index < 64 * 6 {
        flags[index / 6][index % 6] = ((index / 6) >> (index % 6) & 1) as f32;
        index += 1;
    }
    flags
};

/// A map narrower than `width` keeps its coordinates, and is padded below and to the right.
#[inline]
pub(super) fn write_board(view: View, width: usize, planes: &mut [u8]) {
    let map = view.map();
    let (colors, pieces) = planes.split_at_mut(6 * width * width);
    if map.width() == width {
        write_colors(map.grid(), colors);
    } else {
        colors.fill(0);
        for &cell in map.cells() {
            colors[(map.toll(cell) * width + cell.row as usize) * width + cell.col as usize] = 1;
        }
    }
    write_pieces(view, Cell::new(0, 0), width, pieces);
}

#[inline]
pub(super) fn write_window(view: View, planes: &mut [u8]) {
    let (map, here) = (view.map(), view.cell());
    let corner = Cell::new(here.row - WINDOW_RADIUS as i16, here.col - WINDOW_RADIUS as i16);
    let mut grid = [[-1; WINDOW]; WINDOW];
    cut_window(map.grid(), map.width(), (corner.row.into(), corner.col.into()), &mut grid);
    let (colors, pieces) = planes.split_at_mut(6 * WINDOW * WINDOW);
    write_colors(grid.as_flattened(), colors);
    write_pieces(view, corner, WINDOW, pieces);
}

#[inline]
fn write_colors(grid: &[i8], planes: &mut [u8]) {
    for (color, plane) in (0..).zip(planes.chunks_exact_mut(grid.len())) {
        plane.iter_mut().zip(grid).for_each(|(value, &cell)| *value = u8::from(cell == color));
    }
}

#[inline]
fn write_pieces(view: View, corner: Cell, width: usize, planes: &mut [u8]) {
    planes.fill(0);
    let mut add = |plane: usize, cell: Cell| {
        let (row, col) = ((cell.row - corner.row) as usize, (cell.col - corner.col) as usize);
        if row < width && col < width {
            let count = &mut planes[(plane * width + row) * width + col];
            *count = (*count + 1).min(MOST_RIVALS_SHOWN);
        }
    };
    view.position(view.player()).into_iter().for_each(|cell| add(0, cell));
    view.rivals().for_each(|cell| add(1, cell));
    view.leprechauns().iter().for_each(|&cell| add(2, cell));
}
