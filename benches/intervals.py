"""How often a benchmark's overall interval holds the truth, in simulated experiments.

A score is its task's mean, plus the luck of the run that plays it, plus that of each test seed.
"""

import numpy as np
from leprechaun._statistics import interquartile_mean
from leprechaun.arena._scores import _aggregate

RUN_OF_EACH_TASK = {
    "independent": [0, 1, 2, 3, 4, 5],
    "shared as in `cell-v0`": [0, 1, 2, 3, 1, 1],
    "shared by all tasks": [0] * 6,
}
TASK_MEANS, RUN_DEVIATION = np.linspace(0.8, 1.3, 6)[:, None], 0.2
SEEDS, SEED_DEVIATION = 20, 0.2


def coverage(runs, players, experiments):
    rng = np.random.default_rng(0)
    deviation = np.hypot(RUN_DEVIATION, SEED_DEVIATION / SEEDS**0.5)
    truth = interquartile_mean(rng.normal(TASK_MEANS, deviation, (6, 200_000)).ravel())
    covered = 0
    for _ in range(experiments):
        means = TASK_MEANS + rng.normal(0, RUN_DEVIATION, (6, players))[runs]
        _, low, high = _aggregate(rng.normal(means[..., None], SEED_DEVIATION, (6, players, SEEDS)))
        covered += low <= truth <= high
    return covered / experiments


if __name__ == "__main__":
    for name, runs in RUN_OF_EACH_TASK.items():
        print(f"| {name} |", *(f"{coverage(runs, players, 2000):.1%} |" for players in (3, 5, 10)))
