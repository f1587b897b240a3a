"""Two rounds of PSRO in CELL: OpenSpiel's alpha-rank weighs a population by its payoff table, and a new
member is trained against that mixture. It needs `pip install open_spiel`.
"""

import argparse
from pathlib import Path

import numpy as np
from leprechaun import OneOf, arena, learn
from open_spiel.python.egt import alpharank

SEATS = 3

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--out", type=Path, default=Path("runs/psro"))
parser.add_argument("--steps", type=int, default=1_000_000, help="for each new member")
parser.add_argument("--seeds", type=int, default=200, help="for each profile")
arguments = parser.parse_args()


def shares(population):
    """How much of the time each member holds a seat, under alpha-rank's dynamics."""
    table = arena.payoffs(
        "cell", population, seats=SEATS, maps="generated", seeds=arguments.seeds
    ).table
    # It takes a table for each seat, and gives the mass of each profile.
    mass = alpharank.compute(list(np.moveaxis(table, -1, 0)), use_inf_alpha=True)[2]
    weights = mass.real.clip(0).reshape(len(population), -1).sum(axis=1)
    print(", ".join(f"{name} {share:.2f}" for name, share in zip(population, weights, strict=True)))
    return weights


population, start = ["greedy", "planner", "stubborn"], "champion"
for number in range(2):
    mixture, run = OneOf(population, shares(population)), str(arguments.out / f"member-{number}")
    learn.train(
        "cell",
        run,
        init=start,
        steps=arguments.steps,
        map="generated",
        opponents=[mixture] * (SEATS - 1),
        eval_games=arguments.seeds,
    )
    population, start = [*population, run], run

mixture = OneOf(population, shares(population))
print(arena.tournament("cell", {"mixture": mixture, "planner": "planner"}, seeds=arguments.seeds))
