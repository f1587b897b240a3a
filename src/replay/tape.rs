use imbl::Vector;
use serde::{Deserialize, Serialize};

use crate::core::error::{Result, invalid};

/// One action or one outcome of chance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// A direction for each player, or none for one who is out or forfeits.
    Moves(Box<[Option<u8>]>),
    /// What is given and what is requested.
    Trade(Box<[[i64; 6]; 2]>),
    Rates(Box<[f64; 6]>),
    /// An action, which a message may precede.
    Act(u8),
    Say(Box<str>),
    /// Whether a birth takes place.
    Whether(bool),
    Order(Box<[String]>),
    /// Where something appears, if there is room.
    Cell(Option<(i16, i16)>),
}

/// What a game writes while it is recorded, and reads while it is played back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tape {
    /// Copies share their entries, so copying a long game costs no more than a short one.
    pub(super) entries: Vector<Entry>,
    /// The next entry, in playback.
    #[serde(skip)]
    cursor: Option<usize>,
    /// The first entry that the rules did not allow, and what they asked for.
    #[serde(skip)]
    fault: Option<(usize, &'static str)>,
}

impl Tape {
    pub(super) fn for_playback(entries: Vector<Entry>) -> Self {
        Self { entries, cursor: Some(0), fault: None }
    }

    /// What the players did, without the outcomes of chance.
    pub(crate) fn actions(&self) -> impl Iterator<Item = &Entry> {
        use Entry::*;
        self.entries.iter().filter(|entry| matches!(entry, Moves(_) | Trade(_) | Act(_) | Say(_)))
    }

    /// A new game records from the start.
    pub(crate) fn rewind(&mut self) {
        if self.cursor.is_none() {
            self.entries.clear();
        }
    }

    /// Records an action, or in playback passes over it.
    #[cold]
    pub(crate) fn note(&mut self, action: Entry) {
        self.roll(
            "an action of those who have the go",
            (),
            |()| action.clone(),
            |entry| (*entry == action).then_some(()),
        );
    }

    /// Records what chance has `drawn`, or in playback replaces it. `read` refuses what the rules do.
    #[cold]
    pub(crate) fn roll<T>(
        &mut self,
        expected: &'static str,
        drawn: T,
        write: impl FnOnce(&T) -> Entry,
        read: impl FnOnce(&Entry) -> Option<T>,
    ) -> T {
        let Some(cursor) = self.cursor else {
            self.entries.push_back(write(&drawn));
            return drawn;
        };
        self.cursor = Some(cursor + 1);
        self.entries.get(cursor).and_then(read).unwrap_or_else(|| {
            self.fault.get_or_insert((cursor, expected));
            drawn
        })
    }

    /// An entry that playback has yet to read. The next is 0.
    pub(crate) fn ahead(&self, offset: usize) -> Option<&Entry> {
        self.entries.get(self.cursor.unwrap_or(0) + offset)
    }

    pub(super) fn refuse(&mut self, expected: &'static str) {
        self.fault.get_or_insert((self.cursor.unwrap_or(0), expected));
    }

    pub(super) fn check(&self) -> Result<()> {
        let Some((index, expected)) = self.fault else { return Ok(()) };
        Err(match self.entries.get(index) {
            Some(entry) => {
                let found =
                    crate::core::text::excerpt(&serde_json::to_string(entry).unwrap_or_default());
                invalid!(
                    "the replay breaks the rules at entry {index} of its tape: expected {expected}, found {found}"
                )
            }
            None => {
                invalid!("the replay is cut short: its tape ends where the rules expect {expected}")
            }
        })
    }
}
