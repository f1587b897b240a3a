"""`leprechaun bench`."""

import json
import time
from collections.abc import Callable
from statistics import median
from typing import Annotated, Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from typer import Option

from leprechaun._games import games_with
from leprechaun.cli._output import print_table

REPEATS = 5
BASELINE = "CartPole-v1, one environment"
Timer = Callable[[float], float]


def bench(
    num_envs: Annotated[int, Option(help="Games in a batch.")] = 4096,
    threads: Annotated[int, Option(help="Threads of a batch.")] = 1,
    seconds: Annotated[float, Option(help="Time spent stepping each case.")] = 1.0,
    as_json: Annotated[bool, Option("--json", help="Print one JSON document instead.")] = False,
) -> None:
    """Print steps a second under random legal actions, beside Gymnasium's CartPole."""
    if not 0 < seconds <= 3600:
        raise ValueError(f"--seconds must be above 0 and at most 3600, not {seconds}")
    timers = {BASELINE: _single("CartPole-v1")}
    for game in games_with("commands"):
        commands = game.commands
        for name, settings in commands.SINGLE_BENCHMARKS.items():
            timers[name] = _single(game.spec, **settings)
        for name, settings in commands.BATCH_BENCHMARKS.items():
            timers[name] = _batch(game.spec, num_envs, num_threads=threads, **settings)
    # Interleaved, so that a busy moment of the machine does not fall on one case alone.
    rounds = [
        {name: timer(seconds / REPEATS) for name, timer in timers.items()} for _ in range(REPEATS)
    ]
    speeds = {name: median(measured[name] for measured in rounds) for name in timers}
    if as_json:
        print(
            json.dumps(
                {"version": 1, "num_envs": num_envs, "threads": threads, "steps_per_second": speeds}
            )
        )
    else:
        rows = [
            (name, f"{speed:,.0f}", f"{speed / speeds[BASELINE]:.1f}")
            for name, speed in speeds.items()
        ]
        print_table(["environment", "steps a second", "x CartPole"], rows)


def _single(env_id: str | EnvSpec, **settings: Any) -> Timer:
    env = gymnasium.make(env_id, **settings)
    env.reset(seed=0)

    def timer(seconds: float) -> float:
        observation, _ = env.reset()
        steps, spent = 0, 0.0
        while spent < seconds:
            mask = observation["action_mask"] if isinstance(observation, dict) else None
            action = int(env.action_space.sample(mask))
            start = time.perf_counter()
            observation, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                observation, _ = env.reset()
            spent += time.perf_counter() - start
            steps += 1
        return steps / spent

    return timer


def _batch(env_id: str | EnvSpec, num_envs: int, **settings: Any) -> Timer:
    envs: Any = gymnasium.make_vec(env_id, num_envs, **settings)
    envs.reset(seed=0)
    rng = np.random.default_rng(0)

    def timer(seconds: float) -> float:
        steps, spent = 0, 0.0
        while spent < seconds:
            masks = envs.action_masks()
            actions = (masks * (1 + rng.random(masks.shape, np.float32))).argmax(axis=-1)
            start = time.perf_counter()
            terminated = envs.step(actions)[2]
            spent += time.perf_counter() - start
            # A game that ends spends its next step on a reset, in which nobody acts.
            steps += num_envs - int(terminated.sum())
        return steps / spent

    return timer
