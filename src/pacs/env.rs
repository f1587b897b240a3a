//! PACS as its learners meet it: a step is one move of whichever of their players has the go.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::players::Player;
use super::{
    Action, Bot, Decision, Game, Maze, PlayerId, Role, Seat, Settings, Team, View, encoding,
    features, planes, setup, table,
};
use crate::Deck;
use crate::batch::{Episode, Layout, ObsMode, Observation, Outcomes, prefetch};
use crate::error::{Result, ensure};

#[derive(Clone, Copy, Debug)]
pub struct Modes {
    pub obs: ObsMode,
    /// Whether an action has three characters after its move.
    pub talk: bool,
}

pub struct Config {
    mazes: Deck<Maze>,
    settings: Settings,
    seats: Vec<Seat>,
    /// White alone, or white and black.
    agents: usize,
    modes: Modes,
    plane_shape: [usize; 2],
}

impl Config {
    /// A learner plays the `control` roles of white, and `teams` play the rest. With a learner
    /// as black too, there are two agents.
    pub fn new(
        mazes: Deck<Maze>,
        settings: Settings,
        control: &[Role],
        teams: [Seat; 2],
        modes: Modes,
    ) -> Result<Self> {
        settings.check()?;
        ensure!(
            !control.is_empty(),
            "control must name at least one of {}",
            Role::NAMES.join(", ")
        );
        let mut seats = table::line_up(&teams, &settings);
        for id in PlayerId::all(seats.len())
            .filter(|id| id.team() == Team::White && control.contains(&id.role()))
        {
            seats[id.index()] = Seat::Learner;
        }
        let largest = mazes.samples().fold([0, 0], |[height, width], maze| {
            [maze.height().max(height), maze.width().max(width)]
        });
        let agents = if matches!(teams[1], Seat::Learner) { 2 } else { 1 };
        Ok(Self {
            plane_shape: planes::plane_shape(modes.obs, largest),
            mazes,
            settings,
            seats,
            agents,
            modes,
        })
    }

    /// Whether a view from any game can be observed in this layout.
    pub fn check_view(&self, view: View) -> Result<()> {
        let fits = self.modes.obs != ObsMode::Board
            || view.maze().height() <= self.plane_shape[0]
                && view.maze().width() <= self.plane_shape[1];
        ensure!(
            fits && view.settings().players() == self.settings.players(),
            "the view comes from a game of another size"
        );
        Ok(())
    }

    fn action_sizes(&self) -> &'static [i64] {
        encoding::action_sizes(self.modes.talk)
    }

    /// The decision that an action in the action space stands for.
    #[inline(always)]
    pub fn read_action(&self, action: &[i64], view: View) -> Decision {
        encoding::read_action(&action[..self.action_sizes().len()], view)
    }

    #[inline(always)]
    pub fn observe(&self, view: View, into: Observation) {
        match self.modes.obs {
            ObsMode::Board => planes::write_board(view, self.plane_shape, into.planes),
            ObsMode::Window => planes::write_window(view, into.planes),
            ObsMode::Vector => {}
        }
        features::write_features(view, self.seats.len(), into.features);
        encoding::write_mask(view.legal_actions(), view.can_talk(), into.mask);
    }
}

#[derive(Clone)]
pub struct PacsEnv {
    game: Game,
    bots: Vec<Option<Bot>>,
    progress: Progress,
    table: usize,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    seed: u64,
    /// The score that rewards have been paid for.
    paid: [i64; 2],
    /// Whether the learners have been told of the end.
    ended: bool,
    /// Whose view is the last observation of a lone learner.
    last_mover: Option<PlayerId>,
}

impl PacsEnv {
    pub fn game(&self) -> &Game {
        &self.game
    }
}

impl Episode for PacsEnv {
    type Config = Config;
    type Saved = (setup::Saved, Vec<Option<Bot>>, Progress);

    type Adviser = Vec<Option<Bot>>;

    fn layout(config: &Config) -> Layout {
        Layout {
            agents: config.agents,
            planes: planes::planes(config.modes.obs),
            plane_shape: config.plane_shape,
            features: features::features(config.modes.obs, &config.settings),
            mask_len: encoding::mask_len(config.modes.talk),
            action_sizes: config.action_sizes().into(),
            result_names: ["status", "score", "opponent_score"],
            statuses: &["lost", "drawn", "won"],
        }
    }

    fn heap_bytes(config: &Config) -> usize {
        let board = config
            .mazes
            .samples()
            .map(|maze| {
                2 * maze.grid().len()
                    + 48 * maze.height()
                    + if config.mazes.generates() { maze.heap_bytes() } else { 0 }
            })
            .max()
            .unwrap_or(0);
        let bots = config.seats.iter().filter_map(Seat::bot).count();
        board
            + config.seats.len() * (size_of::<Player>() + size_of::<Option<Bot>>())
            + 512 * (1 + bots)
    }

