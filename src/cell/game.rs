//! The rules of a turn.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::census::Census;
use super::handful::Handful;
use super::roster::NOWHERE;
use super::{Cell, Direction, Map, Moves, Rates, Sack, Settings, Trade, View};
use crate::Chance;
use crate::error::{Result, ensure, invalid, named};
use crate::replay::Tape;

named! {
    Phase "a phase" { Move "move", Trade "trade", Over "over" }
}

named! {
    Status "a status" { Playing "playing", Won "won", Stuck "stuck", Disqualified "disqualified" }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Player {
    pub sack: Sack,
    pub cell: Cell,
    pub status: Status,
    pub exit_turn: u32,
    /// Kept in step with `sack`.
    #[serde(skip)]
    pub handful: Handful,
    /// Kept in step with `cell` and `sack`. Empty for one who is out.
    #[serde(skip)]
    pub legal: Moves,
    #[serde(skip)]
    /// The move that it has chosen, if any.
    pub intent: Moves,
}

impl Player {
    pub fn new(cell: Cell, sack: Sack) -> Self {
        Self {
            sack,
            cell,
            status: Status::Playing,
            exit_turn: 0,
            handful: Handful::of(&sack),
            legal: Moves::default(),
            intent: Moves::default(),
        }
    }

    #[inline(always)]
    pub fn is_playing(&self) -> bool {
        self.status == Status::Playing
    }

    #[inline(always)]
    pub fn fill(&mut self, sack: Sack) {
        (self.sack, self.handful) = (sack, Handful::of(&sack));
    }

    #[inline(always)]
    fn pay(&mut self, toll: usize) {
        self.handful.0 -= u64::from(self.sack.0[toll] <= 255) * Handful::one(toll);
        self.sack.0[toll] -= 1;
    }

    #[inline(always)]
    pub fn look_round(&mut self, map: &Map) {
        self.legal = map.payable_moves(self.cell, self.handful);
    }

    /// Where it counts as standing.
    #[inline(always)]
    pub fn post(&self) -> Cell {
        std::hint::select_unpredictable(self.is_playing(), self.cell, NOWHERE)
    }

    #[inline(always)]
    fn leave(&mut self, status: Status, turn: u32) {
        (self.status, self.exit_turn, self.legal) = (status, turn, Moves::default());
    }
}

/// A leprechaun's rates, shown to the player that stands alone on it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Offer {
    pub player: usize,
    pub rates: Rates,
}

/// Everything that changes in a game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub(super) phase: Phase,
    pub(super) turn: u32,
    pub(super) players: Vec<Player>,
    pub(super) leprechauns: Vec<Cell>,
    pub(super) offers: Vec<Offer>,
    pub(super) chance: Chance,
    pub(super) tape: Option<Box<Tape>>,
}

#[derive(Clone, Debug)]
pub struct Game {
    pub(super) map: Arc<Map>,
    pub(super) settings: Settings,
    pub(super) state: State,
    pub(super) census: Census,
}

impl Game {
    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    pub fn settings(&self) -> Settings {
        self.settings
    }

    pub fn phase(&self) -> Phase {
        self.state.phase
    }

    /// Turns completed.
    pub fn turn(&self) -> u32 {
        self.state.turn
    }

    pub fn players(&self) -> usize {
        self.state.players.len()
    }

    /// `None` once the player is out.
    pub fn position(&self, player: usize) -> Option<Cell> {
        let player = &self.state.players[player];
        player.is_playing().then_some(player.cell)
    }

    pub fn sack(&self, player: usize) -> &Sack {
        &self.state.players[player].sack
    }

    pub fn status(&self, player: usize) -> Status {
        self.state.players[player].status
    }

    pub fn exit_turn(&self, player: usize) -> Option<u32> {
        let player = &self.state.players[player];
        (!player.is_playing()).then_some(player.exit_turn)
    }

    pub fn leprechauns(&self) -> &[Cell] {
        &self.state.leprechauns
    }

    pub fn offers(&self) -> &[Offer] {
        &self.state.offers
    }

    /// Empty outside the move phase, and for a player who is out.
    #[inline(always)]
    pub fn legal_moves(&self, player: usize) -> Moves {
        if self.state.phase == Phase::Move {
            self.state.players[player].legal
        } else {
            Moves::default()
        }
    }

