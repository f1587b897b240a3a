//! A batch of any game, as the Python environments use it.

use numpy::{PyArray1, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyInt, PyTuple};

use super::arrays::{Array, ObservationStock, Stock, memory};
use super::convert::{self, Any, Dict};
use crate::batch::{
    Autoreset, Batch, Buffers, Episode, Observation, Outcomes, RESULT_FIELDS, Runner, Seeds,
};
use crate::error::{ensure, invalid};

/// Observations, rewards, who ended, which games ended, results if any, and last observations if any.
type Step<'py> = (
    Dict<'py>,
    Array<'py, f64>,
    Array<'py, bool>,
    Array<'py, bool>,
    Option<Array<'py, i64>>,
    Option<Dict<'py>>,
);

#[pyclass(name = "Batch", module = "leprechaun._native")]
pub struct PyBatch {
    runner: Box<dyn Runner>,
    /// The function that made this batch, and its argument.
    recipe: (&'static str, Py<PyAny>),
    /// The shape in front of each agent's data: `[]`, `[games]` or `[games, agents]`.
    rows: Vec<usize>,
    action_shape: Vec<usize>,
    observations: ObservationStock,
    finals: ObservationStock,
    rewards: Stock<f64>,
    ended: Stock<bool>,
    over: Stock<bool>,
    results: Stock<i64>,
    actions: Vec<i64>,
    active: Vec<bool>,
    last_active: Vec<bool>,
    /// The caller may write to the mask that it was given.
    mask: Vec<i8>,
}

impl PyBatch {
    pub fn new<E: Episode>(config: E::Config, maker: &'static str, recipe: Any) -> PyResult<Self> {
        let games = convert::int(&recipe.get_item("num_envs")?, "num_envs")?;
        let threads = Some(recipe.get_item("num_threads")?).filter(|threads| !threads.is_none());
        let threads = threads.map(|threads| convert::int(&threads, "num_threads")).transpose()?;
        let autoreset = convert::choice(&recipe.get_item("autoreset_mode")?)?;
        let overwrite = !convert::flag(&recipe.get_item("copy")?, "copy")?;
        let mut runner = Box::new(Batch::<E>::new(config, games, threads, autoreset)?);
        let record = &recipe.get_item("record")?;
        let recorded = if convert::is_list(record) {
            convert::list(record, "record", convert::int)?
        } else {
            (0..games * i64::from(convert::flag(record, "record")?)).collect()
        };
        recorded.into_iter().try_for_each(|game| runner.record(game))?;
        let (layout, games) = (runner.layout(), runner.games());
        let rows: Vec<usize> =
            [games, layout.agents].into_iter().take(recipe.get_item("axes")?.extract()?).collect();
        let (agents, parts) = (games * layout.agents, layout.action_sizes.len());
        ensure!(
            rows.iter().product::<usize>() == agents,
            "{agents} agents do not fit the shape {rows:?}"
        );
        Ok(Self {
            recipe: (maker, recipe.clone().unbind()),
            action_shape: rows.iter().copied().chain((parts > 1).then_some(parts)).collect(),
            observations: ObservationStock::new(layout, &rows, overwrite),
            finals: ObservationStock::new(layout, &rows, false),
            rewards: Stock::new(rows.clone(), overwrite),
            ended: Stock::new(rows.clone(), overwrite),
            over: Stock::new(vec![games], overwrite),
            results: Stock::new([&rows[..], &[RESULT_FIELDS]].concat(), false),
            actions: vec![0; agents * parts],
            active: vec![false; agents],
            last_active: vec![false; agents],
            mask: Vec::new(),
            rows,
            runner,
        })
    }

    pub fn of<E: Episode>(&self) -> PyResult<&Batch<E>> {
        let runner: &dyn std::any::Any = &*self.runner;
        runner.downcast_ref().ok_or_else(|| PyTypeError::new_err("this batch holds the other game"))
    }

    pub fn check_action(&self, action: &[i64]) -> PyResult<()> {
        let sizes = &self.runner.layout().action_sizes;
        let fits = action.len() == sizes.len()
            && action.iter().zip(sizes).all(|(part, &size)| (0..size).contains(part));
        ensure!(fits, "the action {action:?} is outside the space of sizes {sizes:?}");
        Ok(())
    }

