//! Two games of planning, trade and contention, and a runtime that steps thousands at once.
//!
//! ```
//! use leprechaun::cell::{self, Bot, Map, Seat, Settings};
//!
//! let greedy = Seat::Bot(Bot::parse("greedy")?);
//! let game = cell::play(Map::load("meadow")?, &[greedy], Settings::default(), 0)?;
//! assert_eq!(game.ranks(), [1]);
//! # Ok::<(), leprechaun::Error>(())
//! ```

pub mod batch;
pub mod cell;
pub mod pacs;
pub mod replay;

mod chance;
mod deck;
mod error;
mod policy;
#[cfg(feature = "python")]
mod py;
mod seat;
mod snapshot;
mod strategy;
mod text;

pub use chance::Chance;
pub use deck::{Board, Deck, Generator, Source};
pub use error::{Error, Result};
pub use strategy::Options;
pub use text::decode as decode_text;
