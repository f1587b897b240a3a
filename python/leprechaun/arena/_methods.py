"""Which tasks a benchmark plays, and which of a method's players plays each."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from leprechaun._config import suites
from leprechaun._config.encoding import Encoding
from leprechaun._config.recipe import as_list
from leprechaun._config.task import Task
from leprechaun._games import GAMES, Description, games_with
from leprechaun._native import policy_header, unknown
from leprechaun._players.ensembles import Ensemble
from leprechaun._players.policy import BatchedPolicy
from leprechaun._players.spec import Spec, name_of, spec_of
from leprechaun._runs.record import RUN, Run


def usual_suite(player: object, tasks: Sequence[str] | None) -> str:
    """The suite of the tasks that are named or trained for, or else the player's game."""
    trained_for = player if isinstance(player, Mapping) else _runs_in(player)
    for name in [*as_list(tasks or []), *trained_for]:
        if "/" in str(name):
            return str(name).partition("/")[0]
    player = next(iter(trained_for.values()), player)
    games = [game.name for game in games_with("suites")]
    possible = [name for name in games if _may_play(GAMES[name], player)]
    if len(possible) != 1:
        raise ValueError(
            f"{name_of(player)} does not tell which game is meant: give {' or '.join(games)} as the suite"
        )
    return possible[0]


def _may_play(game: Description, player: object) -> bool:
    if learned := _learned(game, player):
        return learned[0] == game.name
    if (spec := spec_of(game, player)) and spec.kind == "strategy":
        return spec.source.strip() in game.strategies
    return (
        bool(game.roles)
        if isinstance(player, Ensemble)
        else bool(spec) or isinstance(player, game.Bot)
    )


def _learned(game: Description, player: object) -> tuple[str, Mapping[str, object]] | None:
    """The game and the encoding of a network that a user has trained."""
    match spec_of(game, player) or player:
        case Spec(kind="run", source=folder):
            return (run := Run.load(Path(folder))).game, run.encoding
        case Spec(kind="policy", source=file) if os.path.isfile(file):
            return (header := policy_header(Path(file).read_bytes()))["game"], header["encoding"]
        case BatchedPolicy(_encoding=encoding):
            return encoding.game.name, encoding.settings
    return None


def stray(game: Description, player: object, task: Task) -> str | None:
    """How a network sees or acts otherwise than the task has fixed, if it does."""
    if "obs" in task.settings and (learned := _learned(game, player)):
        own, fixed = (Encoding.of(game, each).settings for each in (learned[1], task.settings))
        for name in (name for name in fixed if name != "control" and own.get(name) != fixed[name]):
            return (
                f"{task.name} fixes {name}={fixed[name]!r}, and {name_of(player)} has {own[name]!r}"
            )
    return None


def chosen_tasks(suite: str, names: Sequence[str] | None) -> list[Task]:
    tasks = suites.suite(suite)
    if names is None:
        return list(tasks)
    if not (wanted := {_full_name(suite, name) for name in as_list(names)}):
        raise ValueError("tasks must name at least one task")
    return [task for task in tasks if task.name in wanted]


def _full_name(suite: str, name: str) -> str:
    short = [task.name.removeprefix(f"{suite}/") for task in suites.suite(suite)]
    if (given := str(name).removeprefix(f"{suite}/")) not in short:
        raise ValueError(f"{suite}: {unknown('task', given, short)}")
    return f"{suite}/{given}"


def method_name(player: object) -> str:
    return ", ".join(map(name_of, player.values() if isinstance(player, Mapping) else [player]))


def players_by_task(player: object, suite: str, tasks: Sequence[Task]) -> dict[str, object]:
    """Tasks that are trained alike can share a player."""
    given: Mapping[str, object]
    if isinstance(player, Mapping):
        given = {_full_name(suite, name): each for name, each in player.items()}
    elif not (given := _runs_in(player)):
        return {task.name: player for task in tasks}
    found = {}
    for task in tasks:
        alike = [
            other.name
            for other in (task, *suites.suite(suite))
            if other.name in given and (other.settings, other.steps) == (task.settings, task.steps)
        ]
        if not alike:
            raise ValueError(
                f"{method_name(player)} has no player for {task.name}: add one, or choose tasks"
            )
        found[task.name] = given[alike[0]]
    return found


def _runs_in(folder: object) -> dict[str, Path]:
    if (
        not isinstance(folder, str | os.PathLike)
        or any(folder in game.strategies for game in GAMES.values())
        or Path(folder, RUN).exists()
    ):
        return {}
    runs: dict[str, Path] = {}
    for path in sorted(Path(folder).glob(f"*/{RUN}")):
        task = Run.load(path.parent).task
        if task and runs.setdefault(task, path.parent) != path.parent:
            raise ValueError(
                f"{runs[task]} and {path.parent} are both runs of {task}: name each as a player"
            )
    return runs
