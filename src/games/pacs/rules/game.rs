//! The rules of a turn and of a go.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::players::Player;
use super::replay::Tape;
use crate::Rng;
use crate::core::error::{Result, ensure, invalid};
use crate::core::processor::prefetch;
use crate::core::{clone_in_place, named};
use crate::games::pacs::Layer;
use crate::games::pacs::{
    Action, Actions, Decision, Direction, Directions, Event, Maze, Message, Packing, Pair,
    PlayerId, Role, Settings, Spot, Team, View,
};

const SCATTER_DISTANCE: u8 = 2;

named! {
    Element "an element" { Apple "apple", Bonus "bonus", Mine "mine" }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Go {
    pub player: PlayerId,
    pub moves_left: u8,
    pub spoke: bool,
    #[serde(skip)]
    pub legal: Actions,
}

/// Everything that changes in a game and that some player may come to know.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub turn: u32,
    pub score: [i64; 2],
    pub ghosts: [u8; 2],
    pub players: Vec<Player>,
    pub elements: [Layer; 3],
    /// The go in progress, or `None` once the game is over.
    pub go: Option<Go>,
}

clone_in_place!(State { turn, score, ghosts, players, elements, go });

#[derive(Debug)]
pub struct Game {
    pub(super) maze: Arc<Maze>,
    pub(super) settings: Settings,
    pub(super) state: State,
    /// The rest of this turn's order, the next player last.
    pub(super) order: Vec<PlayerId>,
    pub(super) rng: Rng,
    /// Who stands on each cell, or `NOBODY`. Homes block nobody, and stay empty here.
    pub(super) occupants: Vec<PlayerId>,
    pub(super) events: Vec<Event>,
    pub(super) tape: Option<Box<Tape>>,
}

clone_in_place!(Game { maze, settings, state, order, rng, occupants, events, tape });

impl Game {
    /// The points of white and of black.
    pub fn score(&self) -> [i64; 2] {
        self.state.score
    }

    /// The player that has the go, or `None` once the game is over.
    #[inline(always)]
    pub fn to_act(&self) -> Option<PlayerId> {
        self.state.go.as_ref().map(|go| go.player)
    }

    /// Every place in the game, empty ghost slots included.
    pub fn ids(&self) -> impl Iterator<Item = PlayerId> + Clone + use<> {
        PlayerId::all(self.state.players.len())
    }

    pub fn position(&self, player: PlayerId) -> Option<Spot> {
        self.player(player).present.then_some(self.player(player).spot)
    }

    /// An eater's apples or an explorer's bonuses.
    pub fn load(&self, player: PlayerId) -> u32 {
        self.player(player).load
    }

    pub fn message(&self, player: PlayerId) -> Option<Message> {
        self.player(player).message
    }

    /// What a player's message says, in the order spoken, if it was spoken by symbols.
    pub fn pairs(&self, player: PlayerId) -> Option<impl Iterator<Item = Pair>> {
        let &Player { message, symbols, .. } = self.player(player);
        Some(Packing { maze: &self.maze, symbols }.unpack(message.filter(|_| symbols > 0)?).rev())
    }

    /// Clears the events in a round in which nobody moves, so that the last move's do not count twice.
    pub(crate) fn forget_events(&mut self) {
        self.events.clear();
    }

    #[inline(always)]
    pub fn elements(&self, element: Element) -> impl Iterator<Item = Spot> {
        self.state.elements[element as usize].iter()
    }

    /// Prefetches the lists of a game of the usual size.
    #[inline(always)]
    pub(crate) fn prefetch_pieces(&self) {
        prefetch(self.state.players.as_ptr(), 4 * 64);
        self.state.elements.iter().for_each(|layer| prefetch(layer.rows.as_ptr(), 3 * 64));
        prefetch(self.occupants.as_ptr(), 4 * 64);
        prefetch(self.order.as_ptr(), 1);
    }

