//! What the `Bot` classes of all games share.

use pyo3::prelude::*;

use super::convert::{self, Any};
use crate::{BuiltIn, Options};

/// A bot from the arguments of its class: `name:setting=value:...`, or the path of a policy. With it
/// comes its name, its seed and its settings in one form, which with its weights decide how it plays.
pub fn bot<B: BuiltIn>(
    name: Any,
    seed: Option<Any>,
    settings: Option<&convert::Dict>,
) -> PyResult<(B, String)> {
    let mut spec =
        convert::path(name, "name", "a string or a path")?.to_string_lossy().into_owned();
    for (key, value) in settings.into_iter().flatten() {
        spec += &format!(":{key}={}", value.str()?);
    }
    let seed = seed.map_or(Ok(0), convert::seed)?;
    let (bot, (_, options)) = (B::parse(&spec)?.with_seed(seed), Options::parse(&spec)?);
    let identity = format!("{}:{seed}:{}", bot.name(), options.sorted().join(":"));
    Ok((bot, identity))
}

/// Writes the Python methods of a class with the fields `bot` and `identity`. Any other fields start
/// from their defaults.
macro_rules! bot_methods {
    ($class:ident, $game:ident $(, $field:ident)*) => {
        #[pymethods]
        impl $class {
            #[new]
            #[pyo3(signature = (name, seed=None, **settings), text_signature = "(name, seed=0, **settings)")]
            fn new(name: Any, seed: Option<Any>, settings: Option<&convert::Dict>) -> PyResult<Self> {
                let (bot, identity) = $crate::py::bots::bot(name, seed, settings)?;
                Ok(Self { bot, identity $(, $field: Default::default())* })
            }

            #[getter]
            fn name(&self) -> &'static str {
                self.bot.name()
            }

            #[getter]
            fn _identity(&self) -> &str {
                &self.identity
            }

            #[getter]
            fn _is_sampling(&self) -> bool {
                self.bot.is_sampling()
            }

            /// What decides the play of each of its networks.
            #[getter]
            fn _weights(&self) -> Vec<Vec<u8>> {
                self.bot.policies().iter().map(|policy| policy.essence()).collect()
            }

            #[getter]
            fn _policy_file(&self) -> Option<&[u8]> {
                self.bot.policies().first().map(|policy| policy.bytes())
            }

            fn _probabilities(&mut self, view: Any) -> Option<Vec<f32>> {
                self.bot.probabilities($game::unwrap_view(view)?.0)
            }

            fn __repr__(&self) -> String {
                format!("<{} bot {}>", <$game as $crate::Rules>::NAME.to_uppercase(), self.name())
            }

            fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<convert::Reduced<'py>> {
                let fields = (&self.bot, &self.identity $(, &self.$field)*);
                convert::reduced::<Self>(py, $crate::core::snapshot::save(&fields))
            }

            #[staticmethod]
            fn _restore(state: &[u8]) -> PyResult<Self> {
                let (bot, identity $(, $field)*) = $crate::core::snapshot::load(state)?;
                Ok(Self { bot, identity $(, $field)* })
            }
        }
    };
}

pub(super) use bot_methods;
