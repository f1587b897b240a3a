"""`leprechaun.jax` gives the numpy batch's very arrays, by either route, and refuses what cannot work."""

import gc
import subprocess
import sys
import weakref

import gymnasium
import numpy as np
import pytest
from helpers import assert_same, legal_actions
from leprechaun import OneOf, cell, pacs

jax = pytest.importorskip("jax")
import leprechaun.jax  # noqa: E402

CELL, PACS = "leprechaun/Cell-v1", "leprechaun/Pacs-v1"
STEPS = 40
CASES = {
    "centered": (CELL, {"max_turns": 9}),
    "results": ("leprechaun/Cell-v0", {"obs": "vector", "max_turns": 9, "opponents": ["learned"]}),
    "reserves": (CELL, {"obs": "entities", "trade": "reserves", "max_episode_steps": 7}),
    "raw and exact": (CELL, {"obs": "raw", "trade": "exact", "opponents": [], "max_turns": 20}),
    "threads": (CELL, {"marbles": 3, "num_threads": 2, "opponents": [OneOf(["greedy", None])] * 2}),
    "self-play": (CELL, {"agents": 3, "marbles": 2, "max_turns": 12}),
    "destinations": (PACS, {"max_turns": 2, "opponent": "tactician+eater=learned"}),
    "talk": ("leprechaun/Pacs-v0", {"obs": "window", "talk": True, "max_turns": 1}),
    "two teams": (PACS, {"agents": 2, "max_turns": 1}),
}


@pytest.fixture(params=["default route", "callback"])
def route(request, monkeypatch):
    """A program on a GPU goes by a callback, which the CPU can take too."""
    if request.param == "callback":
        monkeypatch.setattr(leprechaun.jax, "_is_on_cpu", lambda: False)


def numpy_batch(env_id, games, agents=None, **settings):
    settings["autoreset_mode"] = "SameStep"
    if agents is None:
        return gymnasium.make_vec(env_id, games, **settings)
    settings = gymnasium.spec(env_id).kwargs | settings
    if env_id == CELL:
        return cell.parallel_vector_env(games, agents, **settings)
    del settings["team"]
    return pacs.parallel_vector_env(games, **settings)


def first_legal(step):
    return step.observation["action_mask"].argmax(axis=-1)


@pytest.mark.parametrize("case", CASES)
def test_a_scan_gives_the_arrays_of_the_numpy_batch(case, route):
    env_id, settings = CASES[case]
    env, envs = leprechaun.jax.make(env_id, 5, **settings), numpy_batch(env_id, 5, **settings)
    first, space = envs.reset(seed=2**40 + 3), envs.unwrapped._engine.actions.space()
    rng, actions, expected = np.random.default_rng(0), [], []
    for _ in range(STEPS):
        actions.append(legal_actions(space, envs.action_masks(), rng))
        expected.append(envs.step(actions[-1]))

    @jax.jit
    def play(actions):
        state, step = env.reset(seed=2**40 + 3)
        return step, jax.lax.scan(env.step, state, actions)[1]

    start, steps = jax.device_get(play(jax.tree.map(lambda *each: np.stack(each), *actions)))
    assert_same(start.observation, first[0])
    assert env.single_observation_space == envs.single_observation_space
    ends = 0
    for index, (observation, reward, terminated, truncated, info) in enumerate(expected):
        step = jax.tree.map(lambda column, index=index: column[index], steps)
        assert_same(step[:4], (observation, reward.astype(np.float32), terminated, truncated))
        over = info.get("_final_obs", np.zeros(5, bool))
        for key in (key for key in info if not key.startswith(("_", "final_"))):
            assert step.info[key].tolist() == info[key].tolist()
            if key in step.info["final_info"]:
                assert step.info["final_info"][key][~over].tolist() == info[key][~over].tolist()
        for game in np.flatnonzero(over):
            ends += 1
            last = {key: rows[game] for key, rows in step.info["final_obs"].items()}
            assert_same(last, info["final_obs"][game])
            for key, rows in step.info["final_info"].items():
                value = info["final_info"][key][game]
                value = env.status_names.index(value) if isinstance(value, str) else value
                assert np.array_equal(rows[game], value)
    assert ends >= 5


