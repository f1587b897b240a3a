//! Many games stepped at once: threads, seeding and autoreset. It knows no rule of any game.

mod buffers;
mod crew;
mod drawing;
mod episode;
mod layout;
mod modes;
mod pool;
mod processor;
mod runner;
mod slot;

pub use buffers::{Buffers, Observation, Observations, Outcomes};
pub(crate) use drawing::{at_most, bytes_of, flag, floats_of};
pub use episode::Episode;
pub use layout::{Feature, Layout, Plane, RESULT_FIELDS};
pub use modes::ObsMode;
pub(crate) use processor::{accelerated, prefetch};
pub use runner::{Autoreset, Batch, Runner, Seeds};
