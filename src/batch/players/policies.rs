//! Outside players that are shown arrays, and answer with actions.

use crate::Extent;
use crate::batch::actions::first_outside;
use crate::batch::output::VIEWS_AT_ONCE;
use crate::batch::slot::Slot;
use crate::batch::threads::Pool;
use crate::batch::{ActionSpec, Assistant, Columns, Encoding, Environment, Field};
use crate::core::error::{Result, ensure, invalid};
use crate::core::rng::{Rng, Stream};

pub struct Policy<E: Environment> {
    pub(super) encoding: E::Encoding,
    pub(in crate::batch) actions: ActionSpec<E::Assistant>,
    extent: Extent,
    function: Box<dyn PolicyFunction>,
}

impl<E: Environment> Policy<E> {
    /// The policy's arrays are at least as large as `extent`.
    pub fn new(encoding: E::Encoding, extent: Extent, function: Box<dyn PolicyFunction>) -> Self {
        Self { actions: encoding.action_spec(), encoding, extent, function }
    }
}

/// One player of one game, waiting for a policy.
#[derive(Clone, Copy)]
pub struct Question {
    pub game: usize,
    pub player: usize,
    /// The game's seed.
    pub seed: u64,
    /// How often the policy has decided for this player in this game.
    pub decisions: u32,
}

/// A seed for sampling one decision, which is the same whenever that game is played again. It fits an
/// `i64`.
pub fn decision_seed(seed: u64, player: usize, decisions: u32) -> i64 {
    let first = Rng::new(seed, Stream::Policy(player)).bits();
    (Rng::new(first, Stream::Seat(decisions as usize)).bits() >> 1) as i64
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

impl<E: Environment> Policy<E> {
    #[inline(always)]
    pub(super) fn id(&self) -> usize {
        self.function.id()
    }

    /// Appends an action for each question to `answers`. `extent` is that of the batch's arrays.
    pub(super) fn ask(
        &self,
        asked: &[Question],
        slots: &[Slot<E>],
        extent: Extent,
        pool: &mut Pool,
        answers: &mut Vec<i64>,
    ) -> Result<()> {
        let (extent, sizes, name) =
            (extent.union(self.extent), self.actions.sizes, self.function.name());
        let mut observe = |into: Columns| {
            pool.run(&mut vec![(); asked.len()], into, |first, rows, into| {
                self.observe(&asked[first..][..rows.len()], slots, &extent, into);
                Ok(())
            })
        };
        let start = answers.len();
        self.function.ask(
            asked,
            &|| self.encoding.fields(extent),
            extent,
            &mut observe,
            answers,
        )?;
        let actions = &answers[start..];
        ensure!(
            actions.len() == asked.len() * sizes.len(),
            "the policy {name} must answer every row"
        );
        let Some(index) = first_outside(actions, sizes) else { return Ok(()) };
        let (row, parts) = (index / sizes.len(), sizes.len());
        let (Question { game, player, .. }, action) =
            (asked[row], &actions[row * parts..][..parts]);
        let error = invalid!("the action {action:?} is outside the space of sizes {sizes:?}");
        // The reason for a forfeit must not depend on which games were played together.
        Err(match slots[game].episode.config.recipe.referee {
            Some(_) => error,
            None => error.at(format!("the policy {name}, as player {player} of game {game}")),
        })
    }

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
            let memory = |asked: &Question| slots[asked.game].episode.seats.assistant(asked.player);
            let remembering =
                if E::Assistant::REMEMBERS && self.actions.has_memory { questions } else { &[] };
            let memories: arrayvec::ArrayVec<_, VIEWS_AT_ONCE> =
                remembering.iter().map(memory).collect();
            self.encoding.observe(&views, &memories, extent, into.rows(row..row + views.len()));
            row += views.len();
        }
    }
}
