//! The rules of a turn.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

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
    /// Kept up to date for the move phase.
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
            legal: Moves::default(),
            intent: Moves::default(),
        }
    }

    #[inline]
    pub fn is_playing(&self) -> bool {
        self.status == Status::Playing
    }

    #[inline]
    pub fn stands_on(&self, cell: Cell) -> bool {
        self.is_playing() & (self.cell == cell)
    }

    fn leave(&mut self, status: Status, turn: u32) {
        (self.status, self.exit_turn, self.legal) = (status, turn, Moves::default());
    }
}

/// A leprechaun's rates, shown to the player that stands alone on it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Offer {
    pub player: usize,
    pub rates: Rates,
    #[serde(skip)]
    pub(super) answer: Trade,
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
    /// A bit for each square that holds a leprechaun.
    pub(super) haunted: Vec<u64>,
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
    #[inline]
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
    #[inline]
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
        for player in &mut self.state.players {
            if !(player.intent & player.legal).is_empty() {
                player.cell = player.intent.step_from(player.cell);
                player.sack.0[self.map.toll(player.cell)] -= 1;
            } else if player.is_playing() {
                player.leave(Status::Disqualified, turn);
            }
        }
        let mut visited = false;
        for seat in 0..self.players() {
            if self.is_visitor(seat) {
                visited = true;
                if self.is_alone(seat) {
                    let rates = Rates::draw(&mut self.state.chance);
                    let rates = self.taped_rates(rates);
                    self.state.offers.push(Offer { player: seat, rates, answer: Trade::default() });
                }
            }
        }
        if self.state.offers.is_empty() {
            self.finish_turn(visited);
        } else {
            self.state.phase = Phase::Trade;
        }
        Ok(())
    }

    /// Asks for an answer to every offer, then settles them all. If `choose` fails, nothing changes.
    #[inline]
    pub fn make_trades(
        &mut self,
        mut choose: impl FnMut(View, &Rates) -> Result<Trade>,
    ) -> Result<()> {
        self.expect(Phase::Trade)?;
        for index in 0..self.state.offers.len() {
            let offer = &self.state.offers[index];
            self.state.offers[index].answer = choose(self.view(offer.player), &offer.rates)?;
        }
        self.tape_trades();
        let turn = self.state.turn + 1;
        for offer in &self.state.offers {
            let player = &mut self.state.players[offer.player];
            if !offer.answer.is_legal(&player.sack, &offer.rates) {
                player.leave(Status::Disqualified, turn);
                continue;
            }
            player.sack = offer.answer.apply(&player.sack);
            if player.sack.least() >= self.settings.goal() {
                player.leave(Status::Won, turn);
            }
        }
        self.finish_turn(true);
        Ok(())
    }

    #[inline]
    pub(super) fn is_visitor(&self, seat: usize) -> bool {
        let player = &self.state.players[seat];
        player.is_playing() & self.has_leprechaun(player.cell)
    }

    #[inline]
    pub(super) fn is_alone(&self, seat: usize) -> bool {
        let cell = self.state.players[seat].cell;
        self.state.players.iter().filter(|other| other.stands_on(cell)).count() == 1
    }

    pub(super) fn expect(&self, phase: Phase) -> Result<()> {
        match self.state.phase {
            current if current == phase => Ok(()),
            Phase::Move => Err(invalid!("there are no offers: the game waits for moves")),
            Phase::Trade => Err(invalid!("the game waits for answers to its offers")),
            Phase::Over => Err(invalid!("the game is over")),
        }
    }

    fn finish_turn(&mut self, visited: bool) {
        if visited {
            self.move_leprechauns();
        }
        self.state.offers.clear();
        self.state.turn += 1;
        self.begin_turn();
    }

    fn move_leprechauns(&mut self) {
        let mut offers = 0;
        for seat in 0..self.players() {
            let player = &self.state.players[seat];
            // A trader that has just left the board still sends its leprechaun away.
            let traded = self.state.offers.get(offers).is_some_and(|offer| offer.player == seat);
            offers += usize::from(traded);
            let left = player.cell;
            if (player.is_playing() | traded) && self.has_leprechaun(left) {
                let cell = self.draw_free_cell();
                self.toggle_leprechaun(left);
                self.toggle_leprechaun(cell);
                for leprechaun in &mut self.state.leprechauns {
                    *leprechaun = if *leprechaun == left { cell } else { *leprechaun };
                }
            }
        }
    }

    /// Finds who is stuck, and whether anybody is left to play.
    pub(super) fn begin_turn(&mut self) {
        let mut anybody = false;
        if self.state.turn < self.settings.max_turns() {
            for player in self.state.players.iter_mut().filter(|player| player.is_playing()) {
                player.legal = self.map.legal_moves(player.cell, &player.sack);
                if player.legal.is_empty() {
                    player.leave(Status::Stuck, self.state.turn + 1);
                } else {
                    anybody = true;
                }
            }
        }
        self.state.phase = if anybody { Phase::Move } else { Phase::Over };
    }

    /// The limit on leprechauns ensures that there is one.
    pub(super) fn draw_free_cell(&mut self) -> Cell {
        loop {
            let cell = self.state.chance.pick(self.map.cells());
            if self.is_free(cell) {
                return self.taped_cell(cell, Self::is_free);
            }
        }
    }

    #[inline]
    fn is_free(&self, cell: Cell) -> bool {
        !self.has_leprechaun(cell) && !self.has_player(cell)
    }

    #[inline]
    fn has_player(&self, cell: Cell) -> bool {
        self.state.players.iter().fold(false, |found, player| found | player.stands_on(cell))
    }

    #[inline]
    pub(super) fn has_leprechaun(&self, cell: Cell) -> bool {
        let index = self.map.index(cell);
        self.haunted[index / 64] >> (index % 64) & 1 == 1
    }

    #[inline]
    pub(super) fn toggle_leprechaun(&mut self, cell: Cell) {
        let index = self.map.index(cell);
        self.haunted[index / 64] ^= 1 << (index % 64);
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
