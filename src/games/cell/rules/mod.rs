//! The rule book.

mod cell_list;
mod event;
mod game;
mod imagine;
mod pieces;
mod position;
mod replay;
mod sacks;
mod saving;
mod settings;
mod setup;
mod solver;
mod storage;
mod trade;
mod view;

pub use event::{Event, Fault};
pub use game::{Game, Offer};
pub(crate) use pieces::Profile;
pub use pieces::Status;
pub use position::Phase;
pub(crate) use settings::MOST_PLAYERS;
pub use settings::{Collision, Settings};
pub use setup::{Placement, Setup};
pub(crate) use solver::winning_trade;
pub use solver::{best_trade, portfolio_trade};
pub(crate) use storage::{Access, Flat, Wide};
pub use trade::{Rates, Trade};
pub use view::View;
pub(crate) use view::{StoredView, Targets, by_storage};
