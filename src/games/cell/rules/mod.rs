//! The rule book.

mod cell_list;
mod event;
mod game;
mod pieces;
mod replay;
mod saving;
mod settings;
mod setup;
mod solver;
mod trade;
mod view;

pub(crate) use cell_list::{NOWHERE, keep_least};
pub use event::{Event, Fault};
pub use game::{Game, Offer, Phase};
pub use pieces::Status;
pub(crate) use settings::MOST_PLAYERS;
pub use settings::Settings;
pub use setup::{Placement, Setup};
pub(crate) use solver::winning_trade;
pub use solver::{best_trade, portfolio_trade};
pub use trade::{Rates, Trade};
pub use view::View;
