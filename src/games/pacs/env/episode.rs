//! A step is one move of whichever of the learners' players has the go. The lineup is white, black,
//! and the learner that controls some of white's roles, if there is one.

use std::ops::Range;

use super::Modes;
use crate::batch::{Decider, Episode, Place, Round, Seats};
use crate::games::pacs::{Bot, Decision, Game, PlayerId, Team, View};
use crate::{Result, Rules};

/// A team from outside the crate.
pub trait Guest: Send + Sync {
    fn decide(&self, place: Place, view: View) -> Result<Decision>;
}

impl Episode for Game {
    type Bot = Bot;
    type Guest = dyn Guest;
    type Encoding = Modes;

    fn entry_of(learners: &Modes, player: usize) -> usize {
        let id = PlayerId(player as u8);
        if id.team() == Team::White && learners.control[id.role() as usize] {
            2
        } else {
            id.team() as usize
        }
    }

    #[inline(always)]
    fn deciders(&self) -> Range<usize> {
        self.to_act().map_or(0..0, |id| id.index()..id.index() + 1)
    }

    #[inline(always)]
    fn play_round(&mut self, round: &mut Round<Self>) -> Result<()> {
        let Some(id) = self.to_act() else { return Ok(()) };
        let view = self.view_of(id);
        let decision = match round.decider(id.index(), id.team() as usize)? {
            Decider::Bot(bot) => bot.decide(view),
            Decider::Guest(guest, place) => guest.decide(place, view)?,
            Decider::Action { encoding, assistant: Some(bot), .. }
                if encoding.leaves_to_understudy(view) =>
            {
                bot.decide_apart(view)
            }
            Decider::Action { action, encoding, .. } => encoding.read_action(action, view),
        };
        self.step(decision)
    }

    #[inline(always)]
    fn awaits_learners(&self, _: &Modes, _: usize, seats: &Seats<Self>) -> bool {
        self.to_act().is_some_and(|id| seats.is_learner(id.index()))
    }

    /// Once the game is over, it is the learners' last mover.
    #[inline(always)]
    fn observer(&self, agent: usize, seats: &Seats<Self>) -> Option<usize> {
        self.to_act()
            .map(PlayerId::index)
            .or(seats.last_learner())
            .filter(|player| player % 2 == agent)
    }

    #[inline(always)]
    fn prefetch(&self) {
        self.prefetch_pieces();
    }

    #[inline(always)]
    fn prefetch_board(&self) {
        if let Some(id) = self.to_act() {
            self.board().prefetch_squares(self.view_of(id).spot());
        }
        if let Some(id) = self.next_in_order().filter(|id| id.team() == Team::Black) {
            self.board().prefetch(id.team(), self.view_of(id).spot());
        }
    }

    #[inline(always)]
    fn prefetch_observed_board(&self) {
        if let Some(id) = self.to_act() {
            self.board().prefetch(id.team(), self.view_of(id).spot());
        }
    }

    #[inline(always)]
    fn deciding_soon(&self) -> Range<usize> {
        self.next_in_order().map_or(0..0, |id| id.index()..id.index() + 1)
    }
}
