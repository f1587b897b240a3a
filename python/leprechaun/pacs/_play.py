"""Whole games between built-in and Python teams."""

import secrets
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Protocol, SupportsIndex

from leprechaun import _native
from leprechaun._native import PacsBot as Bot
from leprechaun._native import PacsGame as Game
from leprechaun._native import PacsMaze as Maze
from leprechaun._native import PacsView as View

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
    **settings: Any,
) -> Result:
    """Plays one game, with the settings of `Game`. An exception in a Python team reaches the caller."""
    seed = secrets.randbits(63) if seed is None else seed
    game = _native.pacs_play(Game(maze, seed=seed, **settings), white, black, seed)
    return Result(game.score, seed, game)