    fn has_guests(config: &Config) -> bool {
        config.seats.iter().any(Seat::is_guest)
    }

    fn new(config: &Config, table: usize) -> Result<Self> {
        let game = Game::new(config.mazes.sample(), config.settings, 0)?;
        Ok(Self { game, bots: Bot::seat_all(&config.seats), progress: Progress::default(), table })
    }

    fn record(&mut self) {
        self.game.record(0);
    }

    fn start(&mut self, config: &Config, seed: u64) -> Result<()> {
        config.mazes.deal(seed, &mut self.game.maze)?;
        self.game.deal(seed);
        Bot::start_all(&mut self.bots, seed);
        self.progress = Progress { seed, ..Progress::default() };
        table::run(&mut self.game, &config.seats, &mut self.bots, self.table, |_| Ok(()))
    }

    #[inline(always)]
    fn prefetch(&self) {
        let game = &self.game;
        prefetch(&game.state.players, 4);
        game.state.elements.iter().for_each(|layer| prefetch(&layer.rows, 4));
        prefetch(&game.occupants, 6);
        prefetch(&game.order, 1);
        prefetch(&self.bots, 12);
    }

    #[inline(always)]
    fn step(&mut self, config: &Config, actions: &[i64], outcomes: Outcomes) -> Result<()> {
        // A game can be over before a learner's first go. Its one step then only reports the end.
        if let Some(id) = self.game.to_act() {
            let action = &actions[id.team() as usize * config.action_sizes().len()..];
            self.game.step(config.read_action(action, self.game.view(id)))?;
            self.progress.last_mover = Some(id);
            table::run(&mut self.game, &config.seats, &mut self.bots, self.table, |_| Ok(()))?;
        }
        let (score, ended) = (self.game.score(), self.game.to_act().is_none());
        let paid = std::mem::replace(&mut self.progress.paid, score);
        self.progress.ended = ended;
        for (own, other) in [(0, 1), (1, 0)].into_iter().take(config.agents) {
            outcomes.rewards[own] =
                ((score[own] - paid[own]) - (score[other] - paid[other])) as f64;
            outcomes.ended[own] = ended;
            if ended {
                outcomes.results[own] =
                    [1 + (score[own] - score[other]).signum(), score[own], score[other]];
            }
        }
        Ok(())
    }

    fn is_over(&self, _: &Config) -> bool {
        self.progress.ended
    }

    #[inline(always)]
    fn observe(&self, config: &Config, agent: usize, into: Observation) -> bool {
        let to_act = self.game.to_act();
        match to_act.or(self.progress.last_mover).filter(|id| id.team() as usize == agent) {
            Some(id) => {
                config.observe(self.game.view(id), into);
                to_act.is_some()
            }
            None => {
                into.planes.fill(0);
                into.features.fill(0.0);
                encoding::write_mask(super::Actions::default(), false, into.mask);
                false
            }
        }
    }

    fn adviser(config: &Config, strategy: &str) -> Result<Self::Adviser> {
        let bot = Bot::parse(strategy)?;
        Ok(config
            .seats
            .iter()
            .map(|seat| matches!(seat, Seat::Learner).then(|| bot.clone()))
            .collect())
    }

    fn start_adviser(bots: &mut Self::Adviser, seed: u64) {
        Bot::start_all(bots, seed);
    }

    fn advise(&self, config: &Config, bots: &mut Self::Adviser, actions: &mut [i64]) {
        for (agent, action) in actions.chunks_exact_mut(config.action_sizes().len()).enumerate() {
            let id = self.game.to_act().filter(|id| id.team() as usize == agent);
            let decision = id.and_then(|id| {
                Some(bots.get_mut(id.index())?.as_mut()?.decide(self.game.view(id)))
            });
            encoding::write_action(decision.unwrap_or(Action::Stop.into()), action);
        }
    }

    fn save(&self) -> Self::Saved {
        (self.game.save(), self.bots.clone(), self.progress)
    }

    fn restore(&mut self, config: &Config, (game, bots, progress): Self::Saved) -> Result<()> {
        Bot::check_seats(&bots, &config.seats)?;
        config.mazes.deal(progress.seed, &mut self.game.maze)?;
        self.game = Game::restore(Arc::clone(&self.game.maze), config.settings, game)?;
        let learner_acts =
            self.game.to_act().is_none_or(|id| matches!(config.seats[id.index()], Seat::Learner));
        let was_paid =
            (0..2).all(|team| (0..=self.game.score()[team]).contains(&progress.paid[team]));
        ensure!(
            learner_acts
                && was_paid
                && progress.last_mover.is_none_or(|id| id.index() < bots.len()),
            "the saved game breaks the rules"
        );
        (self.bots, self.progress) = (bots, progress);
        Ok(())
    }
}
