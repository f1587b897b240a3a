//! Two games of planning, trade and contention, and a runtime that steps thousands at once.
//!
//! ```
//! use leprechaun::games::cell::{Bot, Game, Map, Settings};
//! use leprechaun::{Board, BuiltIn, Rules, batch};
//!
//! let game = Game::new(Map::load("meadow")?, Settings::default(), 1, 0)?;
//! let game = batch::play_out(game, vec![Bot::parse("greedy")?], 0, None)?;
//! assert_eq!(game.ranks(), [1]);
//! # Ok::<(), leprechaun::Error>(())
//! ```

pub mod batch;
pub mod games;
pub mod replay;

mod core;
mod policy;
#[cfg(feature = "python")]
mod py;

pub use crate::core::boards::{Board, Deck, Generator, Source};
pub use crate::core::error::{Error, Result};
pub use crate::core::one_of::OneOf;
pub use crate::core::options::Options;
pub use crate::core::rng::Rng;
pub use crate::core::rules::{Extent, Number, Numbers, Rules};
pub use crate::core::strategy::BuiltIn;
pub use crate::core::text::decode as decode_text;
