//! How a game starts: from a fresh deal, or from a set position.

use std::sync::Arc;

use super::game::State;
use super::players::Player;
use crate::core::error::{Result, ensure, within};
use crate::core::rng::{Rng, Stream};
use crate::games::pacs::{Element, Game, Maze, PlayerId, Role, Settings, Spot, Team};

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

impl Game {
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

    pub(super) fn blank(maze: Arc<Maze>, settings: Settings) -> Result<Self> {
        settings.check()?;
        Ok(Self {
            state: State::default(),
            order: Vec::new(),
            rng: Rng::new(0, Stream::Rules),
            occupants: Vec::new(),
            tape: None,
            events: Vec::new(),
            maze,
            settings,
        })
    }

    /// Starts a new game in place. It makes all the room that the game will need.
    pub(crate) fn deal_afresh(&mut self, seed: u64) {
        self.clear(seed);
        self.fill_teams();
        self.give_birth();
        self.draw_order();
        self.pass_the_go();
    }

    pub(super) fn clear(&mut self, seed: u64) {
        self.rng = Rng::new(seed, Stream::Rules);
        (self.state.turn, self.state.score, self.state.ghosts) = Default::default();
        self.state.players.clear();
        self.state.players.resize(self.settings.players(), Player::default());
        self.state.elements.iter_mut().for_each(|layer| layer.clear(self.maze.height()));
        self.order.clear();
        self.order.reserve_exact(self.settings.players());
        self.events.clear();
        self.events.reserve_exact(MOST_EVENTS);
        self.tape.iter_mut().for_each(|tape| tape.rewind());
        self.occupants.clear();
        self.occupants.resize(self.maze.grid().len(), PlayerId::NOBODY);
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

    pub(super) fn place_player(&mut self, id: PlayerId, spot: Spot) -> Result<()> {
        ensure!(
            self.state.players.get(id.index()).is_some_and(|player| !player.present),
            "{id} cannot be placed, or not twice"
        );
        ensure!(self.maze.contains(spot), "{id}: {spot} is outside the maze");
        ensure!(
            self.maze.home(spot) != Some(id.team().other()),
            "{id}: {spot} is a home of the other team"
        );
        let other = self.occupants[self.maze.index(spot)];
        if other != PlayerId::NOBODY {
            return Err(crate::core::error::invalid!("{id}: {spot} already holds {other}"));
        }
        self.enter(id, spot);
        Ok(())
    }

    pub(super) fn give_load(&mut self, id: PlayerId, load: i64) -> Result<()> {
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

    pub(super) fn place_element(&mut self, element: Element, spot: Spot) -> Result<()> {
        ensure!(self.maze.contains(spot), "the {element} at {spot} is outside the maze");
        ensure!(self.is_bare(spot), "the {element} at {spot} is on a home or on another element");
        self.layer(element).insert(spot);
        Ok(())
    }
}
