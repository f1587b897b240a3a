//! CELL as its learners meet it: they hold the first seats, and opponents move in the same step.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::game::{Player, State};
use super::table::Others;
use super::{
    Bot, Game, Map, Offer, Phase, Rates, Reward, Seat, Settings, Status, Trade, TradeMode, View,
    action, features, planes,
};
use crate::Deck;
use crate::batch::{Episode, Layout, ObsMode, Observation, Outcomes, prefetch};
use crate::chance::{Chance, Stream};
use crate::error::{Result, ensure, named, within};

named! {
    /// What an illegal move or trade of a learner leads to.
    Illegal "illegal" { Forfeit "forfeit", Random "random", Raise "raise" }
}

#[derive(Clone, Copy, Debug)]
pub struct Modes {
    pub trade: TradeMode,
    pub obs: ObsMode,
    pub reward: Reward,
    pub illegal: Illegal,
}

pub struct Config {
    maps: Deck<Map>,
    settings: Settings,
    agents: usize,
    seats: Vec<Seat>,
    modes: Modes,
    plane_width: usize,
}

impl Config {
    pub fn new(
        maps: Deck<Map>,
        settings: Settings,
        agents: i64,
        opponents: Vec<Seat>,
        modes: Modes,
    ) -> Result<Self> {
        let agents = within("agents", agents, 1..=256)? as usize;
        let seats: Vec<Seat> = (0..agents).map(|_| Seat::Learner).chain(opponents).collect();
        for map in maps.samples() {
            settings.check_fit(map, seats.len())?;
        }
        let widest = maps.samples().map(|map| map.width()).max().unwrap_or(0);
        Ok(Self {
            plane_width: planes::plane_width(modes.obs, widest),
            maps,
            settings,
            agents,
            seats,
            modes,
        })
    }

    /// Whether a view from any game can be observed in this layout.
    pub fn check_view(&self, view: View) -> Result<()> {
        ensure!(
            self.modes.obs != ObsMode::Board || view.map().width() <= self.plane_width,
            "the view comes from a larger map"
        );
        Ok(())
    }

    #[inline(always)]
    pub fn observe(&self, view: View, into: Observation) {
        match self.modes.obs {
            ObsMode::Board => planes::write_board(view, self.plane_width, into.planes),
            ObsMode::Window => planes::write_window(view, into.planes),
            ObsMode::Vector => {}
        }
        features::write_features(view, into.features);
        action::write_mask(view, into.mask);
    }

    /// The trade that an action in the action space stands for.
    pub fn read_trade(&self, action: &[i64], view: View, rates: &Rates) -> Trade {
        self.modes.trade.read_trade(action, view, rates)
    }

    #[inline(always)]
    fn action<'a>(&self, actions: &'a [i64], agent: usize) -> &'a [i64] {
        &actions[agent * self.modes.trade.action_sizes().len()..]
    }
}

#[derive(Clone)]
pub struct CellEnv {
    game: Game,
    bots: Vec<Option<Bot>>,
    referee: Chance,
    seed: u64,
    table: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Saved {
    state: State,
    bots: Vec<Option<Bot>>,
    referee: Chance,
    seed: u64,
}

impl CellEnv {
    pub fn game(&self) -> &Game {
        &self.game
    }

    #[inline(always)]
    fn advance(&mut self, config: &Config, actions: &[i64]) -> Result<()> {
        let Self { game, referee, .. } = self;
        let mut others = Others { seats: &config.seats, bots: &mut self.bots, table: self.table };
        let lenient = config.modes.illegal == Illegal::Random;
        if game.phase() == Phase::Move {
            game.make_moves(
                #[inline(always)]
                |view| {
                    if view.player() >= config.agents {
                        return others.choose_move(view);
                    }
                    let direction = action::read_move(config.action(actions, view.player()));
                    Ok(if lenient && !view.legal_moves().contains(direction) {
                        view.legal_moves().pick(referee)
                    } else {
                        direction
                    })
                },
            )?;
            let Some(offer) = game.offers().first() else { return Ok(()) };
            if config.modes.trade != TradeMode::Auto && offer.player < config.agents {
                return Ok(());
            }
        }
        game.make_trades(
            #[inline(always)]
            |view, rates| {
                if view.player() >= config.agents {
                    return others.choose_trade(view, rates);
                }
                let trade = config.modes.trade.read_trade(
                    config.action(actions, view.player()),
                    view,
                    rates,
                );
                Ok(if lenient && !trade.is_legal(view.sack(), rates) {
                    Trade::default()
                } else {
                    trade
                })
            },
        )
    }

    #[inline(always)]
    fn is_in(&self, agent: usize) -> bool {
        (self.game.status(agent) == Status::Playing) & (self.game.phase() != Phase::Over)
    }
}

impl Episode for CellEnv {
    type Config = Config;
    type Saved = Saved;
    type Adviser = Vec<Option<Bot>>;

    fn layout(config: &Config) -> Layout {
        Layout {
            agents: config.agents,
            planes: planes::planes(config.modes.obs),
            plane_shape: [config.plane_width; 2],
            features: features::features(config.modes.obs),
            mask_len: config.modes.trade.mask_len(),
            action_sizes: config.modes.trade.action_sizes().into(),
            result_names: ["status", "rank", "turn"],
            statuses: &Status::NAMES,
        }
    }

