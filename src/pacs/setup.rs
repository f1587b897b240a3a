//! The ways into a game: a fresh deal, a set position, or saved bytes. All pass the same checks.

use std::sync::Arc;

use super::game::{Go, State};
use super::players::Player;
use super::{Element, Game, Maze, PlayerId, Role, Settings, Spot, Team};
use crate::chance::{Chance, Stream};
use crate::error::{Result, ensure, within};
use crate::replay::Tape;
use crate::snapshot;

/// The most events of one step: a kill by a ghost, seven apples, a mine, and the births.
const MOST_EVENTS: usize = 16;

/// A position that nobody has checked yet, as it stands after the births of the first turn.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// Those left out start at home. A team with a ghost here has no others.
    pub players: Vec<(PlayerId, Spot)>,
    pub loads: Vec<(PlayerId, i64)>,
    pub elements: Vec<(Element, Spot)>,
    /// Who acts first. The rest follow at random.
    pub order: Vec<PlayerId>,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Saved {
    state: State,
    order: Vec<PlayerId>,
    chance: Chance,
    tape: Option<Box<Tape>>,
}

impl Game {
    pub fn new(maze: Arc<Maze>, settings: Settings, seed: u64) -> Result<Self> {
        let mut game = Self::blank(maze, settings)?;
        game.deal(seed);
        Ok(game)
    }

    pub fn from_setup(
        maze: Arc<Maze>,
        settings: Settings,
        setup: &Setup,
        seed: u64,
    ) -> Result<Self> {
        let mut game = Self::blank(maze, settings)?;
        game.clear(seed);
        for &(id, spot) in &setup.players {
            game.place_player(id, spot)?;
        }
        game.fill_teams();
        for &(id, load) in &setup.loads {
            game.give_load(id, load)?;
        }
        for &(element, spot) in &setup.elements {
            game.place_element(element, spot)?;
        }
        game.draw_order();
        for (index, &id) in setup.order.iter().enumerate().rev() {
            ensure!(game.order.contains(&id), "order: {id} is not on the board");
            ensure!(!setup.order[..index].contains(&id), "order: {id} is named twice");
            game.order.retain(|&other| other != id);
            game.order.push(id);
        }
        game.pass_the_go();
        Ok(game)
    }

    /// Has all the memory that its games will need.
    fn blank(maze: Arc<Maze>, settings: Settings) -> Result<Self> {
        settings.check()?;
        Ok(Self {
            state: State {
                players: vec![Player::default(); settings.players()],
                ..State::default()
            },
            order: Vec::with_capacity(settings.players()),
            chance: Chance::new(0, Stream::Rules),
            occupants: Vec::new(),
            tape: None,
            events: Vec::with_capacity(MOST_EVENTS),
            maze,
            settings,
        })
    }

    /// Starts a new game in place, without allocating.
    pub(super) fn deal(&mut self, seed: u64) {
        self.clear(seed);
        self.fill_teams();
        self.give_birth();
        self.draw_order();
        self.pass_the_go();
    }

    fn clear(&mut self, seed: u64) {
        self.chance = Chance::new(seed, Stream::Rules);
        (self.state.turn, self.state.score, self.state.ghosts) = Default::default();
        self.state.players.fill(Player::default());
        self.state.elements.iter_mut().for_each(|layer| layer.clear(self.maze.height()));
        self.order.clear();
        self.events.clear();
        self.tape.iter_mut().for_each(|tape| tape.rewind());
        self.occupants.clear();
        self.occupants.resize(self.maze.grid().len(), None);
    }

    fn fill_teams(&mut self) {
        for team in Team::ALL {
            let ghosts = if self.state.ghosts[team as usize] == 0 {
                self.settings.ghosts[team as usize]
            } else {
                0
            };
            let ghosts = (0..ghosts as usize).map(|slot| PlayerId::ghost(team, slot));
            for id in [Role::Eater, Role::Explorer, Role::Hunter]
                .map(|role| PlayerId::of(team, role))
                .into_iter()
                .chain(ghosts)
            {
                if !self.player(id).present {
                    let home = self.draw_home(team);
                    self.enter(id, home);
                }
            }
        }
    }

    fn place_player(&mut self, id: PlayerId, spot: Spot) -> Result<()> {
        ensure!(
            self.state.players.get(id.index()).is_some_and(|player| !player.present),
            "{id} cannot be placed, or not twice"
        );
        ensure!(self.maze.contains(spot), "{id}: {spot} is outside the maze");
        ensure!(
            self.maze.home(spot) != Some(id.team().other()),
            "{id}: {spot} is a home of the other team"
        );
        if let Some(other) = self.occupants[self.maze.index(spot)] {
            return Err(crate::error::invalid!("{id}: {spot} already holds {other}"));
        }
        self.enter(id, spot);
        Ok(())
    }

    fn give_load(&mut self, id: PlayerId, load: i64) -> Result<()> {
        let most = match id.role() {
            Role::Eater => Role::MOST_APPLES.into(),
            Role::Explorer => 1_000_000_000,
            Role::Hunter | Role::Ghost => 0,
        };
        if within(&format!("the load of {id}"), load, 0..=most)? > 0 {
            let delivered =
                id.role() == Role::Eater && self.maze.home(self.player(id).spot).is_some();
            ensure!(!delivered, "{id} cannot carry apples at home, where it delivers them");
            self.player_mut(id).load = load as u32;
        }
        Ok(())
    }

    fn place_element(&mut self, element: Element, spot: Spot) -> Result<()> {
        ensure!(self.maze.contains(spot), "the {element} at {spot} is outside the maze");
        ensure!(self.is_bare(spot), "the {element} at {spot} is on a home or on another element");
        self.layer(element).insert(spot);
        Ok(())
    }

    /// Draws a different future from here on.
    pub fn reseed(&mut self, seed: u64) {
        self.chance = Chance::new(seed, Stream::Imagination);
        // A tape already holds this turn's order.
        if self.tape.is_none() {
            self.chance.shuffle(&mut self.order);
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        snapshot::save(&(&self.maze, self.settings, self.save()))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (maze, settings, saved) = snapshot::load(bytes)?;
        Self::restore(maze, settings, saved)
    }

    pub(super) fn save(&self) -> Saved {
        Saved {
            state: self.state.clone(),
            order: self.order.clone(),
            chance: self.chance.clone(),
            tape: self.tape.clone(),
        }
    }

    /// Builds the position again, piece by piece.
    pub(super) fn restore(
        maze: Arc<Maze>,
        settings: Settings,
        Saved { state, order, chance, tape }: Saved,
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
        (game.state.turn, game.state.score, game.chance) = (state.turn, state.score, chance);
        game.order.extend(order);
        game.tape = tape;
        Ok(game)
    }
}

impl State {
    /// Enough for a view of it to be safe.
    pub(super) fn check_shape(&self, maze: &Maze, settings: &Settings) -> Result<()> {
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
