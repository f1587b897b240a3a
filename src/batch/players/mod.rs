//! Who decides: the seats of a game, and the policies and advisers that serve a whole batch.

mod advisers;
mod policies;
mod round;
mod seats;

pub(super) use advisers::Advisers;
pub(super) use policies::PolicyCalls;
pub use policies::{Policy, PolicyFunction, Question, decision_seed};
pub(super) use round::Inputs;
pub use round::{Decider, GameId, Round};
pub use seats::Seats;
