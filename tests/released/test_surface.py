"""A program that was written against a release keeps working."""

from pathlib import Path

import gymnasium
import pettingzoo
import pytest
from leprechaun import OneOf, arena, cell, learn, pacs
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
    ("make", "base"),
    [
        (lambda: gymnasium.make("leprechaun/Cell-v0").unwrapped, gymnasium.Env),
        (lambda: gymnasium.make("leprechaun/Pacs-v0").unwrapped, gymnasium.Env),
        (lambda: gymnasium.make_vec("leprechaun/Cell-v0"), gymnasium.vector.VectorEnv),
        (lambda: gymnasium.make_vec("leprechaun/Pacs-v0"), gymnasium.vector.VectorEnv),
        (cell.parallel_vector_env, gymnasium.vector.VectorEnv),
        (pacs.parallel_vector_env, gymnasium.vector.VectorEnv),
        (lambda: cell.parallel_vector_env().flat(), gymnasium.vector.VectorEnv),
        (cell.parallel_env, pettingzoo.ParallelEnv),
        (cell.env, pettingzoo.utils.conversions.parallel_to_aec_wrapper),
        (pacs.env, pettingzoo.AECEnv),
        (
            lambda: cell.env(trade="reserves").action_space("player_0"),
            gymnasium.spaces.MultiDiscrete,
        ),
        (lambda: OneOf([1]), dict),
        (lambda: arena.Estimate(0, 0, 0), tuple),
    ],
)
def test_a_class_keeps_its_released_base(make, base):
    assert isinstance(make(), base)


@pytest.mark.extras
def test_a_learners_class_keeps_its_released_base():
    import torch
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.vec_env import VecEnv

    networks = learn.networks
    assert isinstance(learn.sb3_vec_env("leprechaun/Cell-v0", 1), VecEnv)
    assert issubclass(networks.ActorCritic, MaskableActorCriticPolicy)
    assert all(issubclass(kind, torch.nn.Module) for kind in (networks.Network, networks.HexConv2d))
    for name in ("Vector", "Board", "Entities", "Maze"):
        assert issubclass(getattr(networks, f"{name}Network"), networks.Network)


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
