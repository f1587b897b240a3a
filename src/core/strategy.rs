//! What the built-in strategies of all games share: names, settings and seeding.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::Result;

/// One of a game's strategies, with its memory and its own RNG.
pub trait BuiltIn: Clone + Send + Sync + Serialize + DeserializeOwned + 'static {
    const NAMES: &[&str];

    /// Reads `name` or `name:setting=value:...`.
    fn parse(spec: &str) -> Result<Self>;

    fn name(&self) -> &'static str;

    /// The same strategy with another seed, which changes its draws alone and in every game that it is
    /// seated at.
    fn with_seed(self, _seed: u64) -> Self {
        self
    }

    /// Forgets the last game, and seeds its RNG from the game's seed and the seat.
    fn start(&mut self, _seed: u64, _seat: usize) {}

    /// Estimates the time of a decision, so that a batch knows whether its steps are long.
    fn microseconds(&self) -> usize {
        0
    }
}

/// Declares a game's `Bot` from lines of `"name" => module::Type`.
///
/// The calling module defines `BY_STRENGTH`, and `trait Strategy` with `new`, `forget` and `microseconds`. It reaches
/// its other methods through `dispatch!(bot, strategy => ...)`.
macro_rules! strategies {
    ($($name:literal => $module:ident::$type:ident,)+) => {
        #[derive(Debug, serde::Serialize, serde::Deserialize)]
        enum AnyStrategy { $($type($module::$type)),+ }

        impl Clone for AnyStrategy {
            fn clone(&self) -> Self {
                match self { $(Self::$type(strategy) => Self::$type(strategy.clone())),+ }
            }

            fn clone_from(&mut self, source: &Self) {
                match (self, source) {
                    $((Self::$type(strategy), Self::$type(source)) => strategy.clone_from(source),)+
                    #[allow(unreachable_patterns, reason = "a game may have just one strategy")]
                    (strategy, source) => *strategy = source.clone(),
                }
            }
        }

        macro_rules! dispatch {
            ($bot:expr, $strategy:ident => $call:expr) => {
                match &mut $bot.strategy { $(AnyStrategy::$type($strategy) => $call),+ }
            };
        }

        #[derive(Debug, serde::Serialize, serde::Deserialize)]
        pub struct Bot {
            strategy: AnyStrategy,
            rng: $crate::Rng,
            salt: u64,
        }

        $crate::core::clone_in_place!(Bot { strategy, rng, salt });

        impl $crate::BuiltIn for Bot {
            const NAMES: &[&str] = &[$($name),+];

            fn parse(spec: &str) -> $crate::Result<Self> {
                let (name, mut options) = $crate::Options::parse(spec)?;
                let strategy = match name {
                    $($name => Strategy::new(&mut options).map(AnyStrategy::$type),)+
                    _ => {
                        let mut names = Self::NAMES.to_vec();
                        names.sort_by_key(|name| BY_STRENGTH.iter().take_while(|other| *other != name).count());
                        return Err($crate::core::error::invalid!("no strategy is called {name:?}: choose from {}", names.join(", ")));
                    }
                };
                let strategy = strategy.and_then(|strategy| options.finish().map(|()| strategy)).map_err(|error| error.at(name))?;
                Ok(Self { strategy, rng: $crate::Rng::new(0, $crate::core::rng::Stream::Seat(0)), salt: 0 })
            }

            fn name(&self) -> &'static str {
                match self.strategy { $(AnyStrategy::$type(_) => $name),+ }
            }

            fn with_seed(mut self, seed: u64) -> Self {
                self.salt = $crate::core::rng::scramble(seed);
                self.start(0, 0);
                self
            }

            #[inline]
            fn start(&mut self, seed: u64, seat: usize) {
                self.rng = $crate::Rng::new(seed ^ self.salt, $crate::core::rng::Stream::Seat(seat));
                dispatch!(self, strategy => strategy.forget());
            }

            fn microseconds(&self) -> usize {
                match &self.strategy { $(AnyStrategy::$type(strategy) => strategy.microseconds()),+ }
            }
        }
    };
}

pub(crate) use strategies;
