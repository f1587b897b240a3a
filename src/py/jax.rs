//! A batch as a JAX program sees it: one function from buffers to buffers, which needs no Python.
//!
//! A compiled program holds only the batch's number. So a batch that Python has dropped is freed, and a
//! call that names it gets an error.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::{Pod, cast_slice, cast_slice_mut, try_cast_slice};
use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use super::convert::Any;
use super::runner::{Runner, runner};
use crate::batch::{
    Buffers, Columns, Dtype, Field, Observed, OutcomeLists, PerColumn, RESULT_FIELDS, Start,
};
use crate::core::error::{Result, ensure, invalid};

/// A step takes the batch's number, the handle and the actions. A reset takes the number and a seed.
pub const INPUTS: usize = 3;

static LIVE: Mutex<BTreeMap<u32, Arc<Mutex<Games>>>> = Mutex::new(BTreeMap::new());

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a batch registered for JAX's calls, as long as this object lives.
#[pyclass(name = "JaxBatch", module = "leprechaun._native", frozen)]
pub struct PyJaxBatch {
    #[pyo3(get)]
    number: u32,
}

#[pymethods]
impl PyJaxBatch {
    #[new]
    fn new(recipe: Any, options: Any) -> PyResult<Self> {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let (games, number) =
            (Games::new(runner(recipe, options)?), 1 + MADE.fetch_add(1, Relaxed));
        locked(&LIVE).insert(number, Arc::new(Mutex::new(games)));
        Ok(Self { number })
    }
}

impl Drop for PyJaxBatch {
    fn drop(&mut self) {
        // Dropping the games can run Python, so the lock is released first.
        let games = locked(&LIVE).remove(&self.number);
        drop(games);
    }
}

/// The full info and who is active, in the engine's types. Each column is aligned for any of them.
struct Info {
    columns: Vec<Vec<u64>>,
    active: Vec<bool>,
}

impl Info {
    fn new(fields: &[Field], rows: usize) -> Self {
        let column = |field: &Field| vec![0; (rows * field.bytes()).div_ceil(8)];
        Self { columns: fields.iter().map(column).collect(), active: vec![false; rows] }
    }

    fn beside<'a>(&'a mut self, observations: Columns<'a>, fields: &[Field]) -> Observed<'a> {
        let rows = self.active.len();
        let bytes = |(words, field): (&'a mut Vec<u64>, &Field)| {
            &mut cast_slice_mut::<_, u8>(words)[..rows * field.bytes()]
        };
        let info = Columns::new(fields, self.columns.iter_mut().zip(fields).map(bytes));
        Observed { observations, info, active: &mut self.active }
    }
}

struct Games {
    runner: Box<dyn Runner>,
    /// How many calls have succeeded. The only valid handle holds this count.
    calls: u32,
    actions: Vec<i64>,
    lists: OutcomeLists,
    results: Vec<[i64; RESULT_FIELDS]>,
    info: Info,
    final_info: Info,
}

impl Games {
    fn new(runner: Box<dyn Runner>) -> Self {
        let (games, layout) = (runner.games(), runner.layout());
        let rows = games * layout.agents;
        Self {
            calls: 0,
            actions: Vec::new(),
            lists: OutcomeLists::new(games, layout.agents),
            results: vec![[0; RESULT_FIELDS]; rows],
            info: Info::new(&layout.info, rows),
            final_info: Info::new(&layout.info, rows),
            runner,
        }
    }

    /// `shown` has the observations, and then the last observations.
    fn reset(&mut self, seed: u64, shown: &mut [&mut [u8]]) -> Result<()> {
        let (games, layout) = (self.runner.games(), self.runner.layout());
        let seeds: Vec<_> = (0..games as u64).map(|game| Some(seed.wrapping_add(game))).collect();
        let (observations, finals) = shown.split_at_mut(shown.len() / 2);
        let into = self.info.beside(columns(&layout.observation, observations), &layout.info);
        finals.iter_mut().for_each(|column| column.fill(0));
        self.lists.with(&mut self.results).clear();
        self.runner.reset(Start::seeded(&seeds), None, &|| Ok(()))?;
        self.runner.observe(into)
    }

    fn step(&mut self, actions: &[i32], shown: &mut [&mut [u8]]) -> Result<()> {
        self.actions.clear();
        self.actions.extend(actions.iter().map(|&action| i64::from(action)));
        let (layout, (observations, finals)) =
            (self.runner.layout(), shown.split_at_mut(shown.len() / 2));
        let [observed, finals] = [(&mut self.info, observations), (&mut self.final_info, finals)]
            .map(|(info, arrays)| {
                Some(info.beside(columns(&layout.observation, arrays), &layout.info))
            });
        let into = Buffers { observed, finals, outcomes: self.lists.with(&mut self.results) };
        self.runner.step(&self.actions, into, &|| Ok(()))
    }

