//! Sharing a batch out among threads, and stopping them.

mod interrupt;
mod pool;
mod split;
mod workers;

pub use interrupt::Interrupt;
pub(super) use pool::Pool;
pub(super) use split::{Split, split_by_field};
