//! A batch with its numpy arrays: where each step's actions come from, and where its results go.

use numpy::{PyArray1, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt};

use super::arrays::{Array, ArrayPool, FieldArrays, FieldPools, Output};
use super::convert::{self, Any, Dict};
use super::play::check_signals;
use super::runner::{Positions, Runner, runner};
use crate::batch::{
    Autoreset, Buffers, Dtype, Layout, MASK, Observed, OutcomeLists, PerColumn, RESULT_FIELDS,
    Start,
};
use crate::core::error::{Result, ensure, invalid};

/// Observations, and the full info if it was asked for.
pub type Shown<'py> = (Option<Dict<'py>>, Option<Dict<'py>>);
/// What is shown, rewards, terminations, truncations, which games ended, results if any, and last positions if any.
pub type Step<'py> = (
    Shown<'py>,
    Array<'py>,
    Array<'py>,
    Array<'py>,
    Array<'py>,
    Option<Array<'py>>,
    Option<Shown<'py>>,
);

/// The caller's arrays for the observations, and then for the parts of `OUTCOMES`.
pub type Out<'py> = [Option<Bound<'py, PyAny>>; 4];

const OUTCOMES: [&str; 3] = ["rewards", "terminated", "truncated"];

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

    /// `given` has the caller's arrays for the observations.
    fn take<'py>(
        &mut self,
        py: Python<'py>,
        given: Option<Any<'_, 'py>>,
        overwrite: bool,
    ) -> PyResult<ShownArrays<'_, 'py>> {
        let observations = match given {
            Some(given) => self.observations.take_given(given)?,
            None => self.observations.take(py, overwrite)?,
        };
        let info = self.info.take(py, false)?;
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
    /// With `out` or `copy=False`, the caller holds views of this memory, so no policy, callback or signal
    /// handler may run while it is borrowed.
    fn observed(&mut self) -> Observed<'_> {
        let (observations, info) = (self.observations.columns(), self.info.columns());
        Observed { observations, info, active: self.active }
    }

    /// Refuses arrays of which any two share memory, those for the observations included.
    fn check_apart<'a>(
        &'a self,
        others: impl Iterator<Item = (&'static str, &'a Output<'py>)>,
    ) -> Result<()> {
        let arrays: PerColumn<_> = self.observations.named().chain(others).collect();
        for (index, (name, array)) in arrays.iter().enumerate() {
            for (earlier, other) in &arrays[..index] {
                let (one, other) = (array.addresses(), other.addresses());
                ensure!(
                    one.start.max(other.start) >= one.end.min(other.end),
                    "out: {earlier} and {name} overlap"
                );
            }
        }
        Ok(())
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
pub struct Outputs {
    current: ShownPools,
    /// For same-step autoreset only.
    finals: Option<ShownPools>,
    pub state: FieldPools,
    pub arrays: FieldPools,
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

pub struct Stepper {
    pub runner: Box<dyn Runner>,
    pub options: Py<PyAny>,
    /// The shape in front of each agent's data: `[]`, `[games]` or `[games, agents]`.
    rows: Vec<usize>,
    pub action_shape: Vec<usize>,
    pub overwrite: bool,
    pub outputs: Outputs,
    /// For the parts of `OUTCOMES`.
    outcomes: [ArrayPool; 3],
    over: ArrayPool,
    results: ArrayPool,
    /// The engine writes to these and not to the arrays, whose bytes Python could set to no valid `bool`.
    lists: OutcomeLists,
    actions: Vec<i64>,
    mask: Vec<i8>,
}

impl Stepper {
    pub fn new(recipe: Any, options: Any) -> PyResult<Self> {
        let (runner, axes) = (runner(recipe, options)?, options.getattr("axes")?.extract()?);
        let (layout, games) = (runner.layout(), runner.games());
        let rows: Vec<usize> = [games, layout.agents].into_iter().take(axes).collect();
        let (agents, parts) = (games * layout.agents, layout.action_sizes.len());
        ensure!(
            agents > 0 && rows.iter().product::<usize>() == agents,
            "{agents} agents do not fit the shape {rows:?}"
        );
        let has_finals = runner.autoreset() == Autoreset::SameStep;
        Ok(Self {
            options: options.clone().unbind(),
            action_shape: rows.iter().copied().chain((parts > 1).then_some(parts)).collect(),
            overwrite: !convert::flag(&options.getattr("copy")?, "copy")?,
            outputs: Outputs::new(recipe.py(), layout, &rows, games, has_finals),
            outcomes: [Dtype::Float64, Dtype::Bool, Dtype::Bool]
                .map(|dtype| ArrayPool::new(dtype, rows.clone())),
            over: ArrayPool::new(Dtype::Bool, vec![games]),
            results: ArrayPool::new(Dtype::Int64, [&rows[..], &[RESULT_FIELDS]].concat()),
            lists: OutcomeLists::new(games, layout.agents),
            actions: vec![0; agents * parts],
            mask: Vec::new(),
            rows,
            runner,
        })
    }

    /// Runs a change that may make room for larger games.
    pub fn widening<T>(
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
                self.runner.games(),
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

    pub fn reset<'py>(
        &mut self,
        py: Python<'py>,
        seeds: &[Option<u64>],
        mask: Option<&[bool]>,
        games: Option<Any>,
        out: Option<Any<'_, 'py>>,
    ) -> PyResult<Shown<'py>> {
        if out.is_some() {
            self.outputs.current.take(py, out, false)?.check_apart(std::iter::empty())?;
        }
        let admit = |games| self.widening(py, |runner| runner.admit(games, seeds, mask));
        let positions: Option<Positions> = games.map(admit).transpose()?;
        let start = Start { mask, ..Start::seeded(seeds) };
        let mut shown = self.outputs.current.take(py, out, self.overwrite)?;
        py.detach(|| self.runner.reset(start, positions.as_ref(), &check_signals))?;
        let into = shown.observed();
        py.detach(|| self.runner.observe(into))?;
        shown.share(Some(&mut self.mask))
    }

    /// Works out the masks, and who is active, of games that have been restored.
    pub fn catch_up(&mut self, py: Python) -> PyResult<()> {
        let mut shown = self.outputs.current.take(py, None, false)?;
        self.runner.observe(shown.observed())?;
        shown.share(Some(&mut self.mask)).map(drop)
    }

    pub fn step<'py>(
        &mut self,
        actions: Any<'_, 'py>,
        out: Option<Out<'py>>,
    ) -> PyResult<Step<'py>> {
        let py = actions.py();
        self.read_actions(actions)?;
        // An array that is handed back as `out` must not also be overwritten as something else.
        let (has_out, overwrite) = (out.is_some(), self.overwrite && out.is_none());
        let [observations, given @ ..] = out.unwrap_or_default();
        let mut take = |part: usize, dtypes: &[Dtype]| match &given[part] {
            Some(array) => {
                let name = || format!("out: {}", OUTCOMES[part]);
                Output::given(array, name, &self.outcomes[part], dtypes)
            }
            None => self.outcomes[part].take(py, overwrite),
        };
        let rewards = take(0, &[Dtype::Float32, Dtype::Float64])?;
        let (terminated, truncated) = (take(1, &[Dtype::Bool])?, take(2, &[Dtype::Bool])?);
        let (over, mut results) = (self.over.take(py, overwrite)?, self.results.take(py, false)?);
        let Self { runner, actions, lists, mask, outputs: Outputs { current, finals, .. }, .. } =
            self;
        let mut shown = current.take(py, observations.as_ref(), overwrite)?;
        if has_out {
            shown.check_apart(OUTCOMES.into_iter().zip([&rewards, &terminated, &truncated]))?;
        }
        let mut last = finals.as_mut().map(|finals| finals.take(py, None, false)).transpose()?;
        let finals = last.as_mut().map(ShownArrays::observed);
        let into = Buffers { observed: None, finals, outcomes: lists.with(results.memory()) };
        advance(py, &mut **runner, actions, &mut shown, into)?;
        Ok((
            shown.share(Some(mask))?,
            rewards.filled_with_floats(&lists.rewards),
            terminated.filled(&lists.terminated),
            truncated.filled(&lists.truncated),
            over.filled(&lists.over),
            any(&lists.terminated).then(|| results.share()),
            last.filter(|_| any(&lists.over)).map(|last| last.share(None)).transpose()?,
        ))
    }

    /// All of `gymnasium.Env.step`, for a batch of one agent.
    pub fn step_one<'py>(
        &mut self,
        action: Any<'_, 'py>,
    ) -> PyResult<(Option<Dict<'py>>, f64, bool, bool, Dict<'py>)> {
        let (py, mut results) = (action.py(), [[0; RESULT_FIELDS]]);
        ensure!(self.rows.is_empty(), "this batch has more than one agent");
        self.read_actions(action)?;
        let mut shown = self.outputs.current.take(py, None, self.overwrite)?;
        let into =
            Buffers { observed: None, finals: None, outcomes: self.lists.with(&mut results) };
        advance(py, &mut *self.runner, &self.actions, &mut shown, into)?;
        let (observation, info) = shown.share(Some(&mut self.mask))?;
        let OutcomeLists { rewards, terminated, truncated, .. } = &self.lists;
        let info = match info {
            Some(full) => full,
            None if terminated[0] => self.describe(py, results[0])?,
            None => PyDict::new(py),
        };
        Ok((observation, rewards[0], terminated[0], truncated[0], info))
    }

    /// One agent's result as its last `info`.
    pub fn describe<'py>(
        &self,
        py: Python<'py>,
        result: [i64; RESULT_FIELDS],
    ) -> PyResult<Dict<'py>> {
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

    pub fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<i8>>> {
        self.shaped(py, &self.mask, Some(self.runner.layout().observation[MASK].bytes()))
    }

    pub fn active<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        self.shaped(py, &self.outputs.current.active, None)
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

/// Looks at every flag, so that it runs on vectors.
fn any(flags: &[bool]) -> bool {
    flags.iter().fold(false, |any, &flag| any | flag)
}

/// Steps the games, and writes what the agents are then shown.
#[inline(always)]
fn advance<'a>(
    py: Python,
    runner: &mut dyn Runner,
    actions: &[i64],
    shown: &'a mut ShownArrays,
    into: Buffers<'a>,
) -> Result<()> {
    if runner.calls_out() {
        py.detach(|| runner.step(actions, into, &check_signals))?;
        let into = shown.observed();
        return py.detach(|| runner.observe(into));
    }
    let into = Buffers { observed: Some(shown.observed()), ..into };
    match actions.len() {
        // Letting other threads run would cost more than such a step.
        1 => runner.step(actions, into, &check_signals),
        _ => py.detach(|| runner.step(actions, into, &check_signals)),
    }
}
