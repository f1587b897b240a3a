//! What a player can do and say.

use serde::{Deserialize, Serialize};

use crate::Rng;
use crate::core::error::{Error, Result, invalid, within};
use crate::games::pacs::{Direction, Directions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move(Direction),
    Stop,
    /// Move, and leave a mine behind.
    Mine(Direction),
}

impl Action {
    pub const COUNT: usize = 9;

    pub fn new(index: i64) -> Result<Self> {
        Ok(Self::from_index(within("an action", index, 0..=8)? as usize))
    }

    #[inline(always)]
    pub(crate) fn from_index(index: usize) -> Self {
        use {Action::*, Direction::*};
        static ALL: [Action; Action::COUNT] = [
            Move(North),
            Move(East),
            Move(South),
            Move(West),
            Stop,
            Mine(North),
            Mine(East),
            Mine(South),
            Mine(West),
        ];
        ALL[index]
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        match self {
            Self::Move(direction) => direction as usize,
            Self::Stop => 4,
            Self::Mine(direction) => 5 + direction as usize,
        }
    }
}

/// The actions that the rules allow. Stopping is always one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Actions {
    pub moves: Directions,
    pub can_mine: bool,
}

impl Actions {
    #[inline(always)]
    pub(crate) fn bits(self) -> u32 {
        let moves = u32::from(self.moves.0);
        moves | 1 << 4 | if self.can_mine { moves << 5 } else { 0 }
    }

    #[inline(always)]
    pub fn contains(self, action: Action) -> bool {
        self.bits() >> action.index() & 1 == 1
    }

    #[inline(always)]
    pub fn flags(self) -> [bool; Action::COUNT] {
        std::array::from_fn(|index| self.bits() >> index & 1 == 1)
    }

    pub fn pick(self, rng: &mut Rng) -> Action {
        Action::from_index(rng.pick_bit(self.bits()))
    }
}

/// Three printable ASCII characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Message([u8; 3]);

impl Message {
    /// The number of printable characters.
    pub const LETTERS: u32 = 95;

    /// Each digit counts from the space, and is below `LETTERS`.
    pub(crate) fn from_digits(digits: [u32; 3]) -> Self {
        Self(digits.map(|digit| b' ' + (digit % Self::LETTERS) as u8))
    }

    pub(crate) fn noise(rng: &mut Rng) -> Self {
        Self::from_digits([(); 3].map(|()| rng.below(Self::LETTERS as usize) as u32))
    }

    pub(crate) fn bytes(self) -> [u8; 3] {
        self.0
    }

    #[inline(always)]
    pub(crate) fn digits(self) -> [u32; 3] {
        self.0.map(|letter| (letter - b' ').into())
    }
}

impl TryFrom<String> for Message {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let letters = <[u8; 3]>::try_from(text.as_bytes())
            .ok()
            .filter(|letters| letters.iter().all(|letter| (b' '..=b'~').contains(letter)));
        letters.map(Self).ok_or_else(|| {
            invalid!(
                "a message is 3 printable ASCII characters, not {}",
                crate::core::text::excerpt(&text)
            )
        })
    }
}

impl From<Message> for String {
    fn from(message: Message) -> Self {
        message.0.into_iter().map(char::from).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub action: Action,
    pub message: Option<Message>,
    /// If the message was spoken as pairs, the number of symbols, and otherwise 0. No player is told.
    pub symbols: u8,
}

impl From<Action> for Decision {
    fn from(action: Action) -> Self {
        Self { action, message: None, symbols: 0 }
    }
}
