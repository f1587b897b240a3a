//! What the built-in strategies of both games share: names, settings and seeding.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::{Result, ensure, invalid};

const POLICY_SUFFIX: &str = ".safetensors";

/// The settings given to a strategy or a generator, which takes the ones it knows.
#[derive(Debug, Default)]
pub struct Options {
    given: Vec<(String, String)>,
    known: Vec<&'static str>,
    file: Option<PathBuf>,
}

impl Options {
    /// Splits `name:key=value:key=value`. A policy's file stands for `learned`.
    pub(crate) fn parse(spec: &str) -> Result<(&str, Self)> {
        if let Some(end) = spec.rfind(POLICY_SUFFIX).map(|start| start + POLICY_SUFFIX.len()) {
            let (file, settings) = spec.split_at(end);
            let settings = Self::new(settings.split(':').filter(|part| !part.is_empty()))
                .map_err(|error| error.at(file))?;
            return Ok(("learned", Self { file: Some(file.into()), ..settings }));
        }
        let mut parts = spec.split(':').map(str::trim);
        let name = parts.next().unwrap_or_default();
        Ok((name, Self::new(parts).map_err(|error| error.at(name))?))
    }

    pub(crate) fn new<'a>(settings: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let mut given = Vec::new();
        for part in settings {
            let (key, value) = part
                .split_once('=')
                .ok_or_else(|| invalid!("expected setting=value, not {part:?}"))?;
            ensure!(given.iter().all(|(other, _)| other != key.trim()), "{key:?} is set twice");
            given.push((key.trim().into(), value.trim().to_lowercase()));
        }
        Ok(Self { given, known: Vec::new(), file: None })
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    pub fn take<T: FromStr>(&mut self, key: &'static str, default: T) -> Result<T> {
        self.known.push(key);
        let Some((_, value)) = self.given.iter().find(|(name, _)| name == key) else {
            return Ok(default);
        };
        let expected = if std::any::type_name::<T>() == "bool" {
            "true or false"
        } else {
            "a number in its range"
        };
        value.parse().map_err(|_| invalid!("{key} must be {expected}, not {value:?}"))
    }

    pub(crate) fn finish(self) -> Result<()> {
        match self.given.iter().find(|(key, _)| !self.known.contains(&key.as_str())) {
            Some((key, _)) if self.known.is_empty() => {
                Err(invalid!("it has no settings, so no {key:?}"))
            }
            Some((key, _)) => {
                Err(invalid!("it has no setting {key:?}, only {}", self.known.join(", ")))
            }
            None => Ok(()),
        }
    }
}

/// Declares a game's `Bot` from lines of `"name" => module::Type`.
///
/// The calling module defines `trait Strategy`, with `new` and `forget`. It reaches its other
/// methods through `dispatch!(bot, mind => ...)`.
macro_rules! strategies {
    ($($name:literal => $module:ident::$type:ident,)+) => {
        $(mod $module;)+

        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        enum Mind { $($type($module::$type)),+ }

        macro_rules! dispatch {
            ($bot:expr, $mind:ident => $call:expr) => {
                match &mut $bot.mind { $(Mind::$type($mind) => $call),+ }
            };
        }

        /// A built-in strategy, with its memory and its own stream of chance.
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        pub struct Bot {
            mind: Mind,
            chance: $crate::Chance,
            salt: u64,
        }

        impl Bot {
            pub const NAMES: &[&str] = &[$($name),+];

            /// Reads `name` or `name:setting=value:...`.
            pub fn parse(spec: &str) -> $crate::Result<Self> {
                let (name, mut options) = $crate::Options::parse(spec)?;
                let mind = match name {
                    $($name => Strategy::new(&mut options).map(Mind::$type),)+
                    _ => return Err($crate::error::invalid!("no strategy is called {name:?}: choose from {}", Self::NAMES.join(", "))),
                };
                let mind = mind.and_then(|mind| options.finish().map(|()| mind)).map_err(|error| error.at(name))?;
                Ok(Self { mind, chance: $crate::Chance::new(0, $crate::chance::Stream::Seat(0)), salt: 0 })
            }

            pub fn name(&self) -> &'static str {
                match self.mind { $(Mind::$type(_) => $name),+ }
            }

            /// The same strategy with other luck, alone and in every game that it is seated at.
            pub fn with_seed(mut self, seed: u64) -> Self {
                self.salt = $crate::chance::scramble(seed);
                self.start(0, 0);
                self
            }

            /// Forgets the last game, and takes this seat's stream of the game with this seed.
            pub fn start(&mut self, seed: u64, seat: usize) {
                self.chance = $crate::Chance::new(seed ^ self.salt, $crate::chance::Stream::Seat(seat));
                dispatch!(self, mind => mind.forget());
            }

            /// A bot of its own for each seat that a strategy plays.
            pub(crate) fn seat_all<G: ?Sized>(seats: &[$crate::seat::Seat<Self, G>]) -> Vec<Option<Self>> {
                seats.iter().map(|seat| seat.bot().cloned()).collect()
            }

            pub(crate) fn check_seats<G: ?Sized>(
                bots: &[Option<Self>],
                seats: &[$crate::seat::Seat<Self, G>],
            ) -> $crate::Result<()> {
                let saved = bots.iter().map(|bot| bot.as_ref().map(Self::name));
                let seated = seats.iter().map(|seat| seat.bot().map(Self::name));
                $crate::error::ensure!(saved.eq(seated), "the saved game has other players");
                Ok(())
            }

            pub(crate) fn start_all(bots: &mut [Option<Self>], seed: u64) {
                for (seat, bot) in bots.iter_mut().enumerate() {
                    if let Some(bot) = bot {
                        bot.start(seed, seat);
                    }
                }
            }
        }
    };
}

pub(crate) use strategies;
