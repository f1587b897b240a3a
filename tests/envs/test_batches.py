"""What every game's batch must do, with the faults that other environments have shipped."""

import copy
import multiprocessing
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from helpers import assert_same, legal_actions
from leprechaun import cell, pacs
from modes import GYM, IDS

each_id = pytest.mark.parametrize("env_id", IDS)


def roll(env, steps, seed=0):
    """Steps a batch or a single environment with random legal actions."""
    rng, history = np.random.default_rng(seed), []
    space = getattr(env, "single_action_space", None) or env.action_space
    for _ in range(steps):
        history.append(env.step(legal_actions(space, env.unwrapped.action_masks(), rng)))
        if history[-1][2] is True:
            history.append(env.reset())
    return history


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("env_id", "settings"), GYM)
def test_the_batch_equals_sync_vector_env(env_id, settings, mode, threads):
    ours = gymnasium.make_vec(env_id, 5, autoreset_mode=mode, num_threads=threads, **settings)
    theirs = gymnasium.make_vec(env_id, 5, "sync", {"autoreset_mode": mode}, **settings)
    assert ours.metadata["autoreset_mode"] is mode
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert_same(ours.reset(seed=3), theirs.reset(seed=3))
    rng, ends = np.random.default_rng(0), 0
    for _ in range(70):
        actions = legal_actions(ours.single_action_space, ours.action_masks(), rng)
        step = ours.step(actions)
        assert_same(step, theirs.step(actions))
        assert step[0] in ours.observation_space
        assert step[0]["action_mask"].any(axis=-1).all()
        ends += step[2].sum()
        if mode is AutoresetMode.DISABLED and step[2].any():
            assert_same(*(envs.reset(options={"reset_mask": step[2]}) for envs in (ours, theirs)))
    assert ends >= 5
    assert_same(*(envs.reset(seed=[1, None, 2**70, None, 1]) for envs in (ours, theirs)))


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(("env_id", "settings"), GYM)
def test_a_copy_goes_on_as_the_original(env_id, settings, batched):
    env = (
        gymnasium.make_vec(env_id, 9, num_threads=2, **settings)
        if batched
        else gymnasium.make(env_id, **settings)
    )
    env = copy.deepcopy(env)
    env.reset(seed=0)
    roll(env, 13)
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    history = roll(env, 50)
    for twin in twins:
        assert_same(roll(twin, 50), history)


@each_id
def test_a_seeded_reset_forgets_everything(env_id):
    envs = gymnasium.make_vec(env_id, 16)
    first = envs.reset(seed=4), roll(envs, 40)
    assert_same((envs.reset(seed=4), roll(envs, 40)), first)


@each_id
def test_unseeded_environments_differ(env_id):
    original = gymnasium.make_vec(env_id, 16)
    seen = []
    for envs in (copy.deepcopy(original), original):
        envs.reset()
        seen.append(roll(envs, 10)[-1][0]["observation"])
    assert not np.array_equal(*seen)


@each_id
def test_arrays_are_the_callers_to_keep(env_id):
    envs = gymnasium.make_vec(env_id, 600)
    envs.reset(seed=0)
    kept = roll(envs, 1)[0]
    row = roll(envs, 1)[0][0]["observation"][3]
    expected = copy.deepcopy((kept, row))
    for seed in range(8):
        for array in roll(envs, 1, seed)[0][0].values():
            assert array.flags.c_contiguous
            array[:] = 0
    assert envs.action_masks().any(axis=-1).all()
    assert_same((kept, row), expected)


@each_id
def test_copy_false_reuses_the_buffers(env_id):
    reusing, copying = (gymnasium.make_vec(env_id, 3, copy=flag) for flag in (False, True))
    first, _ = reusing.reset(seed=0)
    copying.reset(seed=0)
    last = roll(reusing, 30)[-1]
    assert np.shares_memory(first["observation"], last[0]["observation"])
    assert_same(last, roll(copying, 30)[-1])


@each_id
@pytest.mark.parametrize(
    "actions",
    [
        [0, 0, 99],
        [0, 0, -1],
        [0, 0],
        [[0], [0], [0]],
        [0.0] * 3,
        [True] * 3,
        None,
        "012",
        [0, 0, 2**80],
        np.full(3, 2**63, np.uint64),
    ],
)
def test_bad_actions_change_nothing(env_id, actions):
    envs = gymnasium.make_vec(env_id, 3)
    envs.reset(seed=0)
    before = pickle.dumps(envs)
    with pytest.raises((ValueError, TypeError), match="action"):
        envs.step(actions)
    assert pickle.dumps(envs) == before


@each_id
@pytest.mark.parametrize("action", [99, -1, 1.0, True, None, [1], np.array([1]), 2**80])
def test_bad_single_actions(env_id, action):
    env = gymnasium.make(env_id)
    env.reset(seed=0)
    with pytest.raises((ValueError, TypeError), match="action"):
        env.step(action)


@each_id
def test_any_integers_are_actions(env_id):
    envs = gymnasium.make_vec(env_id, 3)
    steps = []
    for actions in (
        [1, 2, 3],
        np.uint8([1, 2, 3]),
        np.arange(1, 4, dtype=">i8"),
        np.repeat([1, 2, 3], 2)[::2],
    ):
        envs.reset(seed=0)
        steps.append(envs.step(actions))
        assert_same(steps[-1], steps[0])


@each_id
def test_stepping_out_of_order(env_id):
    envs = gymnasium.make_vec(env_id, 2, max_turns=1, autoreset_mode=AutoresetMode.DISABLED)
    with pytest.raises(ResetNeeded, match="no game yet"):
        envs.step([0, 0])
    envs.reset(seed=0)
    with pytest.raises(ResetNeeded, match="is over"):
        roll(envs, 50)


