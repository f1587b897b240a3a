//! A game: a position in either storage, its map, and the asking of its players.

use std::sync::Arc;

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::position::Position;
use super::replay::{Tape, tape_moves, tape_trade, taped_rates};
use super::sacks::{NarrowSack, StoredSack};
use super::storage::{Access, Either, Flat, Storage, Wide, with_position};
use super::{MOST_PLAYERS, Phase, Rates, Status, Trade, View};
use crate::Rules;
use crate::core::error::{Result, invalid};
use crate::games::cell::{Cell, Direction, Map, Moves, Sack};

/// A leprechaun's rates, shown to the one player that may trade with it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Offer {
    pub player: usize,
    pub rates: Rates,
}

/// A game of CELL. The fields are ordered so that what a step reads lies at the front.
#[derive(Debug)]
#[repr(C)]
pub struct Game {
    pub(super) map: Arc<Map>,
    pub(super) tape: Option<Box<Tape>>,
    /// Which of the two positions holds the game. The other is spare memory for a later game.
    pub(super) is_flat: bool,
    pub(super) wide: Option<Box<Position<Wide>>>,
    pub(super) flat: Position<Flat>,
    /// The rates of the standing offers are the next draws of the position's generator, so they take
    /// no room. They are drawn ahead into this list only to be taped, replaced, or kept through a reseeding.
    pub(super) drawn_rates: Vec<Rates>,
}

impl Clone for Game {
    fn clone(&self) -> Self {
        let mut game = Self::blank(Arc::clone(&self.map));
        game.clone_from(self);
        game
    }

    fn clone_from(&mut self, source: &Self) {
        self.copy_position(source);
        self.tape.clone_from(&source.tape);
    }
}

impl Game {
    /// A game that is over, with nothing on the board.
    pub(super) fn blank(map: Arc<Map>) -> Self {
        let (flat, drawn_rates) = (Position::default(), Vec::new());
        Self { map, tape: None, is_flat: true, wide: None, flat, drawn_rates }
    }

    /// Copies all of `source` but its tape, and reuses this game's memory.
    pub(super) fn copy_position(&mut self, source: &Self) {
        // Cloning the `Arc` for every game would make threads contend for its reference count.
        if !Arc::ptr_eq(&self.map, &source.map) {
            self.map = Arc::clone(&source.map);
        }
        self.drawn_rates.clone_from(&source.drawn_rates);
        self.is_flat = source.is_flat;
        match source.is_flat {
            true => self.flat.clone_from(&source.flat),
            false => Wide::parts(self).0.clone_from(Wide::position(source)),
        }
    }

    #[inline(always)]
    pub(crate) fn is_flat(&self) -> bool {
        self.is_flat
    }

    /// Moves the position to the storage that holds any game.
    #[cold]
    pub(super) fn widen(&mut self) {
        if std::mem::replace(&mut self.is_flat, false) {
            let (flat, wide) = (&self.flat, self.wide.get_or_insert_default());
            wide.pieces.copy_from(&self.map, &flat.pieces);
            (wide.rng, wide.settings) = (flat.rng.clone(), flat.settings);
            (wide.turn, wide.phase, wide.origin) = (flat.turn, flat.phase, flat.origin);
        }
    }

    /// The first half of a turn. It asks everybody who plays for a move, and `None` forfeits. If
    /// `choose` fails, nothing changes.
    #[inline(always)]
    pub fn make_moves<D: Into<Option<Direction>>>(
        &mut self,
        choose: impl FnMut(View) -> Result<D>,
    ) -> Result<()> {
        self.expect(Phase::Move)?;
        self.ask_for_moves(choose)
    }

    /// The second half of a turn with offers. It asks for an answer to each. If `choose` fails, nothing changes.
    #[inline(always)]
    pub fn make_trades(&mut self, choose: impl FnMut(View, &Rates) -> Result<Trade>) -> Result<()> {
        self.expect(Phase::Trade)?;
        self.ask_for_trades(choose)
    }

    /// `make_moves`, for a caller that knows the phase.
    #[inline(always)]
    pub(crate) fn ask_for_moves<A: Access, D: Into<Option<Direction>>>(
        &mut self,
        choose: impl FnMut(View<A>) -> Result<D>,
    ) -> Result<()> {
        match A::is_flat(self) {
            true => self.ask_and_move::<Flat, A, D>(choose),
            false => self.ask_and_move::<Wide, A, D>(choose),
        }
    }

    #[inline(always)]
    fn ask_and_move<S: Storage, A: Access, D: Into<Option<Direction>>>(
        &mut self,
        mut choose: impl FnMut(View<A>) -> Result<D>,
    ) -> Result<()> {
        let mut moves = S::NO_MOVES;
        let moves = moves.as_mut();
        for seat in S::position(self).pieces.playing() {
            moves[seat] = choose(View::new(self, seat))?.into();
        }
        match S::parts(self) {
            (position, map, None) => position.play_moves(moves, map, None),
            _ => self.move_on_tape(moves),
        }
        Ok(())
    }

    #[cold]
    fn move_on_tape(&mut self, moves: &[Option<Direction>]) {
        with_position!(Either, self, mut (position, map, mut tape) => {
            tape.iter_mut().for_each(|tape| tape_moves(tape, &moves[..position.pieces.player_count()]));
            position.play_moves(moves, map, tape);
        });
        self.draw_rates_ahead();
    }

