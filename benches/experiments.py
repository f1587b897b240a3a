"""What an experiment's own opponents, settings and rewards cost, on one core: `make experiments`."""

import time
from statistics import median

import gymnasium
import numpy as np
from cases import GAMES, WARM_UP, batch, measure
from leprechaun import OneOf, cell
from scaling import alone, resident

OPTIONS = {"num_threads": 1, "copy": False, "obs": "vector"}


def first_legal(observations):
    return observations["action_mask"].argmax(axis=-1)


def perceptron(width):
    rng = np.random.default_rng(0)
    hidden, output = (
        rng.standard_normal(shape, np.float32) for shape in [(100, width), (width, 6)]
    )

    def choose(observations):
        features = observations["observation"]
        logits = np.maximum(features.reshape(-1, 100) @ hidden, 0) @ output
        masked = np.where(observations["action_mask"].reshape(-1, 6), logits, -np.inf)
        return masked.argmax(axis=1).reshape(features.shape[:-1])

    return choose


def driven(function, as_opponents):
    """Four seats that one function plays, whose time counts too. A step is that of a game."""
    if as_opponents:
        opponents = [cell.Policy(function, obs="vector")] * 3
        envs = gymnasium.make_vec("leprechaun/Cell-v0", GAMES, opponents=opponents, **OPTIONS)
    else:
        envs = cell.parallel_vector_env(GAMES, agents=4, **OPTIONS)
    observations, _ = envs.reset(seed=0)

    def timed():
        nonlocal observations
        start = time.perf_counter()
        observations = envs.step(function(observations))[0]
        return GAMES, time.perf_counter() - start

    for _ in range(WARM_UP["Cell"]):
        timed()
    return timed, 0


def looking(game, method):
    """The time of `state()` or `arrays()` alone, between the steps of the default batch."""
    envs = gymnasium.make_vec(f"leprechaun/{game}-v0", GAMES, num_threads=1, copy=False)
    envs.reset(seed=0)

    def timed():
        envs.step(envs.advice("greedy"))
        start = time.perf_counter()
        getattr(envs, method)()
        return GAMES, time.perf_counter() - start

    return timed, 0


def memory_with(megabytes):
    before, weights = resident(), np.ones(megabytes * 10**6, np.uint8)
    case = driven(lambda observations: first_legal(observations) + weights[:0].sum(dtype=int), True)
    return case and resident() - before


def comparisons():
    for name, function in [("first legal move", first_legal), ("perceptron", perceptron(64))]:
        yield (
            f"three `Policy` opponents, {name}",
            "self-play by the same function",
            driven(function, True),
            driven(function, False),
        )
    plain, seats = batch(obs="vector"), [OneOf(["greedy", cell.bot("greedy", seed=1)])] * 3
    varying = batch(obs="vector", marbles=OneOf(range(10, 31)), opponents=seats)
    yield "`OneOf` over marbles and opponents", "the plain batch", varying, plain
    events = batch(obs="vector", info="full", reward={"progress": 1, "collisions": -0.1})
    yield '`info="full"` and weighted rewards', "the plain batch", events, plain
    yield "`out=`", "`copy=False`", batch(obs="vector", out=True, copy=True), plain
    for name in ("meadow", "generated"):
        centered, board = (batch(obs=obs, map=name) for obs in ("centered", "board"))
        yield f'`obs="centered"` on `{name}`', '`obs="board"`', centered, board
    yield (
        '`out=`, `obs="centered"`',
        "`copy=False`",
        batch(obs="centered", map="generated", out=True, copy=True),
        centered,
    )
    for game in ("Cell", "Pacs"):
        step = batch(game, warm_up=50)
        for method in ("state", "arrays"):
            yield (
                f"`{method}()` of {game.upper()}",
                "a step of its default batch",
                looking(game, method),
                step,
            )


if __name__ == "__main__":
    print("| case | compared with | speed |\n|---|---|---|")
    for name, other, case, base in comparisons():
        speeds = measure({"case": case, "base": base}, 11)
        ratio = median(a / b for a, b in zip(speeds["case"], speeds["base"], strict=True))
        print(f"| {name} | {other} | {ratio:.2f} |", flush=True)
    extra = alone(memory_with, 100) - alone(memory_with, 0)
    print(f"\nA policy with 100 MB of weights, in three seats of every game, adds {extra:.0f} MB.")
