"""The libraries' own checks. A warning fails them, unless it is listed here."""

import copy
import pickle
from importlib.metadata import version

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import assert_same
from leprechaun import cell
from modes import AEC, CELL_MODES, GYM
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test, state_test

# PettingZoo says these of every dict observation but its own, and of names like "white_eater".
dict_observations = pytest.mark.filterwarnings(
    "ignore:Observation is not a NumPy array",
    "ignore:We recommend agents to be named",
    "ignore:Observation space for each agent probably should be",
    "ignore:Action space for each agent probably should be",
)


@pytest.mark.parametrize(("env_id", "settings"), GYM)
def test_gymnasium(env_id, settings):
    check_env(gymnasium.make(env_id, **settings).unwrapped)


@dict_observations
@pytest.mark.parametrize(("make", "settings"), AEC)
def test_pettingzoo_aec(make, settings):
    api_test(make(**settings), num_cycles=60)
    seed_test(lambda: make(**settings), num_cycles=60)


@pytest.mark.parametrize("settings", CELL_MODES)
def test_pettingzoo_parallel(settings):
    if settings.get("trade", "auto") != "auto" and version("pettingzoo") < "1.27":
        pytest.skip("before 1.27, PettingZoo's test draws only Discrete actions from a mask")
    parallel_api_test(cell.parallel_env(3, **settings), num_cycles=60)
    parallel_seed_test(lambda: cell.parallel_env(3, **settings), num_cycles=60)
    state_test(cell.env(3, **settings), cell.parallel_env(3, **settings), num_cycles=20)


def play_on(env, steps):
    history = []
    for agent in env.agent_iter(steps):
        observation, reward, ended, _, _ = env.last()
        assert observation in env.observation_space(agent)
        env.step(None if ended else env.action_space(agent).sample(observation["action_mask"]))
        history.append((agent, observation, reward))
    return history


@pytest.mark.parametrize(("make", "settings"), AEC)
def test_a_copy_of_an_aec_game_goes_on_as_the_original(make, settings):
    env = make(**settings)
    env.reset(seed=0)
    for agent in env.agents:
        env.action_space(agent).seed(0)
    play_on(env, 7)
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    with pytest.raises((ValueError, TypeError)):
        env.step(99)
    history = play_on(env, 200)
    for twin in twins:
        assert_same(play_on(twin, 200), history)
