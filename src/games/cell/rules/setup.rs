//! How a game starts: from a fresh deal, or from a set position.

use std::sync::Arc;

use super::pieces::{Pieces, Player};
use super::settings::MOST_PLAYERS;
use super::{Game, Phase, Rates, Settings};
use crate::core::chance::{Chance, Stream};
use crate::core::error::{Result, ensure, within};
use crate::games::cell::{Cell, Map, Sack};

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
    pub marbles: i64,
    pub max_turns: i64,
}

impl Game {
    pub fn from_setup(map: Arc<Map>, setup: &Setup, seed: u64) -> Result<Self> {
        let settings = Settings::new(setup.marbles, setup.leprechauns.count(), setup.max_turns)?;
        let players = within("players", setup.players.count(), 1..=MOST_PLAYERS as i64)? as usize;
        let mut game = Self::empty(map, settings, players, seed)?;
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
            let cell = if let Placement::At(cells) = &setup.players {
                cells[seat]
            } else {
                game.draw_starting_cell()
            };
            game.admit_player(Player::new(cell, sack))?;
        }
        game.check_nobody_is_on_a_leprechaun()?;
        game.scatter_leprechauns();
        game.begin_turn();
        Ok(game)
    }

    /// Nothing is on the board yet.
    pub(super) fn empty(
        map: Arc<Map>,
        settings: Settings,
        players: usize,
        seed: u64,
    ) -> Result<Self> {
        settings.check_fit(&map, players)?;
        let (pieces, offers, events) = (Pieces::default(), Vec::new(), Vec::new());
        let chance = Chance::new(seed, Stream::Rules);
        let mut game = Self {
            map,
            settings,
            phase: Phase::Over,
            turn: 0,
            pieces,
            offers,
            events,
            chance,
            tape: None,
        };
        game.pieces.clear(&game.map, players, settings.leprechauns());
        Ok(game)
    }

    /// Starts a new game in place. It makes all the room that the game will need.
    #[inline(always)]
    pub(super) fn deal_afresh(&mut self, settings: Settings, players: usize, seed: u64) {
        (self.settings, self.turn, self.chance) = (settings, 0, Chance::new(seed, Stream::Rules));
        self.tape.iter_mut().for_each(|tape| tape.rewind());
        self.offers.clear();
        self.offers.reserve_exact(players.min(settings.leprechauns()));
        self.events.clear();
        self.events.reserve_exact(2 * players);
        self.pieces.clear(&self.map, players, settings.leprechauns());
        for _ in 0..players {
            let cell = self.draw_starting_cell();
            self.pieces.add_player(&self.map, Player::new(cell, Sack::filled(settings.marbles())));
        }
        self.scatter_leprechauns();
        self.begin_turn();
    }

    #[inline(always)]
    fn draw_starting_cell(&mut self) -> Cell {
        loop {
            let cell = self.chance.pick(self.map.cells());
            if !self.pieces.has_leprechaun(&self.map, cell) {
                return self.taped_cell(cell, |_, _| true);
            }
        }
    }

    #[inline(always)]
    fn scatter_leprechauns(&mut self) {
        while self.leprechauns().len() < self.settings.leprechauns() {
            let cell = self.draw_free_cell();
            self.pieces.add_leprechaun(&self.map, cell);
        }
    }

    pub(super) fn admit_leprechauns(&mut self, cells: &[Cell]) -> Result<()> {
        self.pieces.clear_leprechauns(&self.map, cells.len());
        for (index, &cell) in cells.iter().enumerate() {
            ensure!(self.map.color(cell).is_some(), "leprechaun {index}: {cell} is off the board");
            ensure!(
                !self.pieces.has_leprechaun(&self.map, cell),
                "leprechaun {index}: {cell} already holds a leprechaun"
            );
            self.pieces.add_leprechaun(&self.map, cell);
        }
        Ok(())
    }

    pub(super) fn admit_player(&mut self, player: Player) -> Result<()> {
        let seat = self.players();
        ensure!(
            self.map.color(player.cell).is_some(),
            "player {seat}: {} is off the board",
            player.cell
        );
        player.sack.checked().map_err(|error| error.at(format!("the sack of player {seat}")))?;
        self.pieces.add_player(&self.map, player);
        Ok(())
    }

    pub(super) fn check_nobody_is_on_a_leprechaun(&self) -> Result<()> {
        for (seat, cell) in
            (0..self.players()).filter_map(|seat| Some((seat, self.position(seat)?)))
        {
            ensure!(
                !self.pieces.has_leprechaun(&self.map, cell),
                "{cell} holds both player {seat} and a leprechaun"
            );
        }
        Ok(())
    }

    /// Moves the leprechauns between two turns. Their number may change too.
    pub fn set_leprechauns(&mut self, cells: &[Cell]) -> Result<()> {
        self.expect(Phase::Move)?;
        ensure!(self.tape.is_none(), "chance cannot be fixed in a recorded game");
        let (mut changed, old) = (self.clone(), self.settings);
        changed.settings =
            Settings::new(old.marbles(), cells.len() as i64, old.max_turns().into())?;
        changed.settings.check_fit(&self.map, self.players())?;
        changed.admit_leprechauns(cells)?;
        changed.check_nobody_is_on_a_leprechaun()?;
        *self = changed;
        Ok(())
    }

    /// Replaces the rates of a standing offer.
    pub fn set_rates(&mut self, player: usize, rates: Rates) -> Result<()> {
        ensure!(self.tape.is_none(), "chance cannot be fixed in a recorded game");
        let offer = self.offers.iter_mut().find(|offer| offer.player == player);
        ensure!(offer.map(|offer| offer.rates = rates).is_some(), "player {player} has no offer");
        Ok(())
    }
}
