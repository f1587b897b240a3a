//! CELL as shared code meets it: dealt, copied and saved. Saved bytes pass the checks of a set position.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::pieces::{Profile, Visit};
use super::position::Origin;
use super::replay::Tape;
use super::storage::{Either, with_position};
use super::{Collision, Event, Game, Offer, Phase, Rates, Settings, View};
use crate::core::error::{Result, ensure};
use crate::core::rng::{Rng, Stream};
use crate::core::snapshot;
use crate::games::cell::{Cell, Map, NOWHERE, Sack};
use crate::{Extent, Rules};

#[derive(Serialize, Deserialize)]
pub struct Saved {
    phase: Phase,
    turn: u32,
    pub(super) players: Vec<(Sack, Profile)>,
    leprechauns: Vec<Cell>,
    offers: Vec<Offer>,
    rng: Rng,
    tape: Option<Box<Tape>>,
    /// This field and the next give the events.
    origin: Origin,
    visits: Vec<Option<Visit>>,
}

impl Saved {
    pub(super) fn swap_seats(&mut self, one: usize, other: usize) {
        self.players.swap(one, other);
        self.visits.swap(one, other);
        for offer in self.offers.iter_mut().filter(|offer| [one, other].contains(&offer.player)) {
            offer.player = one + other - offer.player;
        }
        self.offers.sort_by_key(|offer| offer.player);
    }
}

impl Rules for Game {
    const NAME: &str = "cell";
    type Board = Map;
    type Settings = Settings;
    type Saved = Saved;
    type View<'a> = View<'a>;
    type Event = Event;

    fn new(map: Arc<Map>, settings: Settings, players: usize, seed: u64) -> Result<Self> {
        let mut game = Self::empty(map, settings, players, [], seed)?;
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

    #[inline(always)]
    fn settings(&self) -> Settings {
        self.view(0).settings()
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
            pieces: self.settings().leprechauns(),
        }
    }

    #[inline(always)]
    fn turn(&self) -> u32 {
        self.view(0).turn()
    }

    #[inline(always)]
    fn is_over(&self) -> bool {
        self.phase() == Phase::Over
    }

    #[inline(always)]
    fn view(&self, player: usize) -> View<'_> {
        View::new(self, player)
    }

    #[inline(always)]
    fn events(&self, report: impl FnMut(Event)) {
        with_position!(Either, self, position => position.events(&self.map, report));
    }

    /// Reseeds the RNG. Standing offers keep their rates.
    fn reseed(&mut self, seed: u64) {
        self.draw_rates_ahead();
        let rng = Rng::new(seed, Stream::Imagination);
        with_position!(Either, self, mut (position, ..) => position.rng = rng);
    }

    fn key(&self) -> Result<Vec<u8>> {
        let mut leprechauns: Vec<_> = self.leprechauns().collect();
        leprechauns.sort_by_key(|cell| (cell.row, cell.col));
        let players: Vec<_> = self
            .each_player()
            .map(|(sack, player)| {
                let place = if player.is_playing() { player.place } else { NOWHERE };
                (place, sack, player.status, player.exit_turn)
            })
            .collect();
        let offers: Vec<_> = self.offers().collect();
        let settings = self.settings();
        let numbers = (settings.marbles() as u32, settings.leprechauns(), settings.max_turns());
        let position = (self.map.grid(), numbers, self.turn(), players, leprechauns, offers);
        // Keys of games with the standard rules are the same in every release.
        match settings.has_standard_rules() {
            true => snapshot::key(&position),
            false => snapshot::key(&(position, settings)),
        }
    }

    fn save(&self) -> Saved {
        let mut game = self.clone();
        game.draw_rates_ahead();
        // While offers stand, the board shows the visits, and what they gain is not yet known.
        let has_ended = game.phase() != Phase::Trade;
        Saved {
            phase: game.phase(),
            turn: game.turn(),
            players: game.each_player().collect(),
            leprechauns: game.leprechauns().collect(),
            offers: game.offers().collect(),
            rng: with_position!(Either, &game, position => position.rng.clone()),
            origin: with_position!(Either, &game, position => position.origin),
            visits: with_position!(Either, &game, position => {
                (0..game.players()).map(|seat| position.pieces.visit(seat).filter(|_| has_ended)).collect()
            }),
            tape: game.tape,
        }
    }

    fn restore(map: Arc<Map>, settings: Settings, saved: Saved) -> Result<Self> {
        let Saved { phase, turn, players, leprechauns, offers, rng, tape, origin, visits } = saved;
        ensure!(
            leprechauns.len() == settings.leprechauns(),
            "the saved game has the wrong number of leprechauns"
        );
        let sacks = players.iter().map(|(sack, _)| sack);
        let mut game = Self::empty(map, settings, players.len(), sacks, 0)?;
        game.admit_leprechauns(&leprechauns)?;
        players.into_iter().try_for_each(|(sack, profile)| game.admit_player(profile, sack))?;
        if phase != Phase::Trade {
            game.check_nobody_is_on_a_leprechaun()?;
        }
        for offer in &offers {
            Rates::new(*offer.rates.get(), settings.max_rate())?;
        }
        let offered = offers.iter().map(|offer| offer.player);
        let consistent = with_position!(Either, &mut game, mut (position, ..) => {
            (position.turn, position.phase, position.rng) = (turn, phase, rng);
            position.pieces.find_traders();
            if settings.collision() == Collision::Lottery {
                let winner = |tied: &[usize]| offered.clone().find(|seat| tied.contains(seat));
                position.pieces.settle_ties(|tied| winner(tied).unwrap_or(tied[0]));
            }
            offered.eq(position.pieces.traders) && match phase {
                Phase::Trade => !offers.is_empty() && turn < settings.max_turns(),
                _ => turn <= settings.max_turns() && {
                    position.begin_turn();
                    position.phase == phase
                },
            }
        });
        ensure!(consistent, "the saved game breaks the rules");
        with_position!(Either, &mut game, mut (position, ..) => {
            position.origin = origin;
            for (seat, visit) in (0..position.pieces.player_count()).zip(visits).filter(|_| phase != Phase::Trade) {
                position.pieces.recall(seat, visit);
            }
        });
        (game.drawn_rates, game.tape) = (offers.iter().map(|offer| offer.rates).collect(), tape);
        Ok(game)
    }
}

impl Game {
    fn each_player(&self) -> impl Iterator<Item = (Sack, Profile)> {
        (0..self.players()).map(|seat| (self.sack(seat), self.view(seat).profile(seat)))
    }
}