    /// Observations, in this batch's layout, of views from any game.
    pub fn observe_each<'py, V>(
        &self,
        py: Python<'py>,
        views: &[V],
        write: impl Fn(&V, Observation),
    ) -> PyResult<Dict<'py>> {
        let layout = self.runner.layout();
        let mut arrays = ObservationStock::new(layout, &[views.len()], false).take(py)?;
        let mut buffers = arrays.buffers(&mut []);
        views.iter().enumerate().for_each(|(row, view)| write(view, buffers.row(row, layout)));
        arrays.into_dict()
    }

    fn read_actions(&mut self, actions: Any) -> PyResult<()> {
        if self.action_shape.is_empty()
            && (actions.is_instance_of::<PyInt>()
                || actions.hasattr(pyo3::intern!(actions.py(), "__index__"))?
                    && !actions.is_instance_of::<PyUntypedArray>())
        {
            self.actions[0] = convert::int(actions, "the action")?;
            return Ok(());
        }
        let array = match actions.cast::<PyArrayDyn<i64>>() {
            Ok(array) if array.is_c_contiguous() && array.is_aligned() => array.clone(),
            _ => {
                let array = actions.py().import("numpy")?.call_method1("asarray", (actions,))?;
                let dtype = array.getattr("dtype")?;
                if !matches!(dtype.getattr("kind")?.extract()?, 'i' | 'u') {
                    return Err(PyTypeError::new_err(format!(
                        "actions must be whole numbers, not {dtype}"
                    )));
                }
                array.call_method1("astype", ("int64", "C"))?.cast_into()?
            }
        };
        ensure!(
            array.shape() == self.action_shape,
            "actions must have the shape {:?}, not {:?}",
            self.action_shape,
            array.shape()
        );
        // SAFETY: the array is contiguous, and no Python code runs before the copy is made.
        self.actions.copy_from_slice(unsafe { array.as_slice() }?);
        Ok(())
    }

    /// Runs the games on the actions read. Returns the observations and the last ones.
    fn advance<'py>(
        &mut self,
        py: Python<'py>,
        outcomes: Outcomes,
        over: &mut [bool],
    ) -> PyResult<(Dict<'py>, Option<Dict<'py>>)> {
        let mut observations = self.observations.take(py)?;
        let mut finals = (self.runner.autoreset() == Autoreset::SameStep)
            .then(|| self.finals.take(py))
            .transpose()?;
        let buffers = Buffers {
            observations: observations.buffers(&mut self.active),
            finals: finals
                .as_mut()
                .map(|finals| finals.buffers(&mut self.last_active))
                .unwrap_or_default(),
            outcomes,
            over,
        };
        if let Err(error) = py.detach(|| self.runner.step(&self.actions, buffers)) {
            // Only a guest fails once buffers are being written: bring them back in line.
            if matches!(error, crate::Error::Guest(_)) {
                self.runner.observe(observations.buffers(&mut self.active))?;
            }
            return Err(error.into());
        }
        memory(&mut observations.mask).clone_into(&mut self.mask);
        Ok((observations.into_dict()?, finals.map(|finals| finals.into_dict()).transpose()?))
    }

    fn shaped<'py, T: numpy::Element>(
        &self,
        py: Python<'py>,
        values: &[T],
        last: Option<usize>,
    ) -> PyResult<Array<'py, T>> {
        self.runner.check_started()?;
        PyArray1::from_slice(py, values)
            .reshape(self.rows.iter().copied().chain(last).collect::<Vec<_>>())
    }
}

