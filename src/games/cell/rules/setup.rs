//! How a game starts: from a fresh deal, or from a set position.

use std::sync::Arc;

use super::pieces::Profile;
use super::position::{Origin, Position};
use super::replay::{Tape, taped_cell};
use super::sacks::NarrowSack;
use super::storage::{Either, Flat, Storage, with_position};
use super::{Game, MOST_PLAYERS, Phase, Rates, Settings};
use crate::core::error::{Result, ensure, invalid, within};
use crate::core::rng::{Rng, Stream};
use crate::games::cell::{Cell, Map, Place, Sack};
use crate::{Number, Numbers, Rules};

#[derive(Clone, Debug)]
pub enum Placement {
    Random(i64),
    At(Vec<Cell>),
}

impl Placement {
    pub fn count(&self) -> i64 {
        match self {
            Self::Random(count) => *count,
            Self::At(cells) => cells.len() as i64,
        }
    }
}

/// A start that nobody has checked yet.
#[derive(Clone, Debug)]
pub struct Setup {
    pub players: Placement,
    pub leprechauns: Placement,
    pub sacks: Option<Vec<Sack>>,
    /// The settings' own number of leprechauns is ignored.
    pub settings: Settings,
}

impl Game {
    pub fn from_setup(map: Arc<Map>, setup: &Setup, seed: u64) -> Result<Self> {
        let settings =
            setup.settings.with("leprechauns", Number::Whole(setup.leprechauns.count()))?;
        let players = within("players", setup.players.count(), 1..=MOST_PLAYERS as i64)? as usize;
        let mut game = Self::empty(map, settings, players, setup.sacks.iter().flatten(), seed)?;
        if let Placement::At(cells) = &setup.leprechauns {
            game.admit_leprechauns(cells)?;
        }
        let sacks =
            setup.sacks.clone().unwrap_or_else(|| vec![Sack::filled(settings.marbles()); players]);
        ensure!(
            sacks.len() == players,
            "sacks: expected one for each of {players} players, found {}",
            sacks.len()
        );
        for (seat, sack) in sacks.into_iter().enumerate() {
            let cell = match &setup.players {
                Placement::At(cells) => cells[seat],
                Placement::Random(_) => {
                    with_position!(Either, &mut game, mut (position, map, _) => {
                        position.draw_start(map, None).cell()
                    })
                }
            };
            game.admit_player(Profile::new(cell), sack)?;
        }
        game.check_nobody_is_on_a_leprechaun()?;
        with_position!(Either, &mut game, mut (position, map, _) => position.finish_deal(map, None));
        Ok(game)
    }

