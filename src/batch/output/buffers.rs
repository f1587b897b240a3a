//! The caller's memory that a batch writes to. Rows are games, and within a game, agents.

use super::{Columns, RESULT_FIELDS};
use crate::batch::threads::split_by_field;

/// What the agents are shown of a position.
pub struct Observed<'a> {
    pub observations: Columns<'a>,
    pub info: Columns<'a>,
    /// Whether the agent takes part in the next step.
    pub active: &'a mut [bool],
}

pub struct Outcomes<'a> {
    pub rewards: &'a mut [f64],
    /// Set on the one step on which the agent leaves its game.
    pub terminated: &'a mut [bool],
    pub truncated: &'a mut [bool],
    /// The results of the agents that are `terminated`, and zeros for the others.
    pub results: &'a mut [[i64; RESULT_FIELDS]],
    /// For each game, whether it ended in this step.
    pub over: &'a mut [bool],
}

impl Outcomes<'_> {
    pub fn clear(&mut self) {
        self.rewards.fill(0.0);
        self.terminated.fill(false);
        self.truncated.fill(false);
        self.results.fill([0; RESULT_FIELDS]);
        self.over.fill(false);
    }
}

pub struct Buffers<'a> {
    /// Receives the observations. If it is `None`, `Batch::observe` can write them after the step.
    pub observed: Option<Observed<'a>>,
    /// For same-step autoreset only: receives the last positions of games that end.
    pub finals: Option<Observed<'a>>,
    pub outcomes: Outcomes<'a>,
}

split_by_field!(Observed { observations, info, active });
split_by_field!(Outcomes { rewards, terminated, truncated, results, over });
split_by_field!(Buffers { observed, finals, outcomes });

/// Owned storage for the `Outcomes` of a step, except the results.
#[derive(Default)]
pub struct OutcomeLists {
    pub rewards: Vec<f64>,
    pub terminated: Vec<bool>,
    pub truncated: Vec<bool>,
    pub over: Vec<bool>,
}

impl OutcomeLists {
    /// `agents` is the number of agents in each game.
    pub fn new(games: usize, agents: usize) -> Self {
        let flags = vec![false; games * agents];
        let (rewards, over) = (vec![0.0; flags.len()], vec![false; games]);
        Self { rewards, terminated: flags.clone(), truncated: flags, over }
    }

    pub fn with<'a>(&'a mut self, results: &'a mut [[i64; RESULT_FIELDS]]) -> Outcomes<'a> {
        let Self { rewards, terminated, truncated, over } = self;
        Outcomes { rewards, terminated, truncated, results, over }
    }
}
