//! The ways into a game: a fresh deal, a set position, or saved bytes. All pass the same checks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::census::Census;
use super::game::{Player, State};
use super::roster::Roster;
use super::{Cell, Game, Map, Phase, Sack};
use crate::chance::{Chance, Stream};
use crate::error::{Error, Result, ensure, within};
use crate::snapshot;

const MAX_PLAYERS: i64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(u32, u32, u32)")]
pub struct Settings {
    marbles: u32,
    leprechauns: u32,
    max_turns: u32,
}

impl Settings {
    pub fn new(marbles: i64, leprechauns: i64, max_turns: i64) -> Result<Self> {
        let most_cells = 3 * Map::MAX_SIDE as i64 * (Map::MAX_SIDE as i64 - 1);
        Ok(Self {
            marbles: within("marbles", marbles, 1..=1_000_000)? as u32,
            leprechauns: within("leprechauns", leprechauns, 0..=most_cells)? as u32,
            max_turns: within("max_turns", max_turns, 1..=10_000_000)? as u32,
        })
    }

    pub fn marbles(self) -> i64 {
        self.marbles.into()
    }

    pub fn leprechauns(self) -> usize {
        self.leprechauns as usize
    }

    pub fn max_turns(self) -> u32 {
        self.max_turns
    }

    /// What a winner holds of every colour.
    pub fn goal(self) -> i64 {
        4 * self.marbles()
    }

    pub(super) fn check_fit(self, map: &Map, players: usize) -> Result<()> {
        within("players", players as i64, 1..=MAX_PLAYERS)?;
        let (cells, leprechauns) = (map.cells().len(), self.leprechauns());
        let most = cells.saturating_sub(players);
        ensure!(
            leprechauns <= most,
            "leprechauns must be from 0 to {most} with {players} players on {cells} cells, to leave a cell to reappear on, not {leprechauns}"
        );
        Ok(())
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { marbles: 20, leprechauns: 5, max_turns: 100 }
    }
}

impl TryFrom<(u32, u32, u32)> for Settings {
    type Error = Error;

