mod bot;
mod game;
mod maze;
mod values;
mod view;

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use self::bot::PyBot;
use self::game::PyGame;
use self::maze::PyMaze;
use self::view::PyView;
use super::binding::{Binding, classes};
use super::convert::{self, Any};
use crate::BuiltIn;
use crate::core::error::ensure;
use crate::games::pacs::{
    Bot, Code, Decision, Direction, Game, Modes, ObsMode, Role, Speech, View, Voice,
};
use crate::policy::Architecture;

impl Binding for Game {
    classes!(PyGame, PyMaze, PyView, PyBot);

    fn register(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("DIRECTIONS", Direction::NAMES)?;
        module.add("STEPS", Direction::ALL.map(Direction::step))?;
        module.add("ROLES", Role::NAMES)?;
        module.add_function(wrap_pyfunction!(bot::read_decisions, module)?)
    }

    fn unwrap_view<'a>(value: &'a Bound<PyAny>) -> Option<(View<'a>, crate::Extent)> {
        let view = value.cast::<PyView>().ok()?.get().0.view();
        Some((view, view.extent()))
    }

    fn question<'py>(py: Python<'py>, view: View) -> PyResult<Bound<'py, PyTuple>> {
        (pyo3::intern!(py, "move"), PyView(view.snapshot())).into_pyobject(py)
    }

    fn read_answer(answer: Any, view: View) -> PyResult<Decision> {
        let (py, id) = (answer.py(), view.id());
        let decision = match answer.cast::<PyTuple>() {
            Ok(pair) if pair.len() == 2 => {
                values::decision(&pair.get_item(0)?, Some(&pair.get_item(1)?))
            }
            _ => values::decision(answer, None),
        };
        let named = |error: PyErr| {
            PyErr::from_type(error.get_type(py), format!("{id}: {}", error.value(py)))
        };
        let decision = decision.map_err(named)?;
        ensure!(
            decision.message.is_none() || view.can_talk(),
            "{id} has already sent a message in this go"
        );
        Ok(decision)
    }

    fn member_option(value: Any) -> PyResult<Speech> {
        convert::choice(value)
    }

    fn observations() -> Vec<(&'static str, Option<&'static str>, Option<Architecture>)> {
        let row = |obs: ObsMode| (obs.name(), obs.observation().network, obs.observation().runner);
        ObsMode::ALL.map(row).into()
    }

    fn encoding(modes: Any) -> PyResult<Modes> {
        let GivenModes { obs, talk, reports, eavesdrop, symbols, code, control, roles } =
            modes.extract()?;
        let by_role = |names: Vec<Bound<PyAny>>| -> PyResult<[bool; 4]> {
            let named = names.iter().map(convert::choice).collect::<PyResult<Vec<Role>>>()?;
            Ok(Role::ALL.map(|role| named.contains(&role)))
        };
        let others = by_role(roles)?.map(|is_played| !is_played);
        let (obs, talk) = (convert::choice(&obs)?, convert::flag(&talk, "talk")?);
        let walks = obs == ObsMode::Destinations;
        let flag = |given: Given, name| given.map(|given| convert::flag(&given, name)).transpose();
        let (reports, eavesdrop) = (flag(reports, "reports")?, flag(eavesdrop, "eavesdrop")?);
        let symbols = symbols.map(|count| convert::int(&count, "symbols")).transpose()?;
        let code = code.map(|code| convert::choice(&code)).transpose()?.unwrap_or_default();
        ensure!(walks || reports != Some(false), "reports applies only to obs='destinations'");
        ensure!(walks || eavesdrop != Some(true), "eavesdrop applies only to obs='destinations'");
        ensure!(
            walks && talk || symbols.is_none(),
            "symbols applies only to obs='destinations' with talk=True"
        );
        let symbols = (walks && talk).then_some(symbols.unwrap_or(Voice::FIXED_SYMBOLS.into()));
        ensure!(symbols.is_some() || code == Code::Chosen, "code applies only with symbols");
        let voice = Voice::new(
            reports.unwrap_or(symbols.is_none()),
            eavesdrop.unwrap_or(false),
            symbols.map(|count| (count, code)),
        )?;
        Ok(Modes {
            obs,
            talk: talk && !walks,
            voice,
            control: by_role(control)?,
            fallback: others.contains(&true).then_some((Bot::parse("greedy")?, others)),
        })
    }
}

type Given<'py> = Option<Bound<'py, PyAny>>;

/// The modes as given. They are converted afterwards, so that an error can name the choices.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct GivenModes<'py> {
    obs: Bound<'py, PyAny>,
    talk: Bound<'py, PyAny>,
    #[pyo3(default)]
    reports: Given<'py>,
    #[pyo3(default)]
    eavesdrop: Given<'py>,
    #[pyo3(default)]
    symbols: Given<'py>,
    #[pyo3(default)]
    code: Given<'py>,
    control: Vec<Bound<'py, PyAny>>,
    roles: Vec<Bound<'py, PyAny>>,
}
