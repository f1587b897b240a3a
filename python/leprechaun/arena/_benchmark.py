"""`arena.benchmark`: a small tournament for each task and each player."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from leprechaun._config import suites
from leprechaun._config.recipe import as_list
from leprechaun._config.task import Task
from leprechaun._files import exclusively
from leprechaun._games import game_called
from leprechaun._native import unknown
from leprechaun._players.kinds import name_of
from leprechaun._runs.record import RUN, Run
from leprechaun.arena._plan import Plan, Row, counts_in
from leprechaun.arena._resuming import Changed
from leprechaun.arena._scores import FEWEST_SEEDS, Played, Scores
from leprechaun.arena._tournament import check_resources, play_out
from leprechaun.text._minutes import total


def benchmark(
    players: Any,
    suite: str,
    *,
    tasks: Sequence[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = True,
    move_seconds: float | None = None,
    seeds: int | None = None,
    transcripts: str | os.PathLike[str] | None = None,
) -> Scores:
    """Scores one method on a suite.

    Args:
        players: A player of any kind, or a list of them, which are the training seeds of one method.
            One of them may also be a folder of runs of `train --task`, or a dict by the tasks' names.
        suite: `"cell-v0"` or `"pacs-v0"`.
        tasks: Only these. By default, all.
        out: A `.json` file for the scores. Games are kept in a folder beside it, and count again
            for a player that has not changed.
        threads: Games at a time. By default, one a core.
        ray: The address of a Ray cluster to play on instead.
        progress: Whether to show a progress bar.
        move_seconds: How long a Python player may take over one answer before it forfeits the game.
        seeds: Plays at most this many of each task's test seeds. The scores are marked as a short run.
        transcripts: A folder for the replay and the transcript of each game of a language model.
    """
    chosen = _chosen(suite, tasks)
    seeds = _limit(seeds, chosen)
    chosen = [replace(task, seeds=task.seeds[:seeds]) for task in chosen]
    players = list(players) if isinstance(players, list | tuple) else [players]
    if not players:
        raise ValueError("a benchmark needs at least one player")
    check_resources(threads, ray, move_seconds)
    names = list(map(_name, players))
    by_task = [_by_task(player, suite, chosen) for player in players]
    plans = [[_plan(task, each[task.name], move_seconds) for task in chosen] for each in by_task]
    with _folder_of_games(out, seeds) as folder:

        def play(index: int) -> list[Played]:
            files = []
            for task, plan in zip(chosen, plans[index], strict=True):
                stem = _stem(task, index, names[index], plan, seeds)
                files.append(folder and folder / f"{stem}.csv")
                plan.transcripts = None if transcripts is None else Path(transcripts, stem)
            try:
                return list(map(play_task, chosen, plans[index], files))
            except Changed:
                # Its games of the other tasks are stale too, though a sample may not show it.
                for file in filter(None, files):
                    file.unlink(missing_ok=True)
                return list(map(play_task, chosen, plans[index], files))

        def play_task(task: Task, plan: Plan, file: Path | None) -> Played:
            return _played(task, plan, play_out(plan, file, threads, ray, progress, task.name))

        played = list(zip(*map(play, range(len(players))), strict=True))
        scores = Scores.of(suite, names, chosen, played, seeds)
        if out is not None:
            scores.save(out)
    return scores


def _chosen(suite: str, names: Sequence[str] | None) -> list[Task]:
    tasks = suites.suite(suite)
    if names is None:
        return list(tasks)
    if not (wanted := {_full_name(suite, name) for name in as_list(names)}):
        raise ValueError("tasks must name at least one task")
    return [task for task in tasks if task.name in wanted]


def _limit(seeds: int | None, tasks: Sequence[Task]) -> int | None:
    """None, unless it shortens a task."""
    if seeds is None:
        return None
    if not isinstance(seeds, Integral) or seeds < FEWEST_SEEDS:
        raise ValueError(f"seeds must be a whole number from {FEWEST_SEEDS} up, not {seeds!r}")
    return int(seeds) if any(len(task.seeds) > seeds for task in tasks) else None


def _full_name(suite: str, name: str) -> str:
    short = [task.name.removeprefix(f"{suite}/") for task in suites.suite(suite)]
    if (given := str(name).removeprefix(f"{suite}/")) not in short:
        raise ValueError(f"{suite}: {unknown('task', given, short)}")
    return f"{suite}/{given}"


def _name(player: Any) -> str:
    return (
        ", ".join(map(name_of, player.values())) if isinstance(player, Mapping) else name_of(player)
    )


def _by_task(player: Any, suite: str, tasks: Sequence[Task]) -> dict[str, Any]:
    """Tasks that are trained alike can share a player."""
    if isinstance(player, Mapping):
        given = {_full_name(suite, name): each for name, each in player.items()}
    elif not (given := _runs_in(player, game_called(tasks[0].game).strategies)):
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
                f"{_name(player)} has no player for {task.name}: add one, or choose tasks"
            )
        found[task.name] = given[alike[0]]
    return found


def _runs_in(folder: Any, strategies: Sequence[str]) -> dict[str, Path]:
    if (
        not isinstance(folder, str | os.PathLike)
        or folder in strategies
        or Path(folder, RUN).exists()
    ):
        return {}
    runs: dict[str, Path] = {}
    for path in sorted(Path(folder).glob(f"*/{RUN}")):
        if (task := Run.load(path.parent).task) and runs.setdefault(
            task, path.parent
        ) != path.parent:
            raise ValueError(
                f"{runs[task]} and {path.parent} are both runs of {task}: name each as a player"
            )
    return runs


def _plan(task: Task, player: Any, move_seconds: float | None) -> Plan:
    game, numbers = game_called(task.game), dict(task.test_settings)
    board = numbers.pop(game.board_setting)
    opponents = [
        name for setting in game.seat_settings for name in as_list(numbers.pop(setting, []))
    ]
    entrants = {"player": player} | {
        f"{name} {seat}": name for seat, name in enumerate(opponents, 1)
    }
    # Seats at a table all look alike to a player. The sides of a game of teams do not.
    return Plan(
        task.game,
        entrants,
        board,
        [numbers],
        task.seeds,
        len(entrants),
        move_seconds,
        "rotations" if game.sides is None else "first stays",
    )


def _stem(task: Task, index: int, name: str, plan: Plan, seeds: int | None) -> str:
    """A changed player plays its games afresh. Two players can differ where no fingerprint sees it."""
    identity = json.dumps(
        [name, plan.entrants[0].fingerprint, plan.move_seconds, *filter(None, [seeds])]
    )
    return f"{task.name.replace('/', '-')}-{index}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}"


def _played(task: Task, plan: Plan, rows: Sequence[Row]) -> Played:
    seats = [plan.tables[row["index"] % len(plan.tables)].seats.index(0) for row in rows]
    figures = list(map(task._figure.of, rows, seats))
    errors = [row[f"error_{seat}"] for row, seat in zip(rows, seats, strict=True)]
    models = plan.entrants[0].models
    return Played(
        np.reshape(figures, (len(task.seeds), -1)),
        list(filter(None, errors)),
        models.settings if models else [],
        total(map(counts_in, rows, seats)) if models else {},
    )


@contextlib.contextmanager
def _folder_of_games(
    out: str | os.PathLike[str] | None, seeds: int | None
) -> Iterator[Path | None]:
    if out is None:
        yield None
        return
    path = Path(out)
    if path.suffix.lower() != ".json":
        raise ValueError(f"{out}: scores go to a .json file")
    with exclusively(path):
        if path.exists() and path.stat().st_size:
            stored = Scores.load(path)  # any other file is not ours to replace
            if seeds and not stored.seeds:
                raise ValueError(f"{out} holds a full run: give the short run another file")
        path.with_suffix(".games").mkdir(exist_ok=True)
        yield path.with_suffix(".games")
