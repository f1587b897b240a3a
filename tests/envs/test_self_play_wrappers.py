"""Gymnasium's wrappers take the self-play batch, or else its flat form."""

import numpy as np
import pytest
from gymnasium.vector import VectorWrapper
from gymnasium.wrappers import vector
from helpers import assert_same
from leprechaun import cell, pacs

each_game = pytest.mark.parametrize("module", [cell, pacs])


@each_game
@pytest.mark.parametrize(
    ("wrap", "reward"),
    [
        (VectorWrapper, lambda paid: paid),
        (lambda envs: vector.TransformReward(envs, np.negative), np.negative),
        (lambda envs: vector.ClipReward(envs, 0, 0.01), lambda paid: paid.clip(0, 0.01)),
        (lambda envs: vector.TransformAction(envs, np.copy), lambda paid: paid),
        (lambda envs: vector.TransformObservation(envs, dict), lambda paid: paid),
        (lambda envs: vector.FilterObservation(envs, ["observation"]), lambda paid: paid),
        (vector.FlattenObservation, lambda paid: paid),
    ],
)
def test_a_wrapper_takes_the_batch_itself(module, wrap, reward):
    games, twin = (module.parallel_vector_env(3, max_turns=2, obs="vector") for _ in range(2))
    envs = wrap(games)
    for each in (envs, twin):
        each.reset(seed=0)
    for _ in range(60):
        actions = twin.advice("greedy")
        assert_same(envs.step(actions)[1], reward(twin.step(actions)[1]))
    envs.close()
    assert games.closed


@each_game
@pytest.mark.parametrize(
    "wrapper", [vector.NormalizeReward, vector.DictInfoToList, vector.FlattenObservation]
)
def test_a_wrapper_takes_the_flat_batch(module, wrapper):
    envs = wrapper(module.parallel_vector_env(3, max_turns=2, obs="vector").flat())
    envs.reset(seed=0)
    assert any(envs.step(envs.unwrapped.advice("greedy"))[2].any() for _ in range(100))


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
@pytest.mark.parametrize("limit", [None, 30])
@pytest.mark.parametrize("info", ["result", "full"])
def test_rows_end_with_their_game_and_keep_their_own_result(mode, limit, info):
    settings = {"obs": "vector", "autoreset_mode": mode, "max_episode_steps": limit, "info": info}
    games, twin = (cell.parallel_vector_env(6, **settings) for _ in range(2))
    rows, turns, early = games.flat(), np.zeros((6, 4), int), 0
    for each in (rows, twin):
        each.reset(seed=0)
    for _ in range(220):
        actions = twin.advice("greedy")
        _, rewards, left, cut, told = twin.step(actions)
        _, paid, terminated, truncated, flat = rows.step(actions.ravel())
        over = told["game_over"]
        if left.any():
            last = told["final_info"] if "final_info" in told and info == "full" else told
            is_final = over[:, None] if last is not told else True
            turns[left] = np.where(is_final, last["turn"], told["turn"])[left]
        early += left[~over].sum()
        assert_same((paid, truncated), (rewards.ravel(), cut.ravel()))
        assert_same(terminated, (over[:, None] & (turns > 0)).ravel())
        assert_same(terminated | truncated, over.repeat(4))
        if terminated.any():
            last = flat["final_info"] if mode == "SameStep" else flat
            assert_same(last["turn"][terminated], turns.ravel()[terminated])
            assert info == "full" or np.array_equal(last["_turn"], terminated)
        if mode == "SameStep" and over.any():
            assert_same(flat["_final_obs"], terminated | truncated)
        if mode == "Disabled" and over.any():
            twin.reset(options={"reset_mask": over})
            rows.reset(options={"reset_mask": terminated | truncated})
        turns[over] = 0
    assert early > 10


@each_game
def test_episode_statistics_give_an_agents_return_and_its_games_length(module):
    games, twin = (module.parallel_vector_env(1, max_turns=60, obs="vector") for _ in range(2))
    envs = vector.RecordEpisodeStatistics(games.flat())
    for each in (envs, twin):
        each.reset(seed=0)
    for _ in range(2):
        returns, length, is_over = 0, 0, False
        while not is_over:
            actions = twin.advice("greedy")
            _, rewards, _, _, info = twin.step(actions)
            returns, length, is_over = returns + rewards[0], length + 1, info["game_over"][0]
            episode = envs.step(actions.ravel())[4].get("episode")
            assert (episode is not None) == is_over
        assert episode["r"] == pytest.approx(returns)
        assert set(episode["l"]) == {length}
        twin.step(actions)
        envs.step(actions.ravel())
