//! Reads the package's `Recipe`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::arrays::FieldPools;
use super::binding::{Binding, with_game};
use super::boards;
use super::convert::{self, Any, Dict};
use super::errors::wrong_type;
use super::players::{PyAgents, PyPolicy};
use crate::batch::{Config, Encoding, Player, Policy, Recipe};
use crate::{Extent, Number, Numbers, OneOf};

pub fn game_of(recipe: Any) -> PyResult<String> {
    convert::text(&recipe.getattr("game")?, "game")
}

fn one_of<T>(given: Any, name: &str, choice: impl Fn(Any) -> PyResult<T>) -> PyResult<OneOf<T>> {
    let choices: Vec<Bound<PyAny>> = given.getattr("native")?.extract()?;
    let weights: Vec<f64> = given.getattr("weights")?.extract()?;
    let choices = choices.iter().map(choice).collect::<PyResult<_>>()?;
    Ok(OneOf::new(choices, &weights).map_err(|error| error.at(name))?)
}

fn number_index<S: Numbers>(name: Any) -> PyResult<usize> {
    let (text, names) =
        (convert::text(name, "a setting's name")?, S::KINDS.iter().map(|(name, _)| *name));
    match names.clone().position(|known| known == text) {
        Some(index) => Ok(index),
        None => {
            let words = name.py().import("leprechaun._text")?;
            let message =
                words.call_method1("unknown", ("setting", name, names.collect::<Vec<_>>()))?;
            Err(PyTypeError::new_err(message.unbind()))
        }
    }
}

fn number<S: Numbers>(index: usize, value: Any) -> PyResult<Number> {
    Ok(match S::KINDS[index] {
        (name, Number::Whole(_)) => Number::Whole(convert::int(value, name)?),
        (name, Number::Real(_)) => Number::Real(convert::float(value, name)?),
        (name, Number::Pair(_)) if convert::is_list(value) => {
            Number::Pair(convert::fixed(value, name, convert::int)?)
        }
        (name, Number::Pair(_)) => Number::Pair([convert::int(value, name)?; 2]),
    })
}

/// From keywords that name numbers of the rules.
pub fn settings<S: Numbers>(given: Option<&Dict>) -> PyResult<S> {
    let mut settings = S::default();
    for (name, value) in given.into_iter().flatten() {
        let index = number_index::<S>(&name)?;
        settings.set(index, number::<S>(index, &value)?)?;
    }
    Ok(settings)
}

fn player<G: Binding>(value: Any) -> PyResult<Player<G>> {
    Ok(if value.is_none() {
        Player::Empty
    } else if value.is_instance_of::<PyString>() {
        Player::Learner
    } else if let Some(bot) = G::unwrap_bot(value) {
        Player::Bot(bot)
    } else if let Some(modes) = value.getattr_opt("modes")? {
        let (encoding, extent) = (G::encoding(&modes)?, read_extent(&value.getattr("extent")?)?);
        Player::Policy(Box::new(Policy::new(encoding, extent, Box::new(PyPolicy::new(value)?))))
    } else {
        Player::Callback(G::callback(PyAgents(value.clone().unbind())))
    })
}

pub fn recipe<G: Binding>(recipe: Any) -> PyResult<Recipe<G>> {
    let mut numbers = Vec::new();
    for (name, choices) in recipe.getattr("numbers")?.cast::<PyDict>()? {
        let index = number_index::<G::Settings>(&name)?;
        numbers.push((
            index,
            one_of(&choices, G::Settings::KINDS[index].0, |value| {
                number::<G::Settings>(index, value)
            })?,
        ));
    }
    let lineup: Vec<Bound<PyAny>> = recipe.getattr("lineup")?.extract()?;
    let weight = |(name, weight): (Bound<PyAny>, Bound<PyAny>)| {
        let name = convert::text(&name, "the name of a reward")?;
        convert::float(&weight, &format!("reward: the weight of {name}"))
            .map(|weight| (name, weight))
    };
    Ok(Recipe {
        boards: one_of(&recipe.getattr("boards")?, "boards", |deck| boards::deck::<G>(Some(deck)))?,
        numbers,
        lineup: lineup
            .iter()
            .map(|entry| one_of(entry, "players", player))
            .collect::<PyResult<_>>()?,
        agents: recipe.getattr("agents")?.extract()?,
        encoding: G::encoding(&recipe.getattr("modes")?)?,
        reward: recipe
            .getattr("reward")?
            .cast::<PyDict>()?
            .iter()
            .map(weight)
            .collect::<PyResult<_>>()?,
        full_info: recipe.getattr("full_info")?.extract()?,
        origin: Box::new(recipe.clone().unbind()),
    })
}

pub fn config<G: Binding>(given: Any) -> PyResult<Config<G>> {
    Ok(Config::new(recipe(given)?)?)
}

/// The Python recipe that a configuration was read from.
pub fn origin<G: Binding>(py: Python, config: &Config<G>) -> Py<PyAny> {
    config
        .recipe()
        .origin
        .downcast_ref::<Py<PyAny>>()
        .map_or_else(|| py.None(), |recipe| recipe.clone_ref(py))
}

fn read_extent(value: Any) -> PyResult<Extent> {
    let (height, width, players, pieces) = value.extract()?;
    Ok(Extent { height, width, players, pieces })
}

/// Checks a recipe. Returns the sizes of its arrays, and those of its actions' parts.
#[pyfunction]
pub fn extent(recipe: Any) -> PyResult<([usize; 4], &'static [i64])> {
    with_game!(game_of(recipe)?, G => config::<G>(recipe).map(|config| {
        let Extent { height, width, players, pieces } = config.extent();
        ([height, width, players, pieces], config.recipe().encoding.action_spec().sizes)
    }))
}

/// What a batch with these modes would show of each view, in arrays of at least this extent.
#[pyfunction]
pub fn observe<'py>(
    game: String,
    modes: Any<'_, 'py>,
    extent: Any,
    views: Any,
) -> PyResult<Option<Dict<'py>>> {
    with_game!(game, G => observe_each::<G>(modes, read_extent(extent)?, views))
}

fn observe_each<'py, G: Binding>(
    modes: Any<'_, 'py>,
    least: Extent,
    views: Any,
) -> PyResult<Option<Dict<'py>>> {
    let (py, encoding) = (modes.py(), G::encoding(modes)?);
    let is_view = |view: Any, name: &str| {
        G::unwrap_view(view)
            .map(|_| ())
            .ok_or_else(|| wrong_type(name, &format!("a {}.View", G::NAME), view))
    };
    let given =
        convert::list(views, "views", |view, name| is_view(view, name).map(|()| view.clone()))?;
    let views = || given.iter().filter_map(G::unwrap_view);
    let extent = views().fold(least, |extent, (_, own)| extent.union(own));
    let mut pools = FieldPools::new(py, &encoding.fields(extent), &[given.len()]);
    let mut arrays = pools.take(py, false)?;
    let views: Vec<_> = views().map(|(view, _)| Some(view)).collect();
    encoding.observe(&views, &extent, arrays.columns().rows(0..views.len()));
    arrays.share()
}
