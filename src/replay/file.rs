use std::any::Any;
use std::sync::Arc;

use imbl::Vector;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Entry, Tape};
use crate::core::error::{Result, ensure, invalid};
use crate::core::text;
use crate::{Board, Rules};

const FORMAT: &str = "leprechaun-replay";
const VERSION: u64 = 3;
pub(crate) const FILE_LIMIT: usize = 256 << 20;

/// What a game must do to be recorded and played back.
pub trait Replayable: Rules {
    type Entry: Entry;

    fn tape(&mut self) -> &mut Option<Box<Tape<Self::Entry>>>;

    /// Takes the action that the tape holds next. `None` if it holds none that fits.
    fn take_action(&mut self) -> Option<()>;

    /// What a replay must end with, beside its turn.
    fn summary(&self) -> Value {
        Value::Null
    }

    /// Whether a forfeit by this side could have left the game as it stands.
    fn fits_a_forfeit(&self, _side: usize) -> bool {
        !self.is_over()
    }

    /// Deals the game of this seed again, and records it and all later deals.
    fn record(&mut self, seed: u64) {
        *self.tape() = Some(Box::default());
        self.deal(self.settings(), self.sides(), seed);
    }
}

/// A side that failed to answer, or that the rules put out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forfeit {
    pub side: usize,
    pub reason: String,
}

/// The header is read first, so that a newer format is named as such, whatever else has changed.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

/// A replay's file. What its tape holds is known only once its game is.
#[derive(Serialize, Deserialize)]
struct Taped<R, T> {
    #[serde(flatten, skip_deserializing)]
    replay: R,
    tape: T,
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
    #[serde(default)]
    pub forfeits: Vec<Forfeit>,
    /// The tape, as a `Vector` of its game's entries.
    #[serde(skip)]
    tape: Option<Arc<dyn Any + Send + Sync>>,
}

impl Replay {
    /// The replay of a game that was recorded from its start, as far as it has come.
    pub fn of<G: Replayable>(
        game: &G,
        players: Vec<String>,
        forfeits: Vec<Forfeit>,
    ) -> Result<Self> {
        let tape = game
            .clone()
            .tape()
            .take()
            .ok_or_else(|| invalid!("this game was not recorded: pass record=True"))?;
        let seats = game.sides();
        ensure!(players.len() == seats, "expected {seats} names of players, not {}", players.len());
        check_forfeits(game, &forfeits)?;
        let (turns, result) = (game.turn(), game.summary());
        Ok(Self {
            format: FORMAT.into(),
            version: VERSION,
            game: G::NAME.into(),
            players,
            board_name: game.board().name().map(String::from),
            board: game.board().to_text(),
            settings: serde_json::json!(game.settings()),
            turns,
            result,
            forfeits,
            tape: Some(Arc::new(tape.entries)),
        })
    }

    /// Reads a replay, and plays it through to check it against the rules.
    pub fn parse<G: Replayable>(json: &str) -> Result<Self> {
        Self::without_tape(json)?.with_tape::<G>(json)
    }

    /// The second half of `parse`, once the game is known.
    pub(crate) fn with_tape<G: Replayable>(mut self, json: &str) -> Result<Self> {
        let file: Taped<(), Vector<G::Entry>> = read(json)?;
        self.migrate::<G>();
        self.tape = Some(Arc::new(file.tape));
        self.check::<G>().map(|()| self)
    }

    pub(crate) fn without_tape(json: &str) -> Result<Self> {
        text::check_size(json.len(), FILE_LIMIT)?;
        let Header { format, version } = read(json)?;
        ensure!(
            format == FORMAT && version > 0,
            "this is not a replay: its format is {} {version}",
            text::excerpt(&format)
        );
        ensure!(
            version <= VERSION,
            "the replay has format version {version}, newer than {VERSION}: upgrade leprechaun-gym"
        );
        read(json)
    }

