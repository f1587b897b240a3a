"""`arena.benchmark`: a small tournament for each task and each player."""

import hashlib
import itertools
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from leprechaun._config import suites
from leprechaun._config.recipe import as_list
from leprechaun._config.task import Task
from leprechaun._files import exclusively
from leprechaun._games import Description, game_called
from leprechaun._native import unknown
from leprechaun._players.ensembles import members_of
from leprechaun._players.members import identity_of
from leprechaun._players.spec import Spec, name_of, spec_of
from leprechaun._runs.record import RUN, Run
from leprechaun.arena._checking import Changed
from leprechaun.arena._entrants import Entrant, Entry, Field, enrolled
from leprechaun.arena._plan import Plan, Rules
from leprechaun.arena._scores import FEWEST_SEEDS, Played, Scores, check_replaceable
from leprechaun.arena._standings import Place
from leprechaun.arena._tournament import Options, play_out

MOST_PLAYERS = 1000


def benchmark(
    players: Any,
    suite: str,
    *,
    tasks: Sequence[str] | None = None,
    out: Place = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = True,
    move_seconds: float | None = None,
    seeds: int | None = None,
    transcripts: Place = None,
    trust: bool = False,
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
        trust: Keeps the stored games of a player that cannot be checked.
    """
    chosen = _chosen(suite, tasks)
    seeds = _limit(seeds, chosen)
    chosen = [replace(task, seeds=task.seeds[:seeds]) for task in chosen]
    players = list(players) if isinstance(players, list | tuple) else [players]
    if not 0 < len(players) <= MOST_PLAYERS:
        raise ValueError(
            f"a benchmark needs at least one player, and takes at most {MOST_PLAYERS:,}"
        )
    options = Options(out, threads, ray, progress, move_seconds, transcripts, trust)
    game, names = game_called(chosen[0].game), list(map(_name, players))
    by_task = [_by_task(player, suite, chosen) for player in players]
    given = {id(player): player for each in by_task for player in each.values()}
    if out is not None and Path(out).suffix.lower() != ".json":
        raise ValueError(f"{out}: scores go to a .json file")
    with ExitStack() as held:
        entered = {}
        for key, player in given.items():
            field = held.enter_context(enrolled(game, [Entry("player", player)], move_seconds))
            entered[key] = field.entrants[0]
        if out is not None:
            held.enter_context(exclusively(out))
            check_replaceable(out, names, [task.name for task in chosen], seeds)
            Path(out).with_suffix(".games").mkdir(exist_ok=True)
        played = []
        for index, each in enumerate(by_task):
            plans = {task.name: _plan(task, entered[id(each[task.name])]) for task in chosen}
            played.append(_play(chosen, plans, options, [index, names[index], seeds]))
        methods = {repr([_method(game, each[task.name]) for task in chosen]) for each in by_task}
        scores = Scores.of(
            suite, names, chosen, list(zip(*played, strict=True)), seeds, len(methods) == 1
        )
        if out is not None:
            scores.save(out)
    return scores


def _play(
    tasks: list[Task], plans: Mapping[str, Plan], options: Options, who: list[object]
) -> list[Played]:
    """A player that has changed gets new files for all tasks, though a sample may show it in only one."""

    def play(task: Task, version: int) -> Played:
        plan, out, said = plans[task.name], options.out, options.transcripts
        digest = hashlib.sha256(json.dumps([who, plan.entrants[0].fingerprint, version]).encode())
        stem = f"{task.name.replace('/', '-')}-{who[0]}-{digest.hexdigest()[:10]}"
        file = None if out is None else Path(out).with_suffix(".games") / f"{stem}.csv"
        folder = None if said is None else Path(said, stem)
        records = play_out(plan, replace(options, out=file, transcripts=folder, title=task.name))
        seats = [record.table.seats.index(0) for record in records]
        outcomes = [record.outcomes for record in records]
        figures = np.reshape(list(map(task._figure.of, outcomes, seats)), (len(task.seeds), -1))
        errors = (each[seat].error for each, seat in zip(outcomes, seats, strict=True))
        return Played(figures, list(filter(None, errors)), plan.report(records, 0))

    for version in itertools.count():
        with suppress(Changed):
            played = [play(task, version) for task in tasks]
            break
    return played


def _method(game: Description, player: Any) -> object:
    """It is the same for all training seeds of one method."""
    player = spec_of(game, player) or player
    if not isinstance(player, Spec):
        if len(members := members_of(player)) > 1:
            return [_method(game, member) for member in members]
        if isinstance(player, game.Bot) and player.name != "learned":
            return identity_of(player)
        return getattr(player, "settings", None) and repr(player.settings)
    if player.kind == "run":
        run = Run.load(Path(player.source))
        return run.encoding, run.ppo, run.architecture, run.task, player.settings
    if player.kind in ("strategy", "scheme"):
        return player.text
    return player.kind, [_method(game, member) for member in player.roles]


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
        task = Run.load(path.parent).task
        if task and runs.setdefault(task, path.parent) != path.parent:
            raise ValueError(
                f"{runs[task]} and {path.parent} are both runs of {task}: name each as a player"
            )
    return runs


def _plan(task: Task, player: Entrant) -> Plan:
    game, numbers = game_called(task.game), dict(task.test_settings)
    board = numbers.pop(game.board_setting)
    names = [name for setting in game.seat_settings for name in as_list(numbers.pop(setting, []))]
    rivals = [
        Entrant(game, Entry(f"{name} {seat}", name), None) for seat, name in enumerate(names, 1)
    ]
    rules = Rules(game, board, numbers, task.seeds, 1 + len(rivals))
    # Seats at a table all look alike to a player. The sides of a game of teams do not.
    return Plan(rules, Field([player, *rivals], {}), "first stays" if game.teams else "rotations")
