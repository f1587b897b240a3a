mod bot;
mod env;
mod game;
mod maze;
mod values;
mod view;

use pyo3::prelude::*;

pub use self::game::PyGame;
use crate::pacs::{Bot, Direction, Role};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("PacsMaze", module.py().get_type::<maze::PyMaze>())?;
    module.add("PacsGame", module.py().get_type::<game::PyGame>())?;
    module.add("PacsView", module.py().get_type::<view::PyView>())?;
    module.add("PacsBot", module.py().get_type::<bot::PyBot>())?;
    module.add("PACS_ROLES", Role::NAMES)?;
    module.add("PACS_DIRECTIONS", Direction::NAMES)?;
    module.add("PACS_STEPS", Direction::ALL.map(Direction::step))?;
    module.add("PACS_STRATEGIES", Bot::NAMES)?;
    module.add_function(wrap_pyfunction!(bot::pacs_play, module)?)?;
    module.add_function(wrap_pyfunction!(env::pacs_batch, module)?)?;
    module.add_function(wrap_pyfunction!(env::pacs_observe, module)?)?;
    module.add_function(wrap_pyfunction!(env::pacs_read_action, module)?)?;
    module.add_function(wrap_pyfunction!(env::pacs_game_of, module)?)
}