    /// Version 1 has no forfeits. Versions 1 and 2 lack the settings of the rules' variants.
    fn migrate<G: Replayable>(&mut self) {
        if std::mem::replace(&mut self.version, VERSION) < VERSION
            && let (Value::Object(given), Value::Object(mut all)) =
                (&mut self.settings, serde_json::json!(G::Settings::default()))
        {
            all.append(given);
            *given = all;
        }
    }

    fn check<G: Replayable>(&self) -> Result<()> {
        let mut playback = self.play::<G>()?;
        while playback.advance()? {}
        let game = playback.game();
        ensure!(game.sides() == self.players.len(), "the replay names the wrong number of players");
        ensure!(
            (game.turn(), game.summary()) == (self.turns, self.result.clone()),
            "the replay is cut short or breaks the rules: its tape leads to turn {} and not to the result that it states",
            game.turn()
        );
        check_forfeits(&game, &self.forfeits)
    }

    fn entries<G: Replayable>(&self) -> Result<&Vector<G::Entry>> {
        let entries = self.tape.as_deref().filter(|_| self.game == G::NAME);
        entries
            .and_then(|entries| entries.downcast_ref())
            .ok_or_else(|| invalid!("the replay is of {}, not {}", self.game, G::NAME))
    }

    pub fn to_json<G: Replayable>(&self) -> Result<String> {
        let json = serde_json::to_string(&Taped { replay: self, tape: self.entries::<G>()? })
            .map_err(|error| invalid!("cannot write the replay: {error}"))?
            + "\n";
        text::check_size(json.len(), FILE_LIMIT).map_err(|error| error.at("the replay"))?;
        Ok(json)
    }

    fn start<G: Replayable>(&self, tape: Tape<G::Entry>) -> Result<G> {
        let settings = serde_json::from_value(self.settings.clone())
            .map_err(|error| invalid!("{}", error.to_string().escape_debug()))?;
        let board = G::Board::parse(&self.board)?.named(self.board_name.clone());
        let mut game = G::new(Arc::new(board), settings, self.players.len(), 0)?;
        *game.tape() = Some(Box::new(tape));
        game.deal(settings, self.players.len(), 0);
        Ok(game)
    }

    pub fn play<G: Replayable>(&self) -> Result<Playback<G>> {
        let tape = Tape::for_playback(self.entries::<G>()?.clone());
        let game =
            self.start::<G>(tape).map_err(|error| error.at("the replay's board or settings"))?;
        let mut playback = Playback(game);
        playback.tape().check().map(|()| playback)
    }
}

fn read<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| {
        let problem =
            if error.is_eof() { "the replay is cut short" } else { "this is not a valid replay" };
        invalid!("{problem}: {}", error.to_string().escape_debug().take(300).collect::<String>())
    })
}

fn check_forfeits(game: &impl Replayable, forfeits: &[Forfeit]) -> Result<()> {
    for (index, &Forfeit { side, .. }) in forfeits.iter().enumerate() {
        let is_first = forfeits[..index].iter().all(|earlier| earlier.side != side);
        ensure!(is_first, "side {side} forfeits twice");
        ensure!(
            side < game.sides() && game.fits_a_forfeit(side),
            "side {side} cannot have forfeited this game"
        );
    }
    Ok(())
}

/// A game that follows a tape.
pub struct Playback<G>(G);

impl<G: Replayable> Playback<G> {
    fn tape(&mut self) -> &mut Tape<G::Entry> {
        self.0.tape().get_or_insert_default()
    }

    /// Takes one action. Returns false at the end of the tape.
    pub fn advance(&mut self) -> Result<bool> {
        if self.tape().ahead(0).is_none() {
            return Ok(false);
        }
        if self.0.take_action().is_none() {
            self.tape().refuse("an action of those who have the go, or the end");
        }
        self.tape().check().map(|()| true)
    }

    pub fn turn(&self) -> u32 {
        self.0.turn()
    }

    /// A live game in the current position.
    pub fn game(&mut self) -> G {
        let tape = self.0.tape().take();
        let game = self.0.clone();
        *self.0.tape() = tape;
        game
    }
}
