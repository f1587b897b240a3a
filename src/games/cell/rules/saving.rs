//! CELL as shared code meets it: dealt, copied and saved. Saved bytes pass the checks of a set position.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::pieces::Player;
use super::{Event, Game, Offer, Phase, Settings, View};
use crate::core::chance::{Chance, Stream};
use crate::core::error::{Result, ensure};
use crate::core::snapshot;
use crate::games::cell::{Cell, Map};
use crate::replay::Tape;
use crate::{Extent, Rules};

#[derive(Serialize, Deserialize)]
pub struct Saved {
    phase: Phase,
    turn: u32,
    players: Vec<Player>,
    leprechauns: Vec<Cell>,
    offers: Vec<Offer>,
    chance: Chance,
    tape: Option<Box<Tape>>,
}

impl Rules for Game {
    const NAME: &str = "cell";
    type Board = Map;
    type Settings = Settings;
    type Saved = Saved;
    type View<'a> = View<'a>;
    type Event = Event;

    fn new(map: Arc<Map>, settings: Settings, players: usize, seed: u64) -> Result<Self> {
        let mut game = Self::empty(map, settings, players, seed)?;
        game.deal(settings, players, seed);
        Ok(game)
    }

    #[inline(always)]
    fn deal(&mut self, settings: Settings, players: usize, seed: u64) {
        self.deal_afresh(settings, players, seed);
    }

    fn board(&self) -> &Arc<Map> {
        &self.map
    }

    fn board_mut(&mut self) -> &mut Arc<Map> {
        &mut self.map
    }

    fn settings(&self) -> Settings {
        self.settings
    }

    fn sides(&self) -> usize {
        self.players()
    }

    fn extent(&self) -> Extent {
        let width = self.map.width();
        Extent {
            height: width,
            width,
            players: self.players(),
            pieces: self.settings.leprechauns(),
        }
    }

    fn turn(&self) -> u32 {
        self.turn
    }

    fn is_over(&self) -> bool {
        self.phase == Phase::Over
    }

    fn view(&self, player: usize) -> View<'_> {
        View::new(self, player)
    }

    fn events(&self) -> &[Event] {
        &self.events
    }

    /// Standing offers stay.
    fn reseed(&mut self, seed: u64) {
        self.chance = Chance::new(seed, Stream::Imagination);
    }

    fn key(&self) -> Result<Vec<u8>> {
        let mut leprechauns = self.leprechauns().to_vec();
        leprechauns.sort_by_key(|cell| (cell.row, cell.col));
        let players = self.pieces.players().iter();
        let players: Vec<_> = players
            .map(|player| (player.cell_or_nowhere(), player.sack, player.status, player.exit_turn))
            .collect();
        snapshot::save(&(
            self.map.grid(),
            self.settings,
            self.turn,
            players,
            leprechauns,
            &self.offers,
        ))
    }

    fn save(&self) -> Saved {
        Saved {
            phase: self.phase,
            turn: self.turn,
            players: self.pieces.players().into(),
            leprechauns: self.leprechauns().into(),
            offers: self.offers.clone(),
            chance: self.chance.clone(),
            tape: self.tape.clone(),
        }
    }

    fn restore(map: Arc<Map>, settings: Settings, saved: Saved) -> Result<Self> {
        let Saved { phase, turn, players, leprechauns, offers, chance, tape } = saved;
        ensure!(
            leprechauns.len() == settings.leprechauns(),
            "the saved game has the wrong number of leprechauns"
        );
        let mut game = Self {
            phase,
            turn,
            offers,
            chance,
            tape,
            ..Self::empty(map, settings, players.len(), 0)?
        };
        game.admit_leprechauns(&leprechauns)?;
        players.into_iter().try_for_each(|player| game.admit_player(player))?;

        let offered = game.offers.iter().map(|offer| offer.player);
        let consistent = if phase == Phase::Trade {
            let traders = game.pieces.visitors().filter(|&seat| game.pieces.is_alone(seat));
            !game.offers.is_empty() && offered.eq(traders) && turn < settings.max_turns()
        } else {
            game.check_nobody_is_on_a_leprechaun()?;
            turn <= settings.max_turns() && offered.len() == 0 && {
                game.begin_turn();
                game.phase == phase
            }
        };
        ensure!(consistent, "the saved game breaks the rules");
        Ok(game)
    }
}
