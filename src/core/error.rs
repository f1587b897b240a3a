use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad input. The text names the cause and the place.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NeedsReset(String),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
    /// The failure of an agent that the caller supplied, passed through untouched.
    #[error(transparent)]
    Callback(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Puts a place in front of the message.
    pub(crate) fn at(self, place: impl Display) -> Self {
        match self {
            Self::Invalid(message) => Self::Invalid(format!("{place}: {message}")),
            Self::NeedsReset(message) => Self::NeedsReset(format!("{place}: {message}")),
            other => other,
        }
    }
}

macro_rules! invalid {
    ($($message:tt)*) => { $crate::Error::Invalid(format!($($message)*)) };
}

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if $condition {
        } else {
            return Err($crate::core::error::invalid!($($message)*).into());
        }
    };
}

pub(crate) use {ensure, invalid};

pub(crate) fn within<T: PartialOrd + Display>(
    name: &str,
    value: T,
    limits: RangeInclusive<T>,
) -> Result<T> {
    let (low, high) = (limits.start(), limits.end());
    ensure!(limits.contains(&value), "{name} must be from {low} to {high}, not {value}");
    Ok(value)
}
