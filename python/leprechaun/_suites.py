"""Named tasks, each with what may be trained on and how it is tested."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from leprechaun._games import GAMES
from leprechaun._text import unknown

FIRST_TEST_SEED = 2**40


class Figure(NamedTuple):
    """What a task measures of a game, from its row in a tournament and the player's seat."""

    name: str
    of: Callable[[Mapping[str, Any], int], float]


@dataclass(frozen=True)
class Task:
    """One task of a suite."""

    name: str
    """`SUITE/TASK`, as `train --task` takes it."""
    game: str
    about: str
    settings: dict[str, Any]
    """The boards, numbers and opponents to train on, as an environment takes them."""
    steps: int
    """The most steps that training may take."""
    test_settings: dict[str, Any]
    seeds: range
    """Each is played from every seat of a table, but by a team only from the side that training gives it."""
    baselines: dict[str, float]
    """The two strategies that score 0 and 1, with their raw figures."""
    _figure: Figure = field(repr=False)

    @property
    def figure(self) -> str:
        """What its raw figure is the mean of."""
        return self._figure.name


def seeds(count: int) -> range:
    return range(FIRST_TEST_SEED, FIRST_TEST_SEED + count)


def _suites() -> dict[str, tuple[Task, ...]]:
    parts = (game.part("suites") for game in GAMES.values() if game.has_part("suites"))
    return {name: tasks for part in parts for name, tasks in part.SUITES.items()}


def suite(name: str) -> tuple[Task, ...]:
    """The tasks of `"cell-v0"` or `"pacs-v0"`."""
    if name not in (suites := _suites()):
        raise ValueError(unknown("suite", name, suites))
    return copy.deepcopy(suites[name])


def task_called(name: str) -> Task:
    tasks = {task.name: task for each in _suites() for task in suite(each)}
    if name not in tasks:
        alike = [whole for whole in tasks if whole.endswith(f"/{name}")]
        raise ValueError(
            f"a task is named with its suite, as in {alike[0]!r}"
            if alike
            else unknown("task", name, tasks)
        )
    return tasks[name]