    /// Makes a game with nothing on the board, and with room for these sacks, which are still
    /// unchecked.
    pub(super) fn empty<'a>(
        map: Arc<Map>,
        settings: Settings,
        players: usize,
        sacks: impl IntoIterator<Item = &'a Sack>,
        seed: u64,
    ) -> Result<Self> {
        settings.check_fit(&map, players)?;
        let mut game = Self::blank(map);
        let is_small = |sack: &Sack| sack.checked().is_ok_and(|sack| NarrowSack::holds(&sack));
        game.is_flat = Flat::fits(&game.map, settings, players) && sacks.into_iter().all(is_small);
        game.clear(settings, players, seed);
        Ok(game)
    }

    #[inline(always)]
    fn clear(&mut self, settings: Settings, players: usize, seed: u64) {
        self.drawn_rates.clear();
        self.tape.iter_mut().for_each(|tape| tape.rewind());
        with_position!(Either, self, mut (position, map, _) => {
            (position.settings, position.turn) = (settings, 0);
            position.rng = Rng::new(seed, Stream::Rules);
            position.pieces.clear(map, players, settings.leprechauns());
        });
    }

    /// Starts a new game in place.
    #[inline(always)]
    pub(super) fn deal_afresh(&mut self, settings: Settings, players: usize, seed: u64) {
        self.is_flat = Flat::fits(&self.map, settings, players);
        self.clear(settings, players, seed);
        with_position!(Either, self, mut (position, map, mut tape) => {
            for _ in 0..players {
                let cell = position.draw_start(map, tape.as_deref_mut());
                position.pieces.add_player(map, Profile::new(cell), &Sack::filled(settings.marbles()));
            }
            position.finish_deal(map, tape);
        });
    }

    pub(super) fn admit_leprechauns(&mut self, cells: &[Cell]) -> Result<()> {
        with_position!(Either, self, mut (position, map, _) => {
            let pieces = &mut position.pieces;
            pieces.clear_leprechauns(map, cells.len());
            for (index, &cell) in cells.iter().enumerate() {
                ensure!(map.color(cell).is_some(), "leprechaun {index}: {cell} is off the board");
                ensure!(
                    !pieces.has_leprechaun(map, Place::of(cell)),
                    "leprechaun {index}: {cell} already holds a leprechaun"
                );
                pieces.add_leprechaun(map, Place::of(cell));
            }
        });
        Ok(())
    }

    pub(super) fn admit_player(&mut self, profile: Profile, sack: Sack) -> Result<()> {
        let (seat, cell) = (self.players(), profile.place);
        ensure!(self.map.color(cell).is_some(), "player {seat}: {cell} is off the board");
        sack.checked().map_err(|error| error.at(format!("the sack of player {seat}")))?;
        with_position!(Either, self, mut (position, map, _) => {
            position.pieces.add_player(map, profile.convert(), &sack)
        });
        Ok(())
    }

    pub(super) fn check_nobody_is_on_a_leprechaun(&self) -> Result<()> {
        for (seat, cell) in
            (0..self.players()).filter_map(|seat| Some((seat, self.position(seat)?)))
        {
            ensure!(
                !self.view(seat).has_leprechaun(cell),
                "{cell} holds both player {seat} and a leprechaun"
            );
        }
        Ok(())
    }

    /// Moves the leprechauns between two turns. Their number may change too.
    pub fn set_leprechauns(&mut self, cells: &[Cell]) -> Result<()> {
        self.expect(Phase::Move)?;
        ensure!(self.tape.is_none(), "chance cannot be fixed in a recorded game");
        let mut changed = self.clone();
        let settings = self.settings().with("leprechauns", Number::Whole(cells.len() as i64))?;
        settings.check_fit(&self.map, self.players())?;
        if !Flat::fits(&self.map, settings, self.players()) {
            changed.widen();
        }
        with_position!(Either, &mut changed, mut (position, ..) => position.settings = settings);
        changed.admit_leprechauns(cells)?;
        changed.check_nobody_is_on_a_leprechaun()?;
        *self = changed;
        Ok(())
    }

    /// Replaces the rates of a standing offer.
    pub fn set_rates(&mut self, player: usize, rates: [f64; 6]) -> Result<()> {
        let rates = Rates::new(rates, self.settings().max_rate())?;
        ensure!(self.tape.is_none(), "chance cannot be fixed in a recorded game");
        let place = self.offers().position(|offer| offer.player == player);
        let place = place.ok_or_else(|| invalid!("player {player} has no offer"))?;
        self.draw_rates_ahead();
        self.drawn_rates[place] = rates;
        Ok(())
    }
}

impl<S: Storage> Position<S> {
    /// A cell for a player to start on.
    #[inline(always)]
    fn draw_start(&mut self, map: &Map, tape: Option<&mut Tape>) -> S::Place {
        loop {
            let cell = self.rng.pick(map.cells());
            if !self.pieces.has_leprechaun(map, Place::of(cell)) {
                return Place::of(taped_cell(tape, map, cell, |_| true));
            }
        }
    }

    /// Scatters the leprechauns that are missing, and begins the first turn.
    #[inline(always)]
    fn finish_deal(&mut self, map: &Map, mut tape: Option<&mut Tape>) {
        while self.pieces.leprechaun_count() < self.settings.leprechauns() {
            let cell = self.draw_free_cell(map, tape.as_deref_mut());
            self.pieces.add_leprechaun(map, cell);
        }
        self.origin = Origin::Deal;
        self.begin_turn();
    }
}
