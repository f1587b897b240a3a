//! Whoever plays: a strategy's name, a bot, or an object written in Python.

use std::time::{Duration, Instant};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyType};

use super::convert::{self, Any, Dict};
use super::errors::wrong_type;
use crate::Result;
use crate::error::ensure;

/// A Python agent, or one for each game of a batch.
pub struct PyGuests(Vec<Py<PyAny>>);

impl PyGuests {
    pub fn new(player: Any, name: &str) -> PyResult<Self> {
        let agents: Vec<_> = match player.cast_exact::<PyList>() {
            Ok(copies) if !copies.is_empty() => copies.iter().collect(),
            _ => vec![player.clone()],
        };
        for agent in &agents {
            if let Ok(class) = agent.cast::<PyType>() {
                return Err(PyTypeError::new_err(format!(
                    "{name} is a class: pass an object, {}()",
                    class.name()?
                )));
            }
            if !agent.hasattr("move")? {
                return Err(wrong_type(
                    name,
                    "a strategy's name or an object with a move(view) method",
                    agent,
                ));
            }
        }
        Ok(Self(agents.into_iter().map(Bound::unbind).collect()))
    }

    pub fn ask<T>(&self, table: usize, question: impl FnOnce(Any) -> PyResult<T>) -> Result<T> {
        Ok(Python::attach(|py| question(self.0[table % self.0.len()].bind(py)))?)
    }
}

/// The name of a strategy, or the path of a policy.
pub fn spec(player: Any) -> Option<String> {
    player.extract::<std::path::PathBuf>().ok().map(|spec| spec.to_string_lossy().into_owned())
}

/// A bot's `name:setting=value:...` and seed, from the arguments of its class.
pub fn recipe(name: Any, seed: Option<Any>, settings: Option<&Dict>) -> PyResult<(String, u64)> {
    let mut spec = spec(name).ok_or_else(|| wrong_type("name", "a string or a path", name))?;
    for (key, value) in settings.into_iter().flatten() {
        spec += &format!(":{key}={}", value.str()?);
    }
    Ok((spec, seed.map_or(Ok(0), convert::seed)?))
}

/// Plays a game for each seed without the GIL. `play` gets a function to call between turns, which
/// lets Ctrl-C through. Once `stop()` is true, it returns the games that are finished.
pub fn play_each<G: Send>(
    seeds: Any,
    stop: Option<Any>,
    play: impl Fn(u64, &mut dyn FnMut() -> Result<()>) -> Result<G> + Sync,
) -> PyResult<Vec<G>> {
    let (py, stop) = (seeds.py(), stop.map(|stop| stop.clone().unbind()));
    let seeds = convert::list(seeds, "seeds", |seed, _| convert::seed(seed))?;
    py.detach(|| {
        let (mut games, mut checked, mut stopped) = (Vec::new(), Instant::now(), false);
        let mut carry_on = || {
            if checked.elapsed() > Duration::from_millis(50) {
                stopped = Python::attach(|py| {
                    py.check_signals()?;
                    stop.as_ref().map_or(Ok(false), |stop| stop.bind(py).call0()?.is_truthy())
                })?;
                ensure!(!stopped, "stopped");
                checked = Instant::now();
            }
            Ok(())
        };
        let outcome = seeds
            .into_iter()
            .try_for_each(|seed| play(seed, &mut carry_on).map(|game| games.push(game)));
        Ok(outcome.or_else(|error| if stopped { Ok(()) } else { Err(error) }).map(|()| games)?)
    })
}
