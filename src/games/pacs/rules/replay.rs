//! How a game of PACS is recorded and played back. `random_outcomes` tapes the outcomes of chance.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::games::pacs::{Action, Decision, Game, Message};
use crate::replay::Replayable;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// An action, which a message may precede.
    Act(u8),
    Say(Box<str>),
    /// Whether a birth takes place.
    Whether(bool),
    Order(Box<[String]>),
    /// Where something appears, if there is room.
    Cell(Option<(i16, i16)>),
}

pub(super) type Tape = crate::replay::Tape<Entry>;

impl Game {
    #[inline]
    pub(crate) fn tape_decision(&mut self, decision: Decision) {
        if let Some(tape) = &mut self.tape {
            decision
                .message
                .into_iter()
                .for_each(|message| tape.note(Entry::Say(String::from(message).into())));
            tape.note(Entry::Act(decision.action.index() as u8));
        }
    }
}

impl Replayable for Game {
    type Entry = Entry;

    fn summary(&self) -> Value {
        let players: serde_json::Map<_, _> =
            self.ids().filter_map(|id| Some((id.to_string(), json!(self.position(id)?)))).collect();
        json!({"score": self.score(), "to_act": self.to_act(), "players": players})
    }

    fn take_action(&mut self) -> Option<()> {
        let tape = self.tape.as_ref()?;
        let (message, action) = match (tape.ahead(0)?, tape.ahead(1)) {
            (Entry::Say(text), Some(Entry::Act(action))) => {
                (Some(Message::try_from(text.to_string()).ok()?), *action)
            }
            (Entry::Act(action), _) => (None, *action),
            _ => return None,
        };
        self.step(Decision { action: Action::new(action.into()).ok()?, message }).ok()
    }

    fn tape(&mut self) -> &mut Option<Box<Tape>> {
        &mut self.tape
    }
}
