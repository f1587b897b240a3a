//! Whole games, in which nobody steps a learner.

use std::sync::Arc;

use super::pausing::Until;
use crate::batch::config::Requirements;
use crate::batch::{
    Autoreset, Batch, BatchOptions, Config, Environment, Interrupt, Player, Recipe, Start,
};
use crate::{Deck, Result};

/// Of games that wait for a policy together.
const GAMES_AT_ONCE: usize = 256;

impl<E: Environment> Config<E> {
    /// Plays a game for each seed, in order, and hands each to `finished` with its batch and its index there.
    pub fn play_each(
        self,
        seeds: &[u64],
        record: bool,
        interrupt: &Interrupt,
        mut finished: impl FnMut(&Batch<E>, i64) -> Result<()>,
    ) -> Result<()> {
        let needs = self.requirements(1);
        // A callback is one object, which must not see two games at once.
        let games = if needs.policies && !needs.callbacks {
            seeds.len().clamp(1, GAMES_AT_ONCE)
        } else {
            1
        };
        let mut batch = Batch::new(self, BatchOptions::one_thread(games, Autoreset::Disabled))?;
        (0..games as i64).filter(|_| record).try_for_each(|game| batch.record(game))?;
        for chunk in seeds.chunks(games) {
            let seeds: Vec<_> = (0..games).map(|game| chunk.get(game).copied()).collect();
            let mask: Vec<_> = seeds.iter().map(Option::is_some).collect();
            let start = Start { mask: Some(&mask), ..Start::seeded(&seeds) };
            batch.play_whole(start, u32::MAX, interrupt)?;
            (0..chunk.len() as i64).try_for_each(|game| finished(&batch, game))?;
        }
        Ok(())
    }

    /// Plays on from a position, for so many turns or to the end. The seed is the players'.
    pub fn play_on(
        self,
        game: E,
        seed: u64,
        turns: Option<u32>,
        interrupt: &Interrupt,
    ) -> Result<E> {
        let mut batch = Batch::new(self, BatchOptions::one_thread(1, Autoreset::Disabled))?;
        let last_turn = turns.map_or(u32::MAX, |turns| game.turn().saturating_add(turns));
        batch.slots[0]
            .check_position(&batch.config, &game)
            .map_err(|error| error.at("the game"))?;
        let (seeds, positions) = ([Some(seed)], [game]);
        batch.admit(&positions, None)?;
        let start = Start { positions: Some(&positions), ..Start::seeded(&seeds) };
        batch.play_whole(start, last_turn, interrupt)?;
        batch.game(0, false).cloned()
    }
}

impl<E: Environment> Batch<E> {
    /// Starts games, and plays them until they end or have completed `last_turn` turns.
    fn play_whole(&mut self, start: Start<E>, last_turn: u32, interrupt: &Interrupt) -> Result<()> {
        self.check_start(&start)?;
        self.start_games(start)?;
        self.started = true;
        let needs = Requirements { interrupts: true, ..self.requirements() };
        self.play_openings(Until::Turn(last_turn), needs, interrupt)
    }
}

/// `Config::play_on`, with a bot for each side.
pub fn play_out<E: Environment<Encoding: Default>>(
    game: E,
    bots: Vec<E::Bot>,
    seed: u64,
    turns: Option<u32>,
) -> Result<E> {
    let recipe = Recipe {
        boards: Deck::new([Arc::clone(game.board())])?.into(),
        numbers: Vec::new(),
        lineup: bots.into_iter().map(|bot| Player::Bot(bot).into()).collect(),
        agents: 0,
        encoding: E::Encoding::default(),
        reward: Vec::new(),
        full_info: false,
        origin: Box::new(()),
    };
    Config::around(recipe, game.settings())?.play_on(game, seed, turns, &Interrupt::new(&|| Ok(())))
}
