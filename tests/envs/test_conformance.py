"""We behave as Gymnasium's own classes do."""

import signal
import sys
import threading

import gymnasium
import numpy as np
import pytest
from helpers import assert_same
from modes import CELL, IDS

each_id = pytest.mark.parametrize("env_id", IDS)


def beside_sync(env_id, mode="NextStep", **settings):
    mode = gymnasium.vector.AutoresetMode(mode)
    return [
        gymnasium.make_vec(env_id, 3, autoreset_mode=mode, **settings),
        gymnasium.make_vec(env_id, 3, "sync", {"autoreset_mode": mode}, **settings),
    ]


@each_id
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_max_episode_steps_truncates(env_id, mode):
    both, cuts = beside_sync(env_id, mode, max_episode_steps=4, info="full"), 0
    assert_same(*(envs.reset(seed=0) for envs in both))
    for _ in range(12):
        actions = both[0].advice("greedy")
        ours, theirs = (envs.step(actions) for envs in both)
        assert_same(ours, theirs)
        cuts += ours[3].sum()
    assert cuts >= 6


@each_id
def test_calls_and_attributes_answer_for_each_game(env_id):
    both = beside_sync(env_id, render_mode="ansi")
    for envs in both:
        envs.reset(seed=7)
        envs.reset(seed=[None, 1, 2], options={"reset_mask": np.array([True, True, False])})
        envs.set_attr("note", ["a", "b", "c"])
    for name in (
        "action_masks",
        "render",
        "render_mode",
        "action_space",
        "feature_names",
        "np_random_seed",
        "state",
        "arrays",
        "drawn",
        "note",
    ):
        assert_same(*(envs.get_attr(name) for envs in both))
    assert_same(*(envs.call("advice", "greedy") for envs in both))
    assert both[0].np_random_seed == both[1].np_random_seed == (7, 1, 9)
    assert both[0].metadata == both[1].metadata
    with pytest.raises(AttributeError, match="configure"):
        both[0].set_attr("max_turns", 3)


@each_id
@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_np_random_seed_deals_the_game_again(env_id, make):
    env = make(env_id)
    first = env.reset()
    assert_same(env.reset(seed=env.np_random_seed), first)


def test_no_two_games_share_an_agent_with_a_memory():
    class Counting:
        moves = 0

        def move(self, view):
            self.moves += 1
            legal = np.flatnonzero(view.legal_moves())
            return legal[self.moves % len(legal)]

    both = beside_sync(CELL, opponents=[Counting()] * 2, illegal="random")
    assert_same(*(envs.reset(seed=0) for envs in both))
    for _ in range(5):
        assert_same(*(envs.step([0] * 3) for envs in both))
    env = gymnasium.make(CELL, opponents=[mine := Counting()])
    env.reset(seed=0)
    env.step(0)
    assert mine.moves == 1


@pytest.mark.parametrize(
    ("env_id", "settings"),
    [(CELL, {"trade": "portfolio"}), (CELL, {"trade": "reserves"}), (IDS[1], {"talk": True})],
)
def test_an_action_is_sampled_with_the_observations_mask(env_id, settings):
    env = gymnasium.make(env_id, **settings)
    mask = env.reset(seed=0)[0]["action_mask"]
    starts = np.cumsum(env.action_space.nvec) - env.action_space.nvec
    assert all(mask[starts + env.action_space.sample(mask)].all() for _ in range(30))


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(
    "call",
    [
        lambda envs: envs.step([0] * 3000),
        lambda envs: envs.advice("search:budget=60000", partial=True),
    ],
)
def test_a_long_call_hears_a_signal_and_moves_no_game(call):
    def stop(*_):
        raise TimeoutError

    envs = gymnasium.make_vec(
        CELL, 3000, obs="vector", opponents=["search:budget=60000"] * 3, num_threads=2
    )
    envs.reset(seed=0)
    before, handler = envs.arrays(), signal.signal(signal.SIGUSR1, stop)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGUSR1]).start()
    with pytest.raises(TimeoutError):
        call(envs)
    signal.signal(signal.SIGUSR1, handler)
    assert_same(envs.arrays(), before)
