"""Whole games between strategies and Python agents."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from typing import Any, Protocol, SupportsIndex

from leprechaun import _native
from leprechaun._native import CellBot as Bot
from leprechaun._native import CellGame as Game
from leprechaun._native import CellMap as Map
from leprechaun._native import CellView as View
from leprechaun._replay import LONGEST_RECORDED, Replay, name_of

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
    players: list[str] = field(compare=False)

    @property
    def replay(self) -> Replay:
        return Replay.of(self.game, self.players)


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
    record: bool | None = None,
) -> Result:
    """Plays one game. An exception in a Python agent ends it, and reaches the caller."""
    seeds = [secrets.randbits(63) if seed is None else seed]
    if record is None:
        record = isinstance(max_turns, Real) and float(max_turns) <= LONGEST_RECORDED
    return play_many(map, players, marbles, leprechauns, max_turns, seeds=seeds, record=record)[0]


def play_many(
    map: MapSource,
    players: Sequence[str | Agent],
    marbles: int = 20,
    leprechauns: int = 5,
    max_turns: int = 100,
    *,
    seeds: Sequence[int],
    record: bool = False,
    stop: Callable[[], bool] | None = None,
) -> list[Result]:
    """Plays a game for each seed, with the GIL released. Once `stop()` is true, it returns those done."""
    players = seated(players, "players")
    names = [name_of(player) for player in players]
    games = _native.cell_play(map, players, (marbles, leprechauns, max_turns), seeds, record, stop)
    return [
        Result(game.status, game.exit_turn, game.ranks(), seed, game, names)
        for seed, game in zip(seeds, games, strict=False)
    ]


def seated(players: Sequence[str | Agent], name: str) -> list[str | Agent]:
    if isinstance(players, str) or not hasattr(players, "__iter__"):
        raise TypeError(f"{name} must be a list, such as ['greedy', 'random'], not {players!r}")
    return list(players)
