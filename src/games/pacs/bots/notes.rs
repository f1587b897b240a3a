//! What one player remembers of all that it has seen and heard.

use serde::{Deserialize, Serialize};

use crate::games::pacs::{Element, PlayerId, Role, Spot, View};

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

    /// How many of them a player keeps in mind, and for how many turns.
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
    /// The tactician's.
    Short,
    /// A learner's, which must judge for itself what is too old.
    Long,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Note {
    pub spot: Spot,
    pub turn: u32,
    /// Seen, and not merely heard of.
    pub own: bool,
}

/// For each kind, the oldest note first.
#[derive(Debug, Serialize, Deserialize)]
pub struct Notes([Vec<Note>; Kind::ALL.len()], Span);

impl Default for Notes {
    fn default() -> Self {
        Self::new(Span::Short)
    }
}

/// Keeps the room for more, so that play allocates nothing.
impl Clone for Notes {
    fn clone(&self) -> Self {
        let mut notes = Self::new(self.1);
        notes.clone_from(self);
        notes
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
        self.1 = source.1;
    }
}

impl Notes {
    pub fn new(span: Span) -> Self {
        Self(Kind::ALL.map(|kind| Vec::with_capacity(kind.memory(span).0)), span)
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(Vec::clear);
    }

    pub fn of(&self, kind: Kind) -> &[Note] {
        &self.0[kind as usize]
    }

    pub fn has(&self, kind: Kind, spot: Spot) -> bool {
        self.of(kind).iter().fold(false, |has, note| has | (note.spot == spot))
    }

    pub fn add(&mut self, kind: Kind, note: Note) {
        let notes = &mut self.0[kind as usize];
        keep(
            notes,
            #[inline(always)]
            |other| other.spot != note.spot,
        );
        if notes.len() >= kind.memory(self.1).0 {
            notes.remove(0);
        }
        notes.push(note);
    }

    /// For the mine that the player is about to lay.
    pub fn add_own_mine(&mut self, view: View) {
        self.add(Kind::Mine, Note { spot: view.spot(), turn: view.turn(), own: true });
    }

    /// What a player has picked up is no news to it.
    pub fn drop_taken(&mut self, view: View) {
        for (element, kind) in [(Element::Apple, Kind::Apple), (Element::Bonus, Kind::Bonus)] {
            if view.finds(element, view.spot()) == Some(false) {
                keep(&mut self.0[kind as usize], |note| note.spot != view.spot());
            }
        }
    }

    pub fn expire(&mut self, view: View) {
        for (kind, notes) in Kind::ALL.into_iter().zip(&mut self.0) {
            let turns = kind.memory(self.1).1;
            keep(
                notes,
                #[inline(always)]
                |note| {
                    (view.turn().wrapping_sub(note.turn) <= turns) & view.maze().contains(note.spot)
                },
            );
        }
        if view.count(Element::Mine) == 0 {
            self.0[Kind::Mine as usize].clear();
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
            let notes = &mut self.0[kind as usize];
            let known = notes.len();
            keep(
                notes,
                #[inline(always)]
                |note| view.finds(element, note.spot) != Some(false),
            );
            is_news |= matters && notes.len() < known;
            view.elements(element, |spot| {
                if !self.has(kind, spot) {
                    is_news |= matters;
                    self.add(kind, Note { spot, turn, own: true });
                }
            });
        }
        // A player seen in this go is still there, unless it has been killed.
        for notes in &mut self.0[Kind::Prey as usize..] {
            keep(
                notes,
                #[inline(always)]
                |note| {
                    !sight.covers(note.spot)
                        | note.own & (note.turn == turn) & (note.spot != view.spot())
                },
            );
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

/// `Vec::retain` without a branch for each note, which nothing could predict.
#[inline(always)]
fn keep(notes: &mut Vec<Note>, is_kept: impl Fn(Note) -> bool) {
    let mut kept = 0;
    for at in 0..notes.len() {
        let note = notes[at];
        notes[kept] = note;
        kept += usize::from(is_kept(note));
    }
    notes.truncate(kept);
}
