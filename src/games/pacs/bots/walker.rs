//! One player's memory with `obs="destinations"`, and its walk to the cell that has been chosen.

use serde::{Deserialize, Serialize};

use super::notes::{Notes, Span};
use super::{Code, Mention, Path, Utterance, Voice, reports, symbols};
use crate::core::clone_in_place;
use crate::core::processor::{accelerated, prefetch};
use crate::games::pacs::env::observations::destinations::{self, List, talk};
use crate::games::pacs::{Action, Decision, LINE, Packing, Pair, Spot, View};

/// After this many turns, a cell is as unknown as one that was never seen.
const OLDEST: u8 = 20;

#[derive(Debug, Serialize, Deserialize)]
#[repr(C)]
pub struct Walker {
    /// By cell, the turns since it was in sight. It is padded to whole lines.
    pub ages: Vec<u8>,
    /// The turn of the last go.
    turn: Option<u32>,
    /// The steps that are left, and where they start. When a bot only advises, its player may have gone
    /// elsewhere.
    path: Path,
    start: Spot,
    pub voice: Voice,
    /// The move that waits while the player chooses what to say.
    pub utterance: Option<Utterance>,
    pub notes: Notes,
    /// The mentions that the player remembers, oldest first.
    pub heard: Vec<Mention>,
    /// The cells that the player can go to. They are listed while it has no walk.
    #[serde(skip)]
    destinations: List,
}

clone_in_place!(Walker { notes, ages, turn, path, start, voice, utterance, heard, destinations });

impl Walker {
    pub fn new(voice: Voice) -> Self {
        let (notes, destinations) = (Notes::new(Span::Long), List::new());
        let (ages, turn, path, start, utterance, heard) = Default::default();
        Self { notes, ages, turn, path, start, voice, utterance, heard, destinations }
    }

    /// A walker that knows nothing but this view, with the messages that can be heard in it.
    pub fn without_past(view: View, voice: Voice) -> Self {
        let mut walker = Self::new(voice);
        walker.look(view);
        walker
    }

    pub fn forget(&mut self) {
        self.notes.clear();
        self.ages.clear();
        self.destinations.clear();
        self.heard.clear();
        (self.turn, self.path, self.utterance) = Default::default();
    }

    /// Takes in a view, and ends the walk if it shows something new. A second look changes nothing.
    #[inline(never)]
    pub fn look(&mut self, view: View) {
        let (maze, turn) = (view.maze(), view.turn());
        if self.turn != Some(turn) {
            if view.is_newborn() {
                self.forget();
            }
            let passed = self.turn.replace(turn).map_or(0, |last| turn.wrapping_sub(last));
            let passed = passed.min(OLDEST.into()) as u8;
            self.ages.iter_mut().for_each(|age| *age = age.saturating_add(passed).min(OLDEST));
            (self.path, self.utterance) = Default::default();
            self.notes.expire(view);
            self.listen(view, passed);
        }
        self.utterance.take_if(|utterance| !utterance.belongs_to(view));
        if self.utterance.is_some() {
            return;
        }
        self.ages.resize(maze.grid().len().next_multiple_of(LINE), OLDEST);
        view.sight().runs(maze).for_each(|cells| self.ages[cells].fill(0));
        self.notes.drop_taken(view);
        let is_news = self.notes.look(view);
        let is_open = self.path.first().is_some_and(|way| view.legal_actions().moves.contains(way));
        if is_news || !is_open || self.start != view.spot() {
            self.path = Path::default();
            destinations::in_reach(view, &self.notes, &mut self.destinations);
        }
    }

    fn listen(&mut self, view: View, passed: u8) {
        match self.voice {
            Voice::Mute => {}
            Voice::Reports { eavesdrop } => {
                if eavesdrop {
                    reports::eavesdrop(view, &mut self.notes);
                }
                reports::listen(view, &mut self.notes);
            }
            Voice::Symbols { count, .. } => symbols::listen(view, count, passed, &mut self.heard),
        }
    }

    /// Whether its next move needs no choice.
    #[inline(always)]
    pub fn is_walking(&self) -> bool {
        self.path.first().is_some()
    }

