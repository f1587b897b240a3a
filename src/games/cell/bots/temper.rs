//! The habits that set `planner`'s variants apart.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::planner::Planner;
use super::race::{FAR, LANES, Lanes, Race, least, lowest};
use crate::games::cell::{Cell, Collision, View};

pub type Stubborn = Planner;
pub type Shy = Planner;
pub type Spoiler = Planner;
pub type Gambler = Planner;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Temper {
    Even,
    /// Never gives way in a tie.
    Stubborn,
    /// Goes only for leprechauns that nobody contests.
    Shy,
    /// Takes or scares off the leprechaun of whoever has traded most.
    Spoiler,
    /// Keeps thin reserves.
    Gambler,
}

impl Temper {
    pub fn of(strategy: &str) -> Self {
        match strategy {
            "stubborn" => Self::Stubborn,
            "shy" => Self::Shy,
            "spoiler" => Self::Spoiler,
            "gambler" => Self::Gambler,
            _ => Self::Even,
        }
    }

    /// For each leprechaun, the greatest distance from which this temper enters the race.
    #[inline(always)]
    pub fn ranges(self, race: &Race) -> Lanes {
        let nearest_rival = |range: fn(Lanes) -> Lanes| {
            let ranges = race.rivals().iter().map(|&rival| range(race.distances(rival)));
            ranges.fold([FAR; LANES], lowest)
        };
        match self {
            // A rival contests its nearest leprechaun even from a step behind.
            Self::Shy => nearest_rival(|steps| {
                let nearest = least(steps).0;
                from_fn(|lane| steps[lane] - 1 - i16::from(steps[lane] == nearest))
            }),
            _ => race.rival_arrivals(),
        }
    }

    /// How far this temper would go to keep out of a tie, in typical walks.
    pub fn tie_aversion(self, collision: Collision) -> f32 {
        match (self, collision) {
            // Within its range, a shy player has no ties.
            (Self::Stubborn | Self::Shy, _) => 0.0,
            (_, Collision::Scare) => 1.0,
            // Half of all lotteries between two are won.
            (_, Collision::Lottery) => 0.5,
        }
    }

    /// The share of the usual safety margin that this temper keeps.
    pub fn margin(self) -> f32 {
        if self == Self::Gambler { 0.5 } else { 1.0 }
    }

    /// The leprechaun that a spoiler goes for, if it can get there in time.
    pub fn spite(self, view: View, race: &Race) -> Option<Cell> {
        if self != Self::Spoiler {
            return None;
        }
        let trades = |runner: usize| view.profile(race.seats[runner]).trades;
        let leader = (1..race.count).rev().max_by_key(|&runner| trades(runner))?;
        let (steps, lane) = least(race.distances(race.runners[leader]));
        let is_in_time = lane < race.targets && race.distances(view.cell())[lane] <= steps;
        // On the leader's own cell, a spoiler would follow the leader for ever.
        let is_worth_it = trades(leader) > trades(0) && race.runners[leader] != view.cell();
        (is_in_time && is_worth_it).then(|| race.target(lane))
    }
}
