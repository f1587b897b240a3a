"""Whole games between strategies and Python agents."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Protocol, SupportsIndex

from leprechaun import _native
from leprechaun._native import CellBot as Bot
from leprechaun._native import CellGame as Game
from leprechaun._native import CellMap as Map
from leprechaun._native import CellView as View

MapSource = Map | str | PathLike[str]


class Agent(Protocol):
    """Any object with `move(view)`. Without a `trade(view, rates)` too, the engine trades for it."""

    def move(self, view: View, /) -> SupportsIndex: ...


@dataclass(frozen=True)
class Result:
    """How a game ended, player by player."""

    status: list[str]
    exit_turn: list[int | None]
    ranks: list[int]
    seed: int
    game: Game = field(compare=False, repr=False)


def bot(name: str, seed: int = 0, **settings: Any) -> Bot:
    """A built-in strategy, by one of the names in `STRATEGIES`."""
    return Bot(name, seed, **settings)


def play(
    map: MapSource,
    players: Sequence[str | Agent],
    marbles: int = 20,
    leprechauns: int = 5,
    max_turns: int = 100,
    seed: int | None = None,
) -> Result:
    """Plays one game. An exception in a Python agent ends it, and reaches the caller."""
    players = seated(players, "players")
    seed = secrets.randbits(63) if seed is None else seed
    start = Game(map, len(players), marbles, leprechauns, max_turns, seed)
    game = _native.cell_play(start, players, seed)
    return Result(game.status, game.exit_turn, game.ranks(), seed, game)


def seated(players: Sequence[str | Agent], name: str) -> list[str | Agent]:
    if isinstance(players, str) or not hasattr(players, "__iter__"):
        raise TypeError(f"{name} must be a list, such as ['greedy', 'random'], not {players!r}")
    return list(players)
