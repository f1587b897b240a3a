"""Figures with their 95% intervals."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z = 1.959964
"""Half the width of a 95% interval, in standard errors."""
MANY_SEEDS, MANY_DIFFERING = 50, 8
MOST_SHIFT = 0.09
Bounds = tuple[float, float]
NO_BOUNDS = (-math.inf, math.inf)


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def show(estimate: Sequence[float], form: str) -> str:
    if math.isnan(estimate[0]):
        return "-"
    return "{} ({} to {})".format(*(format(number, form) for number in estimate))


def mean(seeds: ArrayLike, values: ArrayLike, bounds: Bounds = NO_BOUNDS) -> Estimate:
    """A mean with its interval. Games with one seed share their luck, so seeds are the independent
    samples."""
    if not len(numbers := np.asarray(values, float)):
        return UNKNOWN
    groups, centre = np.unique(seeds, return_inverse=True)[1], math.fsum(numbers) / len(numbers)
    sizes, residuals = np.bincount(groups), np.bincount(groups, numbers - centre)
    if (count := len(sizes)) == 1:
        return Estimate(centre, *bounds)
    squares = float(np.square(residuals).sum())
    half = student(count - 1) * math.sqrt(squares * count / (count - 1)) / len(numbers)
    # Johnson's correction: where the samples are skewed, the truth lies further on their long side.
    shift = (2 * Z**2 + 1) / 6 * float((residuals**3).sum()) / (squares or 1) / len(numbers)
    shift = min(max(shift, -MOST_SHIFT * half), MOST_SHIFT * half)
    found = Estimate(centre, centre + shift - half, centre + shift + half)
    return widened(found, unseen(centre + residuals / sizes, bounds), bounds)


def unseen(by_seed: NDArray[np.float64], bounds: Bounds) -> Bounds:
    """How far an outcome that no seed has shown could move the mean, down and up. With few seeds, or few
    that differ, their variance does not tell."""
    count, centre = len(by_seed), float(by_seed.mean())
    usual = np.unique(by_seed.round(9), return_counts=True)[1].max()
    if count >= MANY_SEEDS and count - usual >= MANY_DIFFERING:
        return 0.0, 0.0
    # An outcome that is likelier than this would have shown, 19 times out of 20.
    chance = 1 - 0.05 ** (1 / count)
    reach = math.inf if all(map(math.isfinite, bounds)) else max(1.0, float(np.ptp(by_seed)))
    return chance * min(reach, centre - bounds[0]), chance * min(reach, bounds[1] - centre)


def widened(estimate: Estimate, least: Bounds, bounds: Bounds) -> Estimate:
    """Widens an interval to reach at least `least` down and up, and clips it to what is possible."""
    value, low, high = estimate
    low, high = (
        max(bounds[0], min(low, value - least[0])),
        min(bounds[1], max(high, value + least[1])),
    )
    return Estimate(value, min(low, value), max(high, value))


def interquartile_mean(values: Any) -> Any:
    """The mean along the first axis, without the lowest and the highest quarter."""
    cut = len(values) // 4
    return np.sort(values, axis=0)[cut : len(values) - cut].mean(axis=0)


def student(freedom: int) -> float:
    """The 97.5% point of Student's t: from a table, then by its expansion, to within 0.05%."""
    table = (12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060)
    if freedom <= len(table):
        return table[freedom - 1]
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
    )
    return Z + sum(term / float(freedom**power) for power, term in enumerate(terms, 1))


def proportion(share: float, seeds: int) -> Estimate:
    """Wilson's interval, as if each seed were one game."""
    pull = Z**2 / seeds
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half)))
