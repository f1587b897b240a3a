//! Outside players that are asked once for all the games that wait for them.

use crate::Extent;
use crate::batch::actions::first_outside;
use crate::batch::output::VIEWS_AT_ONCE;
use crate::batch::slot::{Episode, Slot};
use crate::batch::threads::Pool;
use crate::batch::{ActionSpec, Columns, Encoding, Environment, Field};
use crate::core::chance::{Chance, Stream};
use crate::core::error::{Result, ensure, invalid};

pub struct Policy<E: Environment> {
    pub(super) encoding: E::Encoding,
    pub(in crate::batch) actions: ActionSpec<E::Bot>,
    extent: Extent,
    function: Box<dyn PolicyFunction>,
}

impl<E: Environment> Policy<E> {
    /// Its arrays are at least as large as `extent`.
    pub fn new(encoding: E::Encoding, extent: Extent, function: Box<dyn PolicyFunction>) -> Self {
        Self { actions: encoding.action_spec(), encoding, extent, function }
    }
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
    /// Policies with one id share their calls.
    fn id(&self) -> usize;

    fn name(&self) -> &str;

    /// Lets `observe` fill a row for each question, then appends an action for each to `actions`.
    fn ask(
        &self,
        questions: &[Question],
        fields: &dyn Fn() -> Vec<Field>,
        extent: Extent,
        observe: &mut (dyn FnMut(Columns) -> Result<()> + Send),
        actions: &mut Vec<i64>,
    ) -> Result<()>;
}

impl<E: Environment> Episode<E> {
    /// The players that need an action from a policy in the next round.
    #[inline(always)]
    fn policy_seats(&self) -> impl Iterator<Item = (usize, &Policy<E>)> {
        let seated = |player| Some((player, self.seats.policy(&self.config, player)?));
        let seats = self.game.deciders().filter_map(seated);
        seats.filter(|(player, policy)| policy.encoding.needs_action(self.game.view(*player)))
    }

    /// Whether the next round must wait for a policy. All of a round's answers arrive together.
    #[inline(always)]
    pub fn lacks_answers(&self) -> bool {
        let first = self.policy_seats().next();
        first.is_some_and(|(player, _)| self.seats.seats[player].answer.is_none())
    }
}

/// One call of one policy.
#[derive(Default)]
struct Call {
    policy: usize,
    questions: Vec<Question>,
    /// Where its actions lie among the answers, and how many numbers each has.
    start: usize,
    parts: usize,
}

/// The questions and answers of a batch's policies. Their memory serves again in each step.
#[derive(Default)]
pub(in crate::batch) struct PolicyCalls {
    /// In the order of their first questions. Those past `count` are spare.
    calls: Vec<Call>,
    count: usize,
    answers: Vec<i64>,
}

impl PolicyCalls {
    pub fn answers(&self) -> &[i64] {
        &self.answers
    }

    /// Lists the questions of these games' next rounds.
    pub fn collect<E: Environment>(
        &mut self,
        slots: &[Slot<E>],
        games: impl Iterator<Item = usize>,
    ) {
        self.count = 0;
        for game in games {
            let episode = &slots[game].episode;
            for (player, policy) in episode.policy_seats() {
                let (seed, decisions) =
                    (episode.progress.seed, episode.seats.seats[player].decisions);
                self.call_of(policy.function.id()).questions.push(Question {
                    game,
                    player,
                    seed,
                    decisions,
                });
            }
        }
    }

    #[inline(always)]
    fn call_of(&mut self, policy: usize) -> &mut Call {
        let known = self.calls[..self.count].iter().position(|call| call.policy == policy);
        let index = known.unwrap_or(self.count);
        if known.is_none() {
            self.count += 1;
            self.calls.resize_with(self.calls.len().max(self.count), Call::default);
            self.calls[index].policy = policy;
            self.calls[index].questions.clear();
        }
        &mut self.calls[index]
    }

    /// Calls each policy that has questions, once, and returns whether any had. The seats hear of the
    /// answers only if all calls succeed.
    pub fn ask<E: Environment>(
        &mut self,
        slots: &mut [Slot<E>],
        extent: Extent,
        pool: &mut Pool,
    ) -> Result<bool> {
        self.answers.clear();
        for call in &mut self.calls[..self.count] {
            call.make(slots, extent, pool, &mut self.answers)?;
        }
        ensure!(u32::try_from(self.answers.len()).is_ok(), "the policies have too many rows");
        for Call { questions, start, parts, .. } in &self.calls[..self.count] {
            for (question, start) in questions.iter().zip((*start as u32..).step_by(*parts)) {
                slots[question.game].episode.seats.seats[question.player].answer = Some(start);
            }
        }
        Ok(self.count > 0)
    }
}

impl Call {
    fn make<E: Environment>(
        &mut self,
        slots: &[Slot<E>],
        extent: Extent,
        pool: &mut Pool,
        answers: &mut Vec<i64>,
    ) -> Result<()> {
        let (asked, Question { game, player, .. }) = (&self.questions[..], self.questions[0]);
        let episode = &slots[game].episode;
        let policy = episode.seats.policy(&episode.config, player);
        let policy = policy.expect("only a policy's seat has a question");
        let (extent, sizes, name) =
            (extent.union(policy.extent), policy.actions.sizes, policy.function.name());
        let mut observe = |into: Columns| {
            pool.run(&mut vec![(); asked.len()], into, |first, rows, into| {
                policy.observe(&asked[first..][..rows.len()], slots, &extent, into);
                Ok(())
            })
        };
        (self.start, self.parts) = (answers.len(), sizes.len());
        policy.function.ask(
            asked,
            &|| policy.encoding.fields(extent),
            extent,
            &mut observe,
            answers,
        )?;
        let actions = &answers[self.start..];
        ensure!(
            actions.len() == asked.len() * sizes.len(),
            "the policy {name} must answer every row"
        );
        let Some(index) = first_outside(actions, sizes) else { return Ok(()) };
        let (row, parts) = (index / sizes.len(), sizes.len());
        let (Question { game, player, .. }, action) =
            (asked[row], &actions[row * parts..][..parts]);
        Err(invalid!(
            "the policy {name}, as player {player} of game {game}: the action {action:?} is outside the space of sizes {sizes:?}"
        ))
    }
}

impl<E: Environment> Policy<E> {
    fn observe(
        &self,
        questions: &[Question],
        slots: &[Slot<E>],
        extent: &Extent,
        mut into: Columns,
    ) {
        let (mut views, mut row) = (arrayvec::ArrayVec::<_, VIEWS_AT_ONCE>::new(), 0);
        for questions in questions.chunks(VIEWS_AT_ONCE) {
            let view = |asked: &Question| Some(slots[asked.game].episode.game.view(asked.player));
            views.clear();
            views.extend(questions.iter().map(view));
            self.encoding.observe(&views, extent, into.rows(row..row + views.len()));
            row += views.len();
        }
    }
}
