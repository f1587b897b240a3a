"""Whole games between any players, for any game."""

import functools
import math
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from numbers import Real
from typing import Any, NamedTuple

from leprechaun._config.one_of import as_one_of
from leprechaun._config.recipe import Choices, Recipe, Referee, number_choices
from leprechaun._config.settings import defaults
from leprechaun._games import Description, game_of
from leprechaun._native import play
from leprechaun._players.members import Report, Seat
from leprechaun._players.processes import Lost, Stopped, describe
from leprechaun._players.seating import Seating, seats_of, side_names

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
    """The reason for each forfeit, by side."""
    reports: Sequence[Report] = ()
    """Each side's report. There are none unless this was the only game, and some player reports."""


class ModelError(OSError):
    """A language model gave no reply. That is never a move or a forfeit: it stops the run."""


def forfeit(side: int, error: BaseException) -> str:
    """The referee of tournaments."""
    if isinstance(error, ModelError | Stopped | KeyboardInterrupt):
        raise error
    return describe(error)


def check_move_seconds(seconds: float | None) -> None:
    if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds < math.inf):
        raise ValueError(f"move_seconds must be a number above 0, not {seconds!r}")


def play_games(
    game: Description,
    boards: Any,
    players: Any,
    numbers: Mapping[str, Any],
    seeds: Sequence[int],
    record: bool,
    stop: Callable[[], bool] | None = None,
    referee: Referee | None = None,
    one_by_one: bool = False,
) -> list[Finished]:
    """Plays a game for each seed. Once `stop()` is true, it returns those that are finished."""
    most = min(MOST_AT_ONCE, len(seeds)) if hasattr(seeds, "__len__") else 1

    def judge(side: int, error: BaseException) -> str:
        if referee is None or (isinstance(error, Lost) and is_shared):
            raise error  # the other games have lost that player's memory
        return referee(side, error)

    with closing(Seating(game, most, is_environment=False)) as seating:
        recipe = recipe_of(game, boards, seating.entries(players, "players"), numbers)
        sides = [
            list(dict.fromkeys(seat for seat in seats_of([entry]) if isinstance(seat, Seat)))
            for entry in recipe.lineup
        ]
        seats = [seat for side in sides for seat in side]
        traits = [seat.traits for seat in seats]
        pays = any(each.is_batched for each in traits) and all(each.interleaves for each in traits)
        is_shared = pays and most > 1 and not one_by_one
        try:
            played = play(
                recipe._replace(referee=referee and judge),
                seeds,
                most if is_shared else 1,
                record,
                stop,
            )
            for seat in seats:
                seat.check()
        except Lost:
            if not is_shared:
                raise
            seating.close()
            return play_games(game, boards, players, numbers, seeds, record, stop, referee, True)
        is_reported = len(played) == 1 and any(each.counted for each in traits)
        reports = [Report.total(seat.report() for seat in seats) for seats in sides if is_reported]
    names = functools.cache(lambda drawn: side_names(game, recipe, drawn))
    return [
        Finished(ended, seed, list(names(tuple(drawn))), forfeits, reports)
        for seed, (ended, drawn, forfeits) in zip(seeds, played, strict=False)
    ]


def recipe_at(position: Any, players: Any) -> Recipe:
    """The recipe for players that take over a `Game`."""
    game = game_of(position)
    lineup = Seating(game, 1, is_environment=False).entries(players, "players")
    return recipe_of(game, getattr(position, game.board_setting), lineup, {})


def recipe_of(
    game: Description, boards: Any, lineup: list[Choices], numbers: Mapping[str, Any]
) -> Recipe:
    if game.sides not in (None, len(lineup)):
        raise ValueError(f"{game.name.upper()} has {game.sides} players, not {len(lineup)}")
    modes = game.modes(defaults(game.settings) | dict.fromkeys(game.seat_settings))
    return Recipe(game.name, Choices.of(boards), number_choices(numbers), lineup, modes)
