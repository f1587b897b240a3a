use numpy::{
    PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use super::binding::{Binding, with_game};
use super::convert::{self, Any};
use crate::Result;
use crate::core::error::ensure;
use crate::core::rng::{Rng, Stream};
use crate::policy::{Architecture, Policy, WIDEST, choose_parts};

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

type Drawn<'py> = (Bound<'py, PyArray2<i64>>, Bound<'py, PyArray1<f32>>);

/// An action and its probability for each row, as a native policy draws them. Each row's draw depends on
/// its own seed alone. Without seeds, it takes the likeliest.
#[pyfunction]
pub fn draw_actions<'py>(
    logits: PyReadonlyArray2<'py, f32>,
    masks: PyReadonlyArray2<i8>,
    sizes: Vec<i64>,
    seeds: Option<PyReadonlyArray1<i64>>,
) -> PyResult<Drawn<'py>> {
    let (py, rows, width) = (logits.py(), masks.shape()[0], masks.shape()[1]);
    ensure!(
        logits.shape() == masks.shape(),
        "a network must return logits of shape {:?}, not {:?}",
        masks.shape(),
        logits.shape()
    );
    let fits = sizes.iter().all(|&size| size > 0) && sizes.iter().sum::<i64>() == width as i64;
    ensure!(fits && width > 0, "masks of {width} do not fit actions of the sizes {sizes:?}");
    ensure!(seeds.as_ref().is_none_or(|seeds| seeds.len() == rows), "each row needs a seed");
    let seeds = seeds.as_ref().map(|seeds| seeds.as_slice()).transpose()?;
    let mut actions = vec![0; rows * sizes.len()];
    let inputs = logits.as_slice()?.chunks_exact(width).zip(masks.as_slice()?.chunks_exact(width));
    let rows_of = inputs.zip(actions.chunks_exact_mut(sizes.len())).enumerate();
    let probabilities = PyArray1::from_iter(
        py,
        rows_of.map(|(row, ((logits, mask), action))| {
            let mut rng = seeds.map(|seeds| Rng::new(seeds[row] as u64, Stream::Seat(0)));
            choose_parts(logits, mask, &sizes, rng.as_mut(), action)
        }),
    );
    Ok((PyArray1::from_vec(py, actions).reshape([rows, sizes.len()])?, probabilities))
}
