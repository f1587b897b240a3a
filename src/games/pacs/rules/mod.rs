//! The rule book.

mod action;
mod event;
mod game;
mod imagine;
mod pairs;
mod players;
mod random_outcomes;
mod replay;
mod saving;
mod settings;
mod setup;
mod sight;
mod view;
mod window;

pub use action::{Action, Actions, Decision, Message};
pub use event::Event;
pub use game::{Element, Game};
pub use pairs::{Packing, Pair};
pub use players::{PlayerId, Role};
pub use settings::{Hearing, Settings};
pub use setup::Setup;
pub use view::{Snapshot, View};
pub(crate) use window::WINDOW;
