//! Where each player's decision comes from, in one round of one game.

use std::sync::Arc;

use super::agents::{AgentSeat, GameId};
use super::occupant::Occupant;
use super::seats::Seats;
use crate::Rng;
use crate::batch::{Config, Environment, Layout, Player};
use crate::core::error::{Result, invalid};
use crate::core::processor::prefetch;

/// The actions that have come from outside, for all games of the batch.
pub(in crate::batch) struct Inputs<'a> {
    /// The learners' actions, by game and agent.
    actions: &'a [i64],
    agents: usize,
    /// How many numbers a learner's action has.
    parts: usize,
    /// The policies' actions. Each seat knows where its own begins.
    answers: &'a [i64],
}

impl<'a> Inputs<'a> {
    pub fn new(layout: &Layout, actions: &'a [i64], answers: &'a [i64]) -> Self {
        Self { actions, agents: layout.agents, parts: layout.action_sizes.len(), answers }
    }

    /// A learner's action. It is empty while a new game is opened, when no learner acts.
    #[inline(always)]
    fn action(&self, game: usize, agent: usize) -> &'a [i64] {
        self.actions.get((game * self.agents + agent) * self.parts..).unwrap_or_default()
    }
}

pub enum Decider<'a, E: Environment> {
    Bot(&'a mut E::Bot),
    /// A learner or a policy.
    Action {
        /// It lies in the action space, and other numbers may follow it. It means nothing in a round
        /// for which the encoding needs no action.
        action: &'a [i64],
        encoding: &'a E::Encoding,
        assistant: Option<&'a mut E::Assistant>,
        /// The RNG that draws an action in place of an illegal one.
        substitute: &'a mut Rng,
    },
    Agent(AgentSeat<'a, E>),
    /// The player's side has forfeited.
    Nobody,
}

/// Everybody who decides in one round of one game.
pub struct Round<'a, E: Environment> {
    pub(in crate::batch) config: &'a Arc<Config<E>>,
    pub(in crate::batch) seats: &'a mut Seats<E>,
    pub(in crate::batch) inputs: &'a Inputs<'a>,
    pub(in crate::batch) index: usize,
    pub(in crate::batch) deals: &'a u32,
}

impl<E: Environment> Round<'_, E> {
    /// Copies the round for a call that is not inlined. Passing the round itself would keep it out of
    /// registers for all callers.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Round<'_, E> {
        Round { seats: self.seats, ..*self }
    }

    /// Whether the board may be one that was generated for this game alone.
    #[inline(always)]
    pub fn owns_board(&self) -> bool {
        self.config.generates()
    }

    /// Prefetches the seat of a player who decides in a later round.
    #[inline(always)]
    pub fn prefetch_seat(&self, player: usize) {
        prefetch(self.seats.seats.as_ptr().wrapping_add(player), 64);
    }

    /// The option that its team sets for a player, and the RNG for applying it, such as to scramble a
    /// message.
    #[inline(always)]
    pub fn member_option(&mut self, player: usize) -> (E::MemberOption, &mut Rng) {
        let Seats { seats, drawn, substitute, .. } = &mut *self.seats;
        (seats[player].chosen(self.config, drawn, player).1, substitute)
    }

    #[inline(always)]
    pub fn decider(&mut self, player: usize, side: usize) -> Result<Decider<'_, E>> {
        let agent = self.seats.facing(side);
        if self.seats.is_plain_learner(player) {
            self.seats.last_learner = Some(player as u8);
            let (encoding, substitute) = (&self.config.recipe.encoding, &mut self.seats.substitute);
            let action = self.inputs.action(self.index, agent);
            return Ok(Decider::Action { action, encoding, assistant: None, substitute });
        }
        let Seats { seats, substitute, last_learner, drawn, external_state, .. } = &mut *self.seats;
        let seat = &mut seats[player];
        let (action, encoding) = match seat.occupant {
            Occupant::Bot(ref mut bot) => return Ok(Decider::Bot(bot)),
            Occupant::Learner(_) => {
                *last_learner = Some(player as u8);
                (self.inputs.action(self.index, agent), &self.config.recipe.encoding)
            }
            Occupant::External(_)
                if external_state
                    .as_ref()
                    .is_some_and(|so_far| so_far.has_forfeited(self.config.side_of(player))) =>
            {
                return Ok(Decider::Nobody);
            }
            Occupant::External(_) => match seat.chosen(self.config, drawn, player).0 {
                Player::Agent(agent) => {
                    seat.answer = None;
                    let (game, config) =
                        (GameId { index: self.index, deal: *self.deals }, &**self.config);
                    return Ok(Decider::Agent(AgentSeat {
                        agent: &**agent,
                        config,
                        external_state,
                        game,
                        player,
                    }));
                }
                Player::Policy(policy) => {
                    let action =
                        seat.answer.take().map(|start| &self.inputs.answers[start as usize..]);
                    seat.decisions = seat.decisions.saturating_add(action.is_some().into());
                    (action.unwrap_or_default(), &policy.encoding)
                }
                _ => return Err(nobody(player)),
            },
        };
        Ok(Decider::Action {
            action,
            encoding,
            assistant: seat.occupant.assistant_mut(),
            substitute,
        })
    }
}

#[cold]
fn nobody(player: usize) -> crate::Error {
    invalid!("nobody plays seat {player}")
}
