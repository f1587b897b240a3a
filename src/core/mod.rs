//! What every game is built from. It knows no game.

pub mod boards;
pub mod error;
mod in_place;
mod named;
pub mod one_of;
pub mod options;
pub mod processor;
pub mod rng;
pub mod rules;
pub mod sharing;
pub mod snapshot;
pub mod strategy;
pub mod text;

pub(crate) use in_place::clone_in_place;
pub(crate) use named::named;
