"""Whole games between any players, for any game."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

from leprechaun._games import Description, game_of
from leprechaun._native import play
from leprechaun._one_of import as_one_of
from leprechaun._recipe import Choices, Recipe, number_choices
from leprechaun._seating import Seating, side_names
from leprechaun._settings import defaults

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


def play_games(
    game: Description,
    boards: Any,
    players: Any,
    numbers: Mapping[str, Any],
    seeds: Sequence[int],
    record: bool,
    stop: Callable[[], bool] | None,
) -> list[tuple[Any, int, list[str]]]:
    """Each finished game, with its seed and the names of its sides."""
    at_once = min(MOST_AT_ONCE, len(seeds)) if hasattr(seeds, "__len__") else 1
    recipe = _recipe(game, boards, players, numbers, at_once)
    return [
        (played, seed, side_names(game, recipe, drawn))
        for seed, (played, drawn) in zip(seeds, play(recipe, seeds, record, stop), strict=False)
    ]


def recipe_to_play_on(position: Any, players: Any) -> Recipe:
    """For `Game.play_out`."""
    game = game_of(position)
    return _recipe(game, getattr(position, game.board_setting), players, {}, 1)


def _recipe(
    game: Description, boards: Any, players: Any, numbers: Mapping[str, Any], games: int
) -> Recipe:
    lineup = Seating(game, games, copies=False).entries(players, "players")
    if game.sides not in (None, len(lineup)):
        raise ValueError(f"{game.name.upper()} has {game.sides} players, not {len(lineup)}")
    modes = game.modes(defaults(game.settings) | dict.fromkeys(game.seat_settings))
    return Recipe(game.name, Choices.of(boards), number_choices(numbers), lineup, modes)
