//! A batch of any game, as the Python environments use it.

use std::sync::{Mutex, MutexGuard, TryLockError};

use numpy::{PyArray1, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyInt, PyTuple};

use super::arrays::{Array, ArrayPool, FieldArrays, FieldPools};
use super::binding::{Binding, with_game};
use super::convert::{self, Any, Dict};
use super::recipe;
use super::runner::{Draws, Runner};
use crate::batch::{
    Autoreset, Batch, BatchOptions, Buffers, Dtype, Export, Layout, MASK, Observed, Outcomes,
    RESULT_FIELDS, Start,
};
use crate::core::error::{ensure, invalid};

/// Observations, and the full info if it was asked for.
type Shown<'py> = (Option<Dict<'py>>, Option<Dict<'py>>);
/// What is shown, rewards, terminations, truncations, which games ended, results if any, and last positions if any.
type Step<'py> = (
    Shown<'py>,
    Array<'py>,
    Array<'py>,
    Array<'py>,
    Array<'py>,
    Option<Array<'py>>,
    Option<Shown<'py>>,
);

/// Where what the agents are shown goes.
struct ShownPools {
    observations: FieldPools,
    info: FieldPools,
    active: Vec<bool>,
}

impl ShownPools {
    fn new(py: Python, layout: &Layout, rows: &[usize]) -> Self {
        let (observations, info) = (
            FieldPools::new(py, &layout.observation, rows),
            FieldPools::new(py, &layout.info, rows),
        );
        Self { observations, info, active: vec![false; rows.iter().product()] }
    }

    fn take<'py>(&mut self, py: Python<'py>, overwrite: bool) -> PyResult<ShownArrays<'_, 'py>> {
        let (observations, info) =
            (self.observations.take(py, overwrite)?, self.info.take(py, false)?);
        Ok(ShownArrays { observations, info, active: &mut self.active })
    }
}

/// The arrays for one call.
struct ShownArrays<'a, 'py> {
    observations: FieldArrays<'a, 'py>,
    info: FieldArrays<'a, 'py>,
    active: &'a mut [bool],
}

impl<'py> ShownArrays<'_, 'py> {
    /// With `copy=False`, the caller holds views of this memory, so no policy, callback or signal
    /// handler may run while it is borrowed.
    fn observed(&mut self) -> Observed<'_> {
        let (observations, info) = (self.observations.columns(), self.info.columns());
        Observed { observations, info, active: self.active }
    }

    /// `mask` gets a copy of the masks, since the caller may write to those that it is given.
    fn share(mut self, mask: Option<&mut Vec<i8>>) -> PyResult<Shown<'py>> {
        if let Some(mask) = mask {
            self.observations.memory(MASK).clone_into(mask);
        }
        Ok((self.observations.share()?, self.info.share()?))
    }
}

/// The arrays whose shapes follow the layout.
struct Outputs {
    current: ShownPools,
    /// For same-step autoreset only.
    finals: Option<ShownPools>,
    state: FieldPools,
    arrays: FieldPools,
}

impl Outputs {
    fn new(py: Python, layout: &Layout, rows: &[usize], games: usize, has_finals: bool) -> Self {
        Self {
            current: ShownPools::new(py, layout, rows),
            finals: has_finals.then(|| ShownPools::new(py, layout, rows)),
            state: FieldPools::new(py, std::slice::from_ref(&layout.state), &[games]),
            arrays: FieldPools::new(py, &layout.arrays, &[games]),
        }
    }
}

/// The package's `BatchOptions`. What a user has given is read afterwards, so that an error can name it.
#[derive(FromPyObject)]
struct GivenOptions<'py> {
    axes: usize,
    num_envs: Bound<'py, PyAny>,
    num_threads: Option<Bound<'py, PyAny>>,
    autoreset_mode: Bound<'py, PyAny>,
    copy: Bound<'py, PyAny>,
    max_episode_steps: Option<Bound<'py, PyAny>>,
    record: Bound<'py, PyAny>,
}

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

/// A batch with its arrays.
struct Stepper {
    runner: Box<dyn Runner>,
    options: Py<PyAny>,
    games: usize,
    /// The shape in front of each agent's data: `[]`, `[games]` or `[games, agents]`.
    rows: Vec<usize>,
    action_shape: Vec<usize>,
    overwrite: bool,
    outputs: Outputs,
    rewards: ArrayPool,
    /// Terminations, truncations, and which games ended.
    flags: [ArrayPool; 3],
    results: ArrayPool,
    /// The engine writes to these and not to the arrays, whose bytes Python could set to no valid `bool`.
    own_flags: [Vec<bool>; 3],
    actions: Vec<i64>,
    mask: Vec<i8>,
}

