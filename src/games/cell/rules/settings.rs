use serde::{Deserialize, Serialize};

use crate::core::error::{Error, Result, ensure, invalid, within};
use crate::core::named;
use crate::games::cell::{Map, Rates};
use crate::{Number, Numbers};

pub(crate) const MOST_PLAYERS: usize = 256;

named! {
    /// What happens when several players reach a leprechaun together.
    Collision "collision" { Scare "scare", Lottery "lottery" }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Settings {
    marbles: u32,
    leprechauns: u32,
    max_turns: u32,
    /// The multiple of `marbles` that wins.
    goal: u8,
    max_rate: f64,
    collision: Collision,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    marbles: u32,
    leprechauns: u32,
    max_turns: u32,
    goal: u8,
    max_rate: f64,
    collision: Collision,
}

impl TryFrom<Unchecked> for Settings {
    type Error = Error;

    fn try_from(given: Unchecked) -> Result<Self> {
        let Unchecked { marbles, leprechauns, max_turns, goal, max_rate, collision } = given;
        let settings = Self::new(marbles.into(), leprechauns.into(), max_turns.into())?;
        Self { collision, ..settings }
            .with("goal", Number::Whole(goal.into()))?
            .with("max_rate", Number::Real(max_rate))
    }
}

impl Default for Settings {
    fn default() -> Self {
        let collision = Collision::Scare;
        Self { marbles: 20, leprechauns: 5, max_turns: 100, goal: 4, max_rate: 2.0, collision }
    }
}

impl Numbers for Settings {
    const KINDS: &[(&str, Number)] = &[
        ("marbles", Number::Whole(0)),
        ("leprechauns", Number::Whole(0)),
        ("max_turns", Number::Whole(0)),
        ("goal", Number::Whole(0)),
        ("max_rate", Number::Real(0.0)),
        ("collision", Number::Variant(&Collision::NAMES, 0)),
    ];

    fn set(&mut self, index: usize, value: Number) -> Result<()> {
        const MOST_CELLS: i64 = 3 * Map::MAX_SIDE as i64 * (Map::MAX_SIDE as i64 - 1);
        let name = Self::KINDS[index].0;
        match (name, value) {
            ("marbles", Number::Whole(n)) => self.marbles = within(name, n, 1..=1_000_000)? as u32,
            ("leprechauns", Number::Whole(n)) => {
                self.leprechauns = within(name, n, 0..=MOST_CELLS)? as u32
            }
            ("max_turns", Number::Whole(n)) => {
                self.max_turns = within(name, n, 1..=10_000_000)? as u32
            }
            ("goal", Number::Whole(n)) => self.goal = within(name, n, 1..=100)? as u8,
            ("max_rate", Number::Real(x)) => self.max_rate = within(name, x, 1.0..=Rates::LIMIT)?,
            ("collision", Number::Variant(_, index)) => self.collision = Collision::ALL[index],
            _ => return Err(invalid!("{name} cannot be {value:?}")),
        }
        Ok(())
    }
}

impl Settings {
    /// Settings with the standard goal, rates and collisions.
    pub fn new(marbles: i64, leprechauns: i64, max_turns: i64) -> Result<Self> {
        let mut settings = Self::default();
        for (index, value) in [marbles, leprechauns, max_turns].into_iter().enumerate() {
            settings.set(index, Number::Whole(value))?;
        }
        Ok(settings)
    }

    pub fn marbles(self) -> i64 {
        self.marbles.into()
    }

    pub fn leprechauns(self) -> usize {
        self.leprechauns as usize
    }

    pub fn max_turns(self) -> u32 {
        self.max_turns
    }

    /// What a winner holds of every colour.
    pub fn goal(self) -> i64 {
        i64::from(self.goal) * self.marbles()
    }

    pub fn max_rate(self) -> f64 {
        self.max_rate
    }

    /// The width of the range from which rates are drawn.
    pub(crate) fn rate_range(self) -> f64 {
        self.max_rate - 1.0
    }

    /// A difference between rates, as a part of their range.
    #[inline(always)]
    pub(crate) fn share_of_range(self, difference: f64) -> f32 {
        (difference / self.rate_range().max(f64::MIN_POSITIVE)) as f32
    }

    pub fn collision(self) -> Collision {
        self.collision
    }

    /// Whether the goal, the rates and collisions are the rule book's own.
    pub(crate) fn has_standard_rules(self) -> bool {
        let Self { goal, max_rate, collision, .. } = Self::default();
        self == Self { goal, max_rate, collision, ..self }
    }

    pub(super) fn check_fit(self, map: &Map, players: usize) -> Result<()> {
        within("players", players as i64, 1..=MOST_PLAYERS as i64)?;
        let (cells, leprechauns) = (map.cells().len(), self.leprechauns());
        let most = cells.saturating_sub(players);
        ensure!(
            leprechauns <= most,
            "leprechauns must be from 0 to {most} with {players} players on {cells} cells, to leave a cell to reappear on, not {leprechauns}"
        );
        Ok(())
    }
}
