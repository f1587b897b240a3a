//! A batch of any game, as the Python environments use it.

use std::sync::{Mutex, MutexGuard, TryLockError};

use numpy::PyArrayDyn;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use super::arrays::{Array, ArrayPool};
use super::convert::{self, Any, Dict};
use super::runner::Draws;
use super::stepper::{Out, Shown, Step, Stepper};
use crate::batch::{Dtype, Export, RESULT_FIELDS};

#[pyclass(name = "Batch", module = "leprechaun._native", frozen)]
pub struct PyBatch(Mutex<Stepper>);

impl PyBatch {
    fn lock(&self) -> PyResult<MutexGuard<'_, Stepper>> {
        match self.0.try_lock() {
            Ok(stepper) => Ok(stepper),
            Err(TryLockError::Poisoned(stepper)) => Ok(stepper.into_inner()),
            Err(TryLockError::WouldBlock) => Err(PyRuntimeError::new_err(
                "this environment is in the middle of a step or a reset: neither its own players nor another \
                 thread can use it until that ends",
            )),
        }
    }
}

#[pymethods]
impl PyBatch {
    #[new]
    fn new(recipe: Any, options: Any) -> PyResult<Self> {
        Stepper::new(recipe, options).map(Mutex::new).map(Self)
    }

    fn configure(&self, recipe: Any) -> PyResult<()> {
        self.lock()?.widening(recipe.py(), |runner| runner.configure(recipe))
    }

    #[pyo3(signature = (seed=None, mask=None, games=None, out=None))]
    fn reset<'py>(
        &self,
        py: Python<'py>,
        seed: Option<Any>,
        mask: Option<Any>,
        games: Option<Any>,
        out: Option<Any<'_, 'py>>,
    ) -> PyResult<Shown<'py>> {
        let this = &mut *self.lock()?;
        let seeds = match seed {
            None => vec![None; this.runner.games()],
            Some(seeds) if convert::is_list(seeds) => convert::list(seeds, "seed", |seed, _| {
                (!seed.is_none()).then(|| convert::seed(seed)).transpose()
            })?,
            Some(seed) => {
                let first = convert::seed(seed)?;
                (0..this.runner.games() as u64).map(|game| Some(first.wrapping_add(game))).collect()
            }
        };
        let mask = mask.map(|mask| convert::list(mask, "reset_mask", convert::flag)).transpose()?;
        this.reset(py, &seeds, mask.as_deref(), games, out)
    }

    #[pyo3(signature = (actions, out=None))]
    fn step<'py>(&self, actions: Any<'_, 'py>, out: Option<Out<'py>>) -> PyResult<Step<'py>> {
        self.lock()?.step(actions, out)
    }

    fn step_one<'py>(
        &self,
        action: Any<'_, 'py>,
    ) -> PyResult<(Option<Dict<'py>>, f64, bool, bool, Dict<'py>)> {
        self.lock()?.step_one(action)
    }

    fn describe<'py>(&self, py: Python<'py>, result: [i64; RESULT_FIELDS]) -> PyResult<Dict<'py>> {
        self.lock()?.describe(py, result)
    }

    fn loss_in_advice(&self, strategy: Any) -> PyResult<Option<String>> {
        let strategy = convert::path(strategy, "strategy", "a strategy's name")?;
        Ok(self.lock()?.runner.loss_in_advice(&strategy.to_string_lossy())?)
    }

    fn advice<'py>(&self, py: Python<'py>, strategy: Any) -> PyResult<Array<'py>> {
        let this = &mut *self.lock()?;
        let strategy = convert::path(strategy, "strategy", "a strategy's name")?;
        let mut actions =
            ArrayPool::new(Dtype::Int64, this.action_shape.clone()).take(py, false)?;
        let into = actions.memory();
        py.detach(|| this.runner.advise(&strategy.to_string_lossy(), into))?;
        Ok(actions.share())
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<i8>>> {
        self.lock()?.masks(py)
    }

    fn active<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        self.lock()?.active(py)
    }

    fn fix_state(&self) -> PyResult<()> {
        self.lock()?.runner.fix_state();
        Ok(())
    }

    fn state<'py>(&self, py: Python<'py>) -> PyResult<Option<Dict<'py>>> {
        let this = &mut *self.lock()?;
        this.runner.fix_state();
        let mut arrays = this.outputs.state.take(py, this.overwrite)?;
        let into = arrays.columns();
        py.detach(|| this.runner.export(Export::State, into))?;
        arrays.share()
    }

    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<Option<Dict<'py>>> {
        let this = &mut *self.lock()?;
        let mut arrays = this.outputs.arrays.take(py, this.overwrite)?;
        let into = arrays.columns();
        py.detach(|| this.runner.export(Export::Arrays, into))?;
        arrays.share()
    }

    /// A copy of one game, or of the recorded game before it.
    fn game(&self, py: Python, index: Any, previous: bool) -> PyResult<Py<PyAny>> {
        self.lock()?.runner.game(py, convert::int(index, "index")?, previous)
    }

    fn drawn(&self, py: Python, index: Any, previous: bool) -> PyResult<Draws> {
        Ok(self.lock()?.runner.drawn(py, convert::int(index, "index")?, previous)?)
    }

    #[getter]
    fn threads(&self) -> PyResult<usize> {
        Ok(self.lock()?.runner.threads())
    }

    #[getter]
    fn layout<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::to_python(py, self.lock()?.runner.layout())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let this = &*self.lock()?;
        let (bytes, recipe, earlier) = this.runner.save(py)?;
        (py.get_type::<Self>(), (recipe, &this.options), (PyBytes::new(py, &bytes), earlier))
            .into_pyobject(py)
    }

    fn __setstate__(&self, py: Python, state: (Bound<PyBytes>, Vec<Bound<PyAny>>)) -> PyResult<()> {
        let this = &mut *self.lock()?;
        this.widening(py, |runner| runner.load(state.0.as_bytes(), &state.1))?;
        if this.runner.check_started().is_ok() {
            this.catch_up(py)?;
        }
        Ok(())
    }
}