impl Stepper {
    fn of<G: Binding>(recipe: Any, options: Any) -> PyResult<Self> {
        let given: GivenOptions = options.extract()?;
        let optional = |value: &Option<_>, name| {
            value.as_ref().map(|value| convert::int(value, name)).transpose()
        };
        let (games, autoreset) =
            (convert::int(&given.num_envs, "num_envs")?, convert::choice(&given.autoreset_mode)?);
        let threads = optional(&given.num_threads, "num_threads")?;
        let most_steps = optional(&given.max_episode_steps, "max_episode_steps")?;
        let mut batch = Batch::<G>::new(
            recipe::config(recipe)?,
            BatchOptions { games, threads, autoreset, most_steps },
        )?;
        let record = &given.record;
        let recorded = if convert::is_list(record) {
            convert::list(record, "record", convert::int)?
        } else {
            (0..games * i64::from(convert::flag(record, "record")?)).collect()
        };
        recorded.into_iter().try_for_each(|game| batch.record(game))?;
        let (layout, games) = (batch.layout(), batch.games());
        let rows: Vec<usize> = [games, layout.agents].into_iter().take(given.axes).collect();
        let (agents, parts) = (games * layout.agents, layout.action_sizes.len());
        ensure!(
            agents > 0 && rows.iter().product::<usize>() == agents,
            "{agents} agents do not fit the shape {rows:?}"
        );
        Ok(Self {
            options: options.clone().unbind(),
            action_shape: rows.iter().copied().chain((parts > 1).then_some(parts)).collect(),
            overwrite: !convert::flag(&given.copy, "copy")?,
            outputs: Outputs::new(
                recipe.py(),
                layout,
                &rows,
                games,
                autoreset == Autoreset::SameStep,
            ),
            rewards: ArrayPool::new(Dtype::Float64, rows.clone()),
            flags: [rows.clone(), rows.clone(), vec![games]]
                .map(|shape| ArrayPool::new(Dtype::Bool, shape)),
            results: ArrayPool::new(Dtype::Int64, [&rows[..], &[RESULT_FIELDS]].concat()),
            own_flags: [agents, agents, games].map(|len| vec![false; len]),
            actions: vec![0; agents * parts],
            mask: Vec::new(),
            games,
            rows,
            runner: Box::new(batch),
        })
    }

    /// Runs a change that may make room for larger games.
    fn widening<T>(
        &mut self,
        py: Python,
        change: impl FnOnce(&mut dyn Runner) -> PyResult<T>,
    ) -> PyResult<T> {
        let before = self.runner.layout().clone();
        let result = change(&mut *self.runner)?;
        if self.runner.layout().extent != before.extent {
            let mut outputs = Outputs::new(
                py,
                self.runner.layout(),
                &self.rows,
                self.games,
                self.outputs.finals.is_some(),
            );
            std::mem::swap(&mut outputs.current.active, &mut self.outputs.current.active);
            // Only a restored batch takes other observations. With `copy=False`, users hold these.
            if self.runner.layout().observation == before.observation {
                std::mem::swap(
                    &mut outputs.current.observations,
                    &mut self.outputs.current.observations,
                );
            }
            self.outputs = outputs;
        }
        Ok(result)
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
        self.actions.copy_from_slice(array.try_readonly()?.as_slice()?);
        Ok(())
    }

    /// Runs the games on the actions read. Returns what is shown, and the last positions.
    fn advance<'py>(
        &mut self,
        py: Python<'py>,
        outcomes: Outcomes,
    ) -> PyResult<(Shown<'py>, Option<Shown<'py>>)> {
        let Self { runner, actions, outputs: Outputs { current, finals, .. }, .. } = self;
        let mut shown = current.take(py, self.overwrite)?;
        let mut last = finals.as_mut().map(|finals| finals.take(py, false)).transpose()?;
        let finals = last.as_mut().map(ShownArrays::observed);
        if runner.calls_out() {
            py.detach(|| runner.step(actions, Buffers { observed: None, finals, outcomes }))?;
            let into = shown.observed();
            py.detach(|| runner.observe(into))?;
        } else {
            let into = Buffers { observed: Some(shown.observed()), finals, outcomes };
            match actions.len() {
                // Letting other threads run would cost more than such a step.
                1 => runner.step(actions, into)?,
                _ => py.detach(|| runner.step(actions, into))?,
            }
        }
        Ok((shown.share(Some(&mut self.mask))?, last.map(|last| last.share(None)).transpose()?))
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

    fn shaped<'py, T: numpy::Element>(
        &self,
        py: Python<'py>,
        values: &[T],
        last: Option<usize>,
    ) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
        self.runner.check_started()?;
        PyArray1::from_slice(py, values)
            .reshape(self.rows.iter().copied().chain(last).collect::<Vec<_>>())
    }
}

