//! Many games stepped at once: seats, threads, seeding and autoreset. It knows no rule of any game.

mod advisers;
mod bits;
mod buffers;
mod config;
mod episode;
mod inspection;
mod interrupt;
mod layout;
mod play;
mod policies;
mod pool;
mod runner;
mod saving;
mod seats;
mod slot;
mod step;
mod stream;
mod workers;

pub(crate) use crate::core::processor::{accelerated, prefetch, prefetch_all};
pub use crate::core::processor::{instructions, limit_instructions};
pub(crate) use bits::{at_most, bytes_of, flag, floats_of};
pub use buffers::{Buffers, Columns, MOST_COLUMNS, Observed, Outcomes, Row};
pub use config::{Config, Player, Recipe};
pub use episode::{Count, Encoding, Episode, Inspect, Scoring};
pub use inspection::Drawn;
pub use interrupt::Interrupt;
pub use layout::{Dtype, FEATURES, Field, Label, Layout, MASK, PLANES, RESULT_FIELDS};
pub use play::play_out;
pub use policies::{Policy, PolicyFunction, Question, decision_seed};
pub use runner::{Batch, BatchOptions, Start};
pub use seats::{Decider, Place, Round, Seats};
pub use step::Autoreset;
