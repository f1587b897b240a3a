"""Intervals over the two kinds of luck in a benchmark: that of the test seeds, and that of training."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from leprechaun._statistics import (
    NO_BOUNDS,
    Bounds,
    Estimate,
    Z,
    interquartile_mean,
    student,
    unseen,
    widened,
)

RESAMPLES = 2000
Statistic = Callable[[NDArray[Any]], Any]
"""Sums up the first axis."""


class Variance(NamedTuple):
    """A figure's variance from one cause."""

    value: float
    freedom: int

    @classmethod
    def of(cls, resamples: NDArray[Any], count: int) -> Self:
        """Corrects the variance of a bootstrap of `count` things, which is too small as a sample's plain
        variance is."""
        return cls(float(resamples.var()) * count / (count - 1), count - 1)


class Method(NamedTuple):
    """The scores of a method's players."""

    tasks: Sequence[NDArray[Any]]
    """For each task, the scores by player and seed."""
    bounds: NDArray[Any]
    """By task, the least and the most that a score can be."""
    is_trained: bool
    """Whether its players are training seeds."""
    means: NDArray[Any]
    """The mean scores, by task and player."""
    redrawn: NDArray[Any]
    """The mean scores on resampled test seeds, by task, player and resample."""

    @classmethod
    def of(
        cls, tasks: Sequence[NDArray[Any]], bounds: Sequence[Bounds] = (), is_trained: bool = True
    ) -> Self:
        """Resamples the scores. Methods with the same number of seeds get the same draws."""
        weights = _draws_of_seeds([scores.shape[1] for scores in tasks])
        redrawn = np.array([each @ weights[: each.shape[1]] / each.shape[1] for each in tasks])
        means = np.array([scores.mean(axis=1) for scores in tasks])
        return cls(tasks, np.sort(bounds or [NO_BOUNDS] * len(tasks)), is_trained, means, redrawn)

    @property
    def seeds(self) -> int:
        """The number of seeds of the method's smallest task."""
        return int(min(scores.shape[1] for scores in self.tasks))

    def task(self, index: int) -> "Method":
        only = slice(index, index + 1)
        tasks, bounds, is_trained, means, redrawn = self
        return Method(tasks[only], bounds[only], is_trained, means[only], redrawn[only])

    def value(self, statistic: Statistic) -> float:
        return float(statistic(self.means.ravel()))

    def by_seeds(self, statistic: Statistic) -> Any:
        return statistic(self.redrawn.reshape(-1, RESAMPLES))

    def by_players(self, statistic: Statistic) -> list[Variance]:
        """Draws whole players, since one run may serve several tasks. One player has no variance."""
        if (players := self.means.shape[1]) == 1 or not self.is_trained:
            return []
        drawn = _rng(1).randint(players, size=(players, RESAMPLES), dtype=np.int64)
        return [Variance.of(statistic(self.means[:, drawn].reshape(-1, RESAMPLES)), players)]


def plain_mean(values: NDArray[Any]) -> Any:
    return values.mean(axis=0)


def overall(method: Method) -> Estimate:
    """The interquartile mean of all scores."""
    value = method.value(interquartile_mean)
    ends = np.percentile(method.by_seeds(interquartile_mean), [2.5, 97.5])
    # What `Variance` does for few things, on an interval that may be lopsided.
    stretch = student(method.seeds - 1) / Z * math.sqrt(method.seeds / (method.seeds - 1))
    players = _half_width(method.by_players(interquartile_mean))
    below, above = np.hypot(players, stretch * (ends - value)).tolist()
    by_seed = [scores.mean(axis=0) for scores in method.tasks]
    return _truthful(Estimate(value, value - below, value + above), by_seed, method.bounds)


def difference(a: Method, b: Method, statistic: Statistic) -> Estimate:
    value = a.value(statistic) - b.value(statistic)
    seeds = Variance.of(a.by_seeds(statistic) - b.by_seeds(statistic), min(a.seeds, b.seeds))
    players = a.by_players(statistic) + b.by_players(statistic)
    half = math.hypot(_half_width([seeds]), _half_width(players))
    gaps = [
        ours.mean(axis=0) - theirs.mean(axis=0)
        for ours, theirs in zip(a.tasks, b.tasks, strict=True)
    ]
    return _truthful(Estimate(value, value - half, value + half), gaps, np.diff(a.bounds) * [-1, 1])


def _truthful(
    estimate: Estimate, by_seed: Sequence[NDArray[Any]], bounds: NDArray[Any]
) -> Estimate:
    """Widens an interval as a mean's is, since a bootstrap knows only the outcomes that its seeds have
    shown."""
    least = np.hypot.reduce(list(map(unseen, by_seed, map(tuple, bounds)))) / len(by_seed)
    return widened(estimate, tuple(least), (bounds.min(), bounds.max()))


def _half_width(parts: Sequence[Variance]) -> float:
    """Half an interval's width, by Student's t with Welch's degrees of freedom."""
    if not (total := sum(part.value for part in parts)):
        return 0.0
    freedom = 1 / sum((variance / total) ** 2 / freedom for variance, freedom in parts)
    return student(int(freedom + 1e-9)) * math.sqrt(total)


def _draws_of_seeds(counts: Sequence[int]) -> NDArray[Any]:
    """How often each resample draws each seed. A suite's tasks start from the same seed, and so share
    boards and luck: a seed is drawn for all its tasks at once, from the seeds of just those tasks."""
    chance, weights = _rng(0), np.zeros((max(counts), RESAMPLES))
    for start, end in pairwise(sorted({0, *counts})):
        size = end - start
        drawn = chance.randint(size, size=(size, RESAMPLES), dtype=np.int64)
        places = (drawn * RESAMPLES + np.arange(RESAMPLES)).ravel()
        weights[start:end] = np.bincount(places, minlength=places.size).reshape(size, RESAMPLES)
    return weights


def _rng(stream: int) -> np.random.RandomState:
    """A `RandomState`, the one generator that NumPy promises never to change."""
    return np.random.RandomState(stream)
