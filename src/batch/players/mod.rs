//! Who decides: the seats of a game, the players from outside the crate, and advisers.

mod advisers;
mod agents;
mod calls;
mod occupant;
mod policies;
mod round;
mod seats;

pub(super) use advisers::Advisers;
pub use agents::{Agent, AgentSeat, GameId, Referee};
pub(super) use calls::PolicyCalls;
pub(super) use occupant::Occupant;
pub use policies::{Policy, PolicyFunction, Question, decision_seed};
pub(super) use round::Inputs;
pub use round::{Decider, Round};
pub use seats::Seats;
