use serde::{Deserialize, Serialize};

use super::futures::{Futures, Opening};
use super::habit::Habit;
use super::planner::Planner;
use super::race::{LANES, Race, contention, usual_walk};
use super::{Strategy, endgame, paths};
use crate::core::error::within;
use crate::games::cell::{Cell, Direction, Rates, Trade, View};
use crate::{Options, Result, Rng};

/// There are at most two first steps towards each leprechaun.
const MOST_OPENINGS: usize = 2 * LANES;
/// The cost of spending a colour's last marble, in turns.
const STRAIN: f32 = 0.4;

/// The marbles that must be left after a race against rivals that never give way, in typical walks.
const SPARE_WALKS: f32 = 3.0;
/// A lone player gets this many times the rollouts, since they are cheaper, and a decision lasts for a
/// whole walk.
const ALONE_FACTOR: usize = 8;
/// Among rivals that leave it its races, it keeps only a part of the planner's margin for lost ones:
/// this much for each starting sack that it owns, since a margin costs a rich player little.
const CAUTION_PER_SACK: f32 = 0.25;
/// One lost race can strand the player, so it keeps at least the reserves of a planner with this many
/// rivals a leprechaun.
const LEAST_CONTENTION: f32 = 0.2;

/// Tries its openings in many rollouts, and drops the worse half after each round (successive halving).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Searcher {
    /// The number of rollouts for one decision among rivals.
    budget: u16,
    /// The planner works out reserves, and moves when no opening is affordable.
    planner: Planner,
    /// What has been seen of each seat's play.
    habits: Vec<Habit>,
    /// Where the leprechauns stood at the last decision.
    leprechauns: Vec<Cell>,
    /// A lone player keeps its goal, since it learns nothing on the way there.
    goal: Option<Cell>,
}

/// The strategy is boxed, so that the cheap ones take less room in a batch.
pub type Search = Box<Searcher>;

impl Strategy for Search {
    fn new(options: &mut Options) -> Result<Self> {
        let budget = within("budget", options.take("budget", 1400)?, 1..=u16::MAX)?;
        Ok(Self::new(Searcher {
            budget,
            planner: Planner::new(&mut Options::default())?,
            habits: Vec::new(),
            leprechauns: Vec::new(),
            goal: None,
        }))
    }

    fn forget(&mut self) {
        self.planner.forget();
        self.habits.clear();
        self.leprechauns.clear();
        self.goal = None;
    }

    fn microseconds(&self) -> usize {
        self.budget.into()
    }

    fn choose_move(&mut self, view: View, rng: &mut Rng) -> Direction {
        let race = Race::new(view);
        let goal = self.goal.take().filter(|goal| {
            race.count == 1
                && view.leprechauns().eq(self.leprechauns.iter().copied())
                && view.has_leprechaun(*goal)
        });
        if let Some((first, _)) = goal.and_then(|goal| paths::affordable(view, goal)) {
            self.goal = goal;
            return first;
        }
        self.habits.resize(view.players(), Habit::default());
        let futures = Futures::new(view, race, &mut self.habits, &self.leprechauns);
        self.leprechauns.clear();
        self.leprechauns.extend(view.leprechauns());

        let mut openings =
            [(Opening { first: Direction::West, lane: 0, delay: 0, strain: 0.0 }, 0.0);
                MOST_OPENINGS];
        let count = openings
            .iter_mut()
            .zip(list_openings(view, &race, self.naivety(view)))
            .map(|(slot, opening)| slot.0 = opening)
            .count();
        let mut left = &mut openings[..count];
        let rounds = count.next_power_of_two().ilog2().max(1) as usize;
        let budget = usize::from(self.budget) * if race.count == 1 { ALONE_FACTOR } else { 1 };
        let mut tried = 0.0;
        while left.len() > 1 {
            // All openings are tried with the same random numbers, which reduces the variance of their
            // differences.
            for _ in 0..budget.div_ceil(rounds * left.len()) {
                let seed = rng.bits();
                left.iter_mut().for_each(|(opening, turns)| *turns += futures.cost(opening, seed));
                tried += 1.0;
            }
            let cost = |(opening, turns): &(Opening, f32)| turns / tried + opening.strain;
            left.sort_unstable_by(|a, b| {
                cost(a).total_cmp(&cost(b)).then((a.0.first, a.0.lane).cmp(&(b.0.first, b.0.lane)))
            });
            let half = left.len().div_ceil(2);
            left = &mut left[..half];
        }
        let Some(&(Opening { first, lane, .. }, _)) = left.first() else {
            return self.planner.choose_move(view, rng);
        };
        self.goal = Some(race.target(lane));
        first
    }

    fn choose_trade(&mut self, view: View, rates: &Rates, _: &mut Rng) -> Trade {
        let sacks = view.marbles() as f32 / (6 * view.settings().marbles()) as f32;
        let least = (CAUTION_PER_SACK * sacks).max(LEAST_CONTENTION / contention(view)).min(1.0);
        let caution = least + (1.0 - least) * self.naivety(view);
        endgame::trade(view, rates, &self.planner.reserves(view, rates, caution))
    }
}

impl Searcher {
    /// How likely its rivals are to chase a race that they cannot win.
    fn naivety(&self, view: View) -> f32 {
        let rivals = self.habits.iter().enumerate().filter(|&(seat, _)| seat != view.player());
        rivals.map(|(_, habit)| habit.naivety() as f32).sum::<f32>()
            / view.players().saturating_sub(1).max(1) as f32
    }
}

/// Each first step that leaves an affordable way to a leprechaun. Steps that are bound for none
/// would let the player spend its way into a corner.
fn list_openings(view: View, race: &Race, naivety: f32) -> impl Iterator<Item = Opening> {
    let (map, here, prices) = (view.map(), view.cell(), paths::scarcity(&view.sack()));
    // A lone player loses no race, so it may spend all its reserves on the way.
    let weight = if race.count == 1 { 0.0 } else { STRAIN };
    let strain = move |way: Direction| weight * prices[map.toll(here.step(way))];
    let after = move |way: Direction| {
        let mut sack = view.sack();
        sack.0[map.toll(here.step(way))] -= 1;
        (here.step(way), sack)
    };
    // Rollouts ignore colours, so they would gamble the last marbles on a tie or a lost race.
    let (own, rivals) = (race.distances(here), race.rival_arrivals());
    let can_risk = move |lane: usize| {
        let (cost, terrain) = (map.route(here, race.target(lane)).cost, map.terrain());
        let spare = |c: usize| {
            (SPARE_WALKS * naivety * usual_walk(view) * terrain.share[c] * terrain.run[c].sqrt())
                .round()
        };
        (0..6).all(|c| (view.sack().0[c] - i64::from(cost.get(c))) as f32 >= spare(c))
    };
    (0..race.targets).filter(move |&lane| own[lane] < rivals[lane] || can_risk(lane)).flat_map(
        move |lane| {
            let target = race.target(lane);
            let best = paths::affordable(view, target);
            let delay = best.map_or(0, |(_, steps)| steps - here.distance(target));
            let also_fits = |&way: &Direction| {
                let (cell, sack) = after(way);
                cell != target && paths::cheapest(map, cell, target, &prices).fits(&sack)
            };
            let others = (here.approaches(target) & view.legal_moves())
                .iter()
                .filter(|&way| race.count > 1 && best.is_some_and(|(first, _)| first != way));
            let ways =
                best.map(|(first, _)| first).into_iter().chain(others.into_iter().find(also_fits));
            ways.map(move |way| Opening {
                first: way,
                lane,
                delay: delay as u16,
                strain: strain(way),
            })
        },
    )
}
