"""What the notebooks share: their size, intervals, and running experiments on every core."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from leprechaun import cell
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

SMALL = os.environ.get("NOTEBOOK_SIZE") == "small"
"""A quick run, which checks the code but is too short to support the conclusions."""


def seeds(count: int, first: int = 0) -> range:
    return range(first, first + (max(4, count // 50) if SMALL else count))


def estimate(samples: ArrayLike) -> tuple[float, float]:
    """The mean of independent samples, and half the width of its 95% interval."""
    values = np.asarray(samples, float)
    return values.mean(), 1.96 * values.std(ddof=1) / np.sqrt(len(values))


def shown(samples: ArrayLike, digits: int = 1) -> str:
    mean, margin = estimate(samples)
    return f"{mean:.{digits}f} ± {margin:.{digits}f}"


def plot(axes: Axes, xs: Iterable[float], samples: Iterable[ArrayLike], label: str) -> None:
    """A line of means, with their intervals."""
    means, margins = zip(*map(estimate, samples), strict=True)
    axes.errorbar(list(xs), means, margins, marker="o", markersize=3, capsize=2, label=label)


def ahead(ranks: ArrayLike, ours: Sequence[int], theirs: Sequence[int]) -> NDArray[np.float64]:
    """For each game, the percentage of pairs in which our seat beat theirs. A tie counts half."""
    table = np.asarray(ranks)
    return 50 + 50 * np.sign(table[:, None, theirs] - table[:, ours, None]).mean(axis=(1, 2))


def moves(game: cell.Game, bots: Sequence[cell.Bot]) -> list[int | None]:
    """Each seat's move, for a loop of one's own."""
    return [
        bots[seat].move(game.view(seat)) if status == "playing" else None
        for seat, status in enumerate(game.status)
    ]


def run_all(experiment: Callable[..., Any], cases: Iterable[tuple[Any, ...]]) -> dict[Any, Any]:
    """`{case: experiment(*case)}`. Native games release the GIL, so threads fill the cores."""
    cases = list(cases)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(cases, pool.map(lambda case: experiment(*case), cases), strict=True))