#[pymethods]
impl PyBatch {
    #[pyo3(signature = (seed=None, mask=None))]
    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        seed: Option<Any>,
        mask: Option<Any>,
    ) -> PyResult<Dict<'py>> {
        let each;
        let seeds = match seed {
            None => Seeds::Continue,
            Some(seeds) if convert::is_list(seeds) => {
                each = convert::list(seeds, "seed", |seed, _| {
                    (!seed.is_none()).then(|| convert::seed(seed)).transpose()
                })?;
                Seeds::Each(&each)
            }
            Some(seed) => Seeds::From(convert::seed(seed)?),
        };
        let mask = mask.map(|mask| convert::list(mask, "reset_mask", convert::flag)).transpose()?;
        let mut observations = self.observations.take(py)?;
        let buffers = observations.buffers(&mut self.active);
        py.detach(|| self.runner.reset(seeds, mask.as_deref(), buffers))?;
        memory(&mut observations.mask).clone_into(&mut self.mask);
        observations.into_dict()
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: Any) -> PyResult<Step<'py>> {
        self.read_actions(actions)?;
        let (mut rewards, mut ended) = (self.rewards.take(py)?, self.ended.take(py)?);
        let (mut over, mut results) = (self.over.take(py)?, self.results.take(py)?);
        let outcomes = Outcomes {
            rewards: memory(&mut rewards),
            ended: memory(&mut ended),
            results: memory(&mut results).as_chunks_mut().0,
        };
        let (observations, finals) = self.advance(py, outcomes, memory(&mut over))?;
        let (any_ended, any_over) =
            (memory(&mut ended).contains(&true), memory(&mut over).contains(&true));
        Ok((
            observations,
            rewards,
            ended,
            over,
            any_ended.then_some(results),
            finals.filter(|_| any_over),
        ))
    }

    /// All of `gymnasium.Env.step`, for a batch of one agent.
    fn step_one<'py>(
        &mut self,
        py: Python<'py>,
        action: Any,
    ) -> PyResult<(Dict<'py>, f64, bool, bool, Dict<'py>)> {
        ensure!(self.rows.is_empty(), "this batch has more than one agent");
        self.read_actions(action)?;
        let (mut rewards, mut ended, mut results) = ([0.0], [false], [[0; RESULT_FIELDS]]);
        let outcomes = Outcomes { rewards: &mut rewards, ended: &mut ended, results: &mut results };
        let (observation, _) = self.advance(py, outcomes, &mut [false])?;
        let info = if ended[0] { self.describe(py, results[0])? } else { PyDict::new(py) };
        Ok((observation, rewards[0], ended[0], false, info))
    }

    /// One agent's result as its last `info`.
    fn describe<'py>(&self, py: Python<'py>, result: [i64; RESULT_FIELDS]) -> PyResult<Dict<'py>> {
        let (layout, info) = (self.runner.layout(), PyDict::new(py));
        let status = layout
            .statuses
            .get(result[0] as usize)
            .ok_or_else(|| invalid!("there is no status {}", result[0]))?;
        info.set_item(layout.result_names[0], status)?;
        for (name, value) in layout.result_names.into_iter().zip(result).skip(1) {
            info.set_item(name, value)?;
        }
        Ok(info)
    }

    fn advice<'py>(&mut self, py: Python<'py>, strategy: Any) -> PyResult<Array<'py, i64>> {
        let strategy = convert::text(strategy, "a strategy's name")?;
        let mut actions = Stock::new(self.action_shape.clone(), false).take(py)?;
        let into = memory(&mut actions);
        py.detach(|| self.runner.advise(&strategy, into))?;
        Ok(actions)
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i8>> {
        self.shaped(py, &self.mask, Some(self.runner.layout().mask_len))
    }

    fn active<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, bool>> {
        self.shaped(py, &self.active, None)
    }

    #[getter]
    fn threads(&self) -> usize {
        self.runner.threads()
    }

    #[getter]
    fn layout<'py>(&self, py: Python<'py>) -> PyResult<Dict<'py>> {
        let (layout, dict) = (self.runner.layout(), PyDict::new(py));
        dict.set_item("agents", layout.agents)?;
        dict.set_item(
            "planes",
            layout.planes.iter().map(|plane| (&plane.name, plane.high)).collect::<Vec<_>>(),
        )?;
        dict.set_item("plane_shape", PyTuple::new(py, layout.plane_shape)?)?;
        dict.set_item(
            "features",
            layout
                .features
                .iter()
                .map(|feature| (&feature.name, feature.low, feature.high))
                .collect::<Vec<_>>(),
        )?;
        dict.set_item("mask_len", layout.mask_len)?;
        dict.set_item("action_sizes", &layout.action_sizes)?;
        dict.set_item("result_names", layout.result_names)?;
        dict.set_item("statuses", layout.statuses)?;
        Ok(dict)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let (maker, recipe) = &self.recipe;
        (
            py.import("leprechaun._native")?.getattr(maker)?,
            (recipe,),
            PyBytes::new(py, &self.runner.save()?),
        )
            .into_pyobject(py)
    }

    fn __setstate__(&mut self, py: Python, state: &[u8]) -> PyResult<()> {
        self.runner.load(state)?;
        if self.runner.check_started().is_ok() {
            let mut observations = self.observations.take(py)?;
            self.runner.observe(observations.buffers(&mut self.active))?;
            memory(&mut observations.mask).clone_into(&mut self.mask);
        }
        Ok(())
    }
}
