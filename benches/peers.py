"""Times this project beside other environments, on one core, in one run: `make bench`.

Every case is stepped in short slices, round after round, so that a busy moment of the machine falls
on all alike. Choosing actions is never timed, resets always are, and only steps in which an agent
acts are counted.
"""

import argparse
import importlib.metadata
import json
import os
import platform
import time
from pathlib import Path
from statistics import median

os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # before any library sizes its thread pool

import gymnasium  # noqa: E402
import numpy as np  # noqa: E402
import puffer  # noqa: E402
from cases import GAMES, batch, fill, measure, single  # noqa: E402
from leprechaun import cell  # noqa: E402

PAIRS = [
    ("CELL solo, vector", "pgx"),
    ("CELL against 3 greedy, vector", "pgx"),
    ("CELL self-play of 4, vector", "pgx"),
    ("CELL self-play of 4, vector", "PufferLib Snake"),
    ("CELL against 3 greedy, board", "Jumanji Snake-v1"),
    ("CELL against 3 greedy, centered", "Jumanji Snake-v1"),
    ("CELL against 3 planner, entities", "Jumanji LevelBasedForaging-v0"),
    ("PACS against tactician, destinations", "Jumanji PacMan-v1"),
    ("PACS against greedy, window", "Jumanji PacMan-v1"),
    ("PACS against greedy, window", "PufferLib Pacman"),
    ("CELL, one environment", "Gymnasium CartPole-v1"),
]


def size(observation):
    import jax

    return sum(leaf.nbytes for leaf in jax.tree.leaves(observation)) // GAMES


def checked(timed, observe):
    """A peer whose steps change nothing would be timed for nothing."""
    import jax

    before = [np.array(leaf) for leaf in jax.tree.leaves(observe())]
    for _ in range(3):
        timed()
    if all(map(np.array_equal, before, jax.tree.leaves(observe()))):
        raise RuntimeError("a peer's observations do not change")
    return timed, size(observe())


def jitted(step, state, choose, observe):
    """A JAX environment: batched, compiled and warmed up, with autoreset."""
    import jax

    step, choose, key = jax.jit(jax.vmap(step)), jax.jit(jax.vmap(choose)), jax.random.PRNGKey(1)

    def timed():
        nonlocal state, key
        key, *keys = jax.random.split(key, 3)
        reset_keys = jax.random.split(keys[1], GAMES)
        actions = jax.block_until_ready(
            (choose(jax.random.split(keys[0], GAMES), state), reset_keys)
        )
        start = time.perf_counter()
        state = jax.block_until_ready(step(state, *actions))
        return GAMES, time.perf_counter() - start

    return checked(timed, lambda: observe(state))


def legal(key, mask):
    import jax

    return jax.random.categorical(key, jax.numpy.where(mask, 0.0, -1e9))


def pgx_game(name):
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make(name)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.PRNGKey(0), GAMES))
    return jitted(
        auto_reset(env.step, env.init),
        state,
        lambda key, s: legal(key, s.legal_action_mask),
        lambda s: s.observation,
    )


def jumanji_game(name):
    import jax
    import jumanji
    from jumanji.wrappers import AutoResetWrapper

    env = AutoResetWrapper(jumanji.make(name))
    state = jax.jit(jax.vmap(env.reset))(jax.random.split(jax.random.PRNGKey(0), GAMES))
    return jitted(
        lambda pair, action, _: env.step(pair[0], action),
        state,
        lambda key, pair: legal(key, pair[1].observation.action_mask),
        lambda pair: pair[1].observation,
    )


def envpool_game(name):
    import envpool

    envs, rng = (
        envpool.make_gymnasium(name, num_envs=GAMES, num_threads=1),
        np.random.default_rng(0),
    )

    observations, info = envs.reset()

    def timed():
        nonlocal observations, info
        shown = observations if isinstance(observations, dict) else {}
        # An illegal move ends some games, which would then be timed for their resets alone.
        mask = info.get("legal_action_mask", shown.get("action_mask", True))
        choices = rng.random((GAMES, envs.action_space.n))
        actions = (choices * mask).argmax(axis=1).astype(np.int32)
        start = time.perf_counter()
        observations, _, terminated, truncated, info = envs.step(actions)
        return GAMES - int((terminated | truncated).sum()), time.perf_counter() - start

    return checked(timed, lambda: observations)


def empty_call():
    board = cell.Map.load()

    def timed():
        start = time.perf_counter()
        for _ in range(1000):
            board.side  # noqa: B018
        return 1000, time.perf_counter() - start

    return timed, 0