@each_id
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"num_envs": 0}, "num_envs"),
        ({"num_envs": 10**12}, "cannot be allocated"),
        ({"num_threads": 0}, "num_threads"),
        ({"obs": "pixels"}, "board, window, vector"),
    ],
)
def test_bad_settings(env_id, settings, message):
    with pytest.raises(ValueError, match=message):
        gymnasium.make_vec(env_id, **settings)


@each_id
def test_what_another_thread_writes_to_reused_arrays_reaches_no_game_and_no_info(env_id):
    reused, fresh = (
        gymnasium.make_vec(env_id, 2048, obs="vector", max_turns=2, copy=copy, num_threads=1)
        for copy in (False, True)
    )
    reused.reset(seed=0)
    fresh.reset(seed=0)
    actions, is_done = fresh.advice("greedy"), threading.Event()
    fresh.step(actions)
    observations, *arrays, _ = reused.step(actions)

    def scribble():
        while not is_done.wait(1e-5):
            for array in (*arrays, *observations.values()):
                array.view(np.uint8).fill(0xFE)

    with ThreadPoolExecutor() as pool:
        pool.submit(scribble)
        try:
            for _ in range(60):
                actions = fresh.advice("greedy")
                # The sixth holds the results, which only a step in which a game ends has.
                ours, theirs = (each._engine.batch.step(actions)[5] for each in (reused, fresh))
                assert_same(ours, theirs)
        finally:
            is_done.set()
    assert_same(reused.arrays(), fresh.arrays())


@each_id
def test_the_gil_is_released(env_id):
    envs = gymnasium.make_vec(env_id, 20_000, num_threads=1, obs="vector")
    envs.reset(seed=0)
    actions, stepping, witnessed = np.zeros(20_000, np.int64), threading.Event(), []
    step = envs._engine.batch.step
    witness = threading.Thread(target=lambda: witnessed.append(stepping.wait()))
    interval = sys.getswitchinterval()
    # With no switches forced, the witness runs only if the step lets go.
    sys.setswitchinterval(1000)
    try:
        witness.start()
        stepping.set()
        assert any(step(actions) and witnessed for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        witness.join()


@each_id
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_forked_child_makes_its_own_threads(env_id):
    envs = gymnasium.make_vec(env_id, 64, num_threads=2)
    envs.reset(seed=0)
    context = multiprocessing.get_context("fork")
    queue = context.Queue()
    child = context.Process(target=lambda: queue.put(roll(envs, 5)), daemon=True)
    child.start()
    assert_same(queue.get(timeout=60), roll(envs, 5))
    child.join()
    workers = gymnasium.make_vec(env_id, 2, "async", {"context": "fork"})
    assert_same(workers.reset(seed=0), gymnasium.make_vec(env_id, 2).reset(seed=0))
    workers.close()


@pytest.mark.parametrize("obs", ["board", "window"])
@pytest.mark.parametrize("env_id", IDS)
def test_the_planes_of_a_large_batch_equal_those_of_a_small_one(env_id, obs):
    """Only the large one has many blocks, and two threads' worth of them."""
    large, small = (
        gymnasium.make_vec(env_id, games, obs=obs, max_turns=3, num_threads=2)
        for games in (2503, 37)
    )
    large.reset(seed=0)
    small.reset(seed=2503 - 37)
    for _ in range(8):
        actions = large.advice("greedy")
        planes = large.step(actions)[0]["observation"]
        assert np.array_equal(planes[-37:], small.step(actions[-37:])[0]["observation"])
        module = cell if "Cell" in env_id else pacs
        games = [large.game(index) for index in range(0, 2503, 11)]
        views = [
            (index, game.view(0 if module is cell else game.to_act or "white_eater"))
            for index, game in enumerate(games)
            if module is cell or game.to_act
        ]
        assert np.array_equal(
            planes[::11][[index for index, _ in views]],
            module.observe([view for _, view in views], obs=obs)["observation"],
        )


def test_seats_that_decide_together_play_as_they_do_alone(tmp_path):
    shipped = Path(__file__).parents[2] / "agents" / "cell.safetensors"
    other = bytearray(shipped.read_bytes())
    other[-1] ^= 0x80
    (tmp_path / "other.safetensors").write_bytes(other)
    opponents = ["learned", tmp_path / "other.safetensors", "greedy", "learned:sample=false"] * 3
    envs = gymnasium.make_vec(
        "leprechaun/Cell-v0", 20, opponents=opponents, obs="vector", marbles=100
    )
    envs.reset(seed=0)
    for _ in range(10):
        envs.step(envs.action_masks().argmax(axis=1))
    for seed in range(20):
        game = cell.Game("meadow", 13, marbles=100, seed=seed)
        game.play_out([lambda view: view.legal_moves().argmax(), *opponents], seed=seed, turns=10)
        assert game.key() == envs.game(seed).key()


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_a_long_step_can_be_interrupted_and_then_moves_no_game():
    def stop(*_):
        raise TimeoutError

    envs = gymnasium.make_vec("leprechaun/Cell-v0", 2000, opponents=["search"] * 3, num_threads=1)
    observations, _ = envs.reset(seed=0)
    before, handler = envs.state(), signal.signal(signal.SIGVTALRM, stop)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(TimeoutError):
            envs.step(observations["action_mask"].argmax(axis=1))
    finally:
        signal.signal(signal.SIGVTALRM, handler)
    assert np.array_equal(envs.state(), before)
