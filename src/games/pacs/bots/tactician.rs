use serde::{Deserialize, Serialize};

use super::doctrine::{Doctrine, Habits, Post};
use super::notes::{Kind, Notes};
use super::positioning::Path;
use super::{Strategy, positioning, reports};
use crate::core::clone_in_place;
use crate::games::pacs::{Action, Decision, Direction, Element, Role, Spot, View, Way};
use crate::{Options, Result, Rng};

/// The maze is cut into this many bands each way, to remember where the player has been.
const ZONES: usize = 5;
const WAYPOINTS_TRIED: usize = 6;
/// In choosing an apple, the way back counts less than the way there, as more apples will follow.
const WEIGHT_OF_RETURN: f32 = 0.3;
/// Mines go this near to the other team's homes, or further out when bonuses pile up.
const MINE_RANGE: u32 = 4;

/// Plays as a team: it reports what it sees, and acts on what it hears.
#[derive(Debug, Serialize, Deserialize)]
pub struct Tactician {
    pub(super) talk: bool,
    eavesdrop: bool,
    mines: bool,
    memory: Box<Memory>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Memory {
    doctrine: Doctrine,
    notes: Notes,
    /// The turn of the last go.
    turn: Option<u32>,
    waypoint: Option<Spot>,
    /// A goal, the steps of this go that were chosen for it, and where they start. An adviser's
    /// player may have gone elsewhere.
    plan: Option<(Spot, Path, Spot)>,
    /// For each zone, one more than the turn of the last visit.
    visits: [[u32; ZONES]; ZONES],
    progress: Progress,
}

/// How a laden eater has fared since its load last changed.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Progress {
    load: u32,
    least_steps_home: u32,
    caution: f32,
}

impl Progress {
    fn note(&mut self, view: View, habits: &Habits) {
        let load = if view.id().role() == Role::Eater { view.load() } else { 0 };
        let way_home = || view.maze().steps_from_home(view.id().team(), view.spot());
        let steps = if load == 0 { 0 } else { way_home() };
        if load == 0 || load != self.load {
            *self = Self { load, least_steps_home: steps, caution: 1.0 };
        } else if steps < self.least_steps_home {
            self.least_steps_home = steps;
        } else {
            self.caution *= habits.caution_kept;
        }
    }
}

clone_in_place!(Tactician { talk, eavesdrop, mines, memory });
clone_in_place!(Memory { doctrine, notes, turn, waypoint, plan, visits, progress });

impl Strategy for Tactician {
    fn new(options: &mut Options) -> Result<Self> {
        Ok(Self {
            talk: options.take("talk", true)?,
            mines: options.take("mines", true)?,
            eavesdrop: options.take("eavesdrop", false)?,
            memory: Box::new(Memory {
                doctrine: Doctrine::of(options.name()),
                ..Memory::default()
            }),
        })
    }

    fn forget(&mut self) {
        let Memory { notes, turn, waypoint, plan, visits, progress, .. } = &mut *self.memory;
        notes.clear();
        (*turn, *waypoint, *plan, *visits, *progress) = Default::default();
    }

    fn microseconds(&self) -> usize {
        2
    }

    fn decide(&mut self, view: View, rng: &mut Rng) -> Decision {
        let memory = &mut *self.memory;
        if memory.turn.replace(view.turn()) != Some(view.turn()) {
            memory.plan = None;
            memory.notes.expire(view);
            memory.progress.note(view, memory.doctrine.habits());
            if self.eavesdrop {
                reports::eavesdrop(view, &mut memory.notes);
            }
            if self.talk {
                reports::listen(view, &mut memory.notes);
            }
        }
        let is_news = memory.notes.look(view);
        *memory.visit(view, view.spot()) = view.turn() + 1;

        let action = match memory.next_step(view, is_news, rng) {
            Some(direction) if self.mines && memory.is_good_for_a_mine(view) => {
                memory.notes.add_own_mine(view);
                Action::Mine(direction)
            }
            Some(direction) => Action::Move(direction),
            None => {
                memory.waypoint = None;
                Action::Stop
            }
        };
        let message = self.talk.then(|| reports::report(view, &memory.notes, action)).flatten();
        Decision { message, ..action.into() }
    }
}

impl Memory {
    fn visit(&mut self, view: View, spot: Spot) -> &mut u32 {
        let maze = view.maze();
        &mut self.visits[usize::from(spot.row) * ZONES / maze.height()]
            [usize::from(spot.col) * ZONES / maze.width()]
    }

    /// Follows the plan for as long as nothing new comes into sight.
    fn next_step(&mut self, view: View, is_news: bool, rng: &mut Rng) -> Option<Direction> {
        let is_open =
            |path: Path| path.first().is_none_or(|way| view.legal_actions().moves.contains(way));
        let still_good = self.plan.filter(|&(goal, path, start)| {
            !is_news && goal != view.spot() && start == view.spot() && is_open(path)
        });
        let (goal, path) = still_good.map(|(goal, path, _)| (goal, path)).unwrap_or_else(|| {
            let goal = self.target(view).unwrap_or_else(|| self.roam(view, rng));
            let (habits, caution) = (self.doctrine.habits(), self.progress.caution);
            (goal, positioning::plan(view, &self.notes, habits, caution, goal, rng))
        });
        self.plan = path.first().map(|way| (goal, path.rest(), view.spot().step(way)));
        path.first()
    }