    /// Writes the rewards, the four kinds of flag, the info, and the info before any reset.
    fn report(&self, into: &mut [&mut [u8]]) -> Result<()> {
        let ([rewards, terminated, truncated, over, active, infos @ ..], lists) =
            (into, &self.lists)
        else {
            return Err(misfit());
        };
        write(rewards, lists.rewards.iter().map(|&reward| reward as f32))?;
        let flags = [&lists.terminated, &lists.truncated, &lists.over, &self.info.active];
        for (into, flags) in [terminated, truncated, over, active].into_iter().zip(flags) {
            write(into, flags.iter().map(|&flag| u8::from(flag)))?;
        }
        let fields = &self.runner.layout().info;
        if fields.is_empty() {
            let result = |part: usize| self.results.iter().map(move |result| narrow(result[part]));
            return (0..RESULT_FIELDS)
                .zip(infos)
                .try_for_each(|(part, into)| write(into, result(part)));
        }
        let (current, finals) = infos.split_at_mut_checked(fields.len()).ok_or_else(misfit)?;
        for (column, (current, finals)) in current.iter_mut().zip(finals).enumerate() {
            let (field, games) = (&fields[column], lists.over.len());
            let bytes = self.info.active.len() * field.bytes();
            let [now, last] = [&self.info, &self.final_info]
                .map(|info| &cast_slice(&info.columns[column])[..bytes]);
            convert(field.dtype, now, current)?;
            write(finals, current.iter().copied())?;
            let (from, to) = (bytes / games, finals.len() / games);
            for game in (0..games).filter(|&game| lists.over[game]) {
                convert(field.dtype, &last[game * from..][..from], &mut finals[game * to..][..to])?;
            }
        }
        Ok(())
    }
}

fn columns<'a>(fields: &[Field], arrays: &'a mut [&mut [u8]]) -> Columns<'a> {
    Columns::new(fields, arrays.iter_mut().map(|array| &mut **array))
}

fn misfit() -> crate::Error {
    invalid!("the buffers do not fit this batch")
}

/// JAX's whole numbers have 32 bits.
fn narrow(number: i64) -> i32 {
    number.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

fn write<T: Pod>(into: &mut [u8], values: impl ExactSizeIterator<Item = T>) -> Result<()> {
    let into: &mut [T] = bytemuck::try_cast_slice_mut(into).map_err(|_| misfit())?;
    ensure!(into.len() == values.len(), "{}", misfit());
    into.iter_mut().zip(values).for_each(|(into, value)| *into = value);
    Ok(())
}

fn convert(dtype: Dtype, from: &[u8], into: &mut [u8]) -> Result<()> {
    match dtype {
        Dtype::Int64 if !from.is_empty() => {
            write(into, cast_slice(from).iter().copied().map(narrow))
        }
        _ => write(into, from.iter().copied()),
    }
}

/// The outputs are the new handle, the observations, the last observations, and what `Games::report` writes.
pub fn call(inputs: &[&[u8]], mut outputs: PerColumn<&mut [u8]>) -> Result<()> {
    let words = |input: usize| try_cast_slice::<_, u32>(inputs.get(input)?).ok();
    let (Some(&[number]), Some(&[first, second])) = (words(0), words(1)) else {
        return Err(misfit());
    };
    let games = locked(&LIVE).get(&number).cloned().ok_or_else(|| {
        invalid!("this environment has been freed: keep it for as long as its functions are used")
    })?;
    let games = &mut *locked(&games);
    let ([handle, rest @ ..], fields) = (&mut outputs[..], games.runner.layout().observation.len())
    else {
        return Err(misfit());
    };
    let (shown, rest) = rest.split_at_mut_checked(2 * fields).ok_or_else(misfit)?;
    if let Some(actions) = words(2) {
        ensure!(first == number, "this state is not of this environment");
        ensure!(
            second == games.calls,
            "this state is stale: it has been stepped, or the environment has been reset since. \
             Use the state that the latest step or reset returned"
        );
        games.step(cast_slice(actions), shown)?;
    } else {
        games.reset(u64::from(first) << 32 | u64::from(second), shown)?;
    }
    games.calls = games.calls.wrapping_add(1);
    write(handle, [number, games.calls].into_iter())?;
    games.report(rest)
}

/// The same call from Python, for a program that runs on a device. The arrays are the buffers' bytes.
#[pyfunction]
pub fn jax_call(
    py: Python,
    inputs: Vec<PyReadonlyArray1<u8>>,
    mut outputs: Vec<PyReadwriteArray1<u8>>,
) -> PyResult<()> {
    let inputs = inputs.iter().map(|array| array.as_slice()).collect::<Result<Vec<_>, _>>()?;
    let outputs = outputs.iter_mut().map(|array| array.as_slice_mut()).collect::<Result<_, _>>()?;
    Ok(py.detach(|| call(&inputs, outputs))?)
}
