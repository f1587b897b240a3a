mod bot;
mod env;
mod game;
mod map;
mod values;
mod view;

use pyo3::prelude::*;

pub use self::game::PyGame;
use crate::cell::{Bot, Color, Direction, Kind};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("CellMap", module.py().get_type::<map::PyMap>())?;
    module.add("CellGame", module.py().get_type::<game::PyGame>())?;
    module.add("CellView", module.py().get_type::<view::PyView>())?;
    module.add("CellBot", module.py().get_type::<bot::PyBot>())?;
    module.add("CELL_COLORS", Color::NAMES)?;
    module.add("CELL_DIRECTIONS", Direction::NAMES)?;
    module.add("CELL_STEPS", Direction::ALL.map(Direction::step))?;
    module.add("CELL_MAP_KINDS", Kind::NAMES)?;
    module.add("CELL_STRATEGIES", Bot::NAMES)?;
    module.add_function(wrap_pyfunction!(bot::best_trade, module)?)?;
    module.add_function(wrap_pyfunction!(bot::cell_play, module)?)?;
    module.add_function(wrap_pyfunction!(env::cell_batch, module)?)?;
    module.add_function(wrap_pyfunction!(env::cell_observe, module)?)?;
    module.add_function(wrap_pyfunction!(env::cell_read_trade, module)?)?;
    module.add_function(wrap_pyfunction!(env::cell_game_of, module)?)
}
