//! The rules of a turn.

use std::sync::Arc;

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::pieces::Pieces;
use super::settings::MOST_PLAYERS;
use super::{Event, Fault, Rates, Settings, Status, Trade};
use crate::core::error::{Result, invalid};
use crate::core::{clone_in_place, named};
use crate::games::cell::{Cell, Direction, Map, Moves, Sack, View};
use crate::replay::Tape;
use crate::{Chance, Rules};

named! {
    Phase "a phase" { Move "move", Trade "trade", Over "over" }
}

/// A leprechaun's rates, shown to the player that stands alone on it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Offer {
    pub player: usize,
    pub rates: Rates,
}

#[derive(Debug)]
pub struct Game {
    pub(super) map: Arc<Map>,
    pub(super) settings: Settings,
    pub(super) phase: Phase,
    /// Turns completed.
    pub(super) turn: u32,
    pub(super) pieces: Pieces,
    pub(super) offers: Vec<Offer>,
    pub(super) events: Vec<Event>,
    pub(super) chance: Chance,
    pub(super) tape: Option<Box<Tape>>,
}

clone_in_place!(Game { map, settings, phase, turn, pieces, offers, events, chance, tape });

impl Game {
    /// The first half of a turn. It asks everybody who plays for a move, and `None` forfeits. If
    /// `choose` fails, nothing changes.
    #[inline(always)]
    pub fn make_moves<D: Into<Option<Direction>>>(
        &mut self,
        mut choose: impl FnMut(View) -> Result<D>,
    ) -> Result<()> {
        self.expect(Phase::Move)?;
        let mut moves = ArrayVec::<Moves, MOST_PLAYERS>::new();
        for (seat, player) in self.pieces.players().iter().enumerate() {
            moves.push(Moves::only(if player.is_playing() {
                choose(self.view(seat))?.into()
            } else {
                None
            }));
        }
        self.tape_moves(&moves);
        self.events.clear();

        self.move_players(&moves);
        self.meet_leprechauns();
        if self.offers.is_empty() {
            self.end_turn();
        } else {
            self.phase = Phase::Trade;
        }
        Ok(())
    }

    /// The second half of a turn with offers. It asks for an answer to each. If `choose` fails, nothing changes.
    #[inline(always)]
    pub fn make_trades(
        &mut self,
        mut choose: impl FnMut(View, &Rates) -> Result<Trade>,
    ) -> Result<()> {
        self.expect(Phase::Trade)?;
        let mut trades = ArrayVec::<Trade, MOST_PLAYERS>::new();
        for offer in &self.offers {
            trades.push(choose(self.view(offer.player), &offer.rates)?);
        }
        self.tape_trades(&trades);
        self.events.clear();

        for (index, trade) in trades.iter().enumerate() {
            self.settle(self.offers[index], trade);
        }
        self.end_turn();
        Ok(())
    }

    #[inline(always)]
    fn end_turn(&mut self) {
        self.move_visited_leprechauns();
        self.offers.clear();
        self.turn += 1;
        self.begin_turn();
    }

    /// Step 1: whoever cannot pay for any move is stuck. Nobody is found so after the last turn.
    #[inline(always)]
    pub(super) fn begin_turn(&mut self) {
        let mut anybody = false;
        if self.turn < self.settings.max_turns() {
            for seat in 0..self.players() {
                let player = &self.pieces.players()[seat];
                anybody |= !player.legal_moves().is_empty();
                if player.is_playing() & player.legal_moves().is_empty() {
                    self.leave(seat, Status::Stuck, Event::Stuck { player: seat as u8 });
                }
            }
        }
        self.phase = if anybody { Phase::Move } else { Phase::Over };
    }

    /// Step 2: all others move at once, and an illegal move disqualifies.
    #[inline(always)]
    fn move_players(&mut self, moves: &[Moves]) {
        self.pieces.forget_visits();
        for (seat, &chosen) in moves.iter().enumerate() {
            let player = &self.pieces.players()[seat];
            if !(chosen & player.legal_moves()).is_empty() {
                self.pieces.walk(&self.map, seat, chosen);
            } else if player.is_playing() {
                self.disqualify(seat, self.fault_of(player.cell, chosen));
            }
        }
    }

    /// Steps 3 and 4: a player alone on a leprechaun gets an offer, and several scare it.
    #[inline(always)]
    fn meet_leprechauns(&mut self) {
        for seat in self.pieces.visitors() {
            if self.pieces.is_alone(seat) {
                let rates = Rates::draw(&mut self.chance);
                let rates = self.taped_rates(rates);
                self.offers.push(Offer { player: seat, rates });
            } else {
                let position = self.pieces.players()[seat].cell.into();
                self.events.push(Event::Collided { player: seat as u8, position });
            }
        }
    }

