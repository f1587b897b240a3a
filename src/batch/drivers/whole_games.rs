//! Whole games, in which nobody steps a learner. `play`, tournaments and a replay's advice all come here.

use std::sync::Arc;

use super::pausing::{Stage, Until};
use crate::batch::config::Requirements;
use crate::batch::slot::Episode;
use crate::batch::{
    Autoreset, Batch, BatchOptions, Config, Environment, Interrupt, Player, Recipe, Start,
};
use crate::replay::{Forfeit, Tape};
use crate::{Deck, Result};

/// How one game has ended.
pub struct Finished<'a, E> {
    /// The final position or, if a forfeit has fixed the result, the position at that forfeit.
    pub game: &'a E,
    pub forfeits: &'a [Forfeit],
    /// For each entry of the lineup, the index of its choice.
    pub lineup: &'a [u32],
}

impl<E: Environment> Config<E> {
    /// Plays a game for each seed, `at_once` side by side, and hands them to `finished` in order.
    pub fn play_each(
        self,
        seeds: &[u64],
        at_once: usize,
        record: bool,
        interrupt: &Interrupt,
        mut finished: impl FnMut(Finished<E>),
    ) -> Result<()> {
        let games = at_once.min(seeds.len()).max(1);
        let mut batch = Batch::new(self, BatchOptions::one_thread(games, Autoreset::Disabled))?;
        (0..games as i64).filter(|_| record).try_for_each(|game| batch.record(game))?;
        for chunk in seeds.chunks(games) {
            let seeds: Vec<_> = (0..games).map(|game| chunk.get(game).copied()).collect();
            let mask: Vec<_> = seeds.iter().map(Option::is_some).collect();
            batch.start_whole(Start { mask: Some(&mask), ..Start::seeded(&seeds) })?;
            batch.play_whole(Until::Turn(u32::MAX), interrupt)?;
            batch.slots[..chunk.len()].iter().for_each(|slot| finished(slot.episode.finished()));
        }
        Ok(())
    }

    /// Plays on from a position, for `turns` turns or to the end. `seed` seeds the players.
    pub fn play_on(
        self,
        game: E,
        seed: u64,
        turns: Option<u32>,
        interrupt: &Interrupt,
    ) -> Result<E> {
        let last_turn = turns.map_or(u32::MAX, |turns| game.turn().saturating_add(turns));
        let mut batch = self.seat_at(game, seed)?;
        batch.play_whole(Until::Turn(last_turn), interrupt)?;
        batch.game(0, false).cloned()
    }

    /// Deals one recorded game, and plays nothing yet.
    pub fn live(self, seed: u64) -> Result<Live<E>> {
        let mut batch = Batch::new(self, BatchOptions::one_thread(1, Autoreset::Disabled))?;
        batch.record(0)?;
        batch.start_whole(Start::seeded(&[Some(seed)]))?;
        Ok(Live(batch))
    }

    /// Seats the players at a game, to be asked about its positions. `seed` seeds the players.
    pub fn review(self, game: E, seed: u64) -> Result<Review<E>> {
        self.seat_at(game, seed).map(Review)
    }

    fn seat_at(self, game: E, seed: u64) -> Result<Batch<E>> {
        let mut batch = Batch::new(self, BatchOptions::one_thread(1, Autoreset::Disabled))?;
        batch.slots[0]
            .check_position(&batch.config, &game)
            .map_err(|error| error.at("the game"))?;
        let (seeds, positions) = ([Some(seed)], [game]);
        batch.admit(&positions, None)?;
        batch.start_whole(Start { positions: Some(&positions), ..Start::seeded(&seeds) })?;
        Ok(batch)
    }
}

/// A game that can wait for a person. A batched agent pauses it by failing, since such agents are
/// asked before a round changes anything.
pub struct Live<E: Environment>(Batch<E>);

impl<E: Environment> Live<E> {
    /// Plays until the game is over, or a forfeit has settled it.
    pub fn play(&mut self, interrupt: &Interrupt) -> Result<()> {
        let Self(batch) = self;
        loop {
            let episode = &batch.slots[0].episode;
            let is_settled = E::FORFEIT_SETTLES && !episode.finished().forfeits.is_empty();
            if episode.game.is_over() || is_settled {
                return Ok(());
            }
            batch.stages[0] = Stage::Opening;
            batch.play_whole(Until::OneRound, interrupt)?;
        }
    }

    pub fn so_far(&self) -> Finished<'_, E> {
        self.0.slots[0].episode.finished()
    }
}

/// Players that follow a game which others play, and keep their memories of it.
pub struct Review<E: Environment>(Batch<E>);

impl<E: Environment> Review<E> {
    /// The actions that the players would take in a position of that game, as entries of a tape.
    pub fn actions(&mut self, mut position: E, interrupt: &Interrupt) -> Result<Vec<E::Entry>> {
        let Self(batch) = self;
        *position.tape() = Some(Box::new(Tape::of_actions()));
        batch.slots[0].episode.game = position;
        // A player may take several rounds to make up one action.
        loop {
            batch.stages[0] = Stage::Opening;
            batch.play_whole(Until::OneRound, interrupt)?;
            let episode = &mut batch.slots[0].episode;
            let has_stopped = episode.game.is_over() || !episode.finished().forfeits.is_empty();
            let taped = episode.game.tape().take_if(|tape| has_stopped || !tape.entries.is_empty());
            if let Some(tape) = taped {
                return Ok(tape.entries.into_iter().collect());
            }
        }
    }
}

impl<E: Environment> Batch<E> {
    fn start_whole(&mut self, start: Start<E>) -> Result<()> {
        self.check_start(&start)?;
        self.start_games(start)?;
        self.started = true;
        Ok(())
    }

    fn play_whole(&mut self, until: Until, interrupt: &Interrupt) -> Result<()> {
        let needs = Requirements { interrupts: true, ..self.requirements() };
        self.play_openings(until, needs, interrupt)
    }
}

impl<E: Environment> Episode<E> {
    /// Records the forfeits that the rules have imposed. With a referee, it runs before and after each
    /// round.
    #[inline(never)]
    pub(super) fn note_forfeits(&mut self) {
        let external_state = &mut self.seats.external_state;
        self.game.disqualified(|side, reason| {
            external_state.get_or_insert_default().forfeit(side, reason)
        });
        if let Some(so_far) = external_state
            && E::FORFEIT_SETTLES
            && !so_far.forfeits.is_empty()
        {
            so_far.settled.get_or_insert_with(|| self.game.clone());
        }
    }

    /// Whether every side has forfeited, so that playing on could change nothing.
    pub(super) fn is_abandoned(&self) -> bool {
        E::FORFEIT_SETTLES && self.finished().forfeits.len() == self.game.sides()
    }

    fn finished(&self) -> Finished<'_, E> {
        let external_state = self.seats.external_state.as_deref();
        Finished {
            game: external_state.and_then(|all| all.settled.as_ref()).unwrap_or(&self.game),
            forfeits: external_state.map_or(&[], |all| &all.forfeits),
            lineup: self.seats.drawn(),
        }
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
        swapped: false.into(),
        agents: 0,
        encoding: E::Encoding::default(),
        reward: Vec::new(),
        full_info: false,
        referee: None,
        origin: Box::new(()),
    };
    Config::around(recipe, game.settings())?.play_on(game, seed, turns, &Interrupt::new(&|| Ok(())))
}
