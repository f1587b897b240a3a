use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;

use super::binding::{Binding, with_game};
use super::convert::{self, Any};
use crate::Result;
use crate::core::error::ensure;
use crate::policy::{Architecture, Policy, WIDEST};

/// From a row of inputs to the logits.
pub type Network<'a> = Box<dyn Fn(&[f32]) -> Result<Vec<f32>> + 'a>;

fn perceptron(policy: &Policy) -> Network<'_> {
    Box::new(|inputs| {
        ensure!(
            inputs.len() == policy.inputs(),
            "the policy takes {} inputs, not {}",
            policy.inputs(),
            inputs.len()
        );
        let mut values = [0.0; WIDEST];
        values[..inputs.len()].copy_from_slice(inputs);
        policy.run(&mut values);
        Ok(values[..policy.outputs()].into())
    })
}

/// The inputs are the mask, and then the rows. Rows that are not there get 0.
fn row_scorer(policy: &Policy) -> Network<'_> {
    Box::new(|inputs| {
        let width = 1 + policy.inputs();
        ensure!(inputs.len() % width == 0, "the policy takes rows of {} features", width - 1);
        let mut logits = vec![0.0; inputs.len() / width];
        policy.score_each(&inputs[logits.len()..], &mut logits);
        let shown = |(logit, &mask): (f32, &f32)| if mask == 0.0 { 0.0 } else { logit };
        Ok(logits.into_iter().zip(inputs).map(shown).collect())
    })
}

fn network(policy: &Policy) -> Result<Network<'_>> {
    match policy.header.architecture {
        Architecture::Perceptron => Ok(perceptron(policy)),
        Architecture::RowScorer => Ok(row_scorer(policy)),
        Architecture::Sets => with_game!(policy.header.game.clone(), G => G::set_network(policy)),
    }
}

/// The `game`, `encoding`, `architecture` and `activation` of a policy file of any version.
#[pyfunction]
pub fn policy_header<'py>(py: Python<'py>, file: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    convert::to_python(py, &Policy::parse(file.into())?.header)
}

/// What the native network makes of each row of inputs.
#[pyfunction]
pub fn policy_logits<'py>(
    path: Any<'_, 'py>,
    inputs: PyReadonlyArray2<f32>,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let (policy, inputs) =
        (Policy::load(&convert::path(path, "path", "a path")?)?, inputs.as_array());
    let network = network(&policy)?;
    let rows =
        inputs.rows().into_iter().map(|row| network(&row.to_vec())).collect::<Result<Vec<_>>>()?;
    let outputs = rows.first().map_or(policy.outputs(), Vec::len);
    PyArray1::from_vec(path.py(), rows.concat()).reshape([rows.len(), outputs])
}
