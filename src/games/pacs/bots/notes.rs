//! What one player remembers of all that it has seen and heard.

use serde::{Deserialize, Serialize};
use wide::i16x8;

use crate::games::pacs::{Element, PlayerId, Role, Spot, View, set_bits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Apple,
    Bonus,
    Mine,
    /// The other team's eater or explorer.
    Prey,
    Ghost,
    Hunter,
    OwnEater,
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Apple,
        Self::Bonus,
        Self::Mine,
        Self::Prey,
        Self::Ghost,
        Self::Hunter,
        Self::OwnEater,
    ];

    pub const NAMES: [&str; 7] = ["apple", "bonus", "mine", "prey", "ghost", "hunter", "own_eater"];

    #[inline(always)]
    pub fn is_opponent(self) -> bool {
        matches!(self, Self::Prey | Self::Ghost | Self::Hunter)
    }

    fn of(player: PlayerId, viewer: PlayerId) -> Option<Self> {
        match (player.team() == viewer.team(), player.role()) {
            (true, role) => (role == Role::Eater).then_some(Self::OwnEater),
            (false, Role::Eater | Role::Explorer) => Some(Self::Prey),
            (false, Role::Ghost) => Some(Self::Ghost),
            (false, Role::Hunter) => Some(Self::Hunter),
        }
    }

    /// How many notes of this kind a player keeps, and for how many turns.
    fn memory(self, span: Span) -> (usize, u32) {
        let [short, long] = match self {
            Self::Apple => [(12, 60), (64, 60)],
            Self::Bonus => [(3, 6), (16, 10)],
            Self::Mine => [(16, u32::MAX), (32, u32::MAX)],
            Self::Prey | Self::Ghost | Self::Hunter => [(3, 1), (8, 2)],
            Self::OwnEater => [(1, 3); 2],
        };
        if span == Span::Short { short } else { long }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Span {
    /// The span of the tactician's memory.
    Short,
    /// The span of a learner's memory. A learner must judge for itself what is too old.
    Long,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Note {
    pub spot: Spot,
    pub turn: u32,
    /// The player has seen the thing itself, and not merely heard of it.
    pub own: bool,
}

/// Spots are compared this many at a time.
const LANES: usize = 8;
/// Where each kind's notes start. Each has room for its long span, in whole vectors.
const STARTS: [usize; Kind::ALL.len()] = [80, 32, 48, 0, 8, 16, 24];
const ROOM: usize = 144;

/// For each kind, the oldest note first. Spots lie apart from the rest, since most questions need only them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
#[repr(C)]
pub struct Notes {
    counts: [u8; Kind::ALL.len()],
    span: Span,
    spots: [Spot; ROOM],
    own: [bool; ROOM],
    turns: [u32; ROOM],
}

type Stored = ([Vec<Note>; Kind::ALL.len()], Span);

impl From<Stored> for Notes {
    fn from((lists, span): Stored) -> Self {
        let mut notes = Self::new(span);
        for (kind, list) in Kind::ALL.into_iter().zip(lists) {
            list.into_iter().for_each(|note| notes.add(kind, note));
        }
        notes
    }
}

impl From<Notes> for Stored {
    fn from(notes: Notes) -> Self {
        (Kind::ALL.map(|kind| notes.of(kind).collect()), notes.span)
    }
}

impl Default for Notes {
    fn default() -> Self {
        Self::new(Span::Short)
    }
}

impl Notes {
    pub fn new(span: Span) -> Self {
        let (counts, spots) = (Default::default(), [Spot::default(); ROOM]);
        Self { counts, span, spots, own: [false; ROOM], turns: [0; ROOM] }
    }

    pub fn clear(&mut self) {
        self.counts.fill(0);
    }

    #[inline(always)]
    pub fn count(&self, kind: Kind) -> usize {
        self.counts[kind as usize].into()
    }

    #[inline(always)]
    pub fn spots(&self, kind: Kind) -> &[Spot] {
        &self.spots[STARTS[kind as usize]..][..self.count(kind)]
    }

    #[inline(always)]
    pub fn of(&self, kind: Kind) -> impl DoubleEndedIterator<Item = Note> {
        (0..self.count(kind)).map(move |index| self.get(kind, index))
    }

    #[inline(always)]
    fn get(&self, kind: Kind, index: usize) -> Note {
        let at = STARTS[kind as usize] + index;
        Note { spot: self.spots[at], turn: self.turns[at], own: self.own[at] }
    }

    #[inline(always)]
    fn put(&mut self, kind: Kind, index: usize, note: Note) {
        let at = STARTS[kind as usize] + index;
        (self.spots[at], self.turns[at], self.own[at]) = (note.spot, note.turn, note.own);
    }

    /// A bit for each note whose spot passes a test, which gets eight rows and columns at a time.
    #[inline(always)]
    fn matching(&self, kind: Kind, test: impl Fn(i16x8, i16x8) -> i16x8) -> u64 {
        let (count, mut found) = (self.count(kind), 0);
        let groups = self.spots[STARTS[kind as usize]..].as_chunks::<LANES>().0;
        for (group, spots) in groups.iter().enumerate() {
            let both = i16x8::from(spots.map(|spot| i16::from_le_bytes([spot.row, spot.col])));
            let passed = test(both & i16x8::splat(255), (both >> 8_u32) & i16x8::splat(255));
            found |= u64::from(passed.to_bitmask()) << (LANES * group);
            if LANES * (group + 1) >= count {
                break;
            }
        }
        found & !u64::MAX.unbounded_shl(count as u32)
    }

    #[inline(always)]
    fn at(&self, kind: Kind, spot: Spot) -> u64 {
        let (row, col) = (i16x8::splat(spot.row.into()), i16x8::splat(spot.col.into()));
        self.matching(kind, |rows, cols| rows.simd_eq(row) & cols.simd_eq(col))
    }

    /// Forgets those of the `candidates` that are gone. Returns whether there were any.
    #[inline(always)]
    fn drop(&mut self, kind: Kind, candidates: u64, is_gone: impl Fn(Note) -> bool) -> bool {
        let bit = |index| u64::from(is_gone(self.get(kind, index))) << index;
        let gone = set_bits(candidates.into()).map(bit).sum();
        if gone != 0 {
            self.remove(kind, gone);
        }
        gone != 0
    }

    #[inline(never)]
    fn remove(&mut self, kind: Kind, gone: u64) {
        let mut kept = gone.trailing_zeros() as usize;
        for index in kept + 1..self.count(kind) {
            self.put(kind, kept, self.get(kind, index));
            kept += usize::from(gone >> index & 1 == 0);
        }
        self.counts[kind as usize] = kept as u8;
    }

    #[inline(always)]
    pub fn has(&self, kind: Kind, spot: Spot) -> bool {
        self.at(kind, spot) != 0
    }

    pub fn add(&mut self, kind: Kind, note: Note) {
        let is_full = self.count(kind) >= kind.memory(self.span).0;
        match self.at(kind, note.spot) {
            0 if is_full => self.remove(kind, 1),
            0 => {}
            same => self.remove(kind, same),
        }
        self.put(kind, self.count(kind), note);
        self.counts[kind as usize] += 1;
    }

    /// Notes the mine that the player is about to lay.
    pub fn add_own_mine(&mut self, view: View) {
        self.add(Kind::Mine, Note { spot: view.spot(), turn: view.turn(), own: true });
    }

    /// Forgets what the player has just picked up, so that its absence is no news.
    pub fn drop_taken(&mut self, view: View) {
        for (element, kind) in [(Element::Apple, Kind::Apple), (Element::Bonus, Kind::Bonus)] {
            if view.finds(element, view.spot()) == Some(false) {
                self.drop(kind, self.at(kind, view.spot()), |_| true);
            }
        }
    }

    pub fn expire(&mut self, view: View) {
        for kind in Kind::ALL {
            let (turns, all) = (kind.memory(self.span).1, self.matching(kind, |_, _| !i16x8::ZERO));
            self.drop(kind, all, |note| {
                (view.turn().wrapping_sub(note.turn) > turns) | !view.maze().contains(note.spot)
            });
        }
        if view.count(Element::Mine) == 0 {
            self.counts[Kind::Mine as usize] = 0;
        }
    }

    /// Replaces what was known of the cells in sight. Returns whether that may change a plan.
    pub fn look(&mut self, view: View) -> bool {
        let (sight, turn, id) = (view.sight(), view.turn(), view.id());
        let mut is_news = false;
        for (element, kind) in Element::ALL.into_iter().zip(Kind::ALL) {
            // Apples matter to the eater, and to the explorer who calls them out.
            // Only the explorer finds mines.
            if kind == Kind::Apple && !id.role().sees_through_walls()
                || kind == Kind::Mine && id.role() != Role::Explorer
            {
                continue;
            }
            let matters = (kind, id.role()) == (Kind::Apple, Role::Eater)
                || kind != Kind::Apple && id.role() == Role::Explorer;
            let in_view = match kind {
                Kind::Mine => self.at(kind, view.spot()),
                _ => self.matching(kind, |rows, cols| sight.covers_each(rows, cols)),
            };
            is_news |= matters
                & self.drop(kind, in_view, |note| view.finds(element, note.spot) == Some(false));
            view.elements(element, |spot| {
                if !self.has(kind, spot) {
                    is_news |= matters;
                    self.add(kind, Note { spot, turn, own: true });
                }
            });
        }
        // A player seen in this go is still there, unless it has been killed.
        for kind in [Kind::Prey, Kind::Ghost, Kind::Hunter, Kind::OwnEater] {
            let in_view = self.matching(kind, |rows, cols| sight.covers_each(rows, cols));
            self.drop(kind, in_view, |note| {
                !note.own | (note.turn != turn) | (note.spot == view.spot())
            });
        }
        for (other, spot) in view.players() {
            if let Some(kind) = Kind::of(other, id).filter(|&kind| !self.has(kind, spot)) {
                is_news = true;
                self.add(kind, Note { spot, turn, own: true });
            }
        }
        is_news
    }
}
