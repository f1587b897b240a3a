//! The rules of a turn.

use super::pieces::{Pieces, Player, Profile};
use super::replay::{Tape, taped_cell, taped_lot};
use super::sacks::StoredSack;
use super::storage::Storage;
use super::{Collision, Settings, Status};
use crate::Rng;
use crate::core::rng::Stream;
use crate::core::{clone_in_place, named};
use crate::games::cell::{Direction, Map, Place, Sack};

named! {
    Phase "a phase" { Move "move", Trade "trade", Over "over" }
}

/// What led to a position. With it, the events can be read off the position, so no turn lists them.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) enum Origin {
    /// The position was set or imagined.
    Unknown,
    Deal,
    Moves,
    Trades,
}

/// All that changes in a game.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Position<S: Storage> {
    pub rng: Rng,
    pub settings: Settings,
    /// Turns completed.
    pub turn: u32,
    pub phase: Phase,
    pub origin: Origin,
    pub pieces: Pieces<S>,
}

clone_in_place!(Position<S: Storage> { rng, settings, turn, phase, origin, pieces });

impl<S: Storage> Default for Position<S> {
    fn default() -> Self {
        Self {
            rng: Rng::new(0, Stream::Rules),
            settings: Settings::default(),
            turn: 0,
            phase: Phase::Over,
            origin: Origin::Unknown,
            pieces: Pieces::new(),
        }
    }
}

impl<S: Storage> Position<S> {
    /// The first half of a turn, with a move for each seat. `None` forfeits.
    #[inline(always)]
    pub fn play_moves(
        &mut self,
        moves: &[Option<Direction>],
        map: &Map,
        mut tape: Option<&mut Tape>,
    ) {
        self.origin = Origin::Moves;
        self.move_players(moves, map);
        // Steps 3 and 4: a player alone on a leprechaun gets an offer, and several scare it or draw lots.
        self.pieces.find_traders();
        if self.settings.collision() == Collision::Lottery {
            self.draw_lots(tape.as_deref_mut());
        }
        if self.pieces.traders.is_empty() {
            self.end_turn(map, tape);
        } else {
            self.phase = Phase::Trade;
        }
    }

    /// Draws the winners of lotteries. They have an RNG stream of their own, which the offer after each
    /// lottery advances.
    #[inline(never)]
    fn draw_lots(&mut self, mut tape: Option<&mut Tape>) {
        if !self.pieces.visitors.without(self.pieces.traders).is_empty() {
            let mut lots = Rng::new(self.rng.clone().bits(), Stream::Lottery);
            self.pieces.settle_ties(|tied| taped_lot(tape.as_deref_mut(), lots.pick(tied), tied));
        }
    }

    /// The second half of a turn with offers. `sacks` has what each trade leaves, or `None` for an illegal one.
    #[inline(always)]
    pub fn play_trades(&mut self, sacks: &[Option<Sack>], map: &Map, tape: Option<&mut Tape>) {
        self.origin = Origin::Trades;
        for (seat, sack) in self.pieces.traders.zip(sacks) {
            self.settle(seat, sack, map);
        }
        self.end_turn(map, tape);
    }

    #[inline(always)]
    fn end_turn(&mut self, map: &Map, tape: Option<&mut Tape>) {
        self.move_visited_leprechauns(map, tape);
        self.turn += 1;
        self.begin_turn();
    }

    /// Step 1: whoever cannot pay for any move is stuck. Nobody is found so after the last turn.
    #[inline(always)]
    pub fn begin_turn(&mut self) {
        self.phase = Phase::Over;
        if self.turn < self.settings.max_turns() {
            for seat in self.pieces.stranded() {
                self.leave(seat, Status::Stuck);
            }
            if !self.pieces.playing().is_empty() {
                self.phase = Phase::Move;
            }
        }
    }

    /// Step 2: all others move at once, and an illegal move disqualifies.
    #[inline(always)]
    fn move_players(&mut self, moves: &[Option<Direction>], map: &Map) {
        self.pieces.begin_walking();
        for seat in self.pieces.playing() {
            match moves[seat] {
                Some(direction) if self.pieces.player(seat).legal.contains(direction) => {
                    self.pieces.walk(map, seat, direction);
                }
                chosen => self.disqualify_for(chosen, seat),
            }
        }
    }

    #[cold]
    fn disqualify_for(&mut self, chosen: Option<Direction>, seat: usize) {
        self.pieces.attempt(seat, chosen);
        self.leave(seat, Status::Disqualified);
    }

    /// The rest of step 3: an illegal trade disqualifies, and a legal one may win.
    #[inline(always)]
    fn settle(&mut self, seat: usize, sack: &Option<Sack>, map: &Map) {
        let Some(sack) = sack else { return self.leave(seat, Status::Disqualified) };
        self.pieces.trade(map, seat, sack);
        if sack.least() >= self.settings.goal() {
            self.leave(seat, Status::Won);
        }
    }

    /// Step 5: every visited leprechaun reappears elsewhere, even if its visitor has just left the board.
    #[inline(always)]
    fn move_visited_leprechauns(&mut self, map: &Map, mut tape: Option<&mut Tape>) {
        for seat in self.pieces.visitors {
            if self.pieces.has_leprechaun(map, self.pieces.profile(seat).place) {
                let free = self.draw_free_cell(map, tape.as_deref_mut());
                self.pieces.send_leprechaun(map, seat, free);
            }
        }
    }

    /// Draws a free cell. The limit on leprechauns ensures that there is one.
    #[inline(always)]
    pub fn draw_free_cell(&mut self, map: &Map, tape: Option<&mut Tape>) -> S::Place {
        loop {
            let cell = self.rng.pick(map.cells());
            let is_free = |cell| self.pieces.is_free(map, Place::of(cell));
            if is_free(cell) {
                return Place::of(taped_cell(tape, map, cell, is_free));
            }
        }
    }

    #[inline(always)]
    fn leave(&mut self, seat: usize, status: Status) {
        self.pieces.remove(seat, status, self.turn + 1);
    }

    /// A player's place. Before the end, those who still play count as survivors.
    #[inline(always)]
    pub fn rank(&self, seat: usize) -> usize {
        // A standing is one number, lower for the better, since statuses are too unpredictable to
        // branch on.
        let standing = |Player { sack, profile, .. }: &Player<S::Sack, S::Place>| {
            let (&Profile { exit_turn, status, .. }, class) = (profile, 1 << 60);
            let (playing, won) = (class - sack.total(), i64::from(exit_turn));
            let (stuck, disqualified) = (2 * class - i64::from(exit_turn), 3 * class);
            [playing, won, stuck, disqualified][status as usize]
        };
        let own = standing(self.pieces.player(seat));
        1 + self.pieces.players().iter().filter(|other| standing(other) < own).count()
    }
}
