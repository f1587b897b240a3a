"""Intervals cover the truth, and ratings follow the results."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from leprechaun._statistics import mean
from leprechaun.arena._ratings import SCALE, rate

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benches/intervals.py"))


@pytest.mark.parametrize("runs", SIMULATION["RUN_OF_EACH_TASK"].values())
@pytest.mark.parametrize("players", [5, 10])
def test_a_benchmarks_interval_covers_the_truth(runs, players):
    assert 0.88 <= SIMULATION["coverage"](runs, players, 150) < 1


@pytest.mark.parametrize("runs", SIMULATION["RUN_OF_EACH_TASK"].values())
@pytest.mark.parametrize("players", [1, 3])
def test_equal_methods_are_seldom_found_to_differ(runs, players):
    assert SIMULATION["false_alarms"](runs, players, 200) <= 0.08


def rated(ranks, seeds=None):
    games, seats = ranks.shape
    who = np.tile(np.arange(seats), (games, 1))
    return rate(who, ranks, np.arange(games) if seeds is None else seeds, seats)


def test_one_who_always_shares_first_place_is_rated_highest_in_any_order():
    rng = np.random.default_rng(0)
    for seats in [2, 3, 4, 8] * 25:
        ranks = rng.integers(1, seats + 1, (rng.integers(1, 30), seats))
        ranks[:, 0] = 1
        ratings, backwards = (rated(each) for each in (ranks, ranks[::-1]))
        assert ratings[0].value >= max(each.value for each in ratings) - 1e-9
        assert ratings[0] == pytest.approx(backwards[0])


@pytest.mark.parametrize("repeats", [1, 8])
def test_a_ratings_interval_covers_the_truth_though_games_share_their_luck(repeats):
    rng, truth = np.random.default_rng(0), np.array([-0.6, 0, 0.1, 0.5])
    covered = []
    for _ in range(100):
        ranks = (-(truth + rng.gumbel(size=(80, 4)))).argsort().argsort() + 1
        ratings = rated(ranks.repeat(repeats, 0), np.arange(80).repeat(repeats))
        covered += [
            each.low <= 25 + SCALE * true <= each.high
            for each, true in zip(ratings, truth, strict=True)
        ]
    assert 0.9 < np.mean(covered) < 0.995


@pytest.mark.parametrize("figure", ["rank", "payoff", "difference"])
@pytest.mark.parametrize("seeds", SIMULATION["FEW_SEEDS"])
def test_intervals_hold_with_few_seeds_and_are_no_wider_with_many(figure, seeds):
    held, width = SIMULATION["with_few_seeds"](figure, ("planner", "stubborn"), seeds, 300, 1000)
    assert held >= 0.92
    assert seeds < 100 or width <= 1.1


@pytest.mark.parametrize("seeds", [1, 2, 10, 300])
def test_an_interval_has_a_width_and_stays_within_what_is_possible(seeds):
    value, low, high = mean(range(seeds), [1] * seeds, (1, 4))
    assert value == low == 1 < high <= 4
