//! What shared code may ask of any game's rules.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::boards::Board;
use super::error::{Result, invalid};
use super::snapshot;

/// The value of one setting of the rules.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Whole(i64),
    Real(f64),
    /// A value for each of two sides.
    Pair([i64; 2]),
    /// The names of a rule's variants, and the index of one.
    Variant(&'static [&'static str], usize),
}

impl Number {
    pub(crate) fn magnitude(self) -> f64 {
        match self {
            Self::Whole(number) => number as f64,
            Self::Real(number) => number,
            Self::Pair([first, second]) => first.max(second) as f64,
            Self::Variant(_, index) => index as f64,
        }
    }
}

/// The settings of a game's rules. The limits of one setting do not depend on another.
pub trait Numbers: Copy + Default + Send + Sync + Serialize + DeserializeOwned + 'static {
    /// The name of each setting, and a value of the kind that it takes.
    const KINDS: &[(&str, Number)];

    /// Sets the setting at this index of `KINDS`.
    fn set(&mut self, index: usize, value: Number) -> Result<()>;

    /// A copy in which the named number has another value.
    fn with(mut self, name: &str, value: Number) -> Result<Self> {
        let index = Self::KINDS.iter().position(|(known, _)| *known == name);
        self.set(index.ok_or_else(|| invalid!("there is no setting {name:?}"))?, value)?;
        Ok(self)
    }
}

/// The settings of a game that has none.
impl Numbers for () {
    const KINDS: &[(&str, Number)] = &[];

    fn set(&mut self, _: usize, _: Number) -> Result<()> {
        Ok(())
    }
}

/// The sizes that arrays need to show a game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub height: usize,
    pub width: usize,
    pub players: usize,
    /// The number of things other than players that are listed one by one, such as leprechauns.
    pub pieces: usize,
}

impl Extent {
    /// The smallest extent that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            height: self.height.max(other.height),
            width: self.width.max(other.width),
            players: self.players.max(other.players),
            pieces: self.pieces.max(other.pieces),
        }
    }
}

/// A game in progress. A side is whoever gets one name in a result: a player, or a team of them.
pub trait Rules: Clone + Send + Sync + 'static {
    const NAME: &str;
    type Board: Board;
    type Settings: Numbers;
    /// Everything that changes in a game, unchecked.
    type Saved: Serialize + DeserializeOwned;
    type View<'a>: Copy;
    type Event: Copy + Serialize;

    fn new(
        board: Arc<Self::Board>,
        settings: Self::Settings,
        sides: usize,
        seed: u64,
    ) -> Result<Self>;

    /// Starts a new game on the board, in place. `new` must have accepted these settings and sides.
    fn deal(&mut self, settings: Self::Settings, sides: usize, seed: u64);

    fn board(&self) -> &Arc<Self::Board>;

    /// The board, to be replaced before the next `deal`.
    fn board_mut(&mut self) -> &mut Arc<Self::Board>;

    fn settings(&self) -> Self::Settings;

    fn sides(&self) -> usize;

    fn extent(&self) -> Extent {
        Extent { players: self.sides(), ..Extent::default() }
    }

    /// Turns completed.
    fn turn(&self) -> u32;

    fn is_over(&self) -> bool;

    fn view(&self, player: usize) -> Self::View<'_>;

    /// Reports the events of the last action or, before any action, those of the deal.
    fn events(&self, _report: impl FnMut(Self::Event)) {}

    /// Reseeds the game's RNG. A game that has randomness after its deal must implement this and `key`.
    fn reseed(&mut self, _seed: u64) {}

    /// Bytes that are equal for equal positions, whatever the state of their RNGs.
    fn key(&self) -> Result<Vec<u8>> {
        self.to_bytes()
    }

    fn save(&self) -> Self::Saved;

    fn restore(
        board: Arc<Self::Board>,
        settings: Self::Settings,
        saved: Self::Saved,
    ) -> Result<Self>;

    fn to_bytes(&self) -> Result<Vec<u8>> {
        snapshot::save(&(self.board(), self.settings(), self.save()))
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (board, settings, saved) = snapshot::load(bytes)?;
        Self::restore(board, settings, saved)
    }
}
