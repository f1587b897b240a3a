mod bot;
mod game;
mod maze;
mod values;
mod view;

use std::sync::Arc;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use self::bot::PyBot;
use self::game::PyGame;
use self::maze::PyMaze;
use self::view::PyView;
use super::binding::Binding;
use super::convert::{self, Any};
use super::players::PyAgents;
use crate::BuiltIn;
use crate::games::pacs::{Bot, Callback, Direction, Game, Maze, Modes, Role, View};

impl Binding for Game {
    fn register(module: &Bound<PyModule>) -> PyResult<()> {
        module.add_class::<PyMaze>()?;
        module.add_class::<PyGame>()?;
        module.add_class::<PyView>()?;
        module.add_class::<PyBot>()?;
        module.add("DIRECTIONS", Direction::NAMES)?;
        module.add("STEPS", Direction::ALL.map(Direction::step))?;
        module.add("ROLES", Role::NAMES)?;
        module.add_function(wrap_pyfunction!(bot::read_decisions, module)?)
    }

    fn wrap(self, py: Python) -> PyResult<Py<PyAny>> {
        PyGame(self).into_py_any(py)
    }

    fn unwrap(value: Any) -> Option<Self> {
        Some(value.extract::<PyRef<PyGame>>().ok()?.0.clone())
    }

    fn unwrap_board(value: Any) -> Option<Arc<Maze>> {
        Some(Arc::clone(&value.cast::<PyMaze>().ok()?.get().0))
    }

    fn unwrap_bot(value: Any) -> Option<Bot> {
        Some(value.extract::<PyRef<PyBot>>().ok()?.blank.clone())
    }

    fn unwrap_view<'a>(value: &'a Bound<PyAny>) -> Option<(View<'a>, crate::Extent)> {
        let view = value.cast::<PyView>().ok()?.get().0.view();
        Some((view, view.extent()))
    }

    fn callback(agents: PyAgents) -> Box<dyn Callback> {
        Box::new(agents)
    }

    fn encoding(modes: Any) -> PyResult<Modes> {
        let roles = |name: &str| -> PyResult<[bool; 4]> {
            let named: Vec<Role> =
                convert::list(&modes.get_item(name)?, name, |role, _| convert::choice(role))?;
            Ok(Role::ALL.map(|role| named.contains(&role)))
        };
        let others = roles("roles")?.map(|is_played| !is_played);
        Ok(Modes {
            obs: convert::choice(&modes.get_item("obs")?)?,
            talk: convert::flag(&modes.get_item("talk")?, "talk")?,
            control: roles("control")?,
            fallback: others.contains(&true).then_some((Bot::parse("greedy")?, others)),
        })
    }
}
