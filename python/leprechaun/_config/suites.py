"""The suites of all games, and their tasks by name."""

import copy

from leprechaun._config.task import Task
from leprechaun._games import games_with
from leprechaun._native import unknown


def _suites() -> dict[str, tuple[Task, ...]]:
    return {name: tasks for game in games_with("suites") for name, tasks in game.suites.items()}


def full_name(suite: str) -> str:
    return {game.name: list(game.suites)[-1] for game in games_with("suites")}.get(suite, suite)


def suite(name: str) -> tuple[Task, ...]:
    """The tasks of a suite, such as `"cell-v1"`. A game's name stands for its newest suite."""
    if (name := full_name(name)) not in (suites := _suites()):
        raise ValueError(unknown("suite", name, suites))
    return copy.deepcopy(suites[name])


def task_called(name: str) -> Task:
    tasks = {task.name: task for each in _suites().values() for task in each}
    if name not in tasks:
        alike = [whole for whole in tasks if whole.endswith(f"/{name}")]
        raise ValueError(
            f"a task is named with its suite, as in {alike[-1]!r}"
            if alike
            else unknown("task", name, tasks)
        )
    return copy.deepcopy(tasks[name])
