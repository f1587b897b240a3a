"""What a benchmark's games say about a method, and the file that holds it."""

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.suites import task_called
from leprechaun._config.task import Task
from leprechaun._documents import UNNAMED_RELEASE, Fields, read_document, typed, write_document
from leprechaun._games import GAMES
from leprechaun._native import __version__
from leprechaun._players.members import Report
from leprechaun._statistics import NO_BOUNDS, Bounds, Estimate, mean, show
from leprechaun.arena._bootstrap import Method, overall
from leprechaun.arena._tables import Tabular

FORMAT, VERSION = "leprechaun-scores", 3
FEWEST_SEEDS = 2
# So that the last bits of a sum, which may differ between machines, do not reach the file.
DECIMALS = 6


class Played(NamedTuple):
    """One player's games of one task."""

    figures: NDArray[Any]
    """The task's figure, by seed and seat."""
    errors: list[str]
    report: Report

    @classmethod
    def total(cls, tables: Sequence["Played"]) -> "Played":
        figures, errors, reports = zip(*tables, strict=True)
        return cls(np.hstack(figures), [*itertools.chain(*errors)], Report.total(reports))


@dataclass(frozen=True)
class TaskScores:
    """`raw`, `score`, `forfeits` and `by_seed` have an entry for each player."""

    figure: str
    baselines: dict[str, float]
    games: int
    raw: list[Estimate]
    score: list[Estimate]
    """The raw figure on a scale from 0 at the floor to 1 at the mark."""
    forfeits: list[int]
    first_error: str
    by_seed: list[list[float]] = field(default_factory=list, repr=False, compare=False)
    """The raw figure on each test seed. It is empty if the file did not keep those figures."""
    models: list[dict[str, Any]] = field(default_factory=list)
    """The settings of the players' language models."""
    counts: dict[str, int] = field(default_factory=dict)
    """The models' calls, tokens and bad replies, over all players."""


@dataclass(frozen=True, repr=False)
class Scores(Tabular):
    """A method's results on a suite, by the tasks' names."""

    suite: str
    players: list[str]
    tasks: dict[str, TaskScores]
    score: Estimate
    """The interquartile mean of all players' scores on all tasks."""
    seeds: int | None = None
    """The limit on each task's test seeds, if this is a short run."""
    release: str = field(default=__version__, compare=False)
    """The release of leprechaun-gym that scored the players."""
    are_training_seeds: bool = False
    """Whether there are several players, which differ only by the luck of their training."""
    outside_the_rules: list[str] = field(default_factory=list)
    """Each task on which a network saw or acted otherwise than the task has fixed."""

    @classmethod
    def of(
        cls,
        suite: str,
        players: list[str],
        tasks: Sequence[Task],
        played: Sequence[Sequence[Played]],
        seeds: int | None = None,
        are_alike: bool = True,
    ) -> Self:
        summaries = {
            task.name: _summary(task, each) for task, each in zip(tasks, played, strict=True)
        }
        is_trained = are_alike and _differ([task.by_seed for task in summaries.values()])
        found = cls(suite, players, summaries, Estimate(0, 0, 0), seeds, __version__, is_trained)
        return replace(found, score=rounded(overall(found._method(dict.fromkeys(summaries)))))

    def _method(self, seeds: Mapping[str, int | None]) -> Method:
        """The scores on some of the tasks, each with its first seeds."""
        scales = [self.tasks[name].baselines for name in seeds]
        raw = [np.array(self.tasks[name].by_seed)[:, :count] for name, count in seeds.items()]
        bounds = map(normalised, scales, (np.array(_bounds(name)) for name in seeds))
        return Method.of(list(map(normalised, scales, raw)), list(bounds), self.are_training_seeds)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a file of scores."""
        return read_document(path, "hold a benchmark's scores", VERSION, _migrate, cls._of_fields)

    @classmethod
    def _of_fields(cls, fields: dict[str, Any]) -> Self:
        if fields.get("format") != FORMAT:
            raise ValueError(f"its format is {fields.get('format')!r}")
        scores = typed(fields, cls)
        for name, task in scores.tasks.items():
            if {len(task.raw), len(task.score), len(task.forfeits)} != {len(scores.players)}:
                raise ValueError(
                    f"{name} must have an entry for each player in raw, score and forfeits"
                )
            counts = {len(figures) for figures in task.by_seed}
            if counts and (
                (len(task.by_seed), len(counts)) != (len(scores.players), 1)
                or min(counts) < FEWEST_SEEDS
                or not np.isfinite(task.by_seed).all()
            ):
                raise ValueError(f"{name} must have a figure for each player and seed in by_seed")
            if len(set(task.baselines.values())) != 2 or len(task.baselines) != 2:
                raise ValueError(f"{name} must have two baselines that differ")
        return scores

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file whole, or not at all. It replaces only these players' scores, on no more games."""
        check_replaceable(path, self.players, list(self.tasks), self.seeds)
        write_document(path, {"format": FORMAT, "version": VERSION} | asdict(self))

    def _cells(self) -> list[list[str]]:
        return [["task", "player", "games", "figure", "raw", "score"]] + [
            [name, player, str(task.games), task.figure, show(raw, ".2f"), show(score, ".2f")]
            for name, task in self.tasks.items()
            for player, raw, score in zip(self.players, task.raw, task.score, strict=True)
        ]

    def _notes(self) -> list[str]:
        forfeits = [
            f"{name}: {sum(task.forfeits)} games were forfeited, the first for {task.first_error}"
            for name, task in self.tasks.items()
            if any(task.forfeits)
        ]
        count = len(self.players)
        report = Report.total(Report(task.models, task.counts) for task in self.tasks.values())
        how = "POOLED, as the" if self.are_training_seeds else "copies or unrelated, and so NOT the"
        several = (
            f"These {count} players are {how} training seeds of one method. "
            "To compare methods, benchmark each alone and use `compare`."
        )
        return [
            *short_run(self.seeds),
            *report.notes("The player"),
            *forfeits,
            *(f"OUTSIDE THE RULES: {each}." for each in self.outside_the_rules),
            *[several] * (count > 1),
            f"Interquartile mean of the scores: {show(self.score, '.2f')}",
        ]


