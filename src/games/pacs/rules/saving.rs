//! PACS as shared code meets it: dealt, copied and saved. Saved bytes pass the checks of a set position.

use std::sync::Arc;

use super::game::{Go, State};
use super::players::Player;
use super::replay::Tape;
use crate::core::error::{Result, ensure, invalid};
use crate::core::rng::{Rng, Stream};
use crate::core::snapshot;
use crate::games::pacs::{Element, Event, Game, Hearing, Maze, PlayerId, Role, Settings, View};
use crate::{Extent, Rules};

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Saved {
    state: State,
    order: Vec<PlayerId>,
    rng: Rng,
    tape: Option<Box<Tape>>,
    /// The events as JSON, since the compact format cannot read tagged values.
    events: String,
}

impl Rules for Game {
    const NAME: &str = "pacs";
    type Board = Maze;
    type Settings = Settings;
    type Saved = Saved;
    type View<'a> = View<'a>;
    type Event = Event;

    fn new(maze: Arc<Maze>, settings: Settings, sides: usize, seed: u64) -> Result<Self> {
        let mut game = Self::blank(maze, settings)?;
        game.deal(settings, sides, seed);
        Ok(game)
    }

    fn deal(&mut self, settings: Settings, _: usize, seed: u64) {
        self.settings = settings;
        self.deal_afresh(seed);
    }

    fn board(&self) -> &Arc<Maze> {
        &self.maze
    }

    fn board_mut(&mut self) -> &mut Arc<Maze> {
        &mut self.maze
    }

    fn settings(&self) -> Settings {
        self.settings
    }

    fn sides(&self) -> usize {
        2
    }

    fn extent(&self) -> Extent {
        self.view(0).extent()
    }

    fn turn(&self) -> u32 {
        self.state.turn
    }

    fn is_over(&self) -> bool {
        self.state.go.is_none()
    }

    fn view(&self, player: usize) -> View<'_> {
        self.view_of(PlayerId(player as u8))
    }

    #[inline(always)]
    fn events(&self, report: impl FnMut(Event)) {
        self.events.iter().copied().for_each(report);
    }

    /// How a player came to its cell is no part of the position.
    fn key(&self) -> Result<Vec<u8>> {
        let mut state = self.state.clone();
        state
            .players
            .iter_mut()
            .for_each(|player| (player.heading, player.newborn) = (None, false));
        let Settings { max_turns, ghosts, max_ghosts, radius, hearing, .. } = self.settings;
        let Settings { apple_rate, bonus_rate, ghost_rate, .. } = self.settings;
        let Settings { apple_points, bonus_points, kill_points, .. } = self.settings;
        let (rates, points) =
            ([apple_rate, bonus_rate, ghost_rate], [apple_points, bonus_points, kill_points]);
        let numbers = (max_turns, ghosts, max_ghosts, rates, points, radius);
        let position = (self.maze.width(), self.maze.grid(), numbers, state);
        // Keys of games with the standard rules are the same in every release.
        match hearing {
            Hearing::All => snapshot::key(&position),
            Hearing::Team => snapshot::key(&(position, hearing)),
        }
    }

    fn reseed(&mut self, seed: u64) {
        self.rng = Rng::new(seed, Stream::Imagination);
        // A tape already holds this turn's order.
        if self.tape.is_none() {
            self.rng.shuffle(&mut self.order);
        }
    }

    fn save(&self) -> Saved {
        Saved {
            state: self.state.clone(),
            order: self.order.clone(),
            rng: self.rng.clone(),
            tape: self.tape.clone(),
            events: serde_json::json!(self.events).to_string(),
        }
    }

    /// Builds the position again, piece by piece.
    fn restore(
        maze: Arc<Maze>,
        settings: Settings,
        Saved { state, order, rng, tape, events }: Saved,
    ) -> Result<Self> {
        let mut game = Self::blank(maze, settings)?;
        state.check_shape(&game.maze, &settings)?;
        game.clear(0);
        for (id, &player) in game.ids().zip(&state.players) {
            if player.present || id.role() != Role::Ghost {
                game.place_player(id, player.spot)?;
                game.give_load(id, player.load.into())?;
                *game.player_mut(id) = Player { present: true, ..player };
            }
        }
        for (element, layer) in Element::ALL.into_iter().zip(&state.elements) {
            layer.iter().try_for_each(|spot| game.place_element(element, spot))?;
        }
        let is_known = |id: PlayerId| id.index() < state.players.len();
        let can_go = |go: Go| {
            is_known(go.player)
                && game.player(go.player).present
                && (1..=6).contains(&go.moves_left)
        };
        let is_over = i64::from(state.turn) == settings.max_turns;
        ensure!(
            order.iter().copied().all(is_known)
                && state.go.map_or(is_over, |go| !is_over && can_go(go)),
            "the saved game breaks the rules"
        );
        game.state.go = state.go.map(|go| Go { legal: game.find_actions(go.player), ..go });
        (game.state.turn, game.state.score, game.rng) = (state.turn, state.score, rng);
        game.order.extend(order);
        game.tape = tape;
        game.events = serde_json::from_str(&events)
            .map_err(|_| invalid!("the saved game has unknown events"))?;
        Ok(game)
    }
}

impl State {
    /// Checks just enough that a view of the saved game is safe to read.
    pub(crate) fn check_shape(&self, maze: &Maze, settings: &Settings) -> Result<()> {
        let fits = self.players.len() == settings.players()
            && self.players.iter().all(|player| maze.contains(player.spot))
            && self.elements.iter().all(|layer| {
                layer.rows.len() == maze.height() && layer.iter().all(|spot| maze.contains(spot))
            })
            && i64::from(self.turn) <= settings.max_turns
            && self.score.iter().all(|points| (0..1 << 60).contains(points));
        ensure!(fits, "the saved game does not fit its maze and settings");
        Ok(())
    }
}
