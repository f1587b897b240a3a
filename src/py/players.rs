//! Players written in Python: agents that see one view at a time, and policies that see many games at once.

use std::sync::Mutex;

use numpy::{PyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;

use super::arrays::FieldPools;
use super::convert::{self, Any};
use crate::batch::{self, Columns, Field, GameId, PolicyFunction, Question};
use crate::core::error::invalid;
use crate::{Extent, Result};

/// A function from a game's index and deal to the agent that plays there.
pub struct PyAgents(pub Py<PyAny>);

impl PyAgents {
    pub fn ask<T>(
        &self,
        GameId { index, deal }: GameId,
        question: impl FnOnce(Any) -> PyResult<T>,
    ) -> Result<T> {
        Ok(Python::attach(|py| question(&self.0.bind(py).call1((index, deal))?))?)
    }
}

/// Calls the package's `SeatedPolicy`.
pub struct PyPolicy {
    seated: Py<PyAny>,
    name: String,
    wants_context: bool,
    pools: Mutex<(Option<Extent>, FieldPools)>,
}

impl PyPolicy {
    pub fn new(seated: Any) -> PyResult<Self> {
        Ok(Self {
            seated: seated.clone().unbind(),
            name: convert::text(&seated.getattr("name")?, "name")?,
            wants_context: seated.getattr("wants_context")?.is_truthy()?,
            pools: Mutex::default(),
        })
    }
}

impl PolicyFunction for PyPolicy {
    fn id(&self) -> usize {
        self.seated.as_ptr() as usize
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn ask(
        &self,
        questions: &[Question],
        fields: &dyn Fn() -> Vec<Field>,
        extent: Extent,
        observe: &mut (dyn FnMut(Columns) -> Result<()> + Send),
        actions: &mut Vec<i64>,
    ) -> Result<()> {
        let mut pools =
            self.pools.lock().map_err(|_| invalid!("the policy {} is broken", self.name))?;
        Ok(Python::attach(|py| -> PyResult<()> {
            if pools.0.replace(extent) != Some(extent) {
                pools.1 = FieldPools::new(py, &fields(), &[0]);
            }
            let mut arrays = pools.1.take_rows(py, questions.len())?;
            let columns = arrays.columns();
            py.detach(|| observe(columns))?;
            let column =
                |value: fn(&Question) -> i64| PyArray1::from_iter(py, questions.iter().map(value));
            let places = self.wants_context.then(|| {
                (
                    column(|question| question.game as i64),
                    column(|question| question.player as i64),
                    column(|question| question.decisions.into()),
                    column(|question| {
                        batch::decision_seed(question.seed, question.player, question.decisions)
                    }),
                )
            });
            let answers = self.seated.bind(py).call1((arrays.share()?, places))?;
            actions.extend(answers.extract::<PyReadonlyArrayDyn<i64>>()?.as_slice()?);
            Ok(())
        })?)
    }
}

/// The seed that a batch hands a policy for one decision.
#[pyfunction]
pub fn decision_seed(seed: Any, player: usize, decisions: u32) -> PyResult<i64> {
    Ok(batch::decision_seed(convert::seed(seed)?, player, decisions))
}