    pub fn view(&self, player: usize) -> View<'_> {
        View::new(self, player)
    }

    /// Asks everybody who plays for a move, then makes them all. If `choose` fails, nothing changes.
    /// Choosing `None` forfeits.
    #[inline(always)]
    pub fn make_moves<D: Into<Option<Direction>>>(
        &mut self,
        mut choose: impl FnMut(View) -> Result<D>,
    ) -> Result<()> {
        self.expect(Phase::Move)?;
        for seat in 0..self.players() {
            let intent = if self.state.players[seat].is_playing() {
                choose(self.view(seat))?.into()
            } else {
                None
            };
            self.state.players[seat].intent = Moves::only(intent);
        }
        self.tape_moves();
        let turn = self.state.turn + 1;
        let (map, census) = (&*self.map, &mut self.census);
        census.visitors = [0; 4];
        for (seat, player) in self.state.players.iter_mut().enumerate() {
            if !(player.intent & player.legal).is_empty() {
                player.cell = player.intent.step_from(player.cell);
                player.pay(map.toll(player.cell));
                player.look_round(map);
                census.note_visit(seat, map.index(player.cell));
            } else if player.is_playing() {
                player.leave(Status::Disqualified, turn);
            }
            census.players.set(seat, player.post());
        }
        for seat in self.census.visitors() {
            if self.is_alone(seat) {
                let rates = Rates::draw(&mut self.state.chance);
                let rates = self.taped_rates(rates);
                self.state.offers.push(Offer { player: seat, rates });
            }
        }
        if self.state.offers.is_empty() {
            self.finish_turn();
        } else {
            self.state.phase = Phase::Trade;
        }
        Ok(())
    }

    /// Asks for an answer to every offer, then settles them all. If `choose` fails, nothing changes.
    #[inline(always)]
    pub fn make_trades(
        &mut self,
        mut choose: impl FnMut(View, &Rates) -> Result<Trade>,
    ) -> Result<()> {
        self.expect(Phase::Trade)?;
        thread_local! {
            /// Room for the answers, which would be a fifth of a batch's memory if each game had its own.
            static SPARE: std::cell::Cell<Vec<Trade>> = const { std::cell::Cell::new(Vec::new()) };
        }
        let mut answers = SPARE.take();
        answers.clear();
        for offer in &self.state.offers {
            answers.push(choose(self.view(offer.player), &offer.rates)?);
        }
        self.tape_trades(&answers);
        let turn = self.state.turn + 1;
        for (offer, answer) in self.state.offers.iter().zip(&answers) {
            let player = &mut self.state.players[offer.player];
            if answer.is_legal(&player.sack, &offer.rates) {
                player.fill(answer.apply(&player.sack));
                player.look_round(&self.map);
                if player.sack.least() >= self.settings.goal() {
                    player.leave(Status::Won, turn);
                }
            } else {
                player.leave(Status::Disqualified, turn);
            }
            self.census.players.set(offer.player, player.post());
        }
        SPARE.set(answers);
        self.finish_turn();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn is_alone(&self, seat: usize) -> bool {
        self.census.players.count_at(self.state.players[seat].cell) == 1
    }

    #[inline(always)]
    pub(super) fn expect(&self, phase: Phase) -> Result<()> {
        match self.state.phase {
            current if current == phase => Ok(()),
            Phase::Move => Err(invalid!("there are no offers: the game waits for moves")),
            Phase::Trade => Err(invalid!("the game waits for answers to its offers")),
            Phase::Over => Err(invalid!("the game is over")),
        }
    }

    #[inline(always)]
    fn finish_turn(&mut self) {
        // A trader that has just left the board still sends its leprechaun away.
        for seat in self.census.visitors() {
            let left = self.state.players[seat].cell;
            if self.has_leprechaun(left) {
                let (cell, place) = (self.draw_free_cell(), self.census.leprechauns.place_of(left));
                self.toggle_leprechaun(left);
                self.toggle_leprechaun(cell);
                self.state.leprechauns[place] = cell;
                self.census.leprechauns.set(place, cell);
            }
        }
        self.state.offers.clear();
        self.state.turn += 1;
        self.begin_turn();
    }

    /// Finds who is stuck, and whether anybody is left to play.
    #[inline(always)]
    pub(super) fn begin_turn(&mut self) {
        let mut anybody = false;
        if self.state.turn < self.settings.max_turns() {
            for (seat, player) in self.state.players.iter_mut().enumerate() {
                anybody |= !player.legal.is_empty();
                if player.is_playing() & player.legal.is_empty() {
                    player.leave(Status::Stuck, self.state.turn + 1);
                    self.census.players.set(seat, NOWHERE);
                }
            }
        }
        self.state.phase = if anybody { Phase::Move } else { Phase::Over };
    }

    /// The limit on leprechauns ensures that there is one.
    #[inline(always)]
    pub(super) fn draw_free_cell(&mut self) -> Cell {
        loop {
            let cell = self.state.chance.pick(self.map.cells());
            if self.is_free(cell) {
                return self.taped_cell(cell, Self::is_free);
            }
        }
    }

    #[inline(always)]
    fn is_free(&self, cell: Cell) -> bool {
        !self.has_leprechaun(cell) & (self.census.players.count_at(cell) == 0)
    }

    #[inline(always)]
    pub(super) fn has_leprechaun(&self, cell: Cell) -> bool {
        self.census.is_haunted(self.map.index(cell))
    }

    #[inline(always)]
    pub(super) fn toggle_leprechaun(&mut self, cell: Cell) {
        let index = self.map.index(cell);
        self.census.haunted[index / 64] ^= 1 << (index % 64);
    }

    /// Replaces the rates of a standing offer.
    pub fn set_rates(&mut self, player: usize, rates: Rates) -> Result<()> {
        ensure!(self.state.tape.is_none(), "chance cannot be fixed in a recorded game");
        let offer = self.state.offers.iter_mut().find(|offer| offer.player == player);
        ensure!(offer.map(|offer| offer.rates = rates).is_some(), "player {player} has no offer");
        Ok(())
    }

    /// A player's place. Before the end, those who still play count as survivors.
    pub fn rank(&self, player: usize) -> usize {
        let standing = |player: &Player| match player.status {
            Status::Won => (0, i64::from(player.exit_turn)),
            Status::Playing => (1, -player.sack.total()),
            Status::Stuck => (2, -i64::from(player.exit_turn)),
            Status::Disqualified => (3, 0),
        };
        let own = standing(&self.state.players[player]);
        1 + self.state.players.iter().filter(|other| standing(other) < own).count()
    }

    pub fn ranks(&self) -> Vec<usize> {
        (0..self.players()).map(|player| self.rank(player)).collect()
    }
}