    /// The nearest noted thing of a kind, if it is worth the walk.
    fn nearest(&self, view: View, kind: Kind) -> Option<Spot> {
        let range = self.doctrine.habits().chase_range[view.id().role() as usize];
        let distance = |&spot: &Spot| view.maze().distance(view.id().team(), view.spot(), spot);
        let within =
            self.notes.spots(kind).iter().filter(|spot| (1..=range).contains(&distance(spot)));
        within.copied().min_by_key(distance)
    }

    fn target(&self, view: View) -> Option<Spot> {
        match view.id().role() {
            Role::Eater => self.apple_or_home(view),
            Role::Explorer => self.nearest(view, Kind::Bonus),
            Role::Ghost => self.nearest(view, Kind::Prey),
            Role::Hunter => self.nearest(view, Kind::Ghost),
        }
    }

    /// Chooses between one more apple and home. An apple is worth fewer turns with a ghost about, and
    /// none as time runs out.
    fn apple_or_home(&self, view: View) -> Option<Spot> {
        let (maze, team, here, load) = (view.maze(), view.id().team(), view.spot(), view.load());
        let turns = |steps: u32, load: u32| steps as f32 / f32::from(Role::Eater.moves(load));
        let (way_home, home) = maze.way_home(team, here);
        let direct = turns(way_home.distance(), load);
        let via = |apple: Spot| {
            let onward = maze.steps_from_home(team, apple);
            (turns(maze.distance(team, here, apple), load), turns(onward, load + 1))
        };
        let apples = self.notes.spots(Kind::Apple).iter().filter(|&&spot| spot != here);
        let apples = apples.map(|&spot| (via(spot), spot));
        let best = apples.min_by(|a, b| {
            (a.0.0 + WEIGHT_OF_RETURN * a.0.1).total_cmp(&(b.0.0 + WEIGHT_OF_RETURN * b.0.1))
        });
        let habits = self.doctrine.habits();
        let patience = habits.patience / if self.notes.count(Kind::Ghost) == 0 { 1.0 } else { 2.0 };
        let in_time = |turns: f32| turns + 2.0 < view.turns_left() as f32;
        match best {
            Some((_, apple)) if load == 0 => Some(apple),
            Some(((there, back), apple))
                if load < habits.most_apples
                    && there + back - direct < patience
                    && in_time(there + back) =>
            {
                Some(apple)
            }
            _ => (load > 0).then_some(home),
        }
    }

    /// Chooses a goal when there is no target: the eater and the explorer scout, and the killers patrol
    /// round their posts.
    fn roam(&mut self, view: View, rng: &mut Rng) -> Spot {
        let (maze, id, here) = (view.maze(), view.id(), view.spot());
        let distance = |from: Spot, to: Spot| maze.distance(id.team(), from, to) as f32;
        if let Some(waypoint) = self.waypoint.filter(|&waypoint| {
            (1..Way::NONE.distance()).contains(&maze.distance(id.team(), here, waypoint))
        }) {
            return waypoint;
        }
        let eater = self.notes.spots(Kind::OwnEater).first().copied();
        let mut best = (f32::MIN, here);
        for _ in 0..maze.ground().len().min(WAYPOINTS_TRIED) {
            let spot = rng.pick(maze.ground());
            let staleness =
                (view.turn() + 1).saturating_sub(*self.visit(view, spot)).min(12) as f32;
            let walk = distance(here, spot);
            let merit = match self.doctrine.habits().posts[id.role() as usize] {
                Post::Nearby => staleness - walk,
                Post::Anywhere => staleness - 0.3 * walk,
                Post::OtherHome => {
                    0.5 * staleness - 0.3 * walk - steps_from_other_home(view, spot) as f32
                }
                Post::OwnHome => {
                    0.5 * staleness
                        - 0.3 * walk
                        - maze.way_home(id.team(), spot).0.distance() as f32
                }
                Post::OwnEater => {
                    0.5 * staleness - eater.map_or(0.0, |eater| distance(eater, spot))
                }
            };
            if merit > best.0 && spot != here {
                best = (merit, spot);
            }
        }
        *self.waypoint.insert(best.1)
    }

    /// Opponents stop most near their homes, where a laden eater crawls and everybody starts afresh.
    fn is_good_for_a_mine(&self, view: View) -> bool {
        let habits = self.doctrine.habits();
        let reach = MINE_RANGE + view.load() / 2;
        let nearer_to_us = || {
            view.maze().steps_from_home(view.id().team(), view.spot())
                < steps_from_other_home(view, view.spot())
        };
        view.legal_actions().can_mine
            && view.count(Element::Mine).min(self.notes.count(Kind::Mine) as u32)
                < habits.most_mines
            && steps_from_other_home(view, view.spot()) <= reach
            && !nearer_to_us()
    }
}

fn steps_from_other_home(view: View, spot: Spot) -> u32 {
    view.maze().steps_from_home(view.id().team().other(), spot)
}
