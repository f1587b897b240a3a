//! Recorded games. A replay holds every action and every outcome of chance, so it needs neither the
//! strategies nor the random generator that made it.

mod file;
mod tape;

pub(crate) use file::FILE_LIMIT;
pub use file::{Forfeit, Playback, Replay, Replayable};
pub use tape::{Entry, Tape};
