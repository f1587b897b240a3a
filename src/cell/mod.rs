//! CELL: walk a hex grid, pay for each step in marbles, and trade with leprechauns.

mod action;
mod bots;
mod census;
mod env;
mod features;
mod game;
mod generate;
mod handful;
mod hex;
mod map;
mod map_file;
mod marbles;
mod planes;
mod replay;
mod reward;
mod roster;
mod routes;
mod setup;
mod solver;
mod table;
mod terrain;
mod view;

pub use action::TradeMode;
pub use bots::{Bot, auto_trade};
pub use env::{CellEnv, Config, Illegal, Modes};
pub use game::{Game, Offer, Phase, Status};
pub use generate::Kind;
pub use hex::{Cell, Direction, Moves};
pub use map::Map;
pub use marbles::{Color, Rates, Sack, Trade};
pub use reward::Reward;
pub use setup::{Placement, Settings, Setup};
pub use solver::{best_trade, portfolio_trade};
pub use table::{Guest, Seat, play, play_out};
pub use view::View;
