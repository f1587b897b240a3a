//! What a game supplies to be used from Python, and the methods that all games' classes share.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::convert::{self, Any};
use super::policy::Network;
use crate::batch::{Encoding, Environment};
use crate::core::error::{ensure, invalid};
use crate::policy::{Architecture, Policy};
use crate::{BuiltIn, Extent, Result};

pub trait Binding: Environment {
    /// Adds the game's classes to its module. `classes!` writes this and the next four.
    fn add_classes(module: &Bound<PyModule>) -> PyResult<()>;

    fn wrap(self, py: Python) -> PyResult<Py<PyAny>>;

    /// A copy of the game, if that is what the value holds. Likewise the next two.
    fn unwrap(value: Any) -> Option<Self>;

    fn unwrap_board(value: Any) -> Option<Arc<Self::Board>>;

    fn unwrap_bot(value: Any) -> Option<Self::Bot>;

    /// Adds its functions and constants.
    fn register(_module: &Bound<PyModule>) -> PyResult<()> {
        Ok(())
    }

    fn unwrap_view<'a>(value: &'a Bound<PyAny>) -> Option<(Self::View<'a>, Extent)>;

    /// The name of the method that a Python agent answers with, and then its arguments.
    fn question<'py>(py: Python<'py>, view: Self::View<'_>) -> PyResult<Bound<'py, PyTuple>>;

    /// `NotImplemented` stands for the answer of an agent that lacks the method.
    fn read_answer(answer: Any, view: Self::View<'_>) -> PyResult<Self::Answer>;

    fn encoding(modes: Any) -> PyResult<Self::Encoding>;

    fn member_option(_: Any) -> PyResult<Self::MemberOption> {
        Ok(Self::MemberOption::default())
    }

    /// The name of each observation, its default network, and what runs natively over it.
    fn observations() -> Vec<(&'static str, Option<&'static str>, Option<Architecture>)>;

    /// Runs a file of `Architecture::Sets`.
    fn set_network(_: &Policy) -> Result<Network<'_>> {
        Err(invalid!("{} has no network over sets", Self::NAME))
    }
}

pub fn register<G: Binding>(py: Python) -> PyResult<()> {
    let name = format!("leprechaun.{}._native", G::NAME);
    let module = PyModule::new(py, &name)?;
    module.add("STRATEGIES", G::Bot::NAMES)?;
    module.add("OBSERVATIONS", convert::to_python(py, &G::observations())?)?;
    G::add_classes(&module)?;
    G::register(&module)?;
    py.import("sys")?.getattr("modules")?.set_item(name, module)
}

/// Evaluates an expression with the type of the named game's `Game`, and returns its value.
macro_rules! with_game {
    ($name:expr, $game:ident => $value:expr) => {{
        let name: String = $name;
        $crate::games::each_game!($game => {
            if name == <$game as $crate::Rules>::NAME {
                return $value;
            }
        });
        Err($crate::core::error::invalid!("there is no game called {name:?}").into())
    }};
}

/// The part of a `Binding` that follows from its classes. The game and the board are their one field.
macro_rules! classes {
    ($game:ident, $board:ident, $view:ident, $bot:ident) => {
        fn add_classes(module: &Bound<PyModule>) -> PyResult<()> {
            module.add_class::<$game>()?;
            module.add_class::<$board>()?;
            module.add_class::<$view>()?;
            module.add_class::<$bot>()
        }

        fn wrap(self, py: Python) -> PyResult<Py<PyAny>> {
            pyo3::IntoPyObjectExt::into_py_any($game(self), py)
        }

        fn unwrap(value: Any) -> Option<Self> {
            Some(value.extract::<PyRef<$game>>().ok()?.0.clone())
        }

        fn unwrap_board(value: Any) -> Option<std::sync::Arc<Self::Board>> {
            Some(value.cast::<$board>().ok()?.get().0.clone())
        }

        fn unwrap_bot(value: Any) -> Option<Self::Bot> {
            Some(value.extract::<PyRef<$bot>>().ok()?.bot.clone())
        }
    };
}

pub fn check_action<G: Binding>(encoding: &G::Encoding, action: &[i64]) -> PyResult<()> {
    let sizes = encoding.action_spec().sizes;
    let fits = action.len() == sizes.len()
        && action.iter().zip(sizes).all(|(part, &size)| (0..size).contains(part));
    ensure!(fits, "the action {action:?} is outside the space of sizes {sizes:?}");
    Ok(())
}

/// Writes the Python methods of a class that holds a `Game` in its one field.
macro_rules! game_methods {
    ($class:ident) => {
        #[pymethods]
        impl $class {
            /// Turns completed.
            #[getter]
            fn turn(&self) -> u32 {
                self.0.turn()
            }

            /// What the last action brought about, or else the start: dicts, each with a `"kind"`.
            #[getter]
            fn events<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
                let mut events = Vec::new();
                self.0.events(|event| events.push(event));
                convert::to_python(py, &events)
            }

            /// An independent game with the same future or, given a seed, a different one.
            #[pyo3(signature = (seed=None))]
            fn copy(&self, seed: Option<Any>) -> PyResult<Self> {
                let mut game = self.0.clone();
                seed.map(convert::seed).transpose()?.into_iter().for_each(|seed| game.reseed(seed));
                Ok(Self(game))
            }

            /// Bytes that are equal for equal positions. They cover the board, the settings, the turn and
            /// all pieces. They do not cover the luck to come, nor the past: last moves, counts of trades,
            /// the order of the leprechauns, and which ghosts are new. Observations and strategies can
            /// read that past, so they may differ between positions with one key.
            fn key(&self) -> PyResult<std::borrow::Cow<'static, [u8]>> {
                Ok(self.0.key()?.into())
            }

            /// The part of `play_out` that follows the seating.
            fn _play_on(
                this: &Bound<Self>,
                recipe: Any,
                seed: Option<Any>,
                turns: Option<Any>,
            ) -> PyResult<()> {
                let game = this.try_borrow()?.0.clone();
                let game = $crate::py::play::play_on(game, recipe, seed, turns)?;
                this.try_borrow_mut()?.0 = game;
                Ok(())
            }

            fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<convert::Reduced<'py>> {
                convert::reduced::<Self>(py, self.0.to_bytes())
            }

            #[staticmethod]
            fn _restore(state: &[u8]) -> PyResult<Self> {
                Ok(Self(Rules::from_bytes(state)?))
            }
        }
    };
}

pub(super) use {classes, game_methods, with_game};
