//! Built-in teams, as Python sees them.

use pyo3::prelude::*;

use super::view::PyView;
use crate::BuiltIn;
use crate::core::error::ensure;
use crate::core::snapshot;
use crate::games::pacs::{Bot, Decision, Game};
use crate::py::binding::{self, Binding};
use crate::py::convert::{self, Any, Dict, Reduced};

/// A built-in team, with a memory for each of its players. `pacs.bot` makes one.
#[pyclass(name = "Bot", module = "leprechaun.pacs")]
pub struct PyBot {
    pub blank: Bot,
    players: Vec<Bot>,
    /// Of the game whose streams of chance the players draw from.
    seed: u64,
    #[pyo3(get, name = "_identity")]
    identity: String,
}

#[pymethods]
impl PyBot {
    #[new]
    #[pyo3(signature = (name, seed=None, **settings), text_signature = "(name, seed=0, **settings)")]
    fn new(name: Any, seed: Option<Any>, settings: Option<&Dict>) -> PyResult<Self> {
        let (blank, identity) = binding::bot(name, seed, settings)?;
        Ok(Self { blank, players: Vec::new(), seed: 0, identity })
    }

    #[getter]
    fn name(&self) -> &'static str {
        self.blank.name()
    }

    /// A copy that plays as this team would in the game with this seed.
    fn seated(&self, seed: Any) -> PyResult<Self> {
        Ok(Self {
            blank: self.blank.clone(),
            players: Vec::new(),
            seed: convert::seed(seed)?,
            identity: self.identity.clone(),
        })
    }

    /// `(action, message)` for the player whose view this is, as `Game.step` takes them.
    #[pyo3(name = "move")]
    fn decide(&mut self, view: &PyView) -> PyResult<(usize, Option<String>)> {
        let view = view.0.view();
        ensure!(view.moves_left() > 0, "{} does not have the go", view.id());
        for seat in self.players.len()..=view.id().index() {
            self.players.push(self.blank.clone());
            self.players[seat].start(self.seed, seat);
        }
        let Decision { action, message } = self.players[view.id().index()].decide_apart(view);
        Ok((action.index(), message.map(String::from)))
    }

    #[getter]
    fn _is_sampling(&self) -> bool {
        self.blank.is_sampling()
    }

    /// What decides the play of each of its networks.
    #[getter]
    fn _weights(&self) -> Vec<Vec<u8>> {
        self.blank.policies().iter().map(|policy| policy.essence()).collect()
    }

    #[getter]
    fn _policy_file(&self) -> Option<&[u8]> {
        self.blank.policies().first().map(|policy| policy.bytes())
    }

    fn _probabilities(&mut self, view: &PyView) -> Option<Vec<f32>> {
        self.blank.probabilities(view.0.view())
    }

    fn __repr__(&self) -> String {
        format!("<PACS bot {}>", self.name())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        convert::reduced::<Self>(
            py,
            snapshot::save(&(&self.blank, &self.players, self.seed, &self.identity)),
        )
    }

    #[staticmethod]
    fn _restore(state: &[u8]) -> PyResult<Self> {
        let (blank, players, seed, identity) = snapshot::load(state)?;
        Ok(Self { blank, players, seed, identity })
    }
}

/// The action and the message that each of a policy's actions stands for.
#[pyfunction]
pub fn read_decisions(
    modes: Any,
    answers: Vec<(PyRef<PyView>, Vec<i64>)>,
) -> PyResult<Vec<(usize, Option<String>)>> {
    let modes = Game::encoding(modes)?;
    let read = |(view, action): &(PyRef<PyView>, Vec<i64>)| {
        binding::check_action::<Game>(&modes, action)?;
        let Decision { action, message } = modes.read_action(action, None, view.0.view());
        Ok((action.index(), message.map(String::from)))
    };
    answers.iter().map(read).collect()
}
