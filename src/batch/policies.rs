//! Outside players that are asked once for all the games that wait for them.

use super::pool::Pool;
use super::slot::Slot;
use super::{Columns, Encoding, Episode, Field, accelerated};
use crate::Extent;
use crate::core::chance::{Chance, Stream};
use crate::core::error::{Result, ensure, invalid};

/// Of any game's action.
pub(super) const MOST_PARTS: usize = 13;

pub struct Policy<E: Episode> {
    pub encoding: E::Encoding,
    /// Its arrays are at least this large.
    pub extent: Extent,
    pub function: Box<dyn PolicyFunction>,
}

/// One player of one game, waiting for a policy.
#[derive(Clone, Copy)]
pub struct Question {
    pub game: usize,
    pub player: usize,
    /// The game's.
    pub seed: u64,
    /// How often the policy has decided for this player in this game.
    pub decisions: u32,
}

/// For sampling: the same whenever that game is played again. It fits a signed number.
pub fn decision_seed(seed: u64, player: usize, decisions: u32) -> i64 {
    let first = Chance::new(seed, Stream::Policy(player)).bits();
    (Chance::new(first, Stream::Seat(decisions as usize)).bits() >> 1) as i64
}

pub trait PolicyFunction: Send + Sync {
    /// Policies with one id share their calls. It is never 0.
    fn id(&self) -> usize;

    fn name(&self) -> &str;

    /// Lets `observe` fill a row for each question, then replaces `actions` with an action for each.
    fn ask(
        &self,
        questions: &[Question],
        fields: &dyn Fn() -> Vec<Field>,
        extent: Extent,
        observe: &mut (dyn FnMut(Columns) -> Result<()> + Send),
        actions: &mut Vec<i64>,
    ) -> Result<()>;
}

/// What a player of a waiting game asks.
#[derive(Clone, Copy, Default)]
pub(super) struct Request {
    /// The policy's id, or 0.
    pub policy: usize,
    pub decisions: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub is_pending: bool,
    pub is_answered: bool,
    pub seed: u64,
}

/// The games that wait, kept apart from the games themselves so that a search for them stays in the cache.
#[derive(Default)]
pub(super) struct WaitingList {
    pub progress: Vec<Progress>,
    /// By game and player, as are the answers. An answer starts with -1 where nothing was asked.
    pub requests: Vec<Request>,
    pub answers: Vec<[i64; MOST_PARTS]>,
    /// By policy, in the order of their first questions.
    questions: Vec<(usize, Vec<Question>)>,
    actions: Vec<i64>,
}

impl WaitingList {
    /// `players` is 0 where no policy plays.
    pub fn open(&mut self, pending: impl Iterator<Item = bool>, players: usize) {
        self.progress.clear();
        self.progress
            .extend(pending.map(|is_pending| Progress { is_pending, ..Progress::default() }));
        self.requests.resize(self.progress.len() * players, Request::default());
        self.answers.resize(self.progress.len() * players, [0; MOST_PARTS]);
    }

    pub fn is_empty(&self) -> bool {
        !self.progress.iter().any(|game| game.is_pending)
    }

    /// Calls each policy that is waited for, once.
    pub fn ask<E: Episode>(
        &mut self,
        slots: &[Slot<E>],
        extent: Extent,
        pool: &mut Pool,
    ) -> Result<()> {
        let players = self.requests.len() / slots.len();
        let policies = self.sort_requests(players);
        for (_, questions) in &mut self.questions[..policies] {
            let Some(policy) = slots[questions[0].game].policy(questions[0].player) else {
                continue;
            };
            let (extent, asked) = (extent.union(policy.extent), &questions[..]);
            let mut observe = |into: Columns| {
                let mut rows = vec![(); asked.len()];
                pool.run(&mut rows, into, |first, rows, into| {
                    observe_all(&asked[first..][..rows.len()], slots, policy, extent, into);
                    Ok(())
                })
            };
            let fields = || policy.encoding.fields(extent);
            policy.function.ask(asked, &fields, extent, &mut observe, &mut self.actions)?;
            let (sizes, name) = (policy.encoding.action_sizes(), policy.function.name());
            ensure!(
                self.actions.len() == asked.len() * sizes.len(),
                "the policy {name} must answer every row"
            );
            for (question, action) in asked.iter().zip(self.actions.chunks_exact(sizes.len())) {
                let answer = &mut self.answers[question.game * players + question.player];
                for ((part, &number), &size) in answer.iter_mut().zip(action).zip(sizes) {
                    if !(0..size).contains(&number) {
                        let Question { game, player, .. } = question;
                        return Err(invalid!(
                            "the policy {name}, as player {player} of game {game}: the action {action:?} is outside the space of sizes {sizes:?}"
                        ));
                    }
                    *part = number;
                }
            }
        }
        Ok(())
    }

    /// Returns how many policies have questions.
    fn sort_requests(&mut self, players: usize) -> usize {
        let mut policies = 0;
        for (game, progress) in
            self.progress.iter_mut().enumerate().filter(|(_, game)| game.is_pending)
        {
            for (player, request) in self.requests[game * players..][..players].iter().enumerate() {
                if request.policy == 0 {
                    continue;
                }
                let known =
                    self.questions[..policies].iter().position(|(id, _)| *id == request.policy);
                let index = known.unwrap_or_else(|| {
                    self.questions
                        .resize_with(self.questions.len().max(policies + 1), Default::default);
                    self.questions[policies].0 = request.policy;
                    self.questions[policies].1.clear();
                    policies += 1;
                    policies - 1
                });
                let question =
                    Question { game, player, seed: progress.seed, decisions: request.decisions };
                self.questions[index].1.push(question);
                progress.is_answered = true;
            }
        }
        policies
    }
}

fn observe_all<E: Episode>(
    questions: &[Question],
    slots: &[Slot<E>],
    policy: &Policy<E>,
    extent: Extent,
    mut into: Columns,
) {
    accelerated(
        #[inline(always)]
        || {
            for (row, question) in questions.iter().enumerate() {
                if let Some([soon, .., later]) = questions.get(row + 5..row + 11) {
                    Slot::prefetch(&slots[soon.game], &slots[later.game]);
                    into.prefetch(row + 5, 1, true);
                }
                let view = slots[question.game].episode.game.view(question.player);
                policy.encoding.observe(Some(view), &extent, into.row(row));
            }
        },
    );
}
