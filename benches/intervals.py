"""How often intervals hold the truth, in simulated experiments.

With few seeds, experiments draw theirs from the games of real tournaments. With training seeds, a score
is its task's mean, plus the luck of the run that plays it, plus that of each test seed. Half of a seed's
variance is the same for every task and player, as a board's is.
"""

import functools

import numpy as np
from leprechaun import arena
from leprechaun._statistics import interquartile_mean, mean, student
from leprechaun.arena._bootstrap import Method, difference, overall, plain_mean

RUN_OF_EACH_TASK = {
    "independent": [0, 1, 2, 3, 4, 5],
    "shared as in `cell-v0`": [0, 1, 2, 3, 1, 1],
    "shared by all tasks": [0] * 6,
}
TASK_MEANS, RUN_DEVIATION = np.linspace(0.8, 1.3, 6)[:, None], 0.2
SEEDS, SEED_DEVIATION = 20, 0.2
FEW_SEEDS = (2, 4, 10, 20, 100)
FIELDS = [
    ("planner", "stubborn"),
    ("planner", "greedy"),
    ("gambler", "planner", "planner", "planner"),
    ("planner", "greedy", "greedy", "greedy"),
    ("greedy", "spoiler", "planner", "stubborn"),
]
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


def ranks_by_seed(entrants, seeds):
    """The first entrant's mean rank over the rotations of each seed."""
    rows = arena.tournament("cell", entrants, seeds=seeds, progress=False).rows
    seats = range(len(entrants))
    ranks = [row[f"rank_{n}"] for row in rows for n in seats if row[f"entrant_{n}"] == entrants[0]]
    return np.reshape(ranks, (seeds, -1)).mean(axis=1)


def with_few_seeds(figure, entrants, seeds, experiments, population=4000):
    """The coverage, and the mean width over that of Student's t alone. A difference is from `shy`."""
    ranks, seats, rng = cached_ranks(entrants, population), len(entrants), np.random.default_rng(0)
    others = cached_ranks(("shy", *entrants[1:]), population) if figure == "difference" else 0
    # Without ties, a payoff is a rank on another scale.
    values = 1 - 2 * (ranks - 1) / (seats - 1) if figure == "payoff" else ranks - others
    held, widths = 0, np.zeros(2)
    for drawn in rng.integers(population, size=(experiments, seeds)):
        if figure == "difference":
            pair = (Method.of([each[None, drawn]], [(1, seats)]) for each in (ranks, others))
            _, low, high = difference(*pair, plain_mean)
        else:
            value, low, high = mean(
                range(seeds), values[drawn], (1, seats) if figure == "rank" else (-1, 1)
            )
        if figure == "payoff":
            low, high = value + np.array([-1, 1]) * max(value - low, high - value)
        held += low - 1e-9 <= values.mean() <= high + 1e-9
        widths += high - low, 2 * student(seeds - 1) * values[drawn].std(ddof=1) / seeds**0.5
    return held / experiments, widths[0] / widths[1]


cached_ranks = functools.cache(ranks_by_seed)

if __name__ == "__main__":
    for figure in ("rank", "payoff", "difference"):
        found = np.array(
            [[with_few_seeds(figure, each, n, 1000) for each in FIELDS] for n in FEW_SEEDS]
        )
        least = (f"{share:.1%} |" for share in found[..., 0].min(axis=1))
        print(f"| {figure} |", *least, f"{found[-1, :, 1].max():.2f} |")
    print()
    for name, runs in RUN_OF_EACH_TASK.items():
        print(f"| {name} |", *(f"{coverage(runs, players, 2000):.1%} |" for players in (3, 5, 10)))
    print()
    for name, runs in RUN_OF_EACH_TASK.items():
        shares = (false_alarms(runs, players, 1000) for players in (1, 3, 5, 10))
        print(f"| {name} |", *(f"{share:.1%} |" for share in shares))
