"""A task of a suite: what may be trained on, and how it is tested."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from leprechaun._statistics import NO_BOUNDS, Bounds

FIRST_TEST_SEED = 2**40


class Outcome(NamedTuple):
    """How a game ended for one side."""

    rank: int
    status: str
    turn: int
    score: int
    error: str = ""


class Figure(NamedTuple):
    """What a task measures of a game, from its outcomes and the player's seat."""

    name: str
    of: Callable[[Sequence[Outcome], int], float]
    bounds: Callable[[Mapping[str, Any]], Bounds] = lambda _: NO_BOUNDS
    """Gives the least and the most that the figure can be, from a test's settings."""


@dataclass(frozen=True)
class Task:
    """One task of a suite."""

    name: str
    """`SUITE/TASK`, as `train --task` takes it."""
    game: str
    about: str
    settings: dict[str, Any]
    """What to train on, as an environment takes it. With an `obs`, the task also fixes the actions."""
    steps: int
    """The most steps that training may take."""
    test_settings: dict[str, Any]
    """Each seed is played on each board of a list, and with each player of a `OneOf`."""
    seeds: range
    """The test's seeds. Each is played from every seat of a table, or in each colour of the test's
    `team`."""
    baselines: dict[str, float]
    """The floor and the mark: the players that score 0 and 1, with their raw figures."""
    _figure: Figure = field(repr=False)
    validation_settings: dict[str, Any] | None = None
    """Where the test has unseen players: an environment with others, by which to choose among methods."""

    @property
    def figure(self) -> str:
        """The name of the quantity whose mean is the task's raw figure."""
        return self._figure.name


def seeds(count: int) -> range:
    return range(FIRST_TEST_SEED, FIRST_TEST_SEED + count)