    /// Prefetches what `describe` will read, for one destination with each item that is taken from the
    /// iterator.
    pub fn prefetching(&self, view: View) -> impl Iterator<Item = ()> {
        let (maze, team) = (view.maze(), view.id().team());
        prefetch(self.ages.as_ptr(), 3 * 64);
        maze.prefetch_steps_from_home(view.spot());
        self.destinations.iter().map(move |to| maze.prefetch_ways(team, to.spot, false))
    }

    /// Writes a row for each choice, and says in `mask` which there are. Returns the rows up to the last choice.
    /// It takes an item from `meanwhile` for each destination, which spreads out another player's `prefetching`.
    #[inline(never)]
    pub fn describe(
        &self,
        view: View,
        (rows, mask): (&mut [f32], &mut [i8]),
        meanwhile: &mut dyn Iterator<Item = ()>,
    ) -> usize {
        // Only a player that has the go is shown each of its views.
        let (mut listed, mut found) = (&self.destinations[..], List::new());
        let is_stale = self.is_walking() || self.utterance.is_some();
        if view.moves_left() == 0 || is_stale || !self.has_listed_from(view.spot()) {
            destinations::in_reach(view, &self.notes, &mut found);
            listed = &found;
        }
        if let Some(utterance) = self.utterance {
            listed = &listed[destinations::row_of(utterance.action(), view)..][..1];
        }
        accelerated(
            #[inline(always)]
            || destinations::write_features(view, self, listed, rows, meanwhile),
        );
        mask[..listed.len()].fill(1);
        if self.voice.symbols() == 0 {
            return listed.len();
        }
        talk::write_heard(view, self, listed, rows);
        self.utterance.map_or(listed.len(), |said| talk::write_things(view, self, said, rows, mask))
    }

    /// Whether the destinations were listed from this spot. After unpickling, they were not.
    fn has_listed_from(&self, spot: Spot) -> bool {
        self.destinations.first().is_some_and(|stop| stop.spot == spot)
    }

    /// The next move of its walk, or else the first towards the row that `choose` gives. A row that is
    /// not there ends the go, or the message. It gives `None` until the player has chosen what to say.
    pub fn step(&mut self, view: View, choose: impl FnOnce(&Self) -> usize) -> Option<Decision> {
        if let Some(utterance) = self.utterance {
            let pair = talk::pair_of(choose(self), view, self, utterance);
            return self.say(view, utterance, pair);
        }
        let action = self.walk(view, choose);
        match self.voice {
            Voice::Reports { .. } => {
                let message = reports::report(view, &self.notes, action);
                Some(Decision { message, ..action.into() })
            }
            Voice::Symbols { code, .. } if reports::is_last_word(view, action) => {
                self.utterance = Some(Utterance::new(view, action));
                (code == Code::Fixed).then(|| self.say_the_fixed_code(view))?
            }
            _ => Some(action.into()),
        }
    }

    #[inline(always)]
    fn walk(&mut self, view: View, choose: impl FnOnce(&Self) -> usize) -> Action {
        let mut lays_mine = false;
        if !self.is_walking() {
            if !self.has_listed_from(view.spot()) {
                destinations::in_reach(view, &self.notes, &mut self.destinations);
            }
            let chosen = self.destinations.get(choose(self));
            (self.path, lays_mine) = chosen.map(|to| (to.path, to.lays_mine)).unwrap_or_default();
        }
        if lays_mine {
            self.notes.add_own_mine(view);
        }
        self.path.first().map_or(Action::Stop, |way| {
            (self.path, self.start) = (self.path.rest(), view.spot().step(way));
            if lays_mine { Action::Mine(way) } else { Action::Move(way) }
        })
    }

    fn say_the_fixed_code(&mut self, view: View) -> Option<Decision> {
        let utterance = self.utterance?;
        let pair = utterance.fixed_pair(view, &self.notes);
        self.say(view, utterance, pair).or_else(|| self.say_the_fixed_code(view))
    }

    /// Adds a pair to the message, which silence or a lack of room ends.
    fn say(&mut self, view: View, mut said: Utterance, pair: Option<Pair>) -> Option<Decision> {
        let packing = Packing { maze: view.maze(), symbols: self.voice.symbols().max(1) as u8 };
        if pair.is_some() && said.first.is_none() && packing.capacity() > 1 {
            said.first = pair;
            self.utterance = Some(said);
            return None;
        }
        self.utterance = None;
        let message = packing.pack(said.first.into_iter().chain(pair));
        Some(Decision { action: said.action(), message, symbols: packing.symbols })
    }
}
