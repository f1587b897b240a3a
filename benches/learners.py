"""What `leprechaun.jax` costs, and how fast the JAX example trains beside pgx: part of `make bench`."""

import os
import sys
import time
from pathlib import Path
from statistics import median

os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # before any library sizes its thread pool
sys.path.append(str(Path(__file__).parents[1] / "examples"))

import gymnasium  # noqa: E402
import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import leprechaun.jax  # noqa: E402
import pgx  # noqa: E402
from cases import measure  # noqa: E402
from pgx.experimental import auto_reset  # noqa: E402
from ppo_jax import GAMES, STEPS, train  # noqa: E402

CELL, SCANNED = "leprechaun/Cell-v1", 100


def in_a_loop(env_id, **settings):
    """The quickest form of the numpy batch. As in the scan, each action is the first legal one."""
    envs = gymnasium.make_vec(env_id, GAMES, num_threads=1, copy=False, **settings)
    seen, _ = envs.reset(seed=0)

    def timed():
        nonlocal seen
        start, steps = time.perf_counter(), 0
        for _ in range(SCANNED):
            seen, _, ended, _, _ = envs.step(seen["action_mask"].argmax(axis=1))
            steps += GAMES - ended.sum()  # the step after an end only deals
        return steps, time.perf_counter() - start

    return timed, 0


def in_a_scan(env_id, **settings):
    env = leprechaun.jax.make(env_id, GAMES, num_threads=1, **settings)

    def advance(carry, _):
        state, step = env.step(carry[0], carry[1].argmax(axis=1))
        return (state, step.observation["action_mask"]), None

    scan = jax.jit(lambda carry: jax.lax.scan(advance, carry, length=SCANNED)[0])
    state, step = env.reset(seed=0)
    carry = state, step.observation["action_mask"]

    def timed():
        nonlocal carry
        start = time.perf_counter()
        carry = jax.block_until_ready(scan(carry))
        return SCANNED * GAMES, time.perf_counter() - start

    return timed, 0


class Pgx:
    """One of pgx's games behind the two calls that the example makes."""

    def __init__(self, name):
        game = pgx.make(name)
        self._start, self._step = jax.vmap(game.init), jax.vmap(auto_reset(game.step, game.init))

    def reset(self, seed):
        key = jax.random.PRNGKey(seed)
        return self._shown(self._start(jax.random.split(key, GAMES)), key)

    def step(self, state, actions):
        games, (key, drawing) = state[0], jax.random.split(state[1])
        return self._shown(self._step(games, actions, jax.random.split(drawing, GAMES)), key)

    def _shown(self, games, key):
        seen = {"action_mask": games.legal_action_mask, "observation": games.observation}
        step = leprechaun.jax.TimeStep(
            seen, games.rewards[:, 0], games.terminated, jnp.zeros(GAMES, bool), {}
        )
        return (games, key), step


def training(env):
    updates = train(env, 10_000, seed=0)

    def timed():
        start = time.perf_counter()
        jax.block_until_ready(next(updates))
        return GAMES * STEPS, time.perf_counter() - start

    return timed, 0


if __name__ == "__main__":
    print("| batch | a plain loop, M steps/s | `lax.scan`, as a share of that |\n|---|---|---|")
    for env_id, settings in [(CELL, {}), (CELL, {"obs": "vector"}), ("leprechaun/Pacs-v1", {})]:
        cases = {make: make(env_id, **settings) for make in (in_a_loop, in_a_scan)}
        loop, scan = measure(cases, 11).values()
        share = median(ours / plain for ours, plain in zip(scan, loop, strict=True))
        print(f"| `{env_id}` {settings.get('obs', '')} | {median(loop) / 1e6:.3g} | {share:.2f} |")
    envs = {
        f"CELL, {obs}": leprechaun.jax.make(CELL, GAMES, obs=obs) for obs in ("vector", "centered")
    }
    envs |= {f"pgx {name}": Pgx(name) for name in ("connect_four", "minatar-breakout")}
    print("\n| `examples/ppo_jax.py` on | steps a second |\n|---|---|")
    for name, speeds in measure({name: training(env) for name, env in envs.items()}, 21).items():
        print(f"| {name} | {median(speeds):,.0f} |")
