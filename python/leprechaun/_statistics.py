"""Figures with their 95% intervals."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

Z = 1.959964
"""Half the width of a 95% interval, in standard errors."""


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


def mean(samples: Sequence[tuple[int, float]]) -> Estimate:
    """Of `(seed, value)`. Games with one seed share their luck, so the seeds count as independent."""
    if not samples:
        return UNKNOWN
    centre = fmean(value for _, value in samples)
    residuals: dict[int, float] = defaultdict(float)
    for seed, value in samples:
        residuals[seed] += value - centre
    freedom = len(residuals) - 1
    if freedom == 0:
        return Estimate(centre, -math.inf, math.inf)
    squares = sum(residual**2 for residual in residuals.values())
    half = student(freedom) * math.sqrt(squares * (freedom + 1) / freedom) / len(samples)
    return Estimate(centre, centre - half, centre + half)


def interquartile_mean(values: Any) -> Any:
    """Along the first axis, without the lowest and the highest quarter."""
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
