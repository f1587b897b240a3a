use serde::{Deserialize, Serialize};

use super::Strategy;
use crate::games::pacs::Way;
use crate::games::pacs::{Action, Decision, Element, Role, Spot, View};
use crate::{Options, Result, Rng};

/// With this many apples an eater is down to half its speed, and turns for home.
const ENOUGH_APPLES: u32 = 4;

/// Goes for the nearest target in sight, and otherwise to a random cell.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Greedy {
    goal: Option<Spot>,
    /// The goal is a target, kept in mind while the way to it leads out of sight.
    chasing: bool,
}

impl Strategy for Greedy {
    fn new(_: &mut Options) -> Result<Self> {
        Ok(Self::default())
    }

    fn forget(&mut self) {
        (self.goal, self.chasing) = (None, false);
    }

    #[inline(always)]
    fn decide(&mut self, view: View, rng: &mut Rng) -> Decision {
        let (maze, here, team) = (view.maze(), view.spot(), view.id().team());
        let mut way =
            if let Some(goal) = self.goal { maze.way(team, here, goal) } else { Way::NONE };
        if way.via().is_empty() {
            (way, self.chasing) = (Way::NONE, false);
        }
        let (nearest, target) = nearest_target(view);
        if !nearest.via().is_empty()
            && (nearest.distance() <= way.distance() || !self.chasing || must_deliver(view))
        {
            (way, self.goal, self.chasing) = (nearest, Some(target), true);
        } else if way == Way::NONE && !maze.ground().is_empty() {
            let goal = rng.pick(maze.ground());
            (way, self.goal) = (maze.way(team, here, goal), Some(goal));
        }
        let open = view.legal_actions().moves;
        let direction = (way.via() & open).pick(rng).or_else(|| {
            // Somebody is in the way, so the goal is dropped: two players who both waited would stand
            // there for ever.
            self.forget();
            open.pick(rng)
        });
        direction.map_or(Action::Stop, Action::Move).into()
    }
}

#[inline(always)]
fn must_deliver(view: View) -> bool {
    let (id, load) = (view.id(), view.load());
    let time_is_short = || {
        (view.turns_left().saturating_sub(1)) * u32::from(Role::Eater.moves(load + 1))
            <= view.maze().steps_from_home(id.team(), view.spot()) + 2
    };
    id.role() == Role::Eater && load > 0 && (load >= ENOUGH_APPLES || time_is_short())
}

#[inline(always)]
fn nearest_target(view: View) -> (Way, Spot) {
    let (maze, here, id) = (view.maze(), view.spot(), view.id());
    let mut best = (Way::NONE, here);
    let mut consider = |spot: Spot| {
        let way = maze.way(id.team(), here, spot);
        if way < best.0 && spot != here {
            best = (way, spot);
        }
    };
    match id.role() {
        Role::Eater if must_deliver(view) => return maze.way_home(id.team(), here),
        Role::Eater => view.elements(Element::Apple, consider),
        Role::Explorer => view.elements(Element::Bonus, consider),
        Role::Hunter | Role::Ghost => view.prey().for_each(|(_, spot)| consider(spot)),
    }
    best
}
