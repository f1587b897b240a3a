//! One place in a batch: its game, its stream of seeds, and the strategies that advise on it.

use serde::{Deserialize, Serialize};

use super::{Episode, Layout, Observations, Outcomes};
use crate::Result;
use crate::chance::{Chance, Stream};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Advice<A> {
    adviser: A,
    /// Empty until the adviser has seen the current position, which it must see only once.
    actions: Vec<i64>,
}

/// What has happened since the advisers last looked. A step only notes it, and leaves their memory cold.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct News {
    moved: bool,
    restarted: bool,
}

pub(super) type Saved<E> =
    (<E as Episode>::Saved, (u64, News), Vec<Advice<<E as Episode>::Adviser>>);

#[derive(Clone)]
pub(super) struct Slot<E: Episode> {
    pub episode: E,
    /// Of the current game.
    seed: u64,
    advice: Vec<Advice<E::Adviser>>,
    news: News,
    /// Kept while recording, since same-step autoreset never shows a finished game.
    pub previous: Option<Box<E>>,
    recording: bool,
}

impl<E: Episode> Slot<E> {
    pub fn new(episode: E) -> Self {
        Self {
            episode,
            seed: 0,
            advice: Vec::new(),
            news: News::default(),
            previous: None,
            recording: false,
        }
    }

    pub fn record(&mut self) {
        self.recording = true;
        self.episode.record();
    }

    /// Without a seed, the last game's seed gives the next.
    #[inline(always)]
    pub fn start(&mut self, config: &E::Config, seed: Option<u64>) -> Result<()> {
        if self.recording && self.episode.is_over(config) {
            self.previous = Some(Box::new(self.episode.clone()));
        }
        self.seed = seed.unwrap_or_else(|| Chance::new(self.seed, Stream::NextSeed).bits());
        self.news = News { moved: true, restarted: true };
        self.episode.start(config, self.seed)
    }

    #[inline(always)]
    pub fn step(&mut self, config: &E::Config, actions: &[i64], outcomes: Outcomes) -> Result<()> {
        self.news.moved = true;
        self.episode.step(config, actions, outcomes)
    }

    /// For all but the busiest caller, which spares the binary many copies.
    #[inline(never)]
    pub fn observe(
        &self,
        config: &E::Config,
        layout: &Layout,
        game: usize,
        into: &mut Observations,
    ) {
        self.observe_inline(config, layout, game, into);
    }

    #[inline(always)]
    pub fn observe_inline(
        &self,
        config: &E::Config,
        layout: &Layout,
        game: usize,
        into: &mut Observations,
    ) {
        for agent in 0..layout.agents {
            let row = game * layout.agents + agent;
            into.active[row] = self.episode.observe(config, agent, into.row(row, layout));
        }
    }

    pub fn hire(&mut self, mut adviser: E::Adviser) {
        E::start_adviser(&mut adviser, self.seed);
        self.advice.push(Advice { adviser, actions: Vec::new() });
    }

    /// `adviser` counts in the order of hiring.
    pub fn advise(&mut self, config: &E::Config, adviser: usize, into: &mut [i64]) {
        let News { moved, restarted } = std::mem::take(&mut self.news);
        for advice in self.advice.iter_mut().filter(|_| moved) {
            advice.actions.clear();
            if restarted {
                E::start_adviser(&mut advice.adviser, self.seed);
            }
        }
        let Advice { adviser, actions } = &mut self.advice[adviser];
        if actions.len() != into.len() {
            actions.clear();
            actions.resize(into.len(), 0);
            self.episode.advise(config, adviser, actions);
        }
        into.copy_from_slice(actions);
    }

    pub fn save(&self) -> Saved<E> {
        (self.episode.save(), (self.seed, self.news), self.advice.clone())
    }

    pub fn restore(&mut self, config: &E::Config, (episode, seed, advice): Saved<E>) -> Result<()> {
        ((self.seed, self.news), self.advice) = (seed, advice);
        self.episode.restore(config, episode)
    }
}
