//! Reads the package's `Recipe`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use super::arrays::FieldPools;
use super::binding::{Binding, with_game};
use super::boards;
use super::convert::{self, Any, Dict};
use super::errors::{unknown, wrong_type};
use super::players::{PolicySeat, PyAgent, PyPolicy};
use crate::batch::{Config, Encoding, Player, Policy, Recipe, Referee};
use crate::core::error::invalid;
use crate::core::text::excerpt;
use crate::{Extent, Number, Numbers, OneOf};

/// What a user has given is read afterwards, so that an error can name the setting.
#[derive(FromPyObject)]
struct GivenRecipe<'py> {
    boards: Choices<'py>,
    numbers: Dict<'py>,
    lineup: Vec<Choices<'py>>,
    swapped: Choices<'py>,
    modes: Bound<'py, PyAny>,
    agents: usize,
    reward: Dict<'py>,
    full_info: bool,
    /// From a side and an exception to the reason for a forfeit.
    referee: Option<Py<PyAny>>,
}

#[derive(FromPyObject)]
struct Choices<'py> {
    native: Vec<Bound<'py, PyAny>>,
    weights: Vec<f64>,
}

impl Choices<'_> {
    fn read<T>(&self, name: &str, choice: impl Fn(Any) -> PyResult<T>) -> PyResult<OneOf<T>> {
        let choices = self.native.iter().map(choice).collect::<PyResult<_>>()?;
        Ok(OneOf::new(choices, &self.weights).map_err(|error| error.at(name))?)
    }
}

pub fn game_of(recipe: Any) -> PyResult<String> {
    recipe.getattr("game")?.extract()
}

fn number_index<S: Numbers>(name: Any) -> PyResult<usize> {
    let (text, names) =
        (convert::text(name, "a setting's name")?, S::KINDS.iter().map(|(name, _)| *name));
    match names.clone().position(|known| known == text) {
        Some(index) => Ok(index),
        None => Err(PyTypeError::new_err(unknown(
            "setting",
            name,
            PyList::new(name.py(), names)?.as_any(),
        )?)),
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
        (name, Number::Variant(names, _)) => {
            let given = convert::text(value, name)?;
            let index = names.iter().position(|&known| known == given).ok_or_else(|| {
                invalid!("{name} must be one of {}, not {}", names.join(", "), excerpt(&given))
            })?;
            Number::Variant(names, index)
        }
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
    } else if let Ok(members) = value.cast::<PyTuple>() {
        let member = |pair: Bound<PyAny>| {
            let (member, member_option): (Bound<PyAny>, Bound<PyAny>) = pair.extract()?;
            Ok((player(&member)?, G::member_option(&member_option)?))
        };
        Player::Team(members.iter().map(member).collect::<PyResult<_>>()?)
    } else if let Some(bot) = G::unwrap_bot(value) {
        Player::Bot(bot)
    } else if let Ok(seat) = value.extract() {
        Player::Agent(Box::new(PyAgent::new(value, seat)))
    } else {
        let seat: PolicySeat = value.extract()?;
        let function = Box::new(PyPolicy::new(value, &seat));
        Player::Policy(Box::new(Policy::new(
            G::encoding(&seat.modes)?,
            extent_of(seat.extent),
            function,
        )))
    })
}

fn referee(function: Py<PyAny>) -> Box<Referee> {
    Box::new(move |side, error| {
        Ok(Python::attach(|py| {
            let reason = function.bind(py).call1((side, PyErr::from(error).into_value(py)))?;
            convert::text(&reason, "a reason")
        })?)
    })
}

pub fn recipe<G: Binding>(recipe: Any) -> PyResult<Recipe<G>> {
    let given: GivenRecipe = recipe.extract()?;
    let numbers = given.numbers.iter().map(|(name, choices)| {
        let (index, choices) = (number_index::<G::Settings>(&name)?, choices.extract::<Choices>()?);
        let name = G::Settings::KINDS[index].0;
        Ok((index, choices.read(name, |value| number::<G::Settings>(index, value))?))
    });
    let reward = given.reward.iter().map(|(name, weight)| {
        let name = convert::text(&name, "the name of a reward")?;
        convert::float(&weight, &format!("reward: the weight of {name}"))
            .map(|weight| (name, weight))
    });
    Ok(Recipe {
        numbers: numbers.collect::<PyResult<_>>()?,
        boards: given.boards.read("boards", |deck| boards::deck::<G>(Some(deck)))?,
        lineup: given
            .lineup
            .iter()
            .map(|entry| entry.read("players", player))
            .collect::<PyResult<_>>()?,
        swapped: given.swapped.read("sides", |value| value.extract())?,
        agents: given.agents,
        encoding: G::encoding(&given.modes)?,
        reward: reward.collect::<PyResult<_>>()?,
        full_info: given.full_info,
        referee: given.referee.map(referee),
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

fn extent_of([height, width, players, pieces]: [usize; 4]) -> Extent {
    Extent { height, width, players, pieces }
}

/// Checks a recipe, and returns the sizes that its arrays have room for.
#[pyfunction]
pub fn extent(recipe: Any) -> PyResult<[usize; 4]> {
    with_game!(game_of(recipe)?, G => config::<G>(recipe).map(|config| {
        let Extent { height, width, players, pieces } = config.extent();
        [height, width, players, pieces]
    }))
}

/// The arrays of an observation with these modes at this extent, and the sizes of an action's parts.
#[pyfunction]
pub fn describe_encoding<'py>(
    game: String,
    modes: Any<'_, 'py>,
    extent: [usize; 4],
) -> PyResult<Bound<'py, PyAny>> {
    with_game!(game, G => G::encoding(modes).and_then(|encoding| {
        let described = (encoding.fields(extent_of(extent)), encoding.action_spec().sizes);
        convert::to_python(modes.py(), &described)
    }))
}

/// What a batch with these modes would show of each view, in arrays of at least this extent.
#[pyfunction]
pub fn observe<'py>(
    game: String,
    modes: Any<'_, 'py>,
    extent: [usize; 4],
    views: Any,
) -> PyResult<Option<Dict<'py>>> {
    with_game!(game, G => observe_each::<G>(modes, extent_of(extent), views))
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
    encoding.observe(&views, &[], &extent, arrays.columns().rows(0..views.len()));
    arrays.share()
}