    /// `make_trades`, for a caller that knows the phase.
    #[inline(always)]
    pub(crate) fn ask_for_trades<A: Access>(
        &mut self,
        mut choose: impl FnMut(View<A>, &Rates) -> Result<Trade>,
    ) -> Result<()> {
        let (mut sacks, mut taped) = (ArrayVec::<Option<Sack>, MOST_PLAYERS>::new(), Vec::new());
        let mut rng = with_position!(A, self, position => position.rng.clone());
        with_position!(A, self, position => {
            for seat in position.pieces.traders {
                let drawn = self.drawn_rates.get(sacks.len()).copied();
                let rates = drawn.unwrap_or_else(|| Rates::draw(&mut rng, position.settings.max_rate()));
                let trade = choose(View::new(self, seat), &rates)?;
                let sack = position.pieces.player(seat).sack.get();
                sacks.push(trade.is_legal(&sack, &rates).then(|| trade.apply(&sack)));
                if self.tape.is_some() {
                    taped.push(trade);
                }
            }
        });
        with_position!(A, self, mut (position, ..) => position.rng = rng);
        if self.tape.is_none() && sacks.iter().flatten().all(NarrowSack::holds) {
            with_position!(A, self, mut (position, map, _) => position.play_trades(&sacks, map, None));
        } else {
            self.trade_on_tape_or_widely(&sacks, &taped);
        }
        self.drawn_rates.clear();
        Ok(())
    }

    #[cold]
    fn trade_on_tape_or_widely(&mut self, sacks: &[Option<Sack>], trades: &[Trade]) {
        if !sacks.iter().flatten().all(NarrowSack::holds) {
            self.widen();
        }
        with_position!(Either, self, mut (position, map, mut tape) => {
            tape.iter_mut().for_each(|tape| trades.iter().for_each(|trade| tape_trade(tape, trade)));
            position.play_trades(sacks, map, tape);
        });
    }

    /// Fills `drawn_rates`, if there are offers and that has not been done.
    pub(super) fn draw_rates_ahead(&mut self) {
        if self.phase() != Phase::Trade || !self.drawn_rates.is_empty() {
            return;
        }
        let mut rates = std::mem::take(&mut self.drawn_rates);
        with_position!(Either, self, mut (position, _, mut tape) => {
            let max_rate = position.settings.max_rate();
            for _ in position.pieces.traders {
                let drawn = Rates::draw(&mut position.rng, max_rate);
                rates.push(taped_rates(tape.as_deref_mut(), drawn, max_rate));
            }
        });
        self.drawn_rates = rates;
    }

    /// The rates of a player that has an offer.
    #[inline(never)]
    pub(super) fn rates_for(&self, player: usize) -> Rates {
        with_position!(Either, self, position => {
            let earlier = position.pieces.traders.take_while(|&seat| seat < player).count();
            self.drawn_rates.get(earlier).copied().unwrap_or_else(|| {
                let (mut rng, max_rate) = (position.rng.clone(), position.settings.max_rate());
                (0..earlier).for_each(|_| _ = Rates::draw(&mut rng, max_rate));
                Rates::draw(&mut rng, max_rate)
            })
        })
    }

    /// The standing offers, in the order of the seats.
    pub fn offers(&self) -> impl Iterator<Item = Offer> {
        let offer = |player| Some(Offer { player, rates: self.view(player).rates()? });
        (0..self.players()).filter_map(offer)
    }

    /// In the trade phase, the first seat with an offer.
    #[inline(always)]
    pub(crate) fn first_trader(&self) -> Option<usize> {
        with_position!(Either, self, position => { position.pieces.traders }.next())
    }

    #[inline(always)]
    pub(super) fn expect(&self, phase: Phase) -> Result<()> {
        #[cold]
        fn refusal(phase: Phase) -> crate::Error {
            match phase {
                Phase::Move => invalid!("there are no offers: the game waits for moves"),
                Phase::Trade => invalid!("the game waits for answers to its offers"),
                Phase::Over => invalid!("the game is over"),
            }
        }
        if self.phase() == phase { Ok(()) } else { Err(refusal(self.phase())) }
    }

    /// A player's place. Before the end, those who still play count as survivors.
    #[inline]
    pub fn rank(&self, player: usize) -> usize {
        with_position!(Either, self, position => position.rank(player))
    }

    pub fn ranks(&self) -> Vec<usize> {
        (0..self.players()).map(|player| self.rank(player)).collect()
    }

    #[inline(always)]
    pub fn phase(&self) -> Phase {
        with_position!(Either, self, position => position.phase)
    }

    #[inline(always)]
    pub fn players(&self) -> usize {
        self.view(0).players()
    }

    /// The player's cell, or `None` once the player is out.
    #[inline(always)]
    pub fn position(&self, player: usize) -> Option<Cell> {
        self.view(player).position(player)
    }

    #[inline(always)]
    pub fn sack(&self, player: usize) -> Sack {
        self.view(player).sack()
    }

    #[inline(always)]
    pub fn status(&self, player: usize) -> Status {
        self.view(player).status(player)
    }

    #[inline(always)]
    pub fn exit_turn(&self, player: usize) -> Option<u32> {
        let profile = self.view(player).profile(player);
        (!profile.is_playing()).then_some(profile.exit_turn)
    }

    #[inline(always)]
    pub fn leprechauns(&self) -> impl ExactSizeIterator<Item = Cell> + Clone {
        self.view(0).leprechauns()
    }

    /// The player's legal moves. There are none outside the move phase, or for a player who is out.
    #[inline(always)]
    pub fn legal_moves(&self, player: usize) -> Moves {
        self.view(player).legal_moves()
    }
}
