"""Whole games between any players, for any game."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from leprechaun._config.one_of import as_one_of
from leprechaun._config.recipe import Choices, Recipe, Referee, number_choices
from leprechaun._config.settings import defaults
from leprechaun._games import Description, game_of
from leprechaun._native import play
from leprechaun._players.kinds import describe
from leprechaun._players.seating import Seating, seats_of, side_names
from leprechaun._players.seats import Seat, SeatedAgent
from leprechaun._players.workers import FaultRepeated, Stopped, Watch, is_worker

LONGEST_RECORDED = 10_000
"""`play` records games of up to this many turns unasked."""
MOST_AT_ONCE = 256
"""Games that wait for a policy together."""


def one_seed(seed: int | None) -> list[int]:
    return [secrets.randbits(63) if seed is None else seed]


def should_record(record: bool | None, max_turns: Any) -> bool:
    if record is not None:
        return record
    limits = as_one_of(max_turns).choices
    return all(isinstance(turns, Real) and float(turns) <= LONGEST_RECORDED for turns in limits)


class Finished(NamedTuple):
    game: Any
    seed: int
    names: list[str]
    forfeits: dict[int, str]
    """The reasons, by side."""


class ModelError(OSError):
    """A language model gave no reply. That is never a move or a forfeit: it stops the run."""


def forfeit(side: int, error: BaseException) -> str:
    """The referee of tournaments."""
    if isinstance(error, (ModelError, Stopped if is_worker() else KeyboardInterrupt)):
        raise error
    return str(error) if isinstance(error, FaultRepeated) else describe(error)


def play_games(
    game: Description,
    boards: Any,
    players: Any,
    numbers: Mapping[str, Any],
    seeds: Sequence[int],
    record: bool,
    stop: Callable[[], bool] | None = None,
    referee: Referee | None = None,
    watches: Sequence[Watch] = (),
) -> list[Finished]:
    """Once `stop()` is true, it returns the games that are finished."""
    most = min(MOST_AT_ONCE, len(seeds)) if hasattr(seeds, "__len__") else 1
    recipe = _recipe(game, boards, players, numbers, most, watches)._replace(referee=referee)
    seats = [seat for seat in seats_of(recipe.lineup) if isinstance(seat, Seat)]
    agents = [seat for seat in seats if isinstance(seat, SeatedAgent) and not seat.is_batched]
    # Games go side by side for those who are asked for many at once, unless one object would see them all.
    at_once = most if len(seats) > len(agents) and not any(seat.agents for seat in agents) else 1
    played = play(recipe, seeds, at_once, record, stop)
    return [
        Finished(ended, seed, side_names(game, recipe, drawn), forfeits)
        for seed, (ended, drawn, forfeits) in zip(seeds, played, strict=False)
    ]


def recipe_at(position: Any, players: Any) -> Recipe:
    """For players that take over a `Game`."""
    game = game_of(position)
    return _recipe(game, getattr(position, game.board_setting), players, {}, 1, ())


def _recipe(
    game: Description,
    boards: Any,
    players: Any,
    numbers: Mapping[str, Any],
    games: int,
    watches: Sequence[Watch],
) -> Recipe:
    lineup = Seating(game, games, copies=False).entries(players, "players", watches)
    if game.sides not in (None, len(lineup)):
        raise ValueError(f"{game.name.upper()} has {game.sides} players, not {len(lineup)}")
    modes = game.modes(defaults(game.settings) | dict.fromkeys(game.seat_settings))
    return Recipe(game.name, Choices.of(boards), number_choices(numbers), lineup, modes)
