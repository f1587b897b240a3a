//! One player's memory with `obs="destinations"`, and its walk to the cell that has been chosen.

use serde::{Deserialize, Serialize};

use super::notes::{Notes, Span};
use super::{Path, messages};
use crate::core::clone_in_place;
use crate::core::processor::{accelerated, prefetch};
use crate::games::pacs::env::observations::destinations::{self, COLUMNS, List, ROWS};
use crate::games::pacs::{Action, Decision, LINE, Spot, View};

/// After so many turns, a cell is as unknown as one that was never seen.
const OLDEST: u8 = 20;

#[derive(Debug, Serialize, Deserialize)]
#[repr(C)]
pub struct Walker {
    /// By cell, the turns since it was in sight. It is padded to whole lines.
    pub ages: Vec<u8>,
    /// The turn of the last go.
    turn: Option<u32>,
    /// The steps that are left, and where they start. An adviser's player may have gone elsewhere.
    path: Path,
    start: Spot,
    pub reports: bool,
    pub notes: Notes,
    /// While it has no walk, where it can go.
    #[serde(skip)]
    destinations: List,
}

clone_in_place!(Walker { notes, ages, turn, path, start, reports, destinations });

impl Walker {
    pub fn new(reports: bool) -> Self {
        let (notes, (ages, turn, path, start)) = (Notes::new(Span::Long), Default::default());
        Self { notes, ages, turn, path, start, reports, destinations: List::new() }
    }

    /// One that knows nothing but this view, with the reports that can be heard in it.
    pub fn without_past(view: View, reports: bool) -> Self {
        let mut walker = Self::new(reports);
        walker.look(view);
        walker
    }

    pub fn forget(&mut self) {
        self.notes.clear();
        self.ages.clear();
        self.destinations.clear();
        (self.turn, self.path) = Default::default();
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
            self.path = Path::default();
            self.notes.expire(view);
            if self.reports {
                messages::listen(view, &mut self.notes);
            }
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

    /// Whether its next move needs no choice.
    #[inline(always)]
    pub fn is_walking(&self) -> bool {
        self.path.first().is_some()
    }

    /// Asks for the memory that `describe` will read of its destinations, with one for each item taken.
    pub fn prefetching(&self, view: View) -> impl Iterator<Item = ()> {
        let (maze, team) = (view.maze(), view.id().team());
        prefetch(self.ages.as_ptr(), 3 * 64);
        maze.prefetch_steps_from_home(view.spot());
        self.destinations.iter().map(move |to| maze.prefetch_ways(team, to.spot, false))
    }

    /// Writes a row for each destination, and returns how many there are. It takes an item from `meanwhile`
    /// for each, which spreads out another player's `prefetching`.
    #[inline(never)]
    pub fn describe(
        &self,
        view: View,
        rows: &mut [[f32; COLUMNS]; ROWS],
        meanwhile: &mut dyn Iterator<Item = ()>,
    ) -> usize {
        // Only a player that has the go is shown each of its views.
        let (mut listed, mut found) = (&self.destinations, List::new());
        if view.moves_left() == 0 || self.is_walking() || !self.has_listed_from(view.spot()) {
            destinations::in_reach(view, &self.notes, &mut found);
            listed = &found;
        }
        accelerated(
            #[inline(always)]
            || destinations::write_features(view, self, listed, rows, meanwhile),
        );
        listed.len()
    }

    /// It has not, for one, after it has been loaded.
    fn has_listed_from(&self, spot: Spot) -> bool {
        self.destinations.first().is_some_and(|stop| stop.spot == spot)
    }

    /// The next move of its walk, or else the first towards the row that `choose` gives. A row that is
    /// not there ends the go.
    pub fn step(&mut self, view: View, choose: impl FnOnce(&Self) -> usize) -> Decision {
        let mut lays_mine = false;
        if !self.is_walking() {
            if !self.has_listed_from(view.spot()) {
                destinations::in_reach(view, &self.notes, &mut self.destinations);
            }
            let chosen = self.destinations.get(choose(self));
            (self.path, lays_mine) = chosen.map(|to| (to.path, to.lays_mine)).unwrap_or_default();
        }
        let action = self.path.first().map_or(Action::Stop, |way| {
            (self.path, self.start) = (self.path.rest(), view.spot().step(way));
            if lays_mine { Action::Mine(way) } else { Action::Move(way) }
        });
        if lays_mine {
            self.notes.add_own_mine(view);
        }
        let message = self.reports.then(|| messages::report(view, &self.notes, action)).flatten();
        Decision { action, message }
    }
}
