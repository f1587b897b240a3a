//! The `name:setting=value` form in which users name a strategy or a generator.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::core::error::{Result, ensure, invalid};

const POLICY_SUFFIX: &str = ".safetensors";

/// The settings given to a strategy or a generator, which takes the ones it knows.
#[derive(Debug, Default)]
pub struct Options {
    name: String,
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
        Ok((name, Self { name: name.into(), ..Self::new(parts).map_err(|error| error.at(name))? }))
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
        Ok(Self { given, ..Self::default() })
    }

    /// Each `setting=value` that was given.
    pub fn sorted(&self) -> Vec<String> {
        let mut settings: Vec<_> =
            self.given.iter().map(|(key, value)| format!("{key}={value}")).collect();
        settings.sort();
        settings
    }

    /// The name that was given, for a strategy that has several.
    pub(crate) fn name(&self) -> &str {
        &self.name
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
