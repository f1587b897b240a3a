"""Trains `champion-v1`: `python agents/champion_v1.py cell`, and the same for `pacs`. It needs the
extra `train`. Each stage goes on from the last. The weights of a `OneOf` favour the defaults.
"""

import shutil
import sys
from functools import partial
from pathlib import Path

from leprechaun import OneOf, learn
from leprechaun.learn.networks import DestinationsNetwork

HERE, RUNS = Path(__file__).parent, Path("runs/champion-v1")


def weighted(weights):
    return OneOf(list(weights), weights.values())


def seat(members, empty):
    """It is empty in this share of the games."""
    return weighted(members | {None: sum(members.values()) * empty / (1 - empty)})


def maps(sides):
    return weighted({f"generated:side={side}": weight for side, weight in sides.items()})


def stage(game, name, **options):
    folder = RUNS / game
    run = learn.train(game, folder, resume=folder.exists(), threads=1, eval_games=20, **options)
    print(f"{name}: {run.steps:,} steps after {run.seconds / 60:.0f} minutes", flush=True)
    return str(shutil.copy(folder / "policy.safetensors", RUNS / f"{game}-{name}.safetensors"))


def train_cell():
    """Small boards have no room for crowds, and a batch's settings are drawn apart: so two stages."""
    members = {"planner": 60, "champion": 10, "stubborn": 10, "spoiler": 5, "greedy": 15}
    stage(
        "cell",
        "small",
        init="champion",
        steps=1_500_000,
        reward={"progress": 0.25, "rank": 0.3, "win": 0.05},
        ppo={"ent_coef": 0.004, "gamma": 0.997, "gae_lambda": 0.7, "learning_rate": 0.001}
        | {"n_steps": 16},
        opponents=[seat(members, 0.4)] * 7,
        map=maps({3: 2, 4: 2, 5: 1, 8: 3}),
        leprechauns=OneOf([1, 2, 3, 5, 8, 11]),
        marbles=weighted({3: 1, 6: 1, 20: 6, 60: 1, 400: 1}),
        max_turns=weighted({15: 1, 30: 1, 100: 7, 400: 1}),
    )
    stage(
        "cell",
        "crowds",
        steps=4_000_000,
        ppo={"learning_rate": 0.002},
        opponents=[seat(members, 0.3)] * 15,
        map=maps({6: 1, 8: 4, 12: 2, 20: 2}),
        leprechauns=OneOf([2, 5, 12, 20, 30, 60]),
    )
    members = {"planner": 44, "champion": 20, "search:budget=20": 10, "greedy": 12}
    members |= {"stubborn": 8, "gambler": 3, "spoiler": 3}
    careful = stage(
        "cell",
        "careful",
        steps=30_000_000,
        opponents=[seat(members, 0.04)] * 3 + [seat(members, 0.93)] * 4,
        map=maps({5: 4, 6: 3, 8: 80, 12: 7, 20: 6}),
        leprechauns=weighted({1: 2, 2: 3, 3: 3, 5: 68, 8: 4, 12: 5, 20: 5, 30: 5, 53: 5}),
        marbles=weighted({3: 2, 6: 4, 10: 3, 20: 84, 60: 5, 400: 2}),
        max_turns=weighted({15: 2, 30: 3, 100: 92, 400: 3}),
    )
    members = {"planner": 86, "champion": 5, "search:budget=20": 2, "stubborn": 3, "greedy": 2}
    bold = stage(
        "cell",
        "bold",
        steps=16_000_000,
        reward={"progress": 0.2, "rank": 0.3},
        ppo={"ent_coef": 0.001, "learning_rate": 0.001},
        opponents=[seat(members | {careful: 2}, 0.01)] * 3 + [seat(members, 0.98)] * 4,
        map=maps({5: 2, 6: 1, 8: 90, 12: 4, 20: 3}),
        leprechauns=weighted({1: 1, 2: 1, 3: 2, 5: 84, 8: 2, 12: 2, 20: 2, 30: 3, 53: 3}),
    )
    return {"cell-champion-v1-careful": careful, "cell-champion-v1": bold}


def train_pacs():
    """It never meets `guardian`, which is left to test it."""
    sizes = {"": 80, ":width=7:height=5": 6, ":width=21:height=15": 11, ":width=31:height=25": 3}
    members = {"tactician-v1": 45, "tactician": 40, "raider": 12, "greedy": 3}
    first = stage(
        "pacs",
        "first",
        steps=7_000_000,
        obs="destinations",
        network=partial(DestinationsNetwork, width=64),
        opponent=weighted(members),
        maze=weighted({f"generated{size}": weight for size, weight in sizes.items()}),
        max_turns=weighted({30: 10, 200: 89, 600: 1}),
        radius=weighted({0: 3, 1: 3, 3: 88, 8: 6}),
        apple_rate=weighted({0.1: 1, 0.5: 14, 1: 1}),
        bonus_rate=weighted({0: 1, 0.1: 14, 0.6: 1}),
        ghost_rate=weighted({0: 1, 0.04: 14, 0.2: 1}),
        ghosts=weighted({1: 9, 3: 1}),
        max_ghosts=weighted({3: 19, 8: 1}),
    )
    second = stage(
        "pacs",
        "second",
        steps=7_000_000,
        ppo={"learning_rate": 0.002, "ent_coef": 0.005, "batch_size": 1024},
        opponent=weighted(members | {"tactician": 25, first: 15}),
    )
    return {"pacs-champion-v1": second}


if __name__ == "__main__":
    for game in sys.argv[1:] or ["cell", "pacs"]:
        shutil.rmtree(RUNS / game, ignore_errors=True)
        for name, path in {"cell": train_cell, "pacs": train_pacs}[game]().items():
            shutil.copy(path, HERE / f"{name}.safetensors")
