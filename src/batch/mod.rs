//! Many games stepped at once: threads, seeding and autoreset. It knows no rule of any game.

mod buffers;
mod drawing;
mod episode;
mod layout;
mod modes;
mod pool;
mod prefetch;
mod runner;
mod slot;

pub use buffers::{Buffers, Observation, Observations, Outcomes};
pub(crate) use drawing::{at_most, cut_window};
pub use episode::Episode;
pub use layout::{Feature, Layout, Plane, RESULT_FIELDS};
pub use modes::ObsMode;
pub(crate) use prefetch::prefetch;
pub use runner::{Autoreset, Batch, Runner, Seeds};
