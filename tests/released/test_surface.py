"""A program that was written against a release keeps working."""

from pathlib import Path

import gymnasium
import pytest
from leprechaun import cell, pacs
from released.surface import surface

BATCH = {"num_threads": 1, "autoreset_mode": "SameStep", "copy": False}
CELL = {
    "map": "pond",
    "marbles": 9,
    "leprechauns": 2,
    "max_turns": 9,
    "opponents": ["random"],
    "trade": "exact",
    "obs": "window",
    "reward": "rank",
    "illegal": "raise",
    "record": True,
    "render_mode": "ansi",
}
PACS = {
    "maze": "courtyard",
    "max_turns": 9,
    "ghosts": (1, 2),
    "max_ghosts": 2,
    "apple_rate": 1,
    "bonus_rate": 0.5,
    "ghost_rate": 0,
    "apple_points": 2,
    "bonus_points": 3,
    "kill_points": 4,
    "radius": 1,
    "obs": "window",
    "talk": True,
    "record": True,
    "render_mode": "ansi",
}
SIDES = {"control": "eater", "teammates": "random", "opponent": "random"}


def test_no_name_parameter_or_flag_goes_missing():
    released = (Path(__file__).parent / "surface.txt").read_text(encoding="utf-8").splitlines()
    assert len(released) > 500
    assert sorted(set(released) - surface()) == []


@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make("leprechaun/Cell-v0", **CELL),
        lambda: gymnasium.make_vec("leprechaun/Cell-v0", 2, **CELL, **BATCH),
        lambda: cell.parallel_vector_env(2, agents=2, **CELL, **BATCH),
        lambda: cell.parallel_env(agents=2, **CELL),
        lambda: cell.env(agents=2, **CELL),
        lambda: gymnasium.make("leprechaun/Pacs-v0", **PACS, **SIDES),
        lambda: gymnasium.make_vec("leprechaun/Pacs-v0", 2, **PACS, **SIDES, **BATCH),
        lambda: pacs.parallel_vector_env(2, **PACS, **BATCH),
        lambda: pacs.env(**PACS),
    ],
)
def test_every_form_takes_its_released_settings(make):
    env = make()
    env.reset(seed=0)
    env = env.unwrapped
    replay = env.replay(0) if hasattr(env, "num_envs") else env.replay()
    assert '"max_turns":9' in replay.to_json()
    assert "\x1b[" in "".join(env.render())
