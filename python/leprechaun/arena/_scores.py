"""What a benchmark's games say about a method, and the file that holds it."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.task import Task
from leprechaun._files import replacing
from leprechaun._statistics import Estimate, interquartile_mean, mean, show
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
        try:
            fields = json.loads(Path(path).read_bytes())
            if fields["format"] != FORMAT:
                raise ValueError(f"its format is {fields['format']!r}")
            if fields["version"] <= VERSION:
                tasks = {
                    name: TaskScores(
                        **task
                        | {key: [Estimate(*each) for each in task[key]] for key in ("raw", "score")}
                    )
                    for name, task in fields["tasks"].items()
                }
                return cls(fields["suite"], fields["players"], tasks, Estimate(*fields["score"]))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"{path} does not hold a benchmark's scores: {cause}") from error
        raise ValueError(f"{path} has a format newer than {VERSION}: upgrade leprechaun-gym")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file whole, or not at all."""
        text = json.dumps({"format": FORMAT, "version": VERSION} | asdict(self), indent=1)
        with replacing(path) as scratch:
            scratch.write_bytes(f"{text}\n".encode())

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
    """From each task's scores by player and seed. The bootstrap is stratified by task. It draws the
    seeds as well as the players, or a single player would seem to be known exactly."""
    chance = np.random.RandomState(0)  # the one generator that NumPy promises never to change
    resampled = []
    for scores in tasks:
        players, seeds = scores.shape
        means = scores[:, chance.randint(seeds, size=(RESAMPLES, seeds), dtype=np.int64)].mean(
            axis=2
        )
        drawn = chance.randint(players, size=means.shape, dtype=np.int64)
        resampled.append(np.take_along_axis(means, drawn, axis=0))
    value = interquartile_mean(np.concatenate([scores.mean(axis=1) for scores in tasks]))
    return [value, *np.percentile(interquartile_mean(np.concatenate(resampled)), [2.5, 97.5])]
