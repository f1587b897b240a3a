"""Stable-Baselines3's `VecEnv`, beside its own."""

import gymnasium
import numpy as np
import pytest
from helpers import assert_same
from leprechaun import cell, learn
from modes import CELL, IDS

pytestmark = pytest.mark.extras


def beside_dummy(env_id, **settings):
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import DummyVecEnv

    both = [
        learn.sb3_vec_env(env_id, 3, **settings),
        DummyVecEnv([lambda: Monitor(gymnasium.make(env_id, **settings))] * 3),
    ]
    for envs in both:
        envs.seed(5)
    assert_same(*(dict(envs.reset()) for envs in both))
    return both


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("settings", [{"max_turns": 3}, {"max_episode_steps": 9, "info": "full"}])
def test_steps_equal_a_dummy_ones(env_id, settings):
    from sb3_contrib.common.maskable.utils import get_action_masks

    both, episodes = beside_dummy(env_id, **settings), 0
    for _ in range(80):
        assert_same(*map(get_action_masks, both))
        actions = get_action_masks(both[0]).argmax(axis=1)
        ours, theirs = (envs.step(actions) for envs in both)
        for game in np.flatnonzero(ours[2]):
            episode, expected = (step[3][game].pop("episode") for step in (ours, theirs))
            assert (episode["r"], episode["l"]) == pytest.approx(
                (expected["r"], expected["l"]), abs=1e-5
            )
            episodes += 1
        assert_same((ours, both[0].reset_infos), (theirs, both[1].reset_infos))
    assert episodes >= 3


def test_answers_are_for_each_game():
    both = beside_dummy(CELL, render_mode="rgb_array", trade="portfolio")
    for envs in both:
        envs.set_options([{"games": [cell.Game(seed=seed)]} for seed in range(3)])
        envs.reset()
        assert envs.has_attr("action_masks") > envs.has_attr("nothing")
    for name in (
        "action_space",
        "observation_space",
        "render_mode",
        "np_random_seed",
        "plane_names",
    ):
        assert_same(*(envs.get_attr(name, [2, 0]) for envs in both))
    assert_same(*(envs.env_method("advice", "greedy", True, indices=1) for envs in both))
    assert_same(*(envs.render() for envs in both))
    assert both[0].metadata == both[1].metadata
    with pytest.raises(ValueError, match="copy=False"):
        learn.sb3_vec_env(CELL, 2, copy=False)


def test_the_window_is_drawn(monkeypatch):
    import pygame

    envs = learn.sb3_vec_env(CELL, 2, render_mode="human")
    envs.reset()
    assert envs.render() is None
    assert pygame.display.get_surface().get_size() == (880, 560)
    envs.close()
