//! How a game of CELL is recorded and played back.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Cell, Direction, Game, Map, Phase, Rates, Sack, Settings, Trade};
use crate::error::{Result, invalid};
use crate::replay::{Entry, Replay, Replayable, Tape};

impl Game {
    /// Deals the game of this seed again, and records it and all later deals.
    pub fn record(&mut self, seed: u64) {
        self.state.tape = Some(Box::default());
        self.deal(seed);
    }

    #[inline]
    pub(super) fn taped_cell(
        &mut self,
        drawn: Cell,
        is_allowed: impl Fn(&Self, Cell) -> bool,
    ) -> Cell {
        let Some(mut tape) = self.state.tape.take() else { return drawn };
        let read = |entry: &Entry| match *entry {
            Entry::Cell(Some((row, col))) => Some(Cell::new(row, col))
                .filter(|&cell| self.map.color(cell).is_some() && is_allowed(self, cell)),
            _ => None,
        };
        let cell = tape.roll(
            "a free cell of the board",
            drawn,
            |cell| Entry::Cell(Some((cell.row, cell.col))),
            read,
        );
        self.state.tape = Some(tape);
        cell
    }

    #[inline]
    pub(super) fn taped_rates(&mut self, drawn: Rates) -> Rates {
        let Some(tape) = &mut self.state.tape else { return drawn };
        let read = |entry: &Entry| {
            if let Entry::Rates(rates) = entry { Rates::try_from(**rates).ok() } else { None }
        };
        tape.roll(
            "six rates from 1 to 2",
            drawn,
            |rates| Entry::Rates(Box::new(*rates.get())),
            read,
        )
    }

    #[inline]
    pub(super) fn tape_moves(&mut self) {
        if let Some(tape) = &mut self.state.tape {
            tape.note(Entry::Moves(
                self.state
                    .players
                    .iter()
                    .map(|player| player.intent.iter().next().map(|way| way as u8))
                    .collect(),
            ));
        }
    }

    #[inline]
    pub(super) fn tape_trades(&mut self, answers: &[Trade]) {
        if let Some(tape) = &mut self.state.tape {
            for answer in answers {
                tape.note(Entry::Trade(Box::new([answer.give.0, answer.request.0])));
            }
        }
    }
}

impl Replayable for Game {
    const NAME: &str = "cell";

    fn describe(&self) -> (String, Option<String>, Value, usize) {
        let settings = self.settings;
        let settings = json!({"marbles": settings.marbles(), "leprechauns": settings.leprechauns(), "max_turns": settings.max_turns()});
        (self.map.to_text(), self.map.name().map(String::from), settings, self.players())
    }

    fn result(&self) -> Value {
        let each =
            |field: &dyn Fn(usize) -> Value| (0..self.players()).map(field).collect::<Value>();
        json!({
            "phase": self.phase(),
            "status": each(&|player| json!(self.status(player))),
            "exit_turn": each(&|player| json!(self.exit_turn(player))),
            "sacks": each(&|player| json!(self.sack(player))),
        })
    }

    fn start(replay: &Replay, tape: Tape) -> Result<Self> {
        let number = |key: &str| {
            replay.settings[key].as_i64().ok_or_else(|| invalid!("{key} must be a whole number"))
        };
        let settings =
            Settings::new(number("marbles")?, number("leprechauns")?, number("max_turns")?)?;
        let map = Map::parse(&replay.board)?;
        let map = if let Some(name) = &replay.board_name { map.named(name.clone()) } else { map };
        let mut game = Self::new(Arc::new(map), replay.players.len(), settings, 0)?;
        game.state.tape = Some(Box::new(tape));
        game.deal(0);
        Ok(game)
    }

    fn take_action(&mut self) -> Option<()> {
        let ahead = self.state.tape.as_ref()?.ahead();
        match (self.phase(), ahead.first()?) {
            (Phase::Move, Entry::Moves(moves)) => {
                let moves = moves.clone();
                self.make_moves(|view| {
                    moves
                        .get(view.player())
                        .copied()
                        .flatten()
                        .map(|way| Direction::new(way.into()))
                        .transpose()
                })
                .ok()
            }
            (Phase::Trade, _) => {
                let read = |entry: &Entry| {
                    if let Entry::Trade(sides) = entry {
                        Some(Trade { give: Sack(sides[0]), request: Sack(sides[1]) })
                    } else {
                        None
                    }
                };
                let mut trades = ahead
                    .get(..self.offers().len())?
                    .iter()
                    .map(read)
                    .collect::<Option<Vec<_>>>()?
                    .into_iter();
                self.make_trades(|_, _| Ok(trades.next().unwrap_or_default())).ok()
            }
            _ => None,
        }
    }

    fn tape(&mut self) -> &mut Option<Box<Tape>> {
        &mut self.state.tape
    }

    fn turns_completed(&self) -> u32 {
        self.turn()
    }
}
