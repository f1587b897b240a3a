//! Built-in teams, as Python sees them.

use pyo3::prelude::*;

use super::view::PyView;
use crate::BuiltIn;
use crate::core::error::ensure;
use crate::games::pacs::{Action, Bot, Decision, Game};
use crate::py::binding::{self, Binding};
use crate::py::bots::bot_methods;
use crate::py::convert::{self, Any};

/// A built-in team, with a memory for each of its players. `pacs.bot` makes one.
#[pyclass(name = "Bot", module = "leprechaun.pacs")]
pub struct PyBot {
    /// The bot of which each player gets a copy.
    pub bot: Bot,
    identity: String,
    players: Vec<Bot>,
    /// The seed of the game whose RNG streams the players draw from.
    seed: u64,
}

bot_methods!(PyBot, Game, players, seed);

#[pymethods]
impl PyBot {
    /// A copy that plays as this team would in the game with this seed.
    fn seated(&self, seed: Any) -> PyResult<Self> {
        Ok(Self {
            bot: self.bot.clone(),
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
            self.players.push(self.bot.clone());
            self.players[seat].start(self.seed, seat);
        }
        let Decision { action, message, .. } = self.players[view.id().index()].decide_apart(view);
        Ok((action.index(), message.map(String::from)))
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
        let decision = modes.read_action(action, None, view.0.view());
        let Decision { action, message, .. } = decision.unwrap_or(Action::Stop.into());
        Ok((action.index(), message.map(String::from)))
    };
    answers.iter().map(read).collect()
}
