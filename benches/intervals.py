"""How often a benchmark's intervals hold the truth, in simulated experiments.

A score is its task's mean, plus the luck of the run that plays it, plus that of each test seed.
Half of a seed's variance is the same for every task and player, as a board's is.
"""

import numpy as np
from leprechaun._statistics import interquartile_mean
from leprechaun.arena._bootstrap import Method, difference, overall

RUN_OF_EACH_TASK = {
    "independent": [0, 1, 2, 3, 4, 5],
    "shared as in `cell-v0`": [0, 1, 2, 3, 1, 1],
    "shared by all tasks": [0] * 6,
}
TASK_MEANS, RUN_DEVIATION = np.linspace(0.8, 1.3, 6)[:, None], 0.2
SEEDS, SEED_DEVIATION = 20, 0.2
HALF = SEED_DEVIATION / 2**0.5


def methods(rng, count, runs, players, run_deviation=RUN_DEVIATION):
    """Equal methods on the same test seeds: scores by method, task, player and seed."""
    means = TASK_MEANS + rng.normal(0, run_deviation, (count, 6, players))[:, runs]
    return rng.normal(means[..., None] + rng.normal(0, HALF, SEEDS), HALF)


def coverage(runs, players, experiments):
    rng = np.random.default_rng(0)
    deviation = np.hypot(RUN_DEVIATION, SEED_DEVIATION / SEEDS**0.5)
    truth = interquartile_mean(rng.normal(TASK_MEANS, deviation, (6, 200_000)).ravel())
    covered = 0
    for _ in range(experiments):
        _, low, high = overall(Method.of(*methods(rng, 1, runs, players)))
        covered += low <= truth <= high
    return covered / experiments


def false_alarms(runs, players, experiments):
    """How often equal methods are found to differ. A single player stands for a strategy, which has
    no luck of training."""
    rng, found = np.random.default_rng(0), 0
    for _ in range(experiments):
        pair = methods(rng, 2, runs, players, RUN_DEVIATION if players > 1 else 0)
        _, low, high = difference(*map(Method.of, pair), interquartile_mean)
        found += not low <= 0 <= high
    return found / experiments


if __name__ == "__main__":
    for name, runs in RUN_OF_EACH_TASK.items():
        print(f"| {name} |", *(f"{coverage(runs, players, 2000):.1%} |" for players in (3, 5, 10)))
    print()
    for name, runs in RUN_OF_EACH_TASK.items():
        shares = (false_alarms(runs, players, 1000) for players in (1, 3, 5, 10))
        print(f"| {name} |", *(f"{share:.1%} |" for share in shares))
