//! How a game of CELL is recorded and played back.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::games::cell::{Cell, Direction, Game, Map, Phase, Rates, Sack, Status, Trade};
use crate::replay::Replayable;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// A direction for each player, or none for one who is out or forfeits.
    Moves(Box<[Option<u8>]>),
    /// What is given and what is requested.
    Trade(Box<[[i64; 6]; 2]>),
    Rates(Box<[f64; 6]>),
    /// Where a player or a leprechaun appears.
    Cell((i16, i16)),
    /// The seat that has won a lottery.
    Lot(u8),
}

pub(super) type Tape = crate::replay::Tape<Entry>;

/// The cell that was drawn or, in playback, the tape's.
#[inline(always)]
pub(super) fn taped_cell(
    tape: Option<&mut Tape>,
    map: &Map,
    drawn: Cell,
    is_allowed: impl Fn(Cell) -> bool,
) -> Cell {
    let Some(tape) = tape else { return drawn };
    let write = |cell: &Cell| Entry::Cell((cell.row, cell.col));
    let read = |entry: &Entry| match *entry {
        Entry::Cell((row, col)) => {
            Some(Cell::new(row, col)).filter(|&cell| map.color(cell).is_some() && is_allowed(cell))
        }
        _ => None,
    };
    tape.roll("a free cell of the board", drawn, write, read)
}

pub(super) fn taped_rates(tape: Option<&mut Tape>, drawn: Rates, max_rate: f64) -> Rates {
    let Some(tape) = tape else { return drawn };
    let read = |entry: &Entry| {
        if let Entry::Rates(rates) = entry { Rates::new(**rates, max_rate).ok() } else { None }
    };
    tape.roll(
        "six rates from 1 to max_rate",
        drawn,
        |rates| Entry::Rates(Box::new(*rates.get())),
        read,
    )
}

/// The seat that was drawn among those `tied` or, in playback, the tape's.
pub(super) fn taped_lot(tape: Option<&mut Tape>, drawn: usize, tied: &[usize]) -> usize {
    let Some(tape) = tape else { return drawn };
    let read = |entry: &Entry| tied.iter().copied().find(|&seat| *entry == Entry::Lot(seat as u8));
    tape.roll("one of the players who arrive together", drawn, |&seat| Entry::Lot(seat as u8), read)
}

#[cold]
pub(super) fn tape_moves(tape: &mut Tape, moves: &[Option<Direction>]) {
    let index = |chosen: &Option<Direction>| chosen.map(|way| way as u8);
    tape.note(Entry::Moves(moves.iter().map(index).collect()));
}

#[cold]
pub(super) fn tape_trade(tape: &mut Tape, trade: &Trade) {
    tape.note(Entry::Trade(Box::new([trade.give.0, trade.request.0])));
}

impl Replayable for Game {
    type Entry = Entry;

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
                let mut trades = (0..self.offers().count())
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

    fn fits_a_forfeit(&self, side: usize) -> bool {
        self.status(side) == Status::Disqualified
    }
}
