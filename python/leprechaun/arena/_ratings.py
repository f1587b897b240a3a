"""Bradley-Terry ratings, fitted to all games at once, so that their order does not matter."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leprechaun._statistics import UNKNOWN, Estimate, Z

AVERAGE, PRIOR_DEVIATION = 25.0, 25 / 3
SCALE = math.sqrt(2) * 25 / 6
"""A lead of this many points makes the odds of finishing ahead e to 1."""


def rate(who: NDArray[Any], ranks: NDArray[Any], seeds: NDArray[Any], count: int) -> list[Estimate]:
    """`who` and `ranks` go by game and seat, and `seeds` numbers each game's seed from 0. Every two seats of
    a game are one comparison, and a tie is half a win for each."""
    if count < 2 or (seats := who.shape[1]) < 2:
        return [UNKNOWN] * count
    # Comparisons within a game are not independent. With this weight they tell what a rank does.
    weight = 3 / (seats + 1)
    points, met = np.zeros(ranks.shape), np.zeros((count, count))
    for seat in range(seats):
        points += (1 + np.sign(ranks[:, [seat]] - ranks)) / 2
        np.add.at(met, (who, who[:, [seat]]), weight)
    strengths, covariance = _fit(met, weight * np.bincount(who.ravel(), points.ravel(), count))

    # Games with one seed share their luck, which widens an interval where the results show it.
    expected = sum(_chances(strengths)[who, who[:, [seat]]] for seat in range(seats))
    surprises = np.zeros((seeds.max() + 1, count))
    np.add.at(surprises, (seeds[:, None], who), weight * (points - expected))
    by_seed = (((surprises - surprises.mean(axis=0)) @ covariance) ** 2).sum(axis=0)
    # Only the prior tells the level of the whole field, so an interval is about its average.
    by_model = covariance.diagonal() - covariance.mean()
    values, halves = AVERAGE + SCALE * strengths, Z * SCALE * np.maximum(by_model, by_seed) ** 0.5
    return list(
        map(Estimate, *(each.tolist() for each in (values, values - halves, values + halves)))
    )


def _chances(strengths: NDArray[Any]) -> NDArray[Any]:
    """The probability that the entrant of a row finishes ahead of that of a column."""
    return np.asarray(0.5 + np.tanh((strengths[:, None] - strengths) / 2) / 2)


def _fit(met: NDArray[Any], points: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The likeliest strengths and their covariance, by Newton's method."""
    strengths, precision = np.zeros(len(points)), (SCALE / PRIOR_DEVIATION) ** 2
    for _ in range(200):
        chances = _chances(strengths)
        information = met * chances * chances.T
        covariance = np.linalg.inv(np.diag(information.sum(axis=1) + precision) - information)
        step = covariance @ (points - (met * chances).sum(axis=1) - precision * strengths)
        strengths += step / max(1, abs(step).max())
        if abs(step).max() < 1e-10:
            break
    return strengths, covariance
