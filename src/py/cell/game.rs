use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use super::map::PyMap;
use super::values;
use super::view::PyView;
use crate::Rules;
use crate::core::error::{ensure, invalid};
use crate::games::cell::{Direction, Game, Phase, Placement, Setup, Trade};
use crate::py::binding::game_methods;
use crate::py::boards;
use crate::py::convert::{self, Any, Dict, Matrix};
use crate::py::errors::wrong_type;
use crate::replay::Replayable;

/// One game of CELL. `players` and `leprechauns` are numbers, or lists of `(row, col)`. The further
/// settings are `goal`, `max_rate` and `collision`.
#[pyclass(name = "Game", module = "leprechaun.cell")]
pub struct PyGame(pub Game);

fn placement(value: Option<Any>, name: &str, default: i64) -> PyResult<Placement> {
    match value {
        Some(cells) if convert::is_list(cells) => {
            convert::list(cells, name, values::cell).map(Placement::At)
        }
        count => convert::int_or(count, name, default).map(Placement::Random),
    }
}

game_methods!(PyGame);

#[pymethods]
impl PyGame {
    #[new]
    #[pyo3(signature = (map=None, players=None, marbles=None, leprechauns=None, max_turns=None, seed=None, *, sacks=None, record=false, **settings))]
    #[pyo3(
        text_signature = "(map='meadow', players=4, marbles=20, leprechauns=5, max_turns=100, seed=None, *, sacks=None, record=False, **settings)"
    )]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        map: Option<Any>,
        players: Option<Any>,
        marbles: Option<Any>,
        leprechauns: Option<Any>,
        max_turns: Option<Any>,
        seed: Option<Any>,
        sacks: Option<Any>,
        record: bool,
        settings: Option<&Dict>,
    ) -> PyResult<Self> {
        let settings =
            values::settings([("marbles", marbles), ("max_turns", max_turns)], settings)?;
        let sacks = sacks.map(|sacks| convert::list(sacks, "sacks", values::sack)).transpose()?;
        let setup = Setup {
            players: placement(
                players,
                "players",
                sacks.as_ref().map_or(4, |sacks| sacks.len() as i64),
            )?,
            leprechauns: placement(leprechauns, "leprechauns", settings.leprechauns() as i64)?,
            settings,
            sacks,
        };
        let seed = convert::seed_or_fresh(seed)?;
        let mut game = Game::from_setup(boards::deck::<Game>(map)?.draw(seed), &setup, seed)?;
        if record {
            let is_dealt = matches!(
                setup,
                Setup {
                    players: Placement::Random(_),
                    leprechauns: Placement::Random(_),
                    sacks: None,
                    ..
                }
            );
            ensure!(is_dealt, "a set position cannot be recorded");
            game.record(seed);
        }
        Ok(Self(game))
    }

    #[getter]
    fn map(&self) -> PyMap {
        PyMap(Arc::clone(self.0.board()))
    }

    /// The settings of the rules, by name. Their `goal` is a multiple of `marbles`.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::to_python(py, &self.0.settings())
    }

    /// What each player started with, of each colour.
    #[getter]
    fn marbles(&self) -> i64 {
        self.0.settings().marbles()
    }

    /// What a winner holds of every colour.
    #[getter]
    fn goal(&self) -> i64 {
        self.0.settings().goal()
    }

    #[getter]
    fn max_turns(&self) -> u32 {
        self.0.settings().max_turns()
    }

    /// "move", "trade" or "over".
    #[getter]
    fn phase(&self) -> &'static str {
        self.0.phase().name()
    }

    /// Each player's `(row, col)`, as an array `(players, 2)`. A player who is out has `(-1, -1)`.
    #[getter]
    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        values::cells_array(py, (0..self.0.players()).map(|player| self.0.position(player)))
    }

    /// Each player's marbles, as an array `(players, 6)`.
    #[getter]
    fn sacks<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        convert::matrix(py, (0..self.0.players()).map(|player| self.0.sack(player).0))
    }

    /// Each leprechaun's `(row, col)`, as an array `(leprechauns, 2)`.
    #[getter]
    fn leprechauns<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        values::cells_array(py, self.0.leprechauns().map(Some))
    }

    /// For each player: "playing", "won", "stuck" or "disqualified".
    #[getter]
    fn status(&self) -> Vec<&'static str> {
        (0..self.0.players()).map(|player| self.0.status(player).name()).collect()
    }

    /// For each player, the turn of its leaving, or `None`.
    #[getter]
    fn exit_turn(&self) -> Vec<Option<u32>> {
        (0..self.0.players()).map(|player| self.0.exit_turn(player)).collect()
    }

    /// `{player: rates}` for the offers that wait for an answer.
    #[getter]
    fn offers<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let offers = PyDict::new(py);
        for offer in self.0.offers() {
            offers.set_item(offer.player, values::rates_array(py, &offer.rates))?;
        }
        Ok(offers)
    }

    /// Whether each player may step in each direction, as a bool array `(players, 6)`.
    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<bool>>> {
        let flags =
            (0..self.0.players()).flat_map(|player| values::flags(self.0.legal_moves(player)));
        PyArray1::from_iter(py, flags).reshape([self.0.players(), 6])
    }

    /// Each player's place. Before the end, those who still play count as survivors.
    fn ranks(&self) -> Vec<usize> {
        self.0.ranks()
    }

    /// Makes one move for each player, ignoring the entries of those who are out. Returns `offers`.
    /// The players in `forfeits` are disqualified instead.
    #[pyo3(name = "move", signature = (moves, forfeits=None))]
    fn make_moves<'py>(
        &mut self,
        moves: Any<'_, 'py>,
        forfeits: Option<Any>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (entries, players) =
            (convert::list(moves, "moves", |entry, _| Ok(entry.clone()))?, self.0.players());
        ensure!(
            entries.len() == players,
            "moves must have {players} entries, one for each player, not {}",
            entries.len()
        );
        let read = |player: usize| -> PyResult<Direction> {
            values::direction(&entries[player], &format!("the move of player {player}"))
        };
        let forfeits = forfeits
            .map(|seats| convert::list(seats, "forfeits", |seat, _| values::player(seat, players)))
            .transpose()?
            .unwrap_or_default();
        self.0.make_moves(|view| {
            Ok((!forfeits.contains(&view.player())).then(|| read(view.player())).transpose()?)
        })?;
        self.offers(moves.py())
    }

    /// Answers every offer: `{player: (give, request)}`.
    fn trade(&mut self, trades: Any) -> PyResult<()> {
        let trades = trades
            .cast::<PyMapping>()
            .map_err(|_| wrong_type("trades", "a dict {player: (give, request)}", trades))?;
        let mut answers: Vec<Option<Trade>> = vec![None; self.0.players()];
        for item in trades.items()? {
            let player = values::player(&item.get_item(0)?, self.0.players())?;
            ensure!(
                self.0.phase() != Phase::Trade || self.0.view(player).rates().is_some(),
                "player {player} has no offer"
            );
            answers[player] =
                Some(values::trade(&item.get_item(1)?, &format!("the trade of player {player}"))?);
        }
        Ok(self.0.make_trades(|view, _| {
            answers[view.player()]
                .ok_or_else(|| invalid!("the offer to player {} needs an answer", view.player()))
        })?)
    }

    /// Moves the leprechauns, between two turns.
    fn set_leprechauns(&mut self, cells: Any) -> PyResult<()> {
        Ok(self.0.set_leprechauns(&convert::list(cells, "leprechauns", values::cell)?)?)
    }

    /// Replaces the rates of a standing offer.
    fn set_rates(&mut self, player: Any, rates: Any) -> PyResult<()> {
        let player = values::player(player, self.0.players())?;
        Ok(self.0.set_rates(player, convert::fixed(rates, "rates", convert::float)?)?)
    }

    /// What this player may know now.
    fn view(&self, player: Any) -> PyResult<PyView> {
        Ok(PyView::new(self.0.view(values::player(player, self.0.players())?)))
    }
}
