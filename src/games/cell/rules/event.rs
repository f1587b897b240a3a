use serde::Serialize;

use crate::games::cell::{Cell, Color, Direction};

/// Something that a round of moves or trades brought about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    /// A legal answer to an offer, even an empty one. `gained` is its change of the sack's total.
    Traded {
        player: u8,
        position: (i16, i16),
        gained: i64,
    },
    /// One for each of the players who scared a leprechaun.
    Collided {
        player: u8,
        position: (i16, i16),
    },
    Won {
        player: u8,
    },
    Stuck {
        player: u8,
    },
    Disqualified {
        player: u8,
        #[serde(flatten)]
        fault: Fault,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Fault {
    Forfeit,
    OffBoard { direction: Direction },
    NoMarble { color: Color },
    IllegalTrade,
}

impl From<Cell> for (i16, i16) {
    fn from(cell: Cell) -> Self {
        (cell.row, cell.col)
    }
}