def test_a_seed_may_be_traced_or_a_key():
    env = leprechaun.jax.make(CELL, 2)
    assert_same(*jax.device_get([env.reset(seed=7)[1], jax.jit(env.reset)(7)[1]]))
    keys = [jax.random.key(1), jax.random.PRNGKey(1), jax.random.key(2)]
    one, same, other = (np.asarray(env.reset(key)[1].observation["observation"]) for key in keys)
    assert np.array_equal(one, same)
    assert not np.array_equal(one, other)


def test_an_old_or_a_foreign_state_is_refused_and_the_games_go_on(route):
    env, other = leprechaun.jax.make(CELL, 3), leprechaun.jax.make(CELL, 3)
    old, step = env.reset(seed=0)
    foreign, _ = other.reset(seed=0)
    state, step = env.step(old, first_legal(step))
    for given, actions, words in [
        (old, first_legal(step), "stale"),
        (foreign, first_legal(step), "not of this environment"),
        (state, np.array([0, 6, 0]), "game 1: the action must be from 0 to 5"),
    ]:
        with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match=words):
            jax.block_until_ready(env.step(given, actions))
    assert env.step(state, first_legal(step))[1].info["turn"].tolist() == [2] * 3


def test_two_equal_steps_of_one_program_are_not_taken_for_one(route):
    env = leprechaun.jax.make(CELL, 3)
    state, step = env.reset(seed=0)
    twice = jax.jit(lambda state: [env.step(state, first_legal(step))[1].reward for _ in range(2)])
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match="stale"):
        jax.block_until_ready(twice(state))
    jax.block_until_ready(env.reset(seed=0))


def test_vmap_is_refused_when_it_is_traced():
    env = leprechaun.jax.make(CELL, 3)
    state, _ = env.reset(seed=0)
    with pytest.raises(ValueError, match="cannot run under vmap"):
        jax.vmap(env.reset)(np.arange(2))
    with pytest.raises(ValueError, match="cannot run under vmap"):
        jax.vmap(lambda rollout: jax.lax.scan(env.step, state, rollout))(np.zeros((2, 4, 3), int))


@pytest.mark.parametrize(
    ("env_id", "settings", "words"),
    [
        (CELL, {"opponents": [lambda view: 0]}, "player in Python"),
        (CELL, {"opponents": [OneOf(["greedy", cell.Policy(print)])]}, "player in Python"),
        (PACS, {"opponent": pacs.Lineup("greedy", eater=lambda view: 4)}, "player in Python"),
        (PACS, {"agents": 3}, "agents=2"),
        (CELL, {"autoreset_mode": "NextStep"}, "not a setting under JAX"),
        (CELL, {"num_envs": 0}, "num_envs must be at least 1"),
        ("CartPole-v1", {}, "not an environment of leprechaun"),
    ],
)
def test_what_cannot_work_is_refused_at_once(env_id, settings, words):
    with pytest.raises(ValueError, match=words):
        leprechaun.jax.make(env_id, **settings)


def test_actions_of_a_wrong_shape_or_type_are_refused():
    env = leprechaun.jax.make(CELL, 3)
    state, _ = env.reset(seed=0)
    with pytest.raises(ValueError, match=r"the shape \(3,\)"):
        env.step(state, np.zeros(4, int))
    with pytest.raises(TypeError, match="whole numbers"):
        env.step(state, np.zeros(3))


def test_a_dropped_environment_finishes_its_calls_and_is_freed(route):
    env = leprechaun.jax.make(CELL, 64)
    state, _ = env.reset(seed=0)
    actions = np.zeros((200, 64), int)
    held = weakref.proxy(env)
    rollout = (
        jax.jit(lambda state: jax.lax.scan(held.step, state, actions)[0]).lower(state).compile()
    )
    state, is_alive = rollout(state), weakref.ref(env)
    del env
    gc.collect()
    assert is_alive() is None
    jax.block_until_ready(state)
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match="has been freed"):
        jax.block_until_ready(rollout(state))
    jax.block_until_ready(leprechaun.jax.make(CELL).reset(seed=0))


def test_a_script_may_end_in_the_middle_of_a_rollout():
    script = (
        "import jax, leprechaun.jax\n"
        f"env = leprechaun.jax.make({CELL!r}, 1024, num_threads=2)\n"
        "step = lambda state, actions: (env.step(state, actions)[0], None)\n"
        "jax.jit(lambda: jax.lax.scan(step, env.reset(0)[0], jax.numpy.zeros((300, 1024), int)))()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
