use serde::{Deserialize, Serialize};

use crate::core::error::{Error, Result, ensure, invalid, within};
use crate::games::cell::Map;
use crate::{Number, Numbers};

pub(crate) const MOST_PLAYERS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Settings {
    marbles: u32,
    leprechauns: u32,
    max_turns: u32,
}

#[derive(Deserialize)]
struct Unchecked {
    marbles: u32,
    leprechauns: u32,
    max_turns: u32,
}

impl TryFrom<Unchecked> for Settings {
    type Error = Error;

    fn try_from(Unchecked { marbles, leprechauns, max_turns }: Unchecked) -> Result<Self> {
        Self::new(marbles.into(), leprechauns.into(), max_turns.into())
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { marbles: 20, leprechauns: 5, max_turns: 100 }
    }
}

impl Numbers for Settings {
    const KINDS: &[(&str, Number)] = &[
        ("marbles", Number::Whole(0)),
        ("leprechauns", Number::Whole(0)),
        ("max_turns", Number::Whole(0)),
    ];

    fn set(&mut self, index: usize, value: Number) -> Result<()> {
        const MOST_CELLS: i64 = 3 * Map::MAX_SIDE as i64 * (Map::MAX_SIDE as i64 - 1);
        let name = Self::KINDS[index].0;
        let Number::Whole(value) = value else {
            return Err(invalid!("{name} must be a whole number"));
        };
        let (number, limits) = match index {
            0 => (&mut self.marbles, 1..=1_000_000),
            1 => (&mut self.leprechauns, 0..=MOST_CELLS),
            _ => (&mut self.max_turns, 1..=10_000_000),
        };
        within(name, value, limits).map(|value| *number = value as u32)
    }
}

impl Settings {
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
        4 * self.marbles()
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
