use imbl::Vector;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::core::error::{Result, invalid};

/// One action or one outcome of chance. Each game has an enum of its own.
pub trait Entry: Clone + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static {}

impl<T: Clone + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static> Entry for T {}

/// What a game writes while it is recorded, and reads while it is played back.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Tape<E: Entry> {
    /// Copies share their entries, so copying a long game costs no more than a short one.
    pub(crate) entries: Vector<E>,
    #[serde(skip)]
    omits_chance: bool,
    /// The index of the next entry, in playback.
    #[serde(skip)]
    cursor: Option<usize>,
    /// The first entry that the rules did not allow, and what they asked for.
    #[serde(skip)]
    fault: Option<(usize, &'static str)>,
}

impl<E: Entry> Default for Tape<E> {
    fn default() -> Self {
        Self { entries: Vector::new(), omits_chance: false, cursor: None, fault: None }
    }
}

impl<E: Entry> Tape<E> {
    pub(super) fn for_playback(entries: Vector<E>) -> Self {
        Self { entries, cursor: Some(0), ..Self::default() }
    }

    /// A tape that records only what the players do.
    pub(crate) fn of_actions() -> Self {
        Self { omits_chance: true, ..Self::default() }
    }

    /// A new game records from the start.
    pub fn rewind(&mut self) {
        if self.cursor.is_none() {
            self.entries.clear();
        }
    }

    /// Records an action, or in playback passes over it.
    #[cold]
    pub fn note(&mut self, action: E) {
        if self.cursor.is_none() {
            return self.entries.push_back(action);
        }
        self.read("an action of those who have the go", |entry| (*entry == action).then_some(()));
    }

    /// Records a random outcome or, in playback, replaces it with the tape's. `read` refuses what the
    /// rules could not have drawn.
    #[cold]
    pub fn roll<T>(
        &mut self,
        expected: &'static str,
        drawn: T,
        write: impl FnOnce(&T) -> E,
        read: impl FnOnce(&E) -> Option<T>,
    ) -> T {
        if self.cursor.is_none() && !self.omits_chance {
            self.entries.push_back(write(&drawn));
        }
        self.read(expected, read).unwrap_or(drawn)
    }

    /// Takes the next entry, in playback.
    fn read<T>(&mut self, expected: &'static str, read: impl FnOnce(&E) -> Option<T>) -> Option<T> {
        let cursor = self.cursor?;
        let value = self.entries.get(cursor).and_then(read);
        if value.is_none() {
            self.refuse(expected);
        }
        self.cursor = Some(cursor + 1);
        value
    }

    /// An entry that playback has yet to read. The next is 0.
    pub fn ahead(&self, offset: usize) -> Option<&E> {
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
