//! PACS: two teams gather apples in a labyrinth, and hunt each other.

mod action;
mod bots;
mod draws;
mod encoding;
mod env;
mod event;
mod features;
mod game;
mod generate;
mod grid;
mod maze;
mod maze_file;
mod planes;
mod players;
mod replay;
mod routes;
mod settings;
mod setup;
mod sight;
mod table;
mod view;
mod window;

pub use action::{Action, Actions, Decision, Message};
pub use bots::Bot;
pub use env::{Config, Modes, PacsEnv};
pub use event::Event;
pub use game::{Element, Game};
pub use grid::{Direction, Directions, Spot};
pub use maze::Maze;
pub use players::{PlayerId, Role, Team};
pub use settings::Settings;
pub use setup::Setup;
pub use table::{Guest, Seat, play, play_out};
pub use view::{Snapshot, View};
