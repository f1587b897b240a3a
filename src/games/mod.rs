//! The only list of games.

pub mod cell;
pub mod pacs;

use std::path::Path;

use crate::core::error::invalid;
use crate::core::text;
use crate::replay::{FILE_LIMIT, Replay};
use crate::{Result, Rules};

/// Runs a block once for each game, with the type of its `Game` under the given name.
macro_rules! each_game {
    ($game:ident => $body:block) => {
        $crate::games::each_game!($game => $body for cell, pacs)
    };
    ($game:ident => $body:block for $($module:ident),+) => {{
        $({
            type $game = $crate::games::$module::Game;
            $body
        })+
    }};
}

pub(crate) use each_game;

/// Reads a replay of any game, and plays it through to check it against the rules.
pub fn parse_replay(json: &str) -> Result<Replay> {
    let replay = Replay::without_tape(json)?;
    each_game!(G => {
        if replay.game == G::NAME {
            return replay.with_tape::<G>(json);
        }
    });
    Err(invalid!("the replay is of an unknown game, {}", text::excerpt(&replay.game)))
}

pub fn load_replay(path: &Path) -> Result<Replay> {
    parse_replay(&text::read(path, FILE_LIMIT)?).map_err(|error| error.at(path.display()))
}
