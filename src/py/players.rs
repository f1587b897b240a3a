//! Players written in Python: agents, which see views, and policies, which see arrays.

use std::sync::Mutex;

use numpy::{PyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::arrays::FieldPools;
use super::binding::Binding;
use super::convert::Any;
use crate::batch::{self, Agent, Columns, Field, GameId, PolicyFunction, Question};
use crate::core::error::invalid;
use crate::{Extent, Result};

/// The attributes of the package's `AgentSeat`.
#[derive(FromPyObject)]
pub struct AgentSeat {
    is_batched: bool,
}

/// The attributes of the package's `PolicySeat`.
#[derive(FromPyObject)]
pub struct PolicySeat<'py> {
    pub modes: Bound<'py, PyAny>,
    pub extent: [usize; 4],
    name: Bound<'py, PyString>,
    wants_context: bool,
}

pub struct PyAgent {
    seated: Py<PyAny>,
    is_batched: bool,
}

impl PyAgent {
    pub fn new(seated: Any, AgentSeat { is_batched }: AgentSeat) -> Self {
        Self { seated: seated.clone().unbind(), is_batched }
    }
}

impl<G: Binding> Agent<G> for PyAgent {
    fn answer(&self, asked: &[(GameId, G::View<'_>)]) -> Result<Vec<Result<G::Answer>>> {
        Ok(Python::attach(|py| -> PyResult<_> {
            let question =
                |&(GameId { index, deal }, view): &_| Ok((index, deal, G::question(py, view)?));
            let questions = asked.iter().map(question).collect::<PyResult<Vec<_>>>()?;
            let answers: Vec<Bound<PyAny>> = self.seated.bind(py).call1((questions,))?.extract()?;
            // An exception in place of an answer concerns that game alone.
            let read = |(answer, &(_, view)): (&Bound<PyAny>, &_)| {
                if answer.is_instance_of::<pyo3::exceptions::PyBaseException>() {
                    return Err(PyErr::from_value(answer.clone()).into());
                }
                Ok(G::read_answer(answer, view)?)
            };
            Ok(answers.iter().zip(asked).map(read).collect())
        })?)
    }

    fn batch_id(&self) -> Option<usize> {
        self.is_batched.then_some(self.seated.as_ptr() as usize)
    }
}

pub struct PyPolicy {
    seated: Py<PyAny>,
    name: String,
    wants_context: bool,
    pools: Mutex<(Option<Extent>, FieldPools)>,
}

impl PyPolicy {
    pub fn new(seated: Any, seat: &PolicySeat) -> Self {
        Self {
            seated: seated.clone().unbind(),
            name: seat.name.to_string_lossy().into(),
            wants_context: seat.wants_context,
            pools: Mutex::default(),
        }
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
