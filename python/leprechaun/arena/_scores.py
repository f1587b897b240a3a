"""What a benchmark's games say about a method, and the file that holds it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.task import Task
from leprechaun._documents import UNNAMED_RELEASE, Fields, read_document, typed, write_document
from leprechaun._native import __version__
from leprechaun._statistics import Estimate, mean, show
from leprechaun.arena._bootstrap import Method, overall
from leprechaun.arena._tables import Tabular
from leprechaun.text._minutes import notes, total

FORMAT, VERSION = "leprechaun-scores", 3
FEWEST_SEEDS = 2
# So that the last bits of a sum, which may differ between machines, do not reach the file.
DECIMALS = 6


class Played(NamedTuple):
    """One player's games of one task."""

    figures: NDArray[Any]
    """By seed and seat."""
    errors: list[str]
    models: list[dict[str, Any]]
    counts: dict[str, int]


@dataclass(frozen=True)
class TaskScores:
    """`raw`, `score`, `forfeits` and `by_seed` have an entry for each player."""

    figure: str
    baselines: dict[str, float]
    games: int
    raw: list[Estimate]
    score: list[Estimate]
    """0 at the first baseline, and 1 at the second."""
    forfeits: list[int]
    first_error: str
    by_seed: list[list[float]] = field(default_factory=list, repr=False, compare=False)
    """The raw figure on each test seed. It is empty if the file did not keep those figures."""
    models: list[dict[str, Any]] = field(default_factory=list)
    """The settings of the players' language models."""
    counts: dict[str, int] = field(default_factory=dict)
    """Their calls, tokens and bad replies, over all players."""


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

    @classmethod
    def of(
        cls,
        suite: str,
        players: list[str],
        tasks: Sequence[Task],
        played: Sequence[Sequence[Played]],
        seeds: int | None = None,
    ) -> Self:
        pairs = list(zip(tasks, played, strict=True))
        by_seed = [
            np.array([normalised(task.baselines, one.figures.mean(axis=1)) for one in each])
            for task, each in pairs
        ]
        summaries = {task.name: _summary(task, each) for task, each in pairs}
        return cls(suite, players, summaries, rounded(overall(Method.of(by_seed))), seeds)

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
        """Writes the file whole, or not at all."""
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
        pooled = [
            f"These {len(self.players)} players are POOLED, as the training seeds of one method. "
            "To compare methods, benchmark each alone and use `compare`."
        ]
        models = [model for task in self.tasks.values() for model in task.models]
        counts = total(task.counts for task in self.tasks.values())
        return [
            *short_run(self.seeds),
            *(notes("The player", _distinct(models), counts) if models else []),
            *forfeits,
            *(pooled if len(self.players) > 1 else []),
            f"Interquartile mean of the scores: {show(self.score, '.2f')}",
        ]


def _migrate(fields: Fields, version: int) -> Fields:
    return fields | {"release": UNNAMED_RELEASE}


def _distinct(models: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [model for index, model in enumerate(models) if model not in models[:index]]


def short_run(seeds: int | None) -> list[str]:
    """The note that goes with every figure of one."""
    return (
        [f"SHORT RUN: at most {seeds} test seeds of each task, not the suite's test."]
        if seeds
        else []
    )


def normalised(baselines: Mapping[str, float], raw: Any) -> Any:
    zero, one = baselines.values()
    return (raw - zero) / (one - zero)


def rounded(numbers: Sequence[float]) -> Estimate:
    return Estimate(*(round(float(number), DECIMALS) + 0.0 for number in numbers))


def _summary(task: Task, played: Sequence[Played]) -> TaskScores:
    raws = [rounded(mean(list(enumerate(one.figures.mean(axis=1).tolist())))) for one in played]
    scores = ([normalised(task.baselines, number) for number in raw] for raw in raws)
    models = _distinct([model for one in played for model in one.models])
    return TaskScores(
        figure=task.figure,
        baselines=task.baselines,
        games=played[0].figures.size,
        raw=raws,
        score=[rounded([value, *sorted(ends)]) for value, *ends in scores],
        forfeits=[len(one.errors) for one in played],
        first_error=next((error for one in played for error in one.errors), ""),
        by_seed=[one.figures.mean(axis=1).round(DECIMALS).tolist() for one in played],
        models=models,
        counts=total(one.counts for one in played) if models else {},
    )
