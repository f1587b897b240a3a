use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;

use super::binding::{Binding, with_game};
use super::convert::{self, Any};
use crate::Result;
use crate::core::error::ensure;
use crate::policy::{Policy, WIDEST};

/// From a row of inputs to the logits.
pub type Network<'a> = Box<dyn Fn(&[f32]) -> Result<Vec<f32>> + 'a>;

pub fn perceptron(policy: &Policy) -> Network<'_> {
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

fn network(policy: &Policy) -> Result<Network<'_>> {
    with_game!(policy.field("game").into(), G => G::network(policy))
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