    fn try_from((marbles, leprechauns, max_turns): (u32, u32, u32)) -> Result<Self> {
        Self::new(marbles.into(), leprechauns.into(), max_turns.into())
    }
}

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
    pub fn new(map: Arc<Map>, players: usize, settings: Settings, seed: u64) -> Result<Self> {
        settings.check_fit(&map, players)?;
        let mut game = Self::blank(map, players, settings);
        game.deal(seed);
        Ok(game)
    }

    pub fn from_setup(map: Arc<Map>, setup: &Setup, seed: u64) -> Result<Self> {
        let settings = Settings::new(setup.marbles, setup.leprechauns.count(), setup.max_turns)?;
        let players = within("players", setup.players.count(), 1..=MAX_PLAYERS)? as usize;
        settings.check_fit(&map, players)?;
        let mut game = Self::blank(map, players, settings);
        game.clear(seed);
        if let Placement::At(cells) = &setup.leprechauns {
            game.place_leprechauns(cells)?;
        }
        match &setup.players {
            Placement::Random(_) => game.scatter_players(),
            Placement::At(cells) => game
                .state
                .players
                .iter_mut()
                .zip(cells)
                .for_each(|(player, &cell)| player.cell = cell),
        }
        if let Some(sacks) = &setup.sacks {
            ensure!(
                sacks.len() == players,
                "sacks: expected one for each of {players} players, found {}",
                sacks.len()
            );
            game.state.players.iter_mut().zip(sacks).for_each(|(player, &sack)| player.sack = sack);
        }
        game.admit_players()?;
        game.check_nobody_is_on_a_leprechaun()?;
        game.scatter_leprechauns();
        game.begin_turn();
        Ok(game)
    }

    /// Once dealt, it has all the memory that its games will need.
    fn blank(map: Arc<Map>, players: usize, settings: Settings) -> Self {
        let state = State {
            phase: Phase::Over,
            turn: 0,
            players: vec![Player::new(Cell::default(), Sack::default()); players],
            leprechauns: Vec::with_capacity(settings.leprechauns()),
            offers: Vec::with_capacity(settings.leprechauns().min(players)),
            chance: Chance::new(0, Stream::Rules),
            tape: None,
        };
        Self::around(map, settings, state)
    }

    /// Its census is still empty.
    fn around(map: Arc<Map>, settings: Settings, state: State) -> Self {
        let census = Census::new(state.players.len(), settings.leprechauns());
        Self { map, settings, state, census }
    }

    /// Starts a new game in place, without allocating.
    #[inline(always)]
    pub(super) fn deal(&mut self, seed: u64) {
        self.clear(seed);
        self.scatter_players();
        self.scatter_leprechauns();
        self.begin_turn();
    }

    #[inline(always)]
    fn clear(&mut self, seed: u64) {
        self.state.chance = Chance::new(seed, Stream::Rules);
        self.state.turn = 0;
        self.state.tape.iter_mut().for_each(|tape| tape.rewind());
        self.state
            .players
            .fill(Player::new(Cell::default(), Sack::filled(self.settings.marbles())));
        self.state.offers.clear();
        self.clear_leprechauns();
    }

    #[inline(always)]
    fn clear_leprechauns(&mut self) {
        self.state.leprechauns.clear();
        self.census.leprechauns.clear();
        self.census.haunted.clear();
        self.census.haunted.resize(self.map.grid().len().div_ceil(64), 0);
    }

    #[inline(always)]
    fn scatter_players(&mut self) {
        for seat in 0..self.players() {
            self.state.players[seat].cell = loop {
                let cell = self.state.chance.pick(self.map.cells());
                if !self.has_leprechaun(cell) {
                    break self.taped_cell(cell, |_, _| true);
                }
            };
            self.state.players[seat].look_round(&self.map);
            self.census.players.set(seat, self.state.players[seat].cell);
        }
    }

    #[inline(always)]
    fn scatter_leprechauns(&mut self) {
        while self.state.leprechauns.len() < self.settings.leprechauns() {
            let cell = self.draw_free_cell();
            self.add_leprechaun(cell);
        }
    }

    #[inline(always)]
    fn add_leprechaun(&mut self, cell: Cell) {
        self.toggle_leprechaun(cell);
        self.census.leprechauns.set(self.state.leprechauns.len(), cell);
        self.state.leprechauns.push(cell);
    }

    fn place_leprechauns(&mut self, cells: &[Cell]) -> Result<()> {
        self.census.leprechauns = Roster::new(cells.len());
        self.clear_leprechauns();
        for (index, &cell) in cells.iter().enumerate() {
            ensure!(self.map.color(cell).is_some(), "leprechaun {index}: {cell} is off the board");
            ensure!(
                !self.has_leprechaun(cell),
                "leprechaun {index}: {cell} already holds a leprechaun"
            );
            self.add_leprechaun(cell);
        }
        Ok(())
    }

    /// Checks players that come from outside, and enters them in the census.
    fn admit_players(&mut self) -> Result<()> {
        for (seat, player) in self.state.players.iter_mut().enumerate() {
            ensure!(
                self.map.color(player.cell).is_some(),
                "player {seat}: {} is off the board",
                player.cell
            );
            let sack = player.sack.checked();
            player.fill(sack.map_err(|error| error.at(format!("the sack of player {seat}")))?);
            self.census.players.set(seat, player.post());
            if player.is_playing() {
                player.look_round(&self.map);
                self.census.note_visit(seat, self.map.index(player.cell));
            }
        }
        Ok(())
    }

    fn check_nobody_is_on_a_leprechaun(&self) -> Result<()> {
        for (seat, player) in self.state.players.iter().enumerate() {
            let cell = player.cell;
            ensure!(
                !player.is_playing() || !self.has_leprechaun(cell),
                "{cell} holds both player {seat} and a leprechaun"
            );
        }
        Ok(())
    }

    /// Moves the leprechauns between two turns. Their number may change too.
    pub fn set_leprechauns(&mut self, cells: &[Cell]) -> Result<()> {
        self.expect(Phase::Move)?;
        ensure!(self.state.tape.is_none(), "chance cannot be fixed in a recorded game");
        let mut changed = self.clone();
        changed.settings.leprechauns = cells.len().try_into().unwrap_or(u32::MAX);
        changed.settings.check_fit(&self.map, self.players())?;
        changed.place_leprechauns(cells)?;
        changed.check_nobody_is_on_a_leprechaun()?;
        *self = changed;
        Ok(())
    }

    /// Draws a different future from here on. Standing offers stay.
    pub fn reseed(&mut self, seed: u64) {
        self.state.chance = Chance::new(seed, Stream::Imagination);
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        snapshot::save(&(&self.map, self.settings, &self.state))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (map, settings, state) = snapshot::load(bytes)?;
        Self::restore(map, settings, state)
    }

    pub(super) fn restore(map: Arc<Map>, settings: Settings, state: State) -> Result<Self> {
        settings.check_fit(&map, state.players.len())?;
        let (phase, leprechauns) = (state.phase, state.leprechauns.clone());
        ensure!(
            leprechauns.len() == settings.leprechauns(),
            "the saved game has the wrong number of leprechauns"
        );
        let mut game = Self::around(map, settings, state);
        game.place_leprechauns(&leprechauns)?;
        game.admit_players()?;

        let offered = game.offers().iter().map(|offer| offer.player);
        let consistent = if phase == Phase::Trade {
            let traders = game.census.visitors().filter(|&seat| game.is_alone(seat));
            !game.offers().is_empty() && offered.eq(traders) && game.turn() < settings.max_turns
        } else {
            game.check_nobody_is_on_a_leprechaun()?;
            game.turn() <= settings.max_turns && offered.len() == 0 && {
                game.begin_turn();
                game.phase() == phase
            }
        };
        ensure!(consistent, "the saved game breaks the rules");
        Ok(game)
    }
}
