"""What a benchmark's games say about a method, and the file that holds it."""

import math
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.task import Task
from leprechaun._documents import read_document, typed, write_document
from leprechaun._statistics import Estimate, interquartile_mean, mean, show, student
from leprechaun.arena._tables import Tabular

FORMAT, VERSION = "leprechaun-scores", 1
RESAMPLES = 2000
# So that the last bits of a sum, which may differ between machines, do not reach the file.
DECIMALS = 6


class Played(NamedTuple):
    """One player's games of one task."""

    figures: NDArray[Any]
    """By seed and seat."""
    errors: list[str]


@dataclass(frozen=True)
class TaskScores:
    """`raw`, `score` and `forfeits` have an entry for each player."""

    figure: str
    baselines: dict[str, float]
    games: int
    raw: list[Estimate]
    score: list[Estimate]
    """0 at the first baseline, and 1 at the second."""
    forfeits: list[int]
    first_error: str


@dataclass(frozen=True, repr=False)
class Scores(Tabular):
    """A method's results on a suite, by the tasks' names."""

    suite: str
    players: list[str]
    tasks: dict[str, TaskScores]
    score: Estimate
    """The interquartile mean of all players' scores on all tasks."""

    @classmethod
    def of(
        cls,
        suite: str,
        players: list[str],
        tasks: Sequence[Task],
        played: Sequence[Sequence[Played]],
    ) -> Self:
        pairs = list(zip(tasks, played, strict=True))
        by_seed = [
            np.array([_normalised(task, one.figures.mean(axis=1)) for one in each])
            for task, each in pairs
        ]
        summaries = {task.name: _summary(task, each) for task, each in pairs}
        return cls(suite, players, summaries, _rounded(_aggregate(by_seed)))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a file of scores."""
        return read_document(path, "hold a benchmark's scores", VERSION, cls._of_fields)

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
        return [
            f"{name}: {sum(task.forfeits)} games were forfeited, the first for {task.first_error}"
            for name, task in self.tasks.items()
            if any(task.forfeits)
        ] + [f"Interquartile mean of the scores: {show(self.score, '.2f')}"]


def _normalised(task: Task, raw: Any) -> Any:
    zero, one = task.baselines.values()
    return (raw - zero) / (one - zero)


def _rounded(numbers: Sequence[float]) -> Estimate:
    return Estimate(*(round(float(number), DECIMALS) + 0.0 for number in numbers))


def _summary(task: Task, played: Sequence[Played]) -> TaskScores:
    raws = [_rounded(mean(list(enumerate(one.figures.mean(axis=1).tolist())))) for one in played]
    scores = ([_normalised(task, number) for number in raw] for raw in raws)
    return TaskScores(
        figure=task.figure,
        baselines=task.baselines,
        games=played[0].figures.size,
        raw=raws,
        score=[_rounded([value, *sorted(ends)]) for value, *ends in scores],
        forfeits=[len(one.errors) for one in played],
        first_error=next((error for one in played for error in one.errors), ""),
    )


def _aggregate(tasks: Sequence[NDArray[Any]]) -> list[float]:
    """From each task's scores by player and seed. The interval joins two bootstraps: of the seeds,
    and of whole players, since one run may serve several tasks."""
    chance = np.random.RandomState(0)  # the one generator that NumPy promises never to change

    def draw(count: int) -> NDArray[np.int64]:
        return chance.randint(count, size=(RESAMPLES, count), dtype=np.int64)

    means = np.array([scores.mean(axis=1) for scores in tasks])
    value, players = interquartile_mean(means.ravel()), means.shape[1]
    by_seeds = np.concatenate([scores[:, draw(scores.shape[1])].mean(axis=2) for scores in tasks])
    low, high = np.percentile(interquartile_mean(by_seeds), [2.5, 97.5])
    if players == 1:
        return [value, low, high]
    by_players = interquartile_mean(means[:, draw(players).T].reshape(-1, RESAMPLES))
    # A bootstrap of a few players is too narrow, by the two corrections of a small sample's mean.
    half = student(players - 1) * math.sqrt(players / (players - 1)) * by_players.std()
    return [value, value - math.hypot(half, value - low), value + math.hypot(half, high - value)]
