use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Entry, Tape};
use crate::error::{Result, ensure, invalid};
use crate::{cell, pacs, text};

const FORMAT: &str = "leprechaun-replay";
const VERSION: u64 = 1;
const FILE_LIMIT: usize = 256 << 20;

/// What a game must do to be recorded and played back.
pub trait Replayable: Clone {
    const NAME: &str;

    /// The text and the name of the board, the settings, and how many names of players it takes.
    fn describe(&self) -> (String, Option<String>, Value, usize);

    /// What a replay must end with.
    fn result(&self) -> Value;

    /// Deals a game from a tape.
    fn start(replay: &Replay, tape: Tape) -> Result<Self>;

    /// Takes the action that the tape holds next. `None` if it holds none that fits.
    fn take_action(&mut self) -> Option<()>;

    fn tape(&mut self) -> &mut Option<Box<Tape>>;

    fn turns_completed(&self) -> u32;
}

/// Read first, so that a newer format is named as such, whatever else has changed.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    format: String,
    version: u64,
    pub game: String,
    pub players: Vec<String>,
    pub board_name: Option<String>,
    pub board: String,
    pub settings: Value,
    pub turns: u32,
    pub result: Value,
    tape: Vec<Entry>,
}

impl Replay {
    /// Of a game that was recorded from its start, as far as it has come.
    pub fn of<G: Replayable>(game: &G, players: Vec<String>) -> Result<Self> {
        let tape = game
            .clone()
            .tape()
            .take()
            .ok_or_else(|| invalid!("this game was not recorded: pass record=True"))?;
        let (board, board_name, settings, seats) = game.describe();
        ensure!(players.len() == seats, "expected {seats} names of players, not {}", players.len());
        let (turns, result) = (game.turns_completed(), game.result());
        Ok(Self {
            format: FORMAT.into(),
            version: VERSION,
            game: G::NAME.into(),
            players,
            board_name,
            board,
            settings,
            turns,
            result,
            tape: tape.entries,
        })
    }

    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&text::read(path.as_ref(), FILE_LIMIT)?)
            .map_err(|error| error.at(path.as_ref().display()))
    }

    /// Plays the whole game, to check it against the rules.
    pub fn parse(json: &str) -> Result<Self> {
        text::check_size(json.len(), FILE_LIMIT)?;
        let json = json.trim_start_matches('\u{feff}');
        let unreadable = |error: serde_json::Error| {
            let problem = if error.is_eof() {
                "the replay is cut short"
            } else {
                "this is not a valid replay"
            };
            invalid!(
                "{problem}: {}",
                error.to_string().escape_debug().take(300).collect::<String>()
            )
        };
        let Header { format, version } = serde_json::from_str(json).map_err(unreadable)?;
        ensure!(
            format == FORMAT && version > 0,
            "this is not a replay: its format is {} {version}",
            text::excerpt(&format)
        );
        ensure!(
            version <= VERSION,
            "the replay has format version {version}, newer than {VERSION}: upgrade leprechaun-gym"
        );
        let replay: Self = serde_json::from_str(json).map_err(unreadable)?;
        match replay.game.as_str() {
            cell::Game::NAME => replay.check::<cell::Game>()?,
            pacs::Game::NAME => replay.check::<pacs::Game>()?,
            other => {
                return Err(invalid!("the replay is of an unknown game, {}", text::excerpt(other)));
            }
        }
        Ok(replay)
    }

    fn check<G: Replayable>(&self) -> Result<()> {
        let mut playback = self.play::<G>()?;
        while playback.advance()? {}
        let game = playback.game();
        ensure!(
            game.describe().3 == self.players.len(),
            "the replay names the wrong number of players"
        );
        ensure!(
            (game.turns_completed(), game.result()) == (self.turns, self.result.clone()),
            "the replay is cut short or breaks the rules: its tape leads to turn {} and not to the result that it states",
            game.turns_completed()
        );
        Ok(())
    }

    pub fn to_json(&self) -> Result<String> {
        let json = serde_json::to_string(self)
            .map_err(|error| invalid!("cannot write the replay: {error}"))?
            + "\n";
        text::check_size(json.len(), FILE_LIMIT).map_err(|error| error.at("the replay"))?;
        Ok(json)
    }

    pub fn play<G: Replayable>(&self) -> Result<Playback<G>> {
        ensure!(self.game == G::NAME, "the replay is of {}, not {}", self.game, G::NAME);
        let mut playback = Playback(
            G::start(self, Tape::for_playback(self.tape.clone()))
                .map_err(|error| error.at("the replay's board or settings"))?,
        );
        playback.tape().check().map(|()| playback)
    }
}

/// A game that follows a tape.
pub struct Playback<G>(G);

impl<G: Replayable> Playback<G> {
    fn tape(&mut self) -> &mut Tape {
        self.0.tape().get_or_insert_default()
    }

    /// Takes one action. Returns false at the end of the tape.
    pub fn advance(&mut self) -> Result<bool> {
        if self.tape().ahead().is_empty() {
            return Ok(false);
        }
        if self.0.take_action().is_none() {
            self.tape().refuse("an action of those who have the go, or the end");
        }
        self.tape().check().map(|()| true)
    }

    pub fn turn(&self) -> u32 {
        self.0.turns_completed()
    }

    /// A live game in the current position.
    pub fn game(&mut self) -> G {
        let tape = self.0.tape().take();
        let game = self.0.clone();
        *self.0.tape() = tape;
        game
    }
}
