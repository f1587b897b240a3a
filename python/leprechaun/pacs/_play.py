"""Whole games between built-in and Python teams."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from typing import Any, Protocol, SupportsIndex

from leprechaun import _native
from leprechaun._native import PacsBot as Bot
from leprechaun._native import PacsGame as Game
from leprechaun._native import PacsMaze as Maze
from leprechaun._native import PacsView as View
from leprechaun._replay import LONGEST_RECORDED, Replay, name_of

MazeSource = Maze | str | PathLike[str]


class Team(Protocol):
    """Any object with `move(view)`, which is asked for each move of each of the team's players."""

    def move(self, view: View, /) -> SupportsIndex | tuple[SupportsIndex, str | None]:
        """An action, or an action and a message."""


@dataclass(frozen=True)
class Result:
    """How a game ended. `score` is white's and black's."""

    score: tuple[int, int]
    seed: int
    game: Game = field(compare=False, repr=False)
    players: list[str] = field(compare=False)

    @property
    def replay(self) -> Replay:
        return Replay.of(self.game, self.players)

    @property
    def winner(self) -> str | None:
        """`"white"`, `"black"`, or `None` for a draw."""
        white, black = self.score
        return None if white == black else "white" if white > black else "black"


def bot(name: str, seed: int = 0, **settings: Any) -> Bot:
    """A built-in team, by one of the names in `STRATEGIES`."""
    return Bot(name, seed, **settings)


def play(
    maze: MazeSource = "orchard",
    white: str | Team = "tactician",
    black: str | Team = "greedy",
    *,
    seed: int | None = None,
    record: bool | None = None,
    **settings: Any,
) -> Result:
    """Plays one game, with the settings of `Game`. An exception in a Python team reaches the caller."""
    seeds = [secrets.randbits(63) if seed is None else seed]
    if record is None:
        turns = settings.get("max_turns", 0)
        record = isinstance(turns, Real) and float(turns) <= LONGEST_RECORDED
    return play_many(maze, white, black, seeds=seeds, record=record, **settings)[0]


def play_many(
    maze: MazeSource,
    white: str | Team,
    black: str | Team,
    *,
    seeds: Sequence[int],
    record: bool = False,
    stop: Callable[[], bool] | None = None,
    **settings: Any,
) -> list[Result]:
    """Plays a game for each seed, with the GIL released. Once `stop()` is true, it returns those done."""
    games = _native.pacs_play(maze, (white, black), settings, seeds, record, stop)
    return [
        Result(game.score, seed, game, [name_of(white), name_of(black)])
        for seed, game in zip(seeds, games, strict=False)
    ]
