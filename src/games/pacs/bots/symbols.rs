//! Talk by symbols: what a player can speak of, the fixed code, and what it has heard.

use serde::{Deserialize, Serialize};

use super::notes::{Kind, Notes};
use crate::core::error::{Result, ensure, within};
use crate::core::named;
use crate::games::pacs::{Action, Packing, Pair, Spot, View};

named! {
    /// Who decides what is said: the player's own policy, or a table.
    Code "code" { Chosen "chosen", Fixed "fixed" }
}

/// How a player that chooses destinations talks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Voice {
    #[default]
    Mute,
    /// The player sends reports, as the tactician does.
    Reports {
        eavesdrop: bool,
    },
    Symbols {
        count: u8,
        code: Code,
    },
}

impl Voice {
    /// The fixed code has a symbol for each of apples, bonuses, mines, prey and ghosts.
    pub const FIXED_SYMBOLS: u8 = 5;

    /// Checks the settings of an environment or a policy's file.
    pub fn new(reports: bool, eavesdrop: bool, symbols: Option<(i64, Code)>) -> Result<Self> {
        ensure!(!eavesdrop || reports, "eavesdrop applies only to a team that uses reports");
        let Some((count, code)) = symbols else {
            return Ok(if reports { Self::Reports { eavesdrop } } else { Self::Mute });
        };
        ensure!(!reports, "a team talks by reports or by symbols, not both");
        let least = if code == Code::Fixed { Self::FIXED_SYMBOLS } else { 1 };
        let limits = least.into()..=Packing::MOST_SYMBOLS.into();
        let name = if code == Code::Fixed { "with code='fixed', symbols" } else { "symbols" };
        Ok(Self::Symbols { count: within(name, count, limits)? as u8, code })
    }

    /// The number of symbols, or 0 if the player does not talk by symbols.
    #[inline(always)]
    pub fn symbols(self) -> usize {
        if let Self::Symbols { count, .. } = self { count.into() } else { 0 }
    }
}

/// A player can speak of one thing of each kind of note, and of itself.
pub const THINGS: usize = Kind::ALL.len() + 1;

#[derive(Clone, Copy)]
pub struct Thing {
    pub spot: Spot,
    /// The player has come upon it in this go.
    pub is_fresh: bool,
}

/// The last move of a go, which waits while the player chooses what to say with it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Utterance {
    /// The move, as `Action::index` gives it.
    action: u8,
    /// Where the player stands, and the moves that it has left.
    position: (Spot, u8),
    pub first: Option<Pair>,
}

impl Utterance {
    pub fn new(view: View, action: Action) -> Self {
        let position = (view.spot(), view.moves_left());
        Self { action: action.index() as u8, position, first: None }
    }

    pub fn action(self) -> Action {
        Action::from_index(usize::from(self.action) % Action::COUNT)
    }

    /// Whether the move still fits the view. When a bot only advises, its player may have gone
    /// elsewhere.
    pub fn belongs_to(self, view: View) -> bool {
        self.position == (view.spot(), view.moves_left())
    }

    /// Of each kind, the newest that the player has come upon in this go, or else those that it
    /// remembers in rotation. A cell that it has just named is passed over.
    pub fn thing(self, index: usize, view: View, notes: &Notes) -> Option<Thing> {
        let is_new = |spot| self.first.is_none_or(|(named, _)| named != spot);
        let Some(&kind) = Kind::ALL.get(index) else {
            let spot = match self.action() {
                Action::Move(way) | Action::Mine(way) => view.spot().step(way),
                Action::Stop => view.spot(),
            };
            return (index < THINGS && is_new(spot)).then_some(Thing { spot, is_fresh: true });
        };
        let known = || notes.of(kind).filter(|note| is_new(note.spot));
        if let Some(note) = known().rfind(|note| note.own && note.turn == view.turn()) {
            return Some(Thing { spot: note.spot, is_fresh: true });
        }
        let old = known().nth(view.turn() as usize % known().count().max(1))?;
        Some(Thing { spot: old.spot, is_fresh: false })
    }

    /// The next pair of the fixed code. A kind's symbol is its index.
    pub fn fixed_pair(self, view: View, notes: &Notes) -> Option<Pair> {
        use Kind::*;
        /// The most urgent first, each with whether it must be fresh.
        const URGENCY: [(Kind, bool); 7] = [
            (Mine, true),
            (Prey, true),
            (Ghost, true),
            (Bonus, true),
            (Apple, true),
            (Mine, false),
            (Apple, false),
        ];
        URGENCY.into_iter().find_map(|(kind, must_be_fresh)| {
            let thing = self.thing(kind as usize, view, notes)?;
            (thing.is_fresh || !must_be_fresh).then_some((thing.spot, kind as u8))
        })
    }
}

/// The turns for which a player remembers that a cell was named.
const REMEMBERED_TURNS: u8 = 30;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mention {
    pub spot: Spot,
    /// The symbol. For an opponent's mention, the number of symbols is added.
    pub channel: u8,
    /// The mention's age in turns.
    pub age: u8,
}

/// Ages what a player has heard by the turns that have `passed`, and adds the messages that stand.
pub fn listen(view: View, symbols: u8, passed: u8, heard: &mut Vec<Mention>) {
    let (id, packing) = (view.id(), Packing { maze: view.maze(), symbols });
    heard.retain_mut(|mention| {
        mention.age = mention.age.saturating_add(passed);
        mention.age < REMEMBERED_TURNS && view.maze().contains(mention.spot)
    });
    // All the room that the list can need is reserved, so that no later turn allocates.
    let most = 2 * view.extent().players * usize::from(REMEMBERED_TURNS);
    heard.reserve_exact(most.saturating_sub(heard.len()));
    for sender in view.ids().filter(|&other| other != id) {
        let first = if sender.team() == id.team() { 0 } else { symbols };
        let pairs = view.message(sender).into_iter().flat_map(|said| packing.unpack(said));
        heard.extend(pairs.map(|(spot, symbol)| Mention { spot, channel: first + symbol, age: 0 }));
    }
}
