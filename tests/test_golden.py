"""Seeded games, pinned: any change to the rules, chance, strategies or observations shows as a diff."""

import hashlib
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from helpers import legal_actions
from leprechaun import cell, pacs
from modes import GYM


@pytest.fixture
def golden(request):
    def compare(name, lines):
        path, text = Path(__file__).parent / "golden" / name, "\n".join(lines) + "\n"
        if request.config.getoption("--refresh-golden"):
            path.write_text(text)
        assert text == path.read_text()

    return compare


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
    for case in GYM:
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
