//! Imagined races. They leave out colours, since a trade can buy the marbles for any next walk.

use std::array::from_fn;

use super::endgame;
use super::habit::Habit;
use super::race::{FAR, LANES, Lanes, Race, least, lowest, usual_walk};
use crate::core::rng::{Rng, Stream};
use crate::games::cell::heading;
use crate::games::cell::{Cell, Collision, Direction, View};

/// A rollout of a player that is alone ends after this many trades.
const TRADES_ALONE: usize = 5;
/// A rollout with rivals lasts this many typical walks between leprechauns.
const HORIZON: f32 = 1.2;
/// Steps added to a leprechaun that a rival has just walked away from.
const AVERSION: i16 = 2;
/// Steps that a shrewd rival would walk, at least, to keep out of a tie.
const TIE_AVERSION: i16 = 6;
/// How much of the walk on from a leprechaun counts when a shrewd runner picks one.
const ONWARD: f32 = 0.5;
/// The cost of one trade by each rival, and of a collision, in units of the viewer's own trades.
const SPITE: f32 = 2.0;
const COLLISION: f32 = 0.2;

/// A first step, and the leprechaun to head for after it.
#[derive(Clone, Copy)]
pub struct Opening {
    pub first: Direction,
    pub lane: usize,
    /// The steps that the way to the leprechaun takes beyond its distance.
    pub delay: u16,
    /// What the marble for the first step is worth, in turns.
    pub strain: f32,
}

pub struct Futures<'a> {
    cells: &'a [Cell],
    start: Race,
    /// The chance that each runner chases a race that it cannot win.
    naivety: [f64; LANES],
    /// Added to the distance of the leprechauns that a runner has just walked away from.
    aversions: [Lanes; LANES],
    /// The chance that the viewer needs more than 0, 1, ... further trades.
    needs: [f32; TRADES_ALONE],
    usual_walk: f32,
    /// Steps added to the distance of each leprechaun, for the walk onward from it.
    loneliness: Lanes,
    centre: Cell,
    /// What a trade of each rival costs the viewer, in trades of its own.
    spite: [f32; LANES],
    collision: Collision,
}

impl<'a> Futures<'a> {
    /// Prepares the rollouts, and updates `habits`. `before` is where the leprechauns stood a turn ago.
    pub fn new(view: View<'a>, start: Race, habits: &mut [Habit], before: &[Cell]) -> Self {
        let (mut naivety, mut aversions) = ([0.0; LANES], [[0; LANES]; LANES]);
        let soonest = start.runners[..start.count]
            .iter()
            .fold([FAR; LANES], |soonest, &cell| lowest(soonest, start.distances(cell)));
        for runner in 0..start.count {
            let habit = &mut habits[start.seats[runner]];
            let shunned = habit.watch(start.runners[runner], &start, before, &soonest);
            aversions[runner] = shunned.map(|shunned| if shunned { AVERSION } else { 0 });
            naivety[runner] = habit.naivety();
        }
        (naivety[0], aversions[0]) = (0.0, [0; LANES]);
        // Only a rival that is about as far along can swap places with the viewer.
        let trades = start.seats.map(|seat| f32::from(habits[seat].trades));
        let spite = trades.map(|theirs| {
            SPITE
                / (start.count.max(2) - 1) as f32
                / (1.0 + 0.3 * (theirs - trades[0]) * (theirs - trades[0]))
        });
        let more: [f32; TRADES_ALONE] = endgame::needs_more_than(view, view.marbles());
        let needs = from_fn(|trades| if trades == 0 { 1.0 } else { more[trades - 1] });
        let usual_walk = usual_walk(view);
        let onward = |lane: usize| {
            least(
                start
                    .distances(start.target(lane))
                    .map(|steps| if steps == 0 { FAR } else { steps }),
            )
            .0
        };
        let loneliness =
            from_fn(|lane| (ONWARD * usual_walk.min(onward(lane).into()) + 0.5) as i16);
        let centre = Cell::new(view.map().side() as i16 - 1, view.map().side() as i16 - 1);
        Self {
            cells: view.map().cells(),
            start,
            naivety,
            aversions,
            needs,
            usual_walk,
            spite,
            loneliness,
            centre,
            collision: view.settings().collision(),
        }
    }

    /// What an opening costs in one rollout, in turns, up to a constant.
    pub fn cost(&self, opening: &Opening, seed: u64) -> f32 {
        let mut rng = Rng::new(seed, Stream::Imagination);
        if self.start.count == 1 {
            self.alone(opening, &mut rng)
        } else {
            self.contested(opening, &mut rng)
        }
    }

