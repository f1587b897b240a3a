//! How a game of CELL is recorded and played back.

use serde_json::{Value, json};

use crate::games::cell::{Cell, Direction, Game, Moves, Phase, Rates, Sack, Trade};
use crate::replay::{Entry, Replayable, Tape};

impl Game {
    #[inline]
    pub(crate) fn taped_cell(
        &mut self,
        drawn: Cell,
        is_allowed: impl Fn(&Self, Cell) -> bool,
    ) -> Cell {
        let Some(mut tape) = self.tape.take() else { return drawn };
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
        self.tape = Some(tape);
        cell
    }

    #[inline]
    pub(crate) fn taped_rates(&mut self, drawn: Rates) -> Rates {
        let Some(tape) = &mut self.tape else { return drawn };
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

    #[inline(always)]
    pub(crate) fn tape_moves(&mut self, moves: &[Moves]) {
        #[cold]
        fn note(tape: &mut Tape, moves: &[Moves]) {
            tape.note(Entry::Moves(
                moves.iter().map(|chosen| chosen.iter().next().map(|way| way as u8)).collect(),
            ));
        }
        if let Some(tape) = &mut self.tape {
            note(tape, moves);
        }
    }

    #[inline]
    pub(crate) fn tape_trades(&mut self, answers: &[Trade]) {
        if let Some(tape) = &mut self.tape {
            for answer in answers {
                tape.note(Entry::Trade(Box::new([answer.give.0, answer.request.0])));
            }
        }
    }
}

impl Replayable for Game {
    fn summary(&self) -> Value {
        let each =
            |field: &dyn Fn(usize) -> Value| (0..self.players()).map(field).collect::<Value>();
        json!({
            "phase": self.phase(),
            "status": each(&|player| json!(self.status(player))),
            "exit_turn": each(&|player| json!(self.exit_turn(player))),
            "sacks": each(&|player| json!(self.sack(player))),
        })
    }

    fn take_action(&mut self) -> Option<()> {
        let tape = self.tape.as_ref()?;
        match (self.phase(), tape.ahead(0)?) {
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
                let mut trades = (0..self.offers().len())
                    .map(|offset| read(tape.ahead(offset)?))
                    .collect::<Option<Vec<_>>>()?
                    .into_iter();
                self.make_trades(|_, _| Ok(trades.next().unwrap_or_default())).ok()
            }
            _ => None,
        }
    }

    fn tape(&mut self) -> &mut Option<Box<Tape>> {
        &mut self.tape
    }
}
