//! How a game of PACS is recorded and played back. `draws` tapes the outcomes of chance.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Action, Decision, Game, Maze, Message};
use crate::error::{Result, invalid};
use crate::replay::{Entry, Replay, Replayable, Tape};

impl Game {
    /// Deals the game of this seed again, and records it and all later deals.
    pub fn record(&mut self, seed: u64) {
        self.tape = Some(Box::default());
        self.deal(seed);
    }

    #[inline]
    pub(super) fn tape_decision(&mut self, decision: Decision) {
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
    const NAME: &str = "pacs";

    fn describe(&self) -> (String, Option<String>, Value, usize) {
        (self.maze.to_text(), self.maze.name().map(String::from), json!(self.settings), 2)
    }

    fn result(&self) -> Value {
        let players: serde_json::Map<_, _> =
            self.ids().filter_map(|id| Some((id.to_string(), json!(self.position(id)?)))).collect();
        json!({"score": self.score(), "to_act": self.to_act(), "players": players})
    }

    fn start(replay: &Replay, tape: Tape) -> Result<Self> {
        let settings = serde_json::from_value(replay.settings.clone())
            .map_err(|error| invalid!("{}", error.to_string().escape_debug()))?;
        let maze = Maze::parse(&replay.board)?;
        let maze =
            if let Some(name) = &replay.board_name { maze.named(name.clone()) } else { maze };
        let mut game = Self::new(Arc::new(maze), settings, 0)?;
        game.tape = Some(Box::new(tape));
        game.deal(0);
        Ok(game)
    }

    fn take_action(&mut self) -> Option<()> {
        let (message, action) = match self.tape.as_ref()?.ahead() {
            [Entry::Say(text), Entry::Act(action), ..] => {
                (Some(Message::try_from(text.to_string()).ok()?), *action)
            }
            [Entry::Act(action), ..] => (None, *action),
            _ => return None,
        };
        self.step(Decision { action: Action::new(action.into()).ok()?, message }).ok()
    }

    fn tape(&mut self) -> &mut Option<Box<Tape>> {
        &mut self.tape
    }

    fn turns_completed(&self) -> u32 {
        self.turn()
    }
}
