"""`arena.benchmark`: a small tournament for each task and each player."""

import hashlib
import itertools
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from leprechaun._config import suites
from leprechaun._config.one_of import as_one_of
from leprechaun._config.settings import defaults
from leprechaun._config.task import Task
from leprechaun._files import exclusively
from leprechaun._games import Description, game_called
from leprechaun._players.ensembles import members_of
from leprechaun._players.members import identity_of
from leprechaun._players.spec import Spec, spec_of
from leprechaun._runs.record import Run
from leprechaun.arena._checking import Changed
from leprechaun.arena._entrants import Entrant, Entry, Field, enrolled
from leprechaun.arena._methods import chosen_tasks, method_name, players_by_task, stray, usual_suite
from leprechaun.arena._plan import Plan, Rules
from leprechaun.arena._schedule import Kind
from leprechaun.arena._scores import FEWEST_SEEDS, Played, Scores, check_replaceable
from leprechaun.arena._standings import Place
from leprechaun.arena._tournament import Options, play_out

MOST_PLAYERS = 1000


def benchmark(
    players: Any,
    suite: str | None = None,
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
        suite: Such as `"cell-v1"`, or a game, which stands for its newest. By default, it is that of the
            tasks that are named or trained for, and otherwise the newest of the players' game.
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
    players = list(players) if isinstance(players, list | tuple) else [players]
    if not 0 < len(players) <= MOST_PLAYERS:
        raise ValueError(
            f"a benchmark needs at least one player, and takes at most {MOST_PLAYERS:,}"
        )
    suite = suites.full_name(suite or usual_suite(players[0], tasks))
    chosen = chosen_tasks(suite, tasks)
    seeds = _limit(seeds, chosen)
    chosen = [replace(task, seeds=task.seeds[:seeds]) for task in chosen]
    options = Options(out, threads, ray, progress, move_seconds, transcripts, trust)
    game, names = game_called(chosen[0].game), list(map(method_name, players))
    by_task = [players_by_task(player, suite, chosen) for player in players]
    if out is not None and Path(out).suffix.lower() != ".json":
        raise ValueError(f"{out}: scores go to a .json file")
    with ExitStack() as held:
        entered: dict[tuple[int, ...], Entrant] = {}

        def enter(player: object) -> Entrant:
            if (key := tuple(map(id, members_of(player)))) not in entered:
                field = held.enter_context(enrolled(game, [Entry("player", player)], move_seconds))
                entered[key] = field.entrants[0]
            return entered[key]

        plans = [
            {task.name: _plans(task, each[task.name], enter) for task in chosen} for each in by_task
        ]
        if out is not None:
            held.enter_context(exclusively(out))
            check_replaceable(out, names, [task.name for task in chosen], seeds)
            Path(out).with_suffix(".games").mkdir(exist_ok=True)
        played = [
            _play(chosen, each, options, [index, names[index], seeds])
            for index, each in enumerate(plans)
        ]
        methods = {repr([_method(game, each[task.name]) for task in chosen]) for each in by_task}
        scores = Scores.of(
            suite, names, chosen, list(zip(*played, strict=True)), seeds, len(methods) == 1
        )
        strays = (stray(game, each[task.name], task) for each in by_task for task in chosen)
        scores = replace(scores, outside_the_rules=list(dict.fromkeys(filter(None, strays))))
        if out is not None:
            scores.save(out)
    return scores


def _play(
    tasks: list[Task], plans: Mapping[str, list[Plan]], options: Options, who: list[object]
) -> list[Played]:
    """Plays one player's tasks. If it has changed, all get new files, though the check may show it in only
    one."""

    def play(task: Task, plan: Plan, version: int) -> Played:
        out, said, table = options.out, options.transcripts, plans[task.name].index(plan)
        key = [who, plan.entrants[0].fingerprint, version] + [table] * bool(table)
        digest = hashlib.sha256(json.dumps(key).encode())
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
            played = [[play(task, plan, version) for plan in plans[task.name]] for task in tasks]
            break
    return list(map(Played.total, played))


def _method(game: Description, player: Any) -> object:
    """A key that is the same for all training seeds of one method."""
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


def _limit(seeds: int | None, tasks: Sequence[Task]) -> int | None:
    """The limit on test seeds, or `None` unless it shortens a task."""
    if seeds is None:
        return None
    if not isinstance(seeds, Integral) or seeds < FEWEST_SEEDS:
        raise ValueError(f"seeds must be a whole number from {FEWEST_SEEDS} up, not {seeds!r}")
    return int(seeds) if any(len(task.seeds) > seeds for task in tasks) else None


def _plans(task: Task, player: object, enter: Callable[[object], Entrant]) -> list[Plan]:
    """A plan for each choice of team-mates and opponents."""
    game, plans = game_called(task.game), []
    test = defaults(game.settings) | task.test_settings
    numbers = {name: value for name, value in task.test_settings.items() if name in game.numbers}
    # Seats at a table all look alike to a player. The sides of a game of teams do not.
    kind: Kind = "first stays" if isinstance(test.get("team"), str) else "rotations"
    first = {"team": game.teams[0]} if game.teams else {}
    for drawn in itertools.product(*(as_one_of(test[name]).choices for name in game.seat_settings)):
        seated = dict(zip(game.seat_settings, drawn, strict=True))
        _, (own, *names) = game.with_outsider(player, test | seated | first)
        rivals = [
            Entrant(game, Entry(f"{name} {at}", name), None) for at, name in enumerate(names, 1)
        ]
        rules = Rules(game, test[game.board_setting], numbers, task.seeds, 1 + len(rivals))
        plans.append(Plan(rules, Field([enter(own), *rivals], {}), kind))
    return plans