def all_cases(pufferlib):
    cases = {f"pgx {name}": pgx_game(name) for name in ("connect_four", "minatar-breakout")}
    cases |= {
        f"Jumanji {name}": jumanji_game(name)
        for name in ("LevelBasedForaging-v0", "Snake-v1", "PacMan-v1")
    }
    ports = ("ConnectFour-v1", "Snake-v1", "PacMan-v1")
    cases |= {
        f"EnvPool {name}": envpool_game(name)
        for name in ("CartPole-v1", "MiniGrid-Empty-8x8-v0", *ports)
    }
    cases["PufferLib Snake"] = checked(*puffer.snake(pufferlib))
    cases["PufferLib Pacman"] = checked(*puffer.pacman(pufferlib))
    cases["Gymnasium CartPole-v1"] = single(gymnasium.make("CartPole-v1"))
    cases["Minigrid Empty-8x8"] = single(gymnasium.make("minigrid:MiniGrid-Empty-8x8-v0"))
    batches = {
        "CELL solo, vector": {"obs": "vector", "opponents": []},
        "CELL against 3 greedy, vector": {"obs": "vector"},
        "CELL self-play of 4, vector": {"obs": "vector", "agents": 4},
        "CELL against 3 greedy, board": {"obs": "board"},
        "CELL against 3 greedy, centered": {"obs": "centered"},
        "CELL against 3 planner, entities": {
            "obs": "entities",
            "map": "generated",
            "opponents": ["planner"] * 3,
            "warm_up": 50,
        },
        "PACS against greedy, window": {"game": "Pacs", "obs": "window"},
        "PACS against tactician, destinations": {
            "game": "Pacs",
            "obs": "destinations",
            "maze": "generated",
            "opponent": "tactician",
            "warm_up": 50,
        },
    }
    for advice in (None, "greedy"):
        cases[f"CELL, one environment | {advice} | False"] = single(
            gymnasium.make("leprechaun/Cell-v0"), advice
        )
        for name, settings in batches.items():
            cases |= {
                f"{name} | {advice} | {copy}": batch(advice=advice, copy=copy, **settings)
                for copy in (False, True)
            }
    cases |= {f"fill as for {name}": fill(cases[f"{name} | None | False"][1]) for name in batches}
    cases["an empty native call"] = empty_call()
    return cases


def report(speeds, sizes):
    """The tables of the performance page."""
    middle = {name: median(values) for name, values in speeds.items()}
    middle["pgx"] = max(speed for name, speed in middle.items() if name.startswith("pgx"))

    def show(name):
        low, high = np.percentile(speeds[name], [25, 75]) / 1e6
        return f"{middle[name] / 1e6:.3g} ({low:.3g} to {high:.3g})"

    def slower(name, copy):
        return min(
            (key for key in speeds if key.startswith(f"{name} |") and key.endswith(str(copy))),
            key=middle.get,
            default=None,
        )

    print(
        "| ours | bytes | M steps/s | peer | times the peer "
        "| speed with `copy=True` | speed beside a plain fill |\n" + "|---" * 7 + "|"
    )
    bars = {}
    for name, peer in PAIRS:
        reusing, copying = slower(name, False), slower(name, True)
        bars[name] = speed = middle[reusing]
        shares = (
            [f"{middle[copying] / speed:.0%}", f"{speed / middle[f'fill as for {name}']:.0%}"]
            if copying
            else ["", ""]
        )
        print(
            "|",
            " | ".join(
                [
                    name,
                    str(sizes[reusing]),
                    show(reusing),
                    peer,
                    f"{speed / middle[peer]:.1f}",
                    *shares,
                ]
            ),
            "|",
        )
    print("\n| peer or limit | bytes | M steps/s |\n|---|---|---|")
    for name in (name for name in speeds if "|" not in name):
        print(f"| {name} | {sizes[name]} | {show(name)} |")
    return bars | {
        name: middle[name] for name in speeds if "|" not in name and name[:2] not in ("fi", "an")
    }


def chart(bars, path):
    from matplotlib.figure import Figure

    names = sorted(bars, key=bars.get)
    figure = Figure(figsize=(8, 6), layout="constrained")
    axes = figure.subplots()
    colors = ["#0b6b3a" if name[:4] in ("CELL", "PACS") else "#9aa3b5" for name in names]
    axes.bar_label(
        axes.barh(names, [bars[name] / 1e6 for name in names], color=colors), fmt="%.3g", padding=3
    )
    axes.set(xlabel="million steps a second, on one core")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pufferlib", type=Path, help="the folder of PufferLib's source")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--chart", type=Path, help="a picture to write")
    arguments = parser.parse_args()
    cases = all_cases(arguments.pufferlib)
    bars = report(
        measure(cases, arguments.rounds), {name: bytes_ for name, (_, bytes_) in cases.items()}
    )
    versions = {
        name: importlib.metadata.version(name)
        for name in ("pgx", "jumanji", "jax", "envpool", "gymnasium", "minigrid")
    }
    print(f"\n{platform.platform()}, {json.dumps(versions)}")
    if arguments.chart:
        chart(bars, arguments.chart)
