//! A whole game from one player's view.

use std::sync::Arc;

use super::game::Go;
use super::{Element, Game, PlayerId, Role, Snapshot, View};
use crate::Rules;
use crate::core::error::{Result, invalid};
use crate::core::rng::{Rng, Stream};
use crate::games::pacs::{Spot, Team, Way};

/// The most apples that another eater is imagined to carry.
const USUAL_LOAD: usize = 4;

impl Snapshot {
    /// A game that agrees with this view. All that the view hides is drawn from `seed`.
    pub fn imagine(&self, seed: u64) -> Result<Game> {
        let view = self.view();
        let mut game = Game::blank(Arc::clone(view.maze()), *view.settings())?;
        game.clear(seed);
        let mut rng = Rng::new(seed, Stream::Seat(view.id().index()));
        game.imagine_players(view, &mut rng)?;
        game.imagine_elements(view, &mut rng)?;
        for id in view.ids() {
            game.player_mut(id).message = view.message(id);
        }
        (game.state.turn, game.state.score) = (view.turn(), Team::ALL.map(|team| view.score(team)));
        game.imagine_order(view, &mut rng);
        game.reseed(seed);
        Ok(game)
    }
}

/// A random one of the spots of the highest merit, which must be above 0.
fn pick_best(view: View, rng: &mut Rng, merit: impl Fn(Spot) -> u8) -> Result<Spot> {
    let best = view.maze().spots().map(&merit).max().filter(|&best| best > 0);
    let best = best.ok_or_else(|| invalid!("no game agrees with this view"))?;
    Ok(rng.pick(&view.maze().spots().filter(|&spot| merit(spot) == best).collect::<Vec<_>>()))
}

impl Game {
    fn imagine_players(&mut self, view: View, rng: &mut Rng) -> Result<()> {
        let (maze, own) = (view.maze(), view.id());
        if view.is_present() {
            self.place_player(own, view.spot())?;
            self.give_load(own, view.load().into())?;
        }
        view.players().try_for_each(|(id, spot)| self.place_player(id, spot))?;
        // A team with no home out of sight needs the hidden ground more, so it goes first.
        let mut teams = Team::ALL;
        teams.sort_by_key(|&team| maze.homes(team).iter().any(|&home| !view.sees(home)));
        for team in teams {
            let mut hidden: Vec<_> = view
                .ids()
                .filter(|&id| id.team() == team && id != own && !self.player(id).present)
                .collect();
            // Whoever is heard is on the board.
            hidden.sort_by_key(|&id| (id.role() == Role::Ghost, view.message(id).is_none()));
            for id in hidden {
                if id.role() == Role::Ghost && self.state.ghosts[team as usize] >= view.ghosts(team)
                {
                    break;
                }
                let spot = pick_best(view, rng, |spot| {
                    let is_open = !view.sees(spot)
                        && maze.home(spot) != Some(team.other())
                        && self.occupants[maze.index(spot)] == PlayerId::NOBODY;
                    let is_reachable = || {
                        maze.homes(team).iter().any(|&home| maze.way(team, home, spot) != Way::NONE)
                    };
                    if is_open { 1 + u8::from(is_reachable()) } else { 0 }
                })?;
                self.place_player(id, spot)?;
            }
        }
        for id in view.ids().filter(|&id| id != own) {
            let is_laden = id.role() == Role::Eater && maze.home(self.player(id).spot).is_none();
            let player = self.player_mut(id);
            player.newborn = false;
            player.load = rng.below(if is_laden {
                1 + USUAL_LOAD
            } else {
                1 + usize::from(id.role() == Role::Explorer)
            }) as u32;
        }
        let player = self.player_mut(own);
        (player.heading, player.newborn) = (view.heading(), view.is_newborn());
        Ok(())
    }

    /// Mines come last, since they fit wherever an apple or a bonus would.
    fn imagine_elements(&mut self, view: View, rng: &mut Rng) -> Result<()> {
        let mut seen = Vec::new();
        Element::ALL
            .into_iter()
            .for_each(|element| view.elements(element, |spot| seen.push((element, spot))));
        seen.into_iter().try_for_each(|(element, spot)| self.place_element(element, spot))?;
        for element in Element::ALL {
            while self.layer(element).count < view.count(element) {
                let spot = pick_best(view, rng, |spot| {
                    let is_open = self.is_bare(spot) && view.finds(element, spot).is_none();
                    if is_open { 1 + u8::from(self.is_free(spot)) } else { 0 }
                })?;
                self.place_element(element, spot)?;
            }
        }
        Ok(())
    }

    fn imagine_order(&mut self, view: View, rng: &mut Rng) {
        let mut others: Vec<PlayerId> =
            self.ids().filter(|&id| id != view.id() && self.player(id).present).collect();
        rng.shuffle(&mut others);
        let go = match view.moves_left() {
            _ if view.turns_left() == 0 => None,
            0 => others.pop().map(|id| (id, id.role().moves(self.load(id)), false)),
            moves_left => Some((view.id(), moves_left, !view.can_talk())),
        };
        let Some((player, moves_left, spoke)) = go else { return };
        self.state.go = Some(Go { player, moves_left, spoke, legal: self.find_actions(player) });
        others.extend(Some(view.id()).filter(|&id| id != player && view.is_present()));
        rng.shuffle(&mut others);
        others.truncate(rng.below(others.len() + 1));
        others.iter().for_each(|&id| self.player_mut(id).waiting = true);
        self.order = others;
    }
}