    /// The walks to the next few trades, each weighed by the chance that it is needed.
    fn alone(&self, opening: &Opening, rng: &mut Rng) -> f32 {
        let (mut race, mut here, mut turns) =
            (self.start, self.start.runners[0], f32::from(opening.delay));
        for (trades, need) in self.needs.into_iter().enumerate() {
            let own = race.distances(here);
            let with_next = |lane: usize| {
                let onward = race.distances(race.target(lane));
                2 * own[lane]
                    + least(from_fn(|next| if next == lane { FAR } else { onward[next] }))
                        .0
                        .min(self.usual_walk as i16)
            };
            let looks_ahead = self.needs.get(trades + 1).is_some_and(|&next| next > 0.5 * need);
            let choose = || {
                least(from_fn(|lane| {
                    if looks_ahead && lane < race.targets { with_next(lane) } else { 2 * own[lane] }
                }))
                .1
            };
            let lane = if trades == 0 { opening.lane } else { choose() };
            turns += need * f32::from(own[lane].max(1));
            here = race.target(lane);
            race.put(lane, rng.pick(self.cells));
        }
        turns
    }

    /// Each trade, the viewer's or a rival's, counts for less the later it comes, because chance
    /// soon drowns out what the opening did.
    fn contested(&self, opening: &Opening, spawns: &mut Rng) -> f32 {
        let (mut race, mut aversions, count) = (self.start, self.aversions, self.start.count);
        let mut whims = Rng::new(spawns.bits(), Stream::Imagination);
        let is_naive = self.naivety.map(|naivety| whims.happens(naivety));
        let mut loneliness = self.loneliness;
        let (mut bound, mut delay) = (Some(opening.lane), opening.delay);
        let fading = 1.0 - 1.0 / (self.usual_walk + 1.0);
        let (mut trades, mut gain, mut weight) = (0, 0.0, 1.0);
        let (mut distances, mut arrivals) = ([[FAR; LANES]; LANES], [[FAR; LANES]; LANES]);
        for turn in 0..(HORIZON * self.usual_walk) as usize + 2 {
            let mut soonest = [FAR; LANES];
            for (own, &cell) in distances.iter_mut().zip(&race.runners[..count]) {
                *own = race.distances(cell);
                soonest = lowest(soonest, *own);
            }
            let (mut first, mut second) = ([FAR; LANES], [FAR; LANES]);
            for (arrival, own) in arrivals.iter_mut().zip(&distances[..count]) {
                *arrival = race.arrivals(own, &soonest);
                second = lowest(second, from_fn(|lane| arrival[lane].max(first[lane])));
                first = lowest(first, *arrival);
            }
            let (mut visitors, mut visited) = ([0u8; LANES], 0u8);
            let bits = whims.bits();
            for runner in 0..count {
                let (own, arrival, aversion) =
                    (distances[runner], arrivals[runner], aversions[runner]);
                let tie = if runner == 0 {
                    1
                } else {
                    TIE_AVERSION + ((bits >> (8 * runner)) as i16 & 3)
                };
                let (lost, tie) = if is_naive[runner] { (0, 0) } else { (FAR, tie) };
                let (cost, choice) = least(from_fn(|lane| {
                    let others =
                        if arrival[lane] == first[lane] { second[lane] } else { first[lane] };
                    own[lane]
                        + aversion[lane]
                        + (loneliness[lane] & if is_naive[runner] { 0 } else { -1 })
                        + if own[lane] > others {
                            lost
                        } else if own[lane] == others {
                            tie
                        } else {
                            0
                        }
                }));
                let bound = bound.filter(|_| runner == 0);
                let lane = bound.unwrap_or(choice);
                let (cell, target) = (race.runners[runner], race.target(lane));
                if runner == 0 && delay > 0 {
                    delay -= 1;
                    continue;
                }
                let is_idle = cost >= FAR && bound.is_none();
                race.runners[runner] = match (runner, turn) {
                    (0, 0) => cell.step(opening.first),
                    _ if is_idle && cell.distance(self.centre) > 2 => {
                        cell.step(heading(cell, self.centre))
                    }
                    _ if is_idle || cell == target => cell,
                    _ => cell.step(heading(cell, target)),
                };
                if race.runners[runner] == target {
                    visitors[lane] |= 1 << runner;
                    visited |= 1 << lane;
                    aversions[runner] = [0; LANES];
                }
            }
            while visited != 0 {
                let lane = visited.trailing_zeros() as usize;
                visited &= visited - 1;
                if self.collision == Collision::Lottery {
                    visitors[lane] = 1 << whims.pick_bit(visitors[lane].into());
                }
                if visitors[lane] == 1 {
                    gain += weight * self.needs[trades.min(TRADES_ALONE - 1)];
                    trades += 1;
                } else if visitors[lane].is_power_of_two() {
                    gain -= weight
                        * self.spite[visitors[lane].ilog2() as usize]
                        * (0.5 + 0.5 * self.needs[1]);
                } else if visitors[lane] & 1 == 1 {
                    gain -= weight * COLLISION;
                }
                race.put(lane, spawns.pick(self.cells));
                aversions[..count].iter_mut().for_each(|aversion| aversion[lane] = 0);
                bound = bound.filter(|&bound| bound != lane);
                loneliness[lane] = (ONWARD * 0.6 * self.usual_walk) as i16;
            }
            weight *= fading;
        }
        -gain * self.usual_walk
    }
}
