"""A program that was written against a release keeps working."""

import itertools
import re
from pathlib import Path

import gymnasium
import pettingzoo
import pytest
from leprechaun import cell, pacs
from released.surface import MODULES, MODULES_OF_EXTRAS, surface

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


def broken(released, now):
    """Whether a call that fitted the released parameters could fail, or mean something else."""
    now = [name if (name := each.partition("=")[0]) in released else each for each in now]
    by_position = list(itertools.takewhile("*".__ne__, released))
    return now[: len(by_position)] != by_position or not set(released) - {"*"} <= set(now)


def test_a_moved_or_lost_parameter_is_a_break_and_a_new_one_is_not():
    assert broken(["a", "b=1"], ["b=1", "a"])
    assert broken(["a", "*", "b=1"], ["a", "*", "b=2"])
    assert broken(["a=1"], ["a"])
    assert not broken(["a"], ["a=1"])
    assert not broken(["a", "*", "b=1"], ["a", "c=0", "*", "d=0", "b=1"])


@pytest.mark.parametrize("with_extras", [False, pytest.param(True, marks=pytest.mark.extras)])
def test_no_name_parameter_or_flag_of_the_manual_goes_missing(with_extras):
    text = (Path(__file__).parent / "surface.txt").read_text(encoding="utf-8")
    left_out = () if with_extras else tuple(f"leprechaun{name}." for name in MODULES_OF_EXTRAS)
    lines = [line.split("; ") for line in text.splitlines() if not line.startswith(left_out)]
    now = surface(MODULES + MODULES_OF_EXTRAS * with_extras, set(re.findall(r"\w+", text)))
    assert len(lines) > 300
    assert [name for name, *parts in lines if name not in now or broken(parts, now[name])] == []


@pytest.mark.parametrize(
    ("make", "base"),
    [
        (lambda: gymnasium.make("leprechaun/Cell-v0").unwrapped, gymnasium.Env),
        (lambda: gymnasium.make_vec("leprechaun/Pacs-v0"), gymnasium.vector.VectorEnv),
        (cell.parallel_vector_env, gymnasium.vector.VectorEnv),
        (lambda: pacs.parallel_vector_env().flat(), gymnasium.vector.VectorEnv),
        (cell.parallel_env, pettingzoo.ParallelEnv),
        (cell.env, pettingzoo.AECEnv),
        (pacs.env, pettingzoo.AECEnv),
    ],
)
def test_an_environment_has_the_base_that_the_manual_names(make, base):
    assert isinstance(make(), base)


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
