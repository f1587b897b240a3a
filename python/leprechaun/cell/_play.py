"""Whole games between strategies and Python agents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, SupportsIndex

from leprechaun._config.settings import takes
from leprechaun._play import one_seed, play_games, should_record
from leprechaun._replay import Replay
from leprechaun.cell._description import CELL, Maps, Number, Variants
from leprechaun.cell._native import Bot, Game, View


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


@takes(Variants)
def play(
    map: Maps,
    players: Sequence[Any],
    marbles: Number = 20,
    leprechauns: Number = 5,
    max_turns: Number = 100,
    seed: int | None = None,
    record: bool | None = None,
    **variants: Any,
) -> Result:
    """Plays one game. An exception in a Python agent ends it, and reaches the caller."""
    record = should_record(record, max_turns)
    numbers = marbles, leprechauns, max_turns
    return play_many(map, players, *numbers, seeds=one_seed(seed), record=record, **variants)[0]


@takes(Variants)
def play_many(
    map: Maps,
    players: Sequence[Any],
    marbles: Number = 20,
    leprechauns: Number = 5,
    max_turns: Number = 100,
    *,
    seeds: Sequence[int],
    record: bool = False,
    stop: Callable[[], bool] | None = None,
    **variants: Any,
) -> list[Result]:
    """Plays a game for each seed, with the GIL released. Once `stop()` is true, it returns those done."""
    numbers = {"marbles": marbles, "leprechauns": leprechauns, "max_turns": max_turns, **variants}
    return [
        Result(game.status, game.exit_turn, game.ranks(), seed, game, names)
        for game, seed, names, *_ in play_games(CELL, map, players, numbers, seeds, record, stop)
    ]
