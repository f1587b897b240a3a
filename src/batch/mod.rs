//! Many games stepped at once: seats, threads, seeding and autoreset. It knows no rule of any game.
//!
//! Read `contract.rs` for what a game supplies, `slot.rs` for what can happen to one game, and
//! `drivers/` for the loops that make it happen to many.

mod actions;
#[expect(clippy::module_inception, reason = "the folder is named for its main type")]
mod batch;
mod config;
mod contract;
mod drivers;
mod inspection;
mod output;
mod players;
mod saving;
mod slot;
mod threads;

pub use batch::{Autoreset, Batch, BatchOptions, Start};
pub use config::{Config, Player, Recipe};
pub use contract::{ActionSpec, Assistant, Count, Encoding, Environment, Export, Schema};
pub use drivers::{Finished, Live, Review, play_out};
pub use inspection::Drawn;
pub use output::{
    Buffers, Columns, Dtype, FEATURES, Field, Label, Layout, MASK, Observed, OutcomeLists,
    Outcomes, PLANES, PerColumn, RESULT_FIELDS, Row, Rows,
};
pub(crate) use output::{at_most, bytes_of, flag, floats_of, lane_flag};
pub use players::{
    Agent, AgentSeat, Decider, GameId, Policy, PolicyFunction, Question, Referee, Round, Seats,
    decision_seed,
};
pub use threads::Interrupt;

pub use crate::core::processor::{instructions, limit_instructions};
