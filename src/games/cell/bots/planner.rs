use std::array::from_fn;

use serde::{Deserialize, Serialize};
use wide::{f32x8, i16x8, i32x8};

use super::race::{FAR, LANES, Race, contention, distances, usual_walk};
use super::temper::Temper;
use super::{Strategy, auto_trade, detour, endgame, paths};
use crate::core::processor::accelerated;
use crate::games::cell::{Cell, Direction, Rates, Sack, Trade, View};
use crate::{Options, Result, Rng};

/// The most leprechauns that one back-off gives up.
const MOST_CONCEDED: usize = 3;
/// Cells sampled to judge how much ground a position commands.
const GROUND_SAMPLES: usize = 24;
/// Steps beyond which being nearer than a rival to a cell, or further, makes no difference.
const GROUND_RANGE: i16 = 3;
/// Each later leg of a plan counts for less, since a new leprechaun may replace it.
const SECOND_LEG: f32 = 0.7;
const THIRD_LEG: f32 = 0.5;
/// A trade buys the way to this many leprechauns.
const PLANNED_WALKS: usize = 2;
/// The largest part of a sack that a margin may keep from being invested.
const MOST_IDLE: f32 = 0.4;

/// Plans the next few leprechauns, and what the walks to them will cost.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Planner {
    temper: Temper,
    lookahead: bool,
    pub(super) reserves: bool,
    races: bool,
    ground: bool,
    backoff: bool,
    /// The turns spent on a shared cell since the last trade.
    collisions: u8,
    conceded: [Option<Cell>; MOST_CONCEDED],
}

impl Strategy for Planner {
    fn new(options: &mut Options) -> Result<Self> {
        Ok(Self {
            temper: Temper::of(options.name()),
            lookahead: options.take("lookahead", true)?,
            reserves: options.take("reserves", true)?,
            races: options.take("races", true)?,
            ground: options.take("ground", true)?,
            backoff: options.take("backoff", true)?,
            collisions: 0,
            conceded: [None; MOST_CONCEDED],
        })
    }

    fn forget(&mut self) {
        (self.collisions, self.conceded) = Default::default();
    }

    fn microseconds(&self) -> usize {
        1
    }

    fn choose_move(&mut self, view: View, rng: &mut Rng) -> Direction {
        accelerated(
            #[inline(always)]
            || self.plan(view, rng),
        )
    }

    fn choose_trade(&mut self, view: View, rates: &Rates, _: &mut Rng) -> Trade {
        self.forget();
        if !self.reserves {
            return auto_trade(view, rates);
        }
        endgame::trade(view, rates, &self.reserves(view, rates, 1.0))
    }
}

#[inline(always)]
fn cheapest(costs: &[f32; LANES]) -> Option<usize> {
    let costs = f32x8::from(*costs);
    let least = costs.to_array().into_iter().fold(f32::MAX, |a, b| if b < a { b } else { a });
    let lanes = costs.simd_eq(f32x8::splat(least)).to_bitmask();
    (lanes != 0).then_some(lanes.trailing_zeros() as usize)
}

impl Planner {
    #[inline(always)]
    fn plan(&mut self, view: View, rng: &mut Rng) -> Direction {
        let race = Race::new(view);
        self.back_off(view, &race, rng);
        let spite = self.temper.spite(view, &race);
        if let Some((first, _)) = spite.and_then(|target| paths::affordable(view, target)) {
            return first;
        }
        let mut costs = self.judge(view, &race, view.marbles());
        // Ways are worked out only for the leprechauns that still look best.
        let mut ways = [None; LANES];
        while let Some(lane) = cheapest(&costs) {
            if let Some(first) = ways[lane] {
                return first;
            }
            let Some((first, steps)) = paths::affordable(view, race.target(lane)) else {
                costs[lane] = f32::INFINITY;
                continue;
            };
            match steps - view.cell().distance(race.target(lane)) {
                0 => return first,
                detour => (ways[lane], costs[lane]) = (Some(first), costs[lane] + detour as f32),
            }
        }
        self.wait(view, &race, rng)
    }

    /// As on an Ethernet, each collision doubles the window from which a slot is drawn. The player
    /// leaves that many of the nearest leprechauns to the others.
    #[inline(always)]
    fn back_off(&mut self, view: View, race: &Race, rng: &mut Rng) {
        if self.backoff && race.is_crowded() {
            self.collisions = self.collisions.saturating_add(1);
            let slot = rng.below(1 << self.collisions.min(2));
            self.conceded =
                from_fn(|lane| (lane < slot.min(race.targets)).then(|| race.target(lane)));
        }
        for conceded in &mut self.conceded {
            conceded.take_if(|&mut cell| !view.has_leprechaun(cell));
        }
    }

