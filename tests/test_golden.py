"""Seeded games, pinned: any change to the rules, chance, strategies or observations shows as a diff."""

import hashlib
import os
import platform
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from helpers import assert_same, legal_actions
from leprechaun import OneOf, _native, cell, pacs
from modes import IDS, RELEASED_GYM


def test_cell_games(golden):
    lines = []
    for name in cell.STRATEGIES:
        for seed in range(4):
            result = cell.play("meadow", [name, "greedy", name], seed=seed)
            lines.append(
                f"{name} {seed}: {result.status} {result.exit_turn} {result.game.sacks.tolist()}"
            )
    golden("cell_games.txt", lines)


def test_pacs_games(golden):
    results = {
        (name, seed): pacs.play("orchard", name, "greedy", seed=seed)
        for name in pacs.STRATEGIES
        for seed in range(4)
    }
    golden(
        "pacs_games.txt",
        [f"{name} {seed}: {result.score}" for (name, seed), result in results.items()],
    )


def test_environments(golden):
    lines = []
    for case in RELEASED_GYM:
        env_id, settings = case.values
        envs = gymnasium.make_vec(env_id, 32, **settings)
        envs.reset(seed=0)
        digest, rng = hashlib.sha256(), np.random.Generator(np.random.PCG64(0))
        for _ in range(200):
            observations, rewards, ended, _, _ = envs.step(
                legal_actions(envs.single_action_space, envs.action_masks(), rng)
            )
            for array in (*observations.values(), rewards, ended):
                digest.update(array.tobytes())
        lines.append(f"{digest.hexdigest()[:16]} {case.id}")
    golden("environments.txt", lines)


def test_a_cell_game_turn_by_turn(golden):
    replay, lines = cell.play("pond", ["planner", "greedy", "random"], 6, 3, 25, seed=1).replay, []
    for game in replay.positions():
        lines.append(f"turn {game.turn}, {game.phase}: leprechauns {game.leprechauns.tolist()}")
        for seat, status in enumerate(game.status):
            rates = f" rates {game.offers[seat].round(4).tolist()}" if seat in game.offers else ""
            place, sack = game.positions[seat].tolist(), game.sacks[seat].tolist()
            lines.append(f"  {seat} {status} at {place} with {sack}{rates}")
    golden("cell_trace.txt", lines)


def test_a_pacs_game_move_by_move(golden):
    replay = pacs.play("courtyard", seed=2, max_turns=6, apple_rate=1, bonus_rate=1).replay
    lines = []
    for game in replay.positions():
        lines += ["  " + " ".join(map(str, event.values())) for event in game.events]
        place, said = game.players.get(game.to_act), game.messages.get(game.to_act)
        lines.append(f"turn {game.turn} {game.score}: {game.to_act} at {place} said {said!r}")
    golden("pacs_trace.txt", lines)


@pytest.mark.parametrize("game", ["cell", "pacs"])
def test_an_environment_step_by_step(game, golden):
    """Each step lists the named values that it changed."""
    settings = {"map": "pond", "marbles": 2} if game == "cell" else {"control": "eater"}
    vector, planes = (
        gymnasium.make(f"leprechaun/{game.title()}-v0", obs=obs, max_turns=8, **settings).unwrapped
        for obs in ("vector", "window")
    )
    seen, lines, before, ended = [env.reset(seed=1)[0] for env in (vector, planes)], [], {}, False
    while True:
        now = {"mask": "".join(map(str, seen[0]["action_mask"]))}
        now |= zip(vector.feature_names, map("{:.4g}".format, seen[0]["observation"]), strict=True)
        for name, plane in zip(planes.plane_names, seen[1]["observation"], strict=True):
            now[f"plane_{name}"] = np.packbits(plane > 0).tobytes().hex()
        lines += [f"  {name} {value}" for name, value in now.items() if before.get(name) != value]
        if ended:
            break
        action, before = int(vector.advice("greedy")), now
        (first, reward, ended, _, info), (second, *_) = vector.step(action), planes.step(action)
        seen = [first, second]
        lines.append(f"action {action}: reward {reward:.6g} {info}")
    golden(f"{game}_environment_trace.txt", lines)


def test_draws(golden):
    league = OneOf(["planner", "greedy", None], weights=[2, 1, 1])
    settings = {
        "map": OneOf(["pond", "hive"]),
        "marbles": OneOf(range(10, 41)),
        "opponents": [league] * 2,
    }
    envs = gymnasium.make_vec("leprechaun/Cell-v0", 12, **settings)
    envs.reset(seed=0)
    golden("draws.txt", [str(envs.drawn(game)) for game in range(12)])


@pytest.mark.parametrize("env_id", IDS)
def test_default_threading_equals_one_thread(env_id):
    both = [
        gymnasium.make_vec(env_id, 4096, obs="vector", max_turns=2, num_threads=threads)
        for threads in (None, 1)
    ]
    assert_same(*(envs.reset(seed=0) for envs in both))
    for _ in range(50):
        actions = both[1].advice("greedy")
        assert_same(*(envs.step(actions) for envs in both))


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="needs x86-64")
@pytest.mark.parametrize("limit", ["baseline", "avx2"])
def test_every_instruction_set_plays_the_same_games(limit):
    def run(*arguments):
        environment = os.environ | {"LEPRECHAUN_INSTRUCTIONS": limit}
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    used = run("-c", "import leprechaun; print(leprechaun._native.INSTRUCTIONS)").stdout.strip()
    assert used == (limit if _native.INSTRUCTIONS != "baseline" else "baseline")
    released = str(Path(__file__).parent / "released" / "test_games.py")
    done = run("-m", "pytest", __file__, released, "-k", "not instruction_set and not threading")
    assert done.returncode == 0, done.stdout
