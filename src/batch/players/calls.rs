//! Asking an outside player once for all the games that wait for it.

use super::{Agent, GameId, Question};
use crate::Extent;
use crate::batch::slot::{Episode, Slot};
use crate::batch::threads::Pool;
use crate::batch::{Encoding, Environment, Player};
use crate::core::error::{Error, Result, ensure};

impl<E: Environment> Episode<E> {
    /// The players whose answers must be there before the next round, each with the id of its call.
    #[inline(always)]
    fn asked_ahead(&self) -> impl Iterator<Item = (usize, usize)> {
        self.game.deciders().filter_map(|player| {
            let (external, view) =
                (self.seats.external(&self.config, player)?, self.game.view(player));
            let id = match external {
                Player::Policy(policy)
                    if policy.encoding.needs_action(view, self.seats.assistant(player)) =>
                {
                    policy.id()
                }
                Player::Agent(agent) if E::decides(view) => agent.batch_id()?,
                _ => return None,
            };
            Some((player, id))
        })
    }

    /// Whether the next round must wait. All of a round's answers arrive together.
    #[inline(always)]
    pub fn lacks_answers(&self) -> bool {
        let first = self.asked_ahead().next();
        first.is_some_and(|(player, _)| self.seats.seats[player].answer.is_none())
    }

    fn forfeit(&mut self, player: usize, error: Error) -> Result<()> {
        let (side, reason) = (self.config.side_of(player), self.config.reason_for(player, error)?);
        self.seats.external_state.get_or_insert_default().forfeit(side, reason);
        Ok(())
    }
}

/// One batched call of one policy or agent.
#[derive(Default)]
struct Call {
    id: usize,
    questions: Vec<Question>,
    /// Where its actions start among the answers, and how many numbers each has. An agent's answers lie
    /// elsewhere.
    start: usize,
    parts: usize,
}

/// The questions and answers of a batch's policies. Their buffers are reused in each step.
#[derive(Default)]
pub(in crate::batch) struct PolicyCalls {
    /// The calls, in the order of their first questions. Those past `count` are spare buffers.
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
            for (player, id) in episode.asked_ahead() {
                let (seed, decisions) =
                    (episode.progress.seed, episode.seats.seats[player].decisions);
                self.call_of(id).questions.push(Question { game, player, seed, decisions });
            }
        }
    }

    #[inline(always)]
    fn call_of(&mut self, id: usize) -> &mut Call {
        let known = self.calls[..self.count].iter().position(|call| call.id == id);
        let index = known.unwrap_or(self.count);
        if known.is_none() {
            self.count += 1;
            self.calls.resize_with(self.calls.len().max(self.count), Call::default);
            self.calls[index].id = id;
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
            call.start = self.answers.len();
            ask(&call.questions, slots, extent, pool, &mut self.answers)?;
            call.parts = (self.answers.len() - call.start) / call.questions.len();
        }
        ensure!(u32::try_from(self.answers.len()).is_ok(), "the policies have too many rows");
        for Call { questions, start, parts, .. } in &self.calls[..self.count] {
            for (row, question) in questions.iter().enumerate() {
                let seat = &mut slots[question.game].episode.seats.seats[question.player];
                seat.answer = Some((start + row * parts) as u32);
            }
        }
        Ok(self.count > 0)
    }
}

/// Under a referee, the halves of a call that fails are asked again, so that only the games at fault are lost.
fn ask<E: Environment>(
    asked: &[Question],
    slots: &mut [Slot<E>],
    extent: Extent,
    pool: &mut Pool,
    actions: &mut Vec<i64>,
) -> Result<()> {
    let (Question { game, player, .. }, start) = (asked[0], actions.len());
    let config = std::sync::Arc::clone(&slots[game].episode.config);
    let seats = &slots[game].episode.seats;
    let (outcome, parts) = match seats.seats[player].chosen(&config, &seats.drawn, player).0 {
        Player::Policy(policy) => {
            (policy.ask(asked, slots, extent, pool, actions), policy.actions.sizes.len())
        }
        Player::Agent(agent) => match answers_of(&**agent, asked, slots) {
            Ok(answers) => return hand_out(answers, asked, slots),
            Err(error) => (Err(error), 0),
        },
        _ => unreachable!("only an outside player has a question"),
    };
    let Err(error) = outcome else { return Ok(()) };
    actions.truncate(start);
    if asked.len() == 1 {
        actions.resize(start + parts, 0);
        return slots[game].episode.forfeit(player, error);
    }
    config.reason_for(player, error)?;
    let (first, second) = asked.split_at(asked.len() / 2);
    [first, second].into_iter().try_for_each(|half| ask(half, slots, extent, pool, actions))
}

type Answers<E> = Vec<Result<<E as Environment>::Answer>>;

fn answers_of<E: Environment>(
    agent: &dyn Agent<E>,
    asked: &[Question],
    slots: &[Slot<E>],
) -> Result<Answers<E>> {
    let view = |&Question { game: index, player, .. }: &Question| {
        let episode = &slots[index].episode;
        (GameId { index, deal: episode.progress.deals }, episode.game.view(player))
    };
    let answers = agent.answer(&asked.iter().map(view).collect::<Vec<_>>())?;
    ensure!(answers.len() == asked.len(), "an agent must answer every view");
    Ok(answers)
}

fn hand_out<E: Environment>(
    answers: Answers<E>,
    asked: &[Question],
    slots: &mut [Slot<E>],
) -> Result<()> {
    for (&Question { game, player, .. }, answer) in asked.iter().zip(answers) {
        let episode = &mut slots[game].episode;
        match answer {
            Ok(answer) => {
                // A step that failed may have left an answer behind.
                let answers = &mut episode.seats.external_state.get_or_insert_default().answers;
                answers.retain(|&(asked, _)| asked != player);
                answers.push((player, answer));
            }
            Err(error) => episode.forfeit(player, error)?,
        }
    }
    Ok(())
}
