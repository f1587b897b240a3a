"""Whole games between built-in and Python teams."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, SupportsIndex

from leprechaun._config.settings import takes
from leprechaun._play import one_seed, play_games, should_record
from leprechaun._replay import Replay
from leprechaun.pacs._description import PACS, Mazes, Numbers
from leprechaun.pacs._native import Bot, Game, View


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
        return winner_by(self.score)


def winner_by(score: tuple[int, int]) -> str | None:
    white, black = score
    return None if white == black else "white" if white > black else "black"


def bot(name: str, seed: int = 0, **settings: Any) -> Bot:
    """A built-in team, by one of the names in `STRATEGIES`."""
    return Bot(name, seed, **settings)


@takes(Numbers)
def play(
    maze: Mazes = "orchard",
    white: Any = "tactician",
    black: Any = "greedy",
    *,
    seed: int | None = None,
    record: bool | None = None,
    **settings: Any,
) -> Result:
    """Plays one game. An exception in a Python team reaches the caller."""
    record = should_record(record, settings.get("max_turns", 0))
    return play_many(maze, white, black, seeds=one_seed(seed), record=record, **settings)[0]


@takes(Numbers)
def play_many(
    maze: Mazes,
    white: Any,
    black: Any,
    *,
    seeds: Sequence[int],
    record: bool = False,
    stop: Callable[[], bool] | None = None,
    **settings: Any,
) -> list[Result]:
    """Plays a game for each seed, with the GIL released. Once `stop()` is true, it returns those done."""
    games = play_games(PACS, maze, [white, black], settings, seeds, record, stop)
    return [Result(game.score, seed, game, names) for game, seed, names, *_ in games]
