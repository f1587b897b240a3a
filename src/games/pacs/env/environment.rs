//! A step is one move, one walk to a destination or one thing said, by whichever of the learners' players has the go.
//! The lineup is white, black, and the learner that controls some of white's roles, if there is one.

use std::ops::Range;

use super::{Guide, Modes, ObsMode, export, scoring};
use crate::batch::{
    Count, Decider, Dtype, Encoding, Environment, Export, Field, RESULT_FIELDS, Recipe, Round, Row,
    Schema, Seats,
};
use crate::core::named;
use crate::games::pacs::{Action, Bot, Decision, Event, Game, Message, PlayerId};
use crate::{Extent, Result, Rules};

named! {
    /// What becomes of a player's messages.
    Speech "messages" { Free "keep", Mute "mute", Scramble "scramble" }
}

impl Environment for Game {
    type Bot = Bot;
    type Answer = Decision;
    type Encoding = Modes;
    type Assistant = Guide;
    type MemberOption = Speech;

    const REWARDS: &[&str] = &["lead"];
    const COUNTS: &[&str] = scoring::COUNTS;
    const OWN_REWARD: Option<&str> = Some("own");
    const RESULTS: [&str; RESULT_FIELDS] = ["status", "score", "opponent_score"];
    const STATUSES: &[&str] = &["playing", "lost", "drawn", "won"];
    const TEAMS: bool = true;

    fn schema(extent: Extent, recipe: &Recipe<Self>) -> Schema {
        let has_turn = recipe.encoding.obs == ObsMode::Destinations || recipe.has_own_reward();
        let details = &["opponent", "player", "turn"][..2 + usize::from(has_turn)];
        Schema {
            members: Some(extent.players / 2),
            details: details.iter().map(|name| Field::new(name, Dtype::Int64, &[])).collect(),
            state: export::state_field(extent),
            arrays: export::array_fields(extent),
        }
    }

    #[inline(always)]
    fn deciders(&self) -> Range<usize> {
        self.to_act().map_or(0..0, |id| id.index()..id.index() + 1)
    }

    #[inline(always)]
    fn play_round(&mut self, mut round: Round<Self>) -> Result<()> {
        let Some(id) = self.to_act() else { return Ok(()) };
        let view = self.view_of(id);
        let mut decision = match round.decider(id.index(), id.team() as usize)? {
            Decider::Bot(bot) => bot.decide(view),
            Decider::Agent(seat) => match seat.ask(view)? {
                Some(decision) => decision,
                // The forfeit settles the game as it stands now.
                None => return Ok(()),
            },
            Decider::Nobody => Action::Stop.into(),
            Decider::Action {
                encoding,
                assistant: Some(Guide { fallback: Some(bot), .. }),
                ..
            } if encoding.leaves_to_fallback(view) => bot.decide_apart(view),
            Decider::Action { action, encoding, assistant, .. } => {
                let Some(decision) = encoding.read_action(action, assistant, view) else {
                    self.forget_events();
                    return Ok(());
                };
                decision
            }
        };
        if decision.message.is_some() {
            match round.member_option(id.index()) {
                (Speech::Free, _) => {}
                (Speech::Mute, _) => decision.message = None,
                (Speech::Scramble, rng) => decision.message = Some(Message::noise(rng)),
            }
        }
        self.step(decision)?;
        // Other games move before this one does again, or is observed.
        if let Some(next) = self.to_act() {
            round.prefetch_seat(next.index());
            if round.owns_board() {
                self.board().prefetch_ways(next.team(), self.view_of(next).spot(), true);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn awaits_learners(&self, learners: &Modes, _: usize, seats: &Seats<Self>) -> bool {
        self.to_act().is_none_or(|id| {
            seats.is_learner(id.index())
                && (learners.obs != ObsMode::Destinations
                    || learners.needs_action(self.view_of(id), seats.assistant(id.index())))
        })
    }

    #[inline(always)]
    fn update_memories(&self, seats: &mut Seats<Self>) {
        let Some(id) = self.to_act() else { return };
        if let Some(Guide { walker: Some(walker), .. }) = seats.assistant_mut(id.index()) {
            walker.look(self.view_of(id));
        }
    }

    fn member(player: usize) -> usize {
        PlayerId(player as u8).role() as usize
    }

    /// Once the game is over, the observer is the learners' last mover.
    #[inline(always)]
    fn observer(&self, agent: usize, seats: &Seats<Self>) -> Option<usize> {
        self.to_act()
            .map(PlayerId::index)
            .or(seats.last_learner())
            .filter(|player| player % 2 == agent)
    }

    #[inline(always)]
    fn reward(&self, _: usize, agent: usize) -> f64 {
        (self.score()[agent % 2] - self.score()[1 - agent % 2]) as f64
    }

    #[inline(always)]
    fn prefetch(&self, _: &Seats<Self>, owns_board: bool) {
        self.prefetch_pieces();
        if owns_board {
            self.board().prefetch_squares();
        }
    }

    fn result(&self, agent: usize) -> [i64; RESULT_FIELDS] {
        let (own, other) = (self.score()[agent], self.score()[1 - agent]);
        [if self.is_over() { 2 + (own - other).signum() } else { 0 }, own, other]
    }

    #[inline(always)]
    fn count(event: Event, add: impl FnMut(Count)) {
        scoring::count(event, add);
    }

    fn credit(&self, seats: &Seats<Self>, add: impl FnMut(Count)) {
        scoring::credit(self, seats, add);
    }

    /// The index of a player counts the first agent's players, then the other team's.
    fn write_details(&self, _: usize, seats: &Seats<Self>, first: usize, mut into: Row) {
        let team = into.get::<i64>(RESULT_FIELDS).len();
        let player = self.to_act().map(PlayerId::index).or(seats.last_learner()).unwrap_or(0);
        into.get(first)[0] = i64::from(seats.drawn()[1]);
        into.get(first + 1)[0] = (seats.facing(player % 2) * team + player / 2) as i64;
        if into.columns() > first + 2 {
            into.get(first + 2)[0] = i64::from(self.turn());
        }
    }

    #[inline(always)]
    fn export(&self, form: Export, extent: &Extent, mut into: Row) {
        match form {
            Export::State => self.write_state(extent, into.get(0)),
            Export::Arrays => self.write_arrays(extent, into),
        }
    }
}
