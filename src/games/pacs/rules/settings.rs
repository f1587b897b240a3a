use serde::{Deserialize, Serialize};

use crate::core::error::{Result, invalid, within};
use crate::core::named;
use crate::games::pacs::Team;
use crate::{Number, Numbers};

const MOST_GHOSTS: i64 = 64;
const MOST_POINTS: i64 = 1_000_000;

named! {
    /// Who hears a message: both teams, or only the sender's.
    Hearing "hearing" { All "all", Team "team" }
}

/// The numbers of the rule book. A game checks them when it is made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub max_turns: i64,
    /// The ghosts at the start, for white and for black.
    pub ghosts: [i64; 2],
    pub max_ghosts: i64,
    pub apple_rate: f64,
    pub bonus_rate: f64,
    pub ghost_rate: f64,
    pub apple_points: i64,
    pub bonus_points: i64,
    pub kill_points: i64,
    pub radius: i64,
    pub hearing: Hearing,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_turns: 200,
            ghosts: [1, 1],
            max_ghosts: 3,
            apple_rate: 0.5,
            bonus_rate: 0.1,
            ghost_rate: 0.04,
            apple_points: 1,
            bonus_points: 1,
            kill_points: 2,
            radius: 3,
            hearing: Hearing::All,
        }
    }
}

impl Numbers for Settings {
    const KINDS: &[(&str, Number)] = &[
        ("max_turns", Number::Whole(0)),
        ("ghosts", Number::Pair([0; 2])),
        ("max_ghosts", Number::Whole(0)),
        ("apple_rate", Number::Real(0.0)),
        ("bonus_rate", Number::Real(0.0)),
        ("ghost_rate", Number::Real(0.0)),
        ("apple_points", Number::Whole(0)),
        ("bonus_points", Number::Whole(0)),
        ("kill_points", Number::Whole(0)),
        ("radius", Number::Whole(0)),
        ("hearing", Number::Variant(&Hearing::NAMES, 0)),
    ];

    fn set(&mut self, index: usize, value: Number) -> Result<()> {
        match (Self::KINDS[index].0, value) {
            ("max_turns", Number::Whole(value)) => self.max_turns = value,
            ("ghosts", Number::Pair(values)) => self.ghosts = values,
            ("max_ghosts", Number::Whole(value)) => self.max_ghosts = value,
            ("apple_rate", Number::Real(value)) => self.apple_rate = value,
            ("bonus_rate", Number::Real(value)) => self.bonus_rate = value,
            ("ghost_rate", Number::Real(value)) => self.ghost_rate = value,
            ("apple_points", Number::Whole(value)) => self.apple_points = value,
            ("bonus_points", Number::Whole(value)) => self.bonus_points = value,
            ("kill_points", Number::Whole(value)) => self.kill_points = value,
            ("radius", Number::Whole(value)) => self.radius = value,
            ("hearing", Number::Variant(_, index)) => self.hearing = Hearing::ALL[index],
            (name, _) => return Err(invalid!("{name} cannot be {value:?}")),
        }
        self.check()
    }
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        within("max_turns", self.max_turns, 1..=10_000_000)?;
        within("radius", self.radius, 0..=254)?;
        for (name, count) in [
            ("ghosts", self.ghosts[0]),
            ("ghosts", self.ghosts[1]),
            ("max_ghosts", self.max_ghosts),
        ] {
            within(name, count, 1..=MOST_GHOSTS)?;
        }
        for (name, rate) in [
            ("apple_rate", self.apple_rate),
            ("bonus_rate", self.bonus_rate),
            ("ghost_rate", self.ghost_rate),
        ] {
            within(name, rate, 0.0..=1.0)?;
        }
        for (name, points) in [
            ("apple_points", self.apple_points),
            ("bonus_points", self.bonus_points),
            ("kill_points", self.kill_points),
        ] {
            within(name, points, 0..=MOST_POINTS)?;
        }
        Ok(())
    }

    pub(crate) fn ghost_slots(&self) -> usize {
        Team::ALL.into_iter().map(|team| self.ghosts[team as usize]).fold(self.max_ghosts, i64::max)
            as usize
    }

    /// Places in a game, for both teams, empty ghost slots included.
    pub fn players(&self) -> usize {
        2 * (3 + self.ghost_slots())
    }
}
