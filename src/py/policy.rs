use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;

use super::convert::{self, Any};
use crate::error::ensure;
use crate::policy::{Policy, WIDEST};

/// What the native network makes of each row of inputs.
#[pyfunction]
pub fn policy_logits<'py>(
    path: Any<'_, 'py>,
    inputs: PyReadonlyArray2<f32>,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let (policy, inputs) =
        (Policy::load(&convert::path(path, "path", "a path")?)?, inputs.as_array());
    ensure!(
        inputs.ncols() == policy.inputs(),
        "the policy takes {} inputs, not {}",
        policy.inputs(),
        inputs.ncols()
    );
    let (mut logits, mut values) = (Vec::new(), [0.0; WIDEST]);
    for row in inputs.rows() {
        values.iter_mut().zip(row).for_each(|(value, &input)| *value = input);
        policy.run(&mut values);
        logits.extend(&values[..policy.outputs()]);
    }
    PyArray1::from_vec(path.py(), logits).reshape([inputs.nrows(), policy.outputs()])
}