    /// The turns that going for each leprechaun first would cost. Infinite for one not worth trying.
    #[inline(always)]
    fn judge(&self, view: View, race: &Race, marbles: i64) -> [f32; LANES] {
        let own = race.distances(view.cell());
        let rivals = if self.races { self.temper.ranges(race) } else { [FAR; LANES] };
        let [second, third] =
            if self.lookahead { endgame::needs_more_than(view, marbles) } else { [0.0; 2] };
        // The expected walk to a leprechaun that has yet to appear.
        let usual = usual_walk(view);
        // Each lane is a leprechaun. These are the steps from it to the two nearest others.
        let (own, far) = (i16x8::from(own), i16x8::splat(FAR));
        let (mut nearest, mut next_nearest) = (far, far);
        for other in 0..race.targets {
            let legs = i16x8::from(race.distances(race.target(other)));
            let legs = legs.max(legs.simd_eq(i16x8::ZERO) & far);
            (nearest, next_nearest) = (nearest.min(legs), next_nearest.min(nearest.max(legs)));
        }
        let (nearest, next_nearest) = (nearest.to_array(), next_nearest.to_array());
        let floats = |steps: i16x8| i32x8::from_i16x8(steps).round_float();
        let mask = |is_set: i16x8| bytemuck::cast::<_, f32x8>(i32x8::from_i16x8(is_set));
        // Each lane is the first leprechaun of a plan.
        let mut onward = f32x8::splat(usual * (second + THIRD_LEG * third));
        for next in 0..race.targets.min(LANES) {
            let legs = i16x8::from(race.distances(race.target(next)));
            let is_nearest = legs.simd_eq(i16x8::splat(nearest[next]));
            let last =
                i16x8::splat(nearest[next]).max(is_nearest & i16x8::splat(next_nearest[next]));
            let turns =
                second * floats(legs) + THIRD_LEG * third * floats(last).fast_min(usual.into());
            let is_open =
                legs.simd_gt(i16x8::ZERO) & (own + legs).simd_lt(i16x8::splat(rivals[next]));
            onward = mask(is_open).select(turns.fast_min(onward), onward);
        }
        let aversion = self.temper.tie_aversion(view.settings().collision());
        let tie = if race.is_crowded() { 0.0 } else { usual * aversion };
        let rivals = i16x8::from(rivals);
        let turns =
            floats(own) + SECOND_LEG * onward + (mask(own.simd_eq(rivals)) & f32x8::splat(tie));
        let is_lost = own.simd_gt(rivals.min(far - 1));
        let mut costs = mask(is_lost).select(f32x8::splat(f32::INFINITY), turns).to_array();
        for &cell in self.conceded.iter().flatten() {
            (0..race.targets)
                .filter(|&lane| race.target(lane) == cell)
                .for_each(|lane| costs[lane] = f32::INFINITY);
        }
        costs
    }

    /// With nothing to race for: stand where the next leprechaun is likeliest to be won, pay with
    /// what is plentiful, and never take a step after which there is no other.
    #[inline(never)]
    fn wait(&self, view: View, race: &Race, rng: &mut Rng) -> Direction {
        let (map, prices) = (view.map(), paths::scarcity(&view.sack()));
        let (mut merits, here) = (f32x8::ZERO, view.cell());
        let beside = from_fn::<_, LANES, _>(|way| here.step(Direction::ALL[way % 6]));
        let (rows, cols) = (beside.map(|cell| cell.row).into(), beside.map(|cell| cell.col).into());
        for _ in 0..if self.ground { GROUND_SAMPLES } else { 0 } {
            let sample = rng.pick(map.cells());
            let rival = race.rivals().iter().map(|rival| rival.distance(sample)).min().unwrap_or(0);
            let lead = (rival as i16 - distances(rows, cols, sample))
                .min(GROUND_RANGE.into())
                .max((-GROUND_RANGE).into());
            merits += i32x8::from_i16x8(lead).round_float() / GROUND_SAMPLES as f32;
        }
        let merits = merits.to_array();
        let merit = |way: Direction| {
            let (cell, mut sack) = (view.cell().step(way), view.sack());
            sack.0[map.toll(cell)] -= 1;
            let exits = map.legal_moves(cell, &sack).count() as f32;
            merits[way as usize]
                - prices[map.toll(cell)]
                - if exits == 0.0 { 1000.0 } else { 0.1 / exits }
        };
        let judged = view.legal_moves().iter().map(|way| (way, merit(way)));
        let best = judged.max_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or_else(|| detour::best_effort(view, here), |(way, _)| way)
    }

    /// The marbles for the ways to the best next leprechauns, and a margin for changes of plan.
    /// `caution` scales the part of the margin that is for lost races.
    pub(super) fn reserves(&self, view: View, rates: &Rates, caution: f32) -> Sack {
        let (race, map, total) = (Race::new(view), view.map(), view.marbles());
        let mut costs = self.judge(view, &race, total + total / 3);
        let prices = paths::premiums(rates);
        let mut planned = Sack::default();
        for _ in 0..PLANNED_WALKS {
            let Some(lane) = cheapest(&costs) else { break };
            let cost = paths::cheapest(map, view.cell(), race.target(lane), &prices).cost();
            planned = Sack(from_fn(|c| planned.0[c].max(cost.0[c])));
            costs[lane] = f32::INFINITY;
        }
        let contention = contention(view);
        let unplanned = if planned.total() == 0 { 1.0 } else { 0.0 };
        let steps = map.side() as f32 * (0.1 + 2.0 * caution * contention + unplanned);
        let margin: [f32; 6] = from_fn(|c| {
            steps * map.terrain().share[c]
                + (0.4 + caution * contention.min(1.0)) * map.terrain().run[c]
        });
        let scale =
            (MOST_IDLE * total as f32 / margin.iter().sum::<f32>()).min(1.0) * self.temper.margin();
        Sack(from_fn(|c| {
            planned.0[c].max((0.3 * planned.0[c] as f32 + margin[c] * scale + 0.5) as i64)
        }))
    }
}