def check_replaceable(
    path: str | os.PathLike[str], players: Sequence[str], tasks: Sequence[str], seeds: int | None
) -> None:
    if not (os.path.isfile(path) and os.path.getsize(path)):
        return
    stored = Scores.load(path)  # any other file is not ours to replace
    if stored.players != players:
        raise ValueError(
            f"{path} holds the scores of {', '.join(stored.players)}: choose another file"
        )
    if lost := [name for name in stored.tasks if name not in tasks]:
        raise ValueError(
            f"{path} also holds {', '.join(lost)}: add those tasks, or choose another file"
        )
    if seeds and seeds < (stored.seeds or seeds + 1):
        run = f"a run of {stored.seeds} seeds" if stored.seeds else "a full run"
        raise ValueError(f"{path} holds {run}: give the short run another file")


def _migrate(fields: Fields, version: int) -> Fields:
    """Older versions pooled any players. Copies and built-in strategies can be told by their figures and
    names."""
    names = typed(fields.get("players"), list[str])
    tasks = typed(fields.get("tasks"), dict[str, Fields])
    strategies = {name for game in GAMES.values() for name in game.strategies}
    are_alike = not any(name.split(":")[0] in strategies for name in names)
    raw = [typed(task.get("raw"), list[object]) for task in tasks.values()]
    return fields | {"release": UNNAMED_RELEASE, "are_training_seeds": are_alike and _differ(raw)}


def _differ(tasks: Sequence[Sequence[object]]) -> bool:
    """Whether there are several players, and no two have the same figures on every task."""
    players = list(map(repr, zip(*tasks, strict=False)))
    return len(set(players)) == len(players) > 1


def _bounds(name: str) -> Bounds:
    try:
        task = task_called(name)
    except ValueError:  # it is of a suite that this release does not have
        return NO_BOUNDS
    return task._figure.bounds(task.test_settings)


def short_run(seeds: int | None) -> list[str]:
    """The note that goes with every figure of a short run."""
    note = f"SHORT RUN: at most {seeds} test seeds of each task, not the suite's test."
    return [note] if seeds else []


def normalised(baselines: Mapping[str, float], raw: Any) -> Any:
    zero, one = baselines.values()
    return (raw - zero) / (one - zero)


def rounded(numbers: Sequence[float]) -> Estimate:
    return Estimate(*(round(float(number), DECIMALS) + 0.0 for number in numbers))


def _summary(task: Task, played: Sequence[Played]) -> TaskScores:
    seeds, bounds = range(len(played[0].figures)), _bounds(task.name)
    raws = [rounded(mean(seeds, one.figures.mean(axis=1), bounds)) for one in played]
    scores = ([normalised(task.baselines, number) for number in raw] for raw in raws)
    report = Report.total(one.report for one in played)
    return TaskScores(
        figure=task.figure,
        baselines=task.baselines,
        games=played[0].figures.size,
        raw=raws,
        score=[rounded([value, *sorted(ends)]) for value, *ends in scores],
        forfeits=[len(one.errors) for one in played],
        first_error=next((error for one in played for error in one.errors), ""),
        by_seed=[one.figures.mean(axis=1).round(DECIMALS).tolist() for one in played],
        models=list(report.settings),
        counts=dict(report.counts),
    )