    /// The rest of step 3: an illegal trade disqualifies, and a legal one may win.
    #[inline(always)]
    fn settle(&mut self, Offer { player: seat, rates }: Offer, trade: &Trade) {
        let player = &self.pieces.players()[seat];
        if !trade.is_legal(&player.sack, &rates) {
            return self.disqualify(seat, Fault::IllegalTrade);
        }
        let sack = trade.apply(&player.sack);
        let (position, gained) = (player.cell.into(), sack.total() - player.sack.total());
        self.pieces.set_sack(&self.map, seat, sack);
        let record = self.pieces.record(seat);
        record.trades = record.trades.saturating_add(1);
        self.events.push(Event::Traded { player: seat as u8, position, gained });
        if sack.least() >= self.settings.goal() {
            self.leave(seat, Status::Won, Event::Won { player: seat as u8 });
        }
    }

    /// Step 5: every visited leprechaun reappears elsewhere, even if its visitor has just left the board.
    #[inline(always)]
    fn move_visited_leprechauns(&mut self) {
        for seat in self.pieces.visitors() {
            let visited = self.pieces.players()[seat].cell;
            if self.pieces.has_leprechaun(&self.map, visited) {
                let free = self.draw_free_cell();
                self.pieces.move_leprechaun(&self.map, visited, free);
                self.pieces.record(seat).sent_to = free;
            }
        }
    }

    /// The limit on leprechauns ensures that there is one.
    #[inline(always)]
    pub(super) fn draw_free_cell(&mut self) -> Cell {
        loop {
            let cell = self.chance.pick(self.map.cells());
            if self.pieces.is_free(&self.map, cell) {
                return self.taped_cell(cell, |game, cell| game.pieces.is_free(&game.map, cell));
            }
        }
    }

    fn fault_of(&self, from: Cell, chosen: Moves) -> Fault {
        let Some(direction) = chosen.iter().next() else { return Fault::Forfeit };
        self.map
            .color(from.step(direction))
            .map_or(Fault::OffBoard { direction }, |color| Fault::NoMarble { color })
    }

    #[cold]
    fn disqualify(&mut self, seat: usize, fault: Fault) {
        self.leave(seat, Status::Disqualified, Event::Disqualified { player: seat as u8, fault });
    }

    #[inline(always)]
    fn leave(&mut self, seat: usize, status: Status, event: Event) {
        self.pieces.remove(seat, status, self.turn + 1);
        self.events.push(event);
    }

    #[inline(always)]
    pub(super) fn expect(&self, phase: Phase) -> Result<()> {
        match self.phase {
            current if current == phase => Ok(()),
            Phase::Move => Err(invalid!("there are no offers: the game waits for moves")),
            Phase::Trade => Err(invalid!("the game waits for answers to its offers")),
            Phase::Over => Err(invalid!("the game is over")),
        }
    }

    /// A player's place. Before the end, those who still play count as survivors.
    pub fn rank(&self, player: usize) -> usize {
        // One number, less for the better, since statuses are too unpredictable to branch on.
        let standing = |player: &super::pieces::Player| {
            let (turn, class) = (i64::from(player.exit_turn), 1 << 60);
            let (playing, won, stuck, disqualified) =
                (class - player.sack.total(), turn, 2 * class - turn, 3 * class);
            [playing, won, stuck, disqualified][player.status as usize]
        };
        let players = self.pieces.players();
        let own = standing(&players[player]);
        1 + players.iter().filter(|other| standing(other) < own).count()
    }

    pub fn ranks(&self) -> Vec<usize> {
        (0..self.players()).map(|player| self.rank(player)).collect()
    }

    pub fn phase(&self) -> Phase {
        self.phase
    }

    pub fn players(&self) -> usize {
        self.pieces.players().len()
    }

    /// `None` once the player is out.
    pub fn position(&self, player: usize) -> Option<Cell> {
        let player = &self.pieces.players()[player];
        player.is_playing().then_some(player.cell)
    }

    pub fn sack(&self, player: usize) -> &Sack {
        &self.pieces.players()[player].sack
    }

    pub fn status(&self, player: usize) -> Status {
        self.pieces.players()[player].status
    }

    pub fn exit_turn(&self, player: usize) -> Option<u32> {
        let player = &self.pieces.players()[player];
        (!player.is_playing()).then_some(player.exit_turn)
    }

    pub fn leprechauns(&self) -> &[Cell] {
        self.pieces.leprechauns()
    }

    pub fn offers(&self) -> &[Offer] {
        &self.offers
    }

    /// Empty outside the move phase, and for a player who is out.
    #[inline(always)]
    pub fn legal_moves(&self, player: usize) -> Moves {
        if self.phase == Phase::Move {
            self.pieces.players()[player].legal_moves()
        } else {
            Moves::default()
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch_pieces(&self) {
        self.pieces.prefetch();
        crate::batch::prefetch(&self.offers, 1);
        crate::batch::prefetch(&self.events, 1);
    }

    #[inline(always)]
    pub(crate) fn prefetch_map(&self) {
        self.map.prefetch(self.pieces.players().iter().map(|player| player.cell));
    }
}