#[pymethods]
impl PyBatch {
    #[new]
    fn new(recipe: Any, options: Any) -> PyResult<Self> {
        with_game!(recipe::game_of(recipe)?, G => Stepper::of::<G>(recipe, options).map(Mutex::new).map(Self))
    }

    fn configure(&self, recipe: Any) -> PyResult<()> {
        self.lock()?.widening(recipe.py(), |runner| runner.configure(recipe))
    }

    #[pyo3(signature = (seed=None, mask=None, games=None))]
    fn reset<'py>(
        &self,
        py: Python<'py>,
        seed: Option<Any>,
        mask: Option<Any>,
        games: Option<Any>,
    ) -> PyResult<Shown<'py>> {
        let this = &mut *self.lock()?;
        let seeds = match seed {
            None => vec![None; this.games],
            Some(seeds) if convert::is_list(seeds) => convert::list(seeds, "seed", |seed, _| {
                (!seed.is_none()).then(|| convert::seed(seed)).transpose()
            })?,
            Some(seed) => {
                let first = convert::seed(seed)?;
                (0..this.games as u64).map(|game| Some(first.wrapping_add(game))).collect()
            }
        };
        let mask = mask.map(|mask| convert::list(mask, "reset_mask", convert::flag)).transpose()?;
        let start = Start { mask: mask.as_deref(), ..Start::seeded(&seeds) };
        let positions = games
            .map(|games| this.widening(py, |runner| runner.admit(games, &seeds, start.mask)))
            .transpose()?;
        let mut shown = this.outputs.current.take(py, this.overwrite)?;
        py.detach(|| this.runner.reset(start, positions.as_ref()))?;
        let into = shown.observed();
        py.detach(|| this.runner.observe(into))?;
        shown.share(Some(&mut this.mask))
    }

    fn step<'py>(&self, py: Python<'py>, actions: Any) -> PyResult<Step<'py>> {
        let this = &mut *self.lock()?;
        this.read_actions(actions)?;
        // A step that fails must leave the caller's arrays as they were.
        let overwrite = this.overwrite && !this.runner.calls_out();
        let (mut rewards, mut results) =
            (this.rewards.take(py, overwrite)?, this.results.take(py, false)?);
        let [terminated, truncated, over] =
            this.flags.each_mut().map(|pool| pool.take(py, overwrite));
        let arrays = [terminated?, truncated?, over?];
        let mut flags = std::mem::take(&mut this.own_flags);
        let [terminated, truncated, over] = flags.each_mut().map(Vec::as_mut_slice);
        let (rewards_memory, results_memory) = (rewards.memory(), results.memory());
        let outcomes = Outcomes {
            rewards: rewards_memory,
            terminated,
            truncated,
            results: results_memory,
            over,
        };
        let advanced = this.advance(py, outcomes);
        this.own_flags = flags;
        let ((shown, finals), [terminated, truncated, over]) = (advanced?, arrays);
        let flags = &this.own_flags;
        Ok((
            shown,
            rewards.share(),
            terminated.filled(&flags[0]),
            truncated.filled(&flags[1]),
            over.filled(&flags[2]),
            flags[0].contains(&true).then(|| results.share()),
            finals.filter(|_| flags[2].contains(&true)),
        ))
    }

    /// All of `gymnasium.Env.step`, for a batch of one agent.
    fn step_one<'py>(
        &self,
        py: Python<'py>,
        action: Any,
    ) -> PyResult<(Option<Dict<'py>>, f64, bool, bool, Dict<'py>)> {
        let this = &mut *self.lock()?;
        ensure!(this.rows.is_empty(), "this batch has more than one agent");
        this.read_actions(action)?;
        let (mut rewards, mut results) = ([0.0], [[0; RESULT_FIELDS]]);
        let [mut terminated, mut truncated, mut over] = [[false]; 3];
        let outcomes = Outcomes {
            rewards: &mut rewards,
            terminated: &mut terminated,
            truncated: &mut truncated,
            results: &mut results,
            over: &mut over,
        };
        let ((observation, info), _) = this.advance(py, outcomes)?;
        let info = match info {
            Some(full) => full,
            None if terminated[0] => this.describe(py, results[0])?,
            None => PyDict::new(py),
        };
        Ok((observation, rewards[0], terminated[0], truncated[0], info))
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
        let this = &*self.lock()?;
        this.shaped(py, &this.mask, Some(this.runner.layout().observation[MASK].bytes()))
    }

    fn active<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        let this = &*self.lock()?;
        this.shaped(py, &this.outputs.current.active, None)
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
            let mut shown = this.outputs.current.take(py, false)?;
            this.runner.observe(shown.observed())?;
            shown.share(Some(&mut this.mask))?;
        }
        Ok(())
    }
}
