"""Every mode of every environment, for the tests that all of them must pass."""

import itertools

import pytest
from leprechaun import cell

CELL = "leprechaun/Cell-v0"
OBS = ["board", "window", "vector"]

# Few marbles and turns, so that many games end in a short test.
CELL_MODES = [
    {
        "map": ["pond", "ribbons"],
        "marbles": 4,
        "max_turns": 20,
        "trade": trade,
        "obs": obs,
        "reward": reward,
        "illegal": illegal,
    }
    for (trade, obs), (reward, illegal) in zip(
        itertools.product(["auto", "portfolio", "exact"], OBS),
        itertools.cycle(itertools.product(["progress", "win", "rank"], ["forfeit", "random"])),
    )
]


def case(first, settings):
    name = first if isinstance(first, str) else first.__module__.split(".")[1]
    return pytest.param(first, settings, id="-".join(map(str, [name, *settings.values()])))


GYM = [case(CELL, settings) for settings in CELL_MODES]
AEC = [
    case(cell.env, {"agents": 3, "opponents": ["greedy"], **settings}) for settings in CELL_MODES
]
IDS = [CELL]
