//! How a game of PACS is recorded and played back. `random_outcomes` tapes the outcomes of chance.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::games::pacs::{Action, Decision, Game, Message, Packing};
use crate::replay::Replayable;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// An action, which a message may precede.
    Act(u8),
    Say(Box<str>),
    /// A message that was spoken as pairs, and the number of symbols.
    Pairs(Box<str>, u8),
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
            if let Some(text) = decision.message.map(|message| String::from(message).into()) {
                tape.note(match decision.symbols {
                    0 => Entry::Say(text),
                    symbols => Entry::Pairs(text, symbols),
                });
            }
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
        let (text, symbols) = match *tape.ahead(0)? {
            Entry::Say(ref text) => (Some(text), 0),
            Entry::Pairs(ref text, symbols @ 1..=Packing::MOST_SYMBOLS) => (Some(text), symbols),
            _ => (None, 0),
        };
        let &Entry::Act(action) = tape.ahead(text.is_some().into())? else { return None };
        let message = text.map(|text| Message::try_from(text.to_string())).transpose().ok()?;
        self.step(Decision { action: Action::new(action.into()).ok()?, message, symbols }).ok()
    }

    fn tape(&mut self) -> &mut Option<Box<Tape>> {
        &mut self.tape
    }
}
