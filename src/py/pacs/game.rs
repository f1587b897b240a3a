use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;

use super::maze::PyMaze;
use super::values;
use super::view::PyView;
use crate::Rules;
use crate::core::error::ensure;
use crate::games::pacs::{Action, Element, Game, Pair, Role, Setup};
use crate::py::binding::game_methods;
use crate::py::convert::{self, Any, Dict, Matrix};
use crate::py::{boards, recipe};
use crate::replay::Replayable;

/// One game of PACS. Any of `players`, `loads`, `apples`, `bonuses`, `mines` and `order` makes it
/// a set position: the first turn, after its births.
#[pyclass(name = "Game", module = "leprechaun.pacs")]
pub struct PyGame(pub Game);

game_methods!(PyGame);

#[pymethods]
impl PyGame {
    #[new]
    #[pyo3(signature = (maze=None, *, seed=None, players=None, loads=None, apples=None, bonuses=None, mines=None, order=None, record=false, **settings))]
    #[pyo3(
        text_signature = "(maze='orchard', *, seed=None, players=None, loads=None, apples=None, bonuses=None, mines=None, order=None, record=False, **settings)"
    )]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        maze: Option<Any>,
        seed: Option<Any>,
        players: Option<Any>,
        loads: Option<Any>,
        apples: Option<Any>,
        bonuses: Option<Any>,
        mines: Option<Any>,
        order: Option<Any>,
        record: bool,
        settings: Option<&Dict>,
    ) -> PyResult<Self> {
        let (settings, seed) = (recipe::settings(settings)?, convert::seed_or_fresh(seed)?);
        let maze = boards::deck::<Game>(maze)?.draw(seed);
        let mut setup: Option<Setup> = None;
        if let Some(players) = players {
            setup.get_or_insert_default().players =
                values::by_player(players, "players", &settings, values::spot)?;
        }
        if let Some(loads) = loads {
            setup.get_or_insert_default().loads =
                values::by_player(loads, "loads", &settings, convert::int)?;
        }
        if let Some(order) = order {
            setup.get_or_insert_default().order =
                convert::list(order, "order", |name, _| values::player(name, &settings))?;
        }
        for (element, name, spots) in [
            (Element::Apple, "apples", apples),
            (Element::Bonus, "bonuses", bonuses),
            (Element::Mine, "mines", mines),
        ] {
            if let Some(spots) = spots {
                setup.get_or_insert_default().elements.extend(
                    convert::list(spots, name, values::spot)?
                        .into_iter()
                        .map(|spot| (element, spot)),
                );
            }
        }
        ensure!(!record || setup.is_none(), "a set position cannot be recorded");
        let mut game = match setup {
            Some(setup) => Game::from_setup(maze, settings, &setup, seed)?,
            None => Game::new(maze, settings, 2, seed)?,
        };
        if record {
            game.record(seed);
        }
        Ok(Self(game))
    }

    #[getter]
    fn maze(&self) -> PyMaze {
        PyMaze(Arc::clone(self.0.board()))
    }

    /// The numbers of the rule book, by name.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::to_python(py, &self.0.settings())
    }

    /// Every player's name, empty ghost slots included.
    #[getter]
    fn names(&self) -> Vec<String> {
        self.0.ids().map(String::from).collect()
    }

    /// The name of the player that has the go, or `None` when the game is over.
    #[getter]
    fn to_act(&self) -> Option<String> {
        self.0.to_act().map(String::from)
    }

    /// The moves that are left in the current go.
    #[getter]
    fn moves_left(&self) -> u8 {
        self.0.to_act().map_or(0, |id| self.0.view_of(id).moves_left())
    }

    /// The points, as `(white, black)`.
    #[getter]
    fn score(&self) -> (i64, i64) {
        self.0.score().into()
    }

    /// `{name: (row, col)}` of those on the board.
    #[getter]
    fn players<'py>(&self, py: Python<'py>) -> PyResult<Dict<'py>> {
        values::named(
            py,
            self.0.ids().filter_map(|id| Some((id, <(u8, u8)>::from(self.0.position(id)?)))),
        )
    }

    /// `{name: count}` of the eaters' apples and the explorers' bonuses.
    #[getter]
    fn loads<'py>(&self, py: Python<'py>) -> PyResult<Dict<'py>> {
        let carriers = self.0.ids().filter(|id| matches!(id.role(), Role::Eater | Role::Explorer));
        values::named(py, carriers.map(|id| (id, self.0.load(id))))
    }

    /// `{sender: [(row, col, symbol), ...]}` for the messages that were spoken by symbols.
    #[getter]
    fn pairs<'py>(&self, py: Python<'py>) -> PyResult<Dict<'py>> {
        let plain = |(spot, symbol): Pair| (spot.row, spot.col, symbol);
        let said = |id| Some((id, self.0.pairs(id)?.map(plain).collect::<Vec<_>>()));
        values::named(py, self.0.ids().filter_map(said))
    }

    /// `{sender: message}` of those that can be heard.
    #[getter]
    fn messages<'py>(&self, py: Python<'py>) -> PyResult<Dict<'py>> {
        values::named(
            py,
            self.0.ids().filter_map(|id| Some((id, String::from(self.0.message(id)?)))),
        )
    }

    /// Each apple's `(row, col)`, as an array `(apples, 2)`.
    #[getter]
    fn apples<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        values::spots_array(py, self.0.elements(Element::Apple))
    }

    /// Each bonus's `(row, col)`, as an array `(bonuses, 2)`.
    #[getter]
    fn bonuses<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        values::spots_array(py, self.0.elements(Element::Bonus))
    }

    /// Each mine's `(row, col)`, as an array `(mines, 2)`.
    #[getter]
    fn mines<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        values::spots_array(py, self.0.elements(Element::Mine))
    }

    /// Whether each action is legal for the player to act, as a bool array `(9,)`. All are false when
    /// the game is over.
    fn legal_actions<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_slice(
            py,
            &self
                .0
                .to_act()
                .map_or([false; Action::COUNT], |id| self.0.view_of(id).legal_actions().flags()),
        )
    }

    /// One move of the player to act. An action that is not allowed ends its go.
    #[pyo3(signature = (action, message=None))]
    fn step(&mut self, action: Any, message: Option<Any>) -> PyResult<()> {
        Ok(self.0.step(values::decision(action, message)?)?)
    }

    /// What this player may know now.
    fn view(&self, name: Any) -> PyResult<PyView> {
        Ok(PyView(self.0.view_of(values::player(name, &self.0.settings())?).snapshot()))
    }
}
