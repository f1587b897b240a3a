use serde::Serialize;

use super::pieces::{Player, Profile};
use super::position::{Origin, Position};
use super::sacks::StoredSack;
use super::storage::Storage;
use crate::games::cell::{Cell, Color, Direction, Map, Moves, Phase, Place, Status};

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
    /// There is one such event for each player who scared a leprechaun, or lost the lottery for it.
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

impl<S: Storage> Position<S> {
    /// Reads off the position what the last moves or trades brought about, in the order of the rules' steps.
    #[inline(always)]
    pub fn events(&self, map: &Map, mut report: impl FnMut(Event)) {
        let pieces = &self.pieces;
        let turn_has_ended = self.phase != Phase::Trade;
        let left_as = |status: Status, turn: u32| {
            let players =
                (0..).zip(pieces.players()).map(|(seat, player)| (seat as u8, &player.profile));
            players
                .filter(move |(_, player)| (player.status == status) & (player.exit_turn == turn))
        };
        match self.origin {
            Origin::Unknown => return,
            Origin::Deal => {}
            Origin::Moves => {
                let turn = self.turn + u32::from(!turn_has_ended);
                for (player, profile) in left_as(Status::Disqualified, turn) {
                    report(Event::Disqualified { player, fault: fault_of(profile.convert(), map) });
                }
                for seat in pieces.visitors.without(pieces.traders) {
                    let position = pieces.profile(seat).place.cell().into();
                    report(Event::Collided { player: seat as u8, position });
                }
            }
            Origin::Trades => {
                for seat in pieces.traders {
                    let (Player { sack, profile, .. }, player) = (pieces.player(seat), seat as u8);
                    if profile.status == Status::Disqualified {
                        report(Event::Disqualified { player, fault: Fault::IllegalTrade });
                        continue;
                    }
                    report(Event::Traded {
                        player,
                        position: profile.place.cell().into(),
                        gained: sack.gained(),
                    });
                    if profile.status == Status::Won {
                        report(Event::Won { player });
                    }
                }
            }
        }
        for (player, _) in left_as(Status::Stuck, self.turn + 1).filter(|_| turn_has_ended) {
            report(Event::Stuck { player });
        }
    }
}

/// What was wrong with the last move of a player.
#[inline]
fn fault_of(player: Profile, map: &Map) -> Fault {
    let Some(direction) = Moves(player.last_step).iter().next() else { return Fault::Forfeit };
    let color = map.color(player.place.step(direction));
    color.map_or(Fault::OffBoard { direction }, |color| Fault::NoMarble { color })
}
