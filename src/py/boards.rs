//! What maps and mazes share in Python.

use pyo3::prelude::*;

use super::binding::Binding;
use super::convert::{self, Any};
use crate::{Board, Deck, Source};

/// Makes a deck from a board, a name, a path or `generated...`, or a list of them. `None` is the
/// default board.
pub fn deck<G: Binding>(value: Option<Any>) -> PyResult<Deck<G::Board>> {
    let noun = G::Board::NOUN;
    let source = |value: Any, name: &str| match G::unwrap_board(value) {
        Some(board) => Ok(Source::from(board)),
        None => {
            Ok(Source::open(convert::path(value, name, &format!("a {noun}, a name or a path"))?)?)
        }
    };
    let sources = match value {
        None => vec![Source::open(G::Board::SHIPPED[0].0)?],
        Some(value) if convert::is_list(value) => convert::list(value, noun, source)?,
        Some(value) => vec![source(value, noun)?],
    };
    Ok(Deck::new(sources).map_err(|error| error.at(noun))?)
}

/// Writes the Python methods of a class that holds the board of `$game` in its one field.
macro_rules! board_methods {
    ($class:ident, $game:ty, $load:literal) => {
        #[pymethods]
        impl $class {
            /// Loads a shipped board by name, or a file. For `"generated"`, it is the board of the game
            /// with this seed.
            #[staticmethod]
            #[pyo3(signature = (source=None, seed=None), text_signature = $load)]
            fn load(source: Option<Any>, seed: Option<Any>) -> PyResult<Self> {
                Ok(Self(
                    $crate::py::boards::deck::<$game>(source)?.draw(convert::seed_or_fresh(seed)?),
                ))
            }

            /// Reads the content of a file.
            #[staticmethod]
            fn parse(text: Any) -> PyResult<Self> {
                Ok(Self(Arc::new(Board::parse(&convert::file_text(text)?)?)))
            }

            /// The shipped boards, as `{name: what makes it interesting}`.
            #[staticmethod]
            fn shipped(py: Python) -> PyResult<convert::Dict> {
                let shipped = <$game as $crate::Rules>::Board::SHIPPED.iter();
                let note = |text: &'static str| {
                    text.lines().next().unwrap_or_default().trim_start_matches("# ")
                };
                pyo3::types::IntoPyDict::into_py_dict(
                    shipped.map(|(name, text)| (name, note(text))),
                    py,
                )
            }

            /// The board as the text of a file.
            fn to_text(&self) -> String {
                self.0.to_text()
            }

            /// The shipped name or the file's stem, if it has one.
            #[getter]
            fn name(&self) -> Option<&str> {
                self.0.name()
            }

            fn __hash__(&self) -> u64 {
                convert::hash(self.0.grid())
            }

            fn __deepcopy__(this: Py<Self>, _memo: Any) -> Py<Self> {
                this
            }

            fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<convert::Reduced<'py>> {
                convert::reduced::<Self>(py, $crate::core::snapshot::save(&self.0))
            }

            #[staticmethod]
            fn _restore(state: &[u8]) -> PyResult<Self> {
                Ok(Self($crate::core::snapshot::load(state)?))
            }
        }
    };
}

pub(super) use board_methods;