    #[inline(always)]
    pub fn view_of(&self, player: PlayerId) -> View<'_> {
        View::new(&self.maze, &self.settings, &self.state, player)
    }

    /// One move of the player that has the go. An action that is not allowed ends the go.
    #[inline(always)]
    pub fn step(&mut self, decision: Decision) -> Result<()> {
        let Decision { action, message, symbols } = decision;
        let mut go = self.state.go.ok_or_else(|| invalid!("the game is over"))?;
        if message.is_some() {
            ensure!(!go.spoke, "{} has already sent a message in this go", go.player);
            let speaker = self.player_mut(go.player);
            (speaker.message, speaker.symbols, go.spoke) = (message, symbols, true);
        }
        self.tape_decision(decision);
        self.events.clear();
        self.player_mut(go.player).newborn = false;
        match action {
            Action::Move(direction) | Action::Mine(direction) if go.legal.contains(action) => {
                self.walk(go.player, direction, matches!(action, Action::Mine(_)));
                go.moves_left -= 1;
            }
            _ => go.moves_left = 0,
        }
        if go.moves_left > 0 {
            self.state.go = Some(Go { legal: self.find_actions(go.player), ..go });
        } else {
            self.end_go(go);
        }
        Ok(())
    }

    #[inline(always)]
    fn walk(&mut self, id: PlayerId, direction: Direction, lays_mine: bool) {
        let from = self.player(id).spot;
        let to = from.step(direction);
        if lays_mine {
            self.player_mut(id).load -= 1;
            self.layer(Element::Mine).insert(from);
            self.happen(Event::MineLaid { player: id, position: from });
        }
        let victim = self.occupants[self.maze.index(to)];
        self.occupants[self.maze.index(from)] = PlayerId::NOBODY;
        self.put(id, to);
        self.player_mut(id).heading = Some(direction);
        let load = self.player(id).load;
        match id.role() {
            Role::Eater if load > 0 && self.maze.home(to).is_some() => {
                self.player_mut(id).load = 0;
                self.happen(Event::Delivered { player: id, apples: load });
            }
            Role::Eater if load < Role::MOST_APPLES => self.pick_up(id, Element::Apple, to),
            Role::Explorer => self.pick_up(id, Element::Bonus, to),
            _ if victim != PlayerId::NOBODY => self.kill(victim, Some(id)),
            _ => {}
        }
    }

    #[inline(always)]
    fn pick_up(&mut self, player: PlayerId, element: Element, spot: Spot) {
        if self.layer(element).remove(spot) {
            self.player_mut(player).load += 1;
            self.happen(Event::Picked { player, element, position: spot });
        }
    }

    /// Scores a death. The victim must already have been taken off `occupants`.
    fn kill(&mut self, victim: PlayerId, killer: Option<PlayerId>) {
        let Player { spot, load, .. } = *self.player(victim);
        self.happen(Event::Killed { player: victim, killer, position: spot });
        if victim.role() == Role::Ghost {
            *self.player_mut(victim) = Player::default();
            self.state.ghosts[victim.team() as usize] -= 1;
            return;
        }
        let home = self.draw_home(victim.team());
        let player = self.player_mut(victim);
        (player.spot, player.heading, player.waiting) = (home, None, false);
        if victim.role() == Role::Eater {
            player.load = 0;
            self.scatter(load, spot);
        }
    }

    fn scatter(&mut self, apples: u32, centre: Spot) {
        let around = |at: u8| at.saturating_sub(SCATTER_DISTANCE)..=at + SCATTER_DISTANCE;
        let near =
            around(centre.row).flat_map(|row| around(centre.col).map(move |col| Spot { row, col }));
        let near = near.filter(|spot| spot.distance(centre) <= SCATTER_DISTANCE.into());
        for scattered in 0..apples {
            let Some(spot) = self.draw_free_spot(near.clone()) else {
                return self.happen(Event::Lost { apples: apples - scattered });
            };
            self.layer(Element::Apple).insert(spot);
            self.happen(Event::Scattered { position: spot });
        }
    }

    #[inline(always)]
    fn end_go(&mut self, go: Go) {
        if !go.spoke {
            self.player_mut(go.player).message = None;
        }
        let spot = self.player(go.player).spot;
        if self.layer(Element::Mine).remove(spot) {
            self.occupants[self.maze.index(spot)] = PlayerId::NOBODY;
            self.kill(go.player, None);
        }
        self.pass_the_go();
    }

    #[inline(always)]
    pub(crate) fn pass_the_go(&mut self) {
        self.state.go = loop {
            let Some(id) = self.order.pop() else {
                self.state.turn += 1;
                if i64::from(self.state.turn) >= self.settings.max_turns {
                    break None;
                }
                self.give_birth();
                self.draw_order();
                continue;
            };
            if std::mem::take(&mut self.player_mut(id).waiting) {
                break Some(Go {
                    player: id,
                    moves_left: id.role().moves(self.load(id)),
                    spoke: false,
                    legal: self.find_actions(id),
                });
            }
        };
    }

    pub(crate) fn give_birth(&mut self) {
        for (element, rate) in
            [(Element::Apple, self.settings.apple_rate), (Element::Bonus, self.settings.bonus_rate)]
        {
            if (self.layer(element).count == 0 || self.draw_whether(rate))
                && let Some(spot) = self.draw_birthplace()
            {
                self.layer(element).insert(spot);
                self.happen(Event::Born { element, position: spot });
            }
        }
        for team in Team::ALL {
            let ghosts = i64::from(self.state.ghosts[team as usize]);
            if ghosts == 0
                || ghosts < self.settings.max_ghosts && self.draw_whether(self.settings.ghost_rate)
            {
                let mut slots =
                    (0..self.settings.ghost_slots()).map(|slot| PlayerId::ghost(team, slot));
                if let Some(player) = slots.find(|&ghost| !self.player(ghost).present) {
                    let spot = self.draw_home(team);
                    self.enter(player, spot);
                    self.happen(Event::GhostBorn { player, position: spot });
                }
            }
        }
    }

    #[inline(always)]
    pub(crate) fn find_actions(&self, id: PlayerId) -> Actions {
        let Player { spot, load, .. } = *self.player(id);
        let exits = self.maze.exits(id.team(), spot);
        let (index, width) = (self.maze.index(spot), self.maze.width());
        // Cells beyond a wall are looked at too, which is harmless and saves guessing.
        let beside = [index.wrapping_sub(width), index + 1, index + width, index.wrapping_sub(1)];
        let mut blocked = 0;
        for (direction, index) in beside.into_iter().enumerate() {
            let other = self.occupants[index.min(self.occupants.len() - 1)];
            blocked |= u8::from(id.is_blocked_by(other)) << direction;
        }
        let can_mine = (id.role() == Role::Explorer) & (load > 0) && self.is_bare(spot);
        Actions { moves: exits & Directions(!blocked), can_mine }
    }

    /// Whether a spot is no home, and holds no element.
    #[inline(always)]
    pub(crate) fn is_bare(&self, spot: Spot) -> bool {
        self.maze.home(spot).is_none()
            && !self.state.elements.iter().any(|layer| layer.contains(spot))
    }

    pub(crate) fn is_free(&self, spot: Spot) -> bool {
        self.maze.contains(spot)
            && self.is_bare(spot)
            && self.occupants[self.maze.index(spot)] == PlayerId::NOBODY
    }

    /// Brings a player who was not on the board onto it.
    pub(crate) fn enter(&mut self, id: PlayerId, spot: Spot) {
        *self.player_mut(id) = Player { present: true, newborn: true, ..Player::default() };
        self.state.ghosts[id.team() as usize] += u8::from(id.role() == Role::Ghost);
        self.put(id, spot);
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, id: PlayerId, spot: Spot) {
        self.player_mut(id).spot = spot;
        self.occupants[self.maze.index(spot)] =
            if self.maze.home(spot).is_none() { id } else { PlayerId::NOBODY };
    }

    fn happen(&mut self, event: Event) {
        if let Some((team, points)) = event.points(&self.settings) {
            self.state.score[team as usize] += points;
        }
        self.events.push(event);
    }

    #[inline(always)]
    pub(crate) fn player(&self, id: PlayerId) -> &Player {
        &self.state.players[id.index()]
    }

    #[inline(always)]
    pub(crate) fn player_mut(&mut self, id: PlayerId) -> &mut Player {
        &mut self.state.players[id.index()]
    }

    #[inline(always)]
    pub(crate) fn layer(&mut self, element: Element) -> &mut Layer {
        &mut self.state.elements[element as usize]
    }
}