    fn heap_bytes(config: &Config) -> usize {
        let squares = config.maps.samples().map(|map| map.grid().len()).max().unwrap_or(0);
        let seat = size_of::<Player>() + size_of::<Offer>() + size_of::<Option<Bot>>();
        config.seats.len() * seat
            + 4 * config.settings.leprechauns()
            + if config.maps.generates() { 32 * squares } else { squares / 8 }
    }

    fn has_guests(config: &Config) -> bool {
        config.seats.iter().any(Seat::is_guest)
    }

    fn new(config: &Config, table: usize) -> Result<Self> {
        let game = Game::new(config.maps.sample(), config.seats.len(), config.settings, 0)?;
        Ok(Self {
            game,
            bots: Bot::seat_all(&config.seats),
            referee: Chance::new(0, Stream::Referee),
            seed: 0,
            table,
        })
    }

    fn record(&mut self) {
        self.game.record(0);
    }

    #[inline(always)]
    fn start(&mut self, config: &Config, seed: u64) -> Result<()> {
        config.maps.deal(seed, &mut self.game.map)?;
        self.game.deal(seed);
        Bot::start_all(&mut self.bots, seed);
        (self.seed, self.referee) = (seed, Chance::new(seed, Stream::Referee));
        Ok(())
    }

    fn is_strict(config: &Config) -> bool {
        config.modes.illegal == Illegal::Raise
    }

    fn check(&self, config: &Config, actions: &[i64]) -> Result<()> {
        for agent in
            (0..config.agents).filter(|&agent| Self::is_strict(config) && self.is_in(agent))
        {
            let (view, action) = (self.game.view(agent), config.action(actions, agent));
            if view.phase() == Phase::Move {
                let direction = action::read_move(action);
                ensure!(
                    view.legal_moves().contains(direction),
                    "player {agent} at {}: move {} ({direction}) is illegal",
                    view.cell(),
                    action[0]
                );
            } else if let Some(rates) = view.rates() {
                let trade @ Trade { give, request } =
                    config.modes.trade.read_trade(action, view, rates);
                ensure!(
                    trade.is_legal(view.sack(), rates),
                    "player {agent}: giving {:?} for {:?} is illegal",
                    give.0,
                    request.0
                );
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn prefetch(&self) {
        let state = &self.game.state;
        prefetch(&state.players, 5);
        prefetch(&state.leprechauns, 1);
        prefetch(&self.game.census.haunted, 1);

        prefetch(&self.bots, 4);
    }

    #[inline(always)]
    fn step(&mut self, config: &Config, actions: &[i64], outcomes: Outcomes) -> Result<()> {
        let Outcomes { rewards, ended, results } = outcomes;
        for agent in (0..config.agents).filter(|&agent| self.is_in(agent)) {
            // For now, `ended` marks those who may yet end in this step.
            (rewards[agent], ended[agent]) =
                (-config.modes.reward.score(&self.game, agent, false), true);
        }
        self.advance(config, actions)?;
        for agent in 0..config.agents {
            if ended[agent] {
                ended[agent] = !self.is_in(agent);
                rewards[agent] += config.modes.reward.score(&self.game, agent, ended[agent]);
            }
            if ended[agent] {
                let turn = self.game.exit_turn(agent).unwrap_or(self.game.turn());
                results[agent] =
                    [self.game.status(agent) as i64, self.game.rank(agent) as i64, turn.into()];
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn is_over(&self, config: &Config) -> bool {
        let agents = &self.game.state.players[..config.agents];
        !agents.iter().fold(false, |any, agent| any | agent.is_playing())
            | (self.game.phase() == Phase::Over)
    }

    #[inline(always)]
    fn observe(&self, config: &Config, agent: usize, into: Observation) -> bool {
        let view = self.game.view(agent);
        config.observe(view, into);
        self.is_in(agent)
    }

    fn adviser(config: &Config, strategy: &str) -> Result<Self::Adviser> {
        Ok(vec![Some(Bot::parse(strategy)?); config.agents])
    }

    fn start_adviser(bots: &mut Self::Adviser, seed: u64) {
        Bot::start_all(bots, seed);
    }

    fn advise(&self, config: &Config, bots: &mut Self::Adviser, actions: &mut [i64]) {
        let actions = actions.chunks_exact_mut(config.modes.trade.action_sizes().len());
        for (agent, (bot, action)) in bots.iter_mut().flatten().zip(actions).enumerate() {
            let view = self.game.view(agent);
            match view.rates() {
                Some(rates) => {
                    config.modes.trade.write_trade(bot.choose_trade(view, rates), view, action)
                }
                None => action[0] = bot.choose_move(view) as i64,
            }
        }
    }

    fn save(&self) -> Saved {
        Saved {
            state: self.game.state.clone(),
            bots: self.bots.clone(),
            referee: self.referee.clone(),
            seed: self.seed,
        }
    }

    fn restore(
        &mut self,
        config: &Config,
        Saved { state, bots, referee, seed }: Saved,
    ) -> Result<()> {
        Bot::check_seats(&bots, &config.seats)?;
        ensure!(state.players.len() == bots.len(), "the saved game has other players");
        config.maps.deal(seed, &mut self.game.map)?;
        self.game = Game::restore(Arc::clone(&self.game.map), config.settings, state)?;
        (self.bots, self.referee, self.seed) = (bots, referee, seed);
        Ok(())
    }
}
