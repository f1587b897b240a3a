"""Trains the two champions: `python agents/champion.py`. It needs the extra `train`, and takes nearly
two hours on one core. Each stage goes on from the last, and CELL's earlier stages join its league.
"""

import shutil
from functools import partial
from pathlib import Path

from leprechaun import OneOf, learn, pacs
from leprechaun.learn.networks import EntitiesNetwork

HERE, RUNS = Path(__file__).parent, Path("runs/champion")
QUIET = {"threads": 1, "eval_games": 100}
MAPS = ["generated", *(f"generated:side={side}" for side in (5, 6, 11, 15))]


def league(members, empty, extra, maps, marbles, leprechauns):
    """Weights for all that varies. Three seats are seldom `empty`, and two `extra` ones are seldom taken."""

    def seat(empty):
        total = sum(members.values())
        return OneOf([*members, None], [*members.values(), total * empty / (1 - empty)])

    return {
        "opponents": [seat(empty)] * 3 + [seat(1 - extra)] * 2,
        "map": OneOf(MAPS, maps),
        "marbles": OneOf([20, 6, 10, 40, 100], marbles),
        "leprechauns": OneOf([5, 4, 3, 2, 1], leprechauns),
    }


def stage(game, number, **options):
    learn.train(game, RUNS / game, resume=number > 0, **QUIET, **options)
    return str(
        shutil.copy(RUNS / game / "policy.safetensors", RUNS / f"{game}-{number}.safetensors")
    )


def train_cell():
    first = stage(
        "cell",
        0,
        minutes=4,
        network=partial(EntitiesNetwork, width=64),
        obs="entities",
        trade="reserves",
        map="generated",
        opponents=["planner"] * 3,
        reward={"progress": 1, "rank": 0.1},
        ppo={
            "gamma": 0.98,
            "n_envs": 1024,
            "n_steps": 16,
            "batch_size": 2048,
            "learning_rate": 0.008,
        },
    )
    members = {"planner": 50, "stubborn": 10, "gambler": 6, "spoiler": 6, "greedy": 4, first: 24}
    second = stage(
        "cell",
        1,
        steps=10_000_000,
        reward={"progress": 0.5, "rank": 0.3},
        ppo={"ent_coef": 0.002, "gamma": 0.995, "learning_rate": 0.003, "gae_lambda": 0.7},
        **league(members, 0.03, 0.12, [76, 6, 6, 8, 4], [78, 4, 8, 7, 3], [70, 15, 8, 5, 2]),
    )
    members = {"planner": 72, "stubborn": 5, "gambler": 3, "spoiler": 3, "greedy": 3, second: 14}
    third = stage(
        "cell",
        2,
        steps=20_000_000,
        reward={"progress": 0.25, "rank": 0.3},
        ppo={"ent_coef": 0.003, "gamma": 0.997, "batch_size": 4096, "n_envs": 2048},
        **league(members, 0.015, 0.06, [86, 3, 4, 5, 2], [88, 2, 4, 4, 2], [84, 8, 4, 3, 1]),
    )
    members = {"planner": 66, "stubborn": 6, "gambler": 3, "spoiler": 4, "greedy": 3}
    members |= {"search:budget=20": 2, second: 8, third: 8}
    fourth = stage(
        "cell",
        3,
        steps=36_000_000,
        reward={"progress": 0.3, "rank": 0.3},
        ppo={"ent_coef": 0.004, "learning_rate": 0.002},
        **league(members, 0.015, 0.06, [86, 3, 4, 5, 2], [82, 6, 7, 3, 2], [80, 7, 6, 5, 2]),
    )
    members = {"planner": 88, "stubborn": 3, "gambler": 1, "spoiler": 2, "greedy": 2, fourth: 4}
    fifth = stage(
        "cell",
        4,
        steps=12_000_000,
        reward={"progress": 0.2, "rank": 0.3},
        ppo={"ent_coef": 0.001, "learning_rate": 0.001},
        **league(members, 0.005, 0.02, [94, 1, 2, 2, 1], [93, 3, 2, 1, 1], [93, 2, 2, 2, 1]),
    )
    return {"cell-champion-careful": fourth, "cell-champion": fifth}


def train_pacs():
    return {
        "pacs-champion": stage(
            "pacs", 0, steps=40_000_000, obs="vector", control=pacs.ROLES, maze="generated"
        )
    }


if __name__ == "__main__":
    for name, path in (train_cell() | train_pacs()).items():
        shutil.copy(path, HERE / f"{name}.safetensors")
