"""`out=`: a step writes to the caller's arrays, or refuses them before any game moves."""

import gymnasium
import numpy as np
import pytest
from helpers import assert_same
from leprechaun import cell

GAMES = 4
MAKERS = {
    "centered": lambda: gymnasium.make_vec("leprechaun/Cell-v1", GAMES, max_turns=5),
    "destinations": lambda: gymnasium.make_vec(
        "leprechaun/Pacs-v1", GAMES, max_turns=1, num_threads=2
    ),
    "self-play": lambda: cell.parallel_vector_env(GAMES, 3, max_turns=5, autoreset_mode="SameStep"),
    "a policy": lambda: gymnasium.make_vec(
        "leprechaun/Cell-v1",
        GAMES,
        copy=False,
        max_episode_steps=3,
        opponents=[cell.Policy(lambda seen: seen["action_mask"].argmax(axis=1))],
    ),
}


def rollout(envs, steps, reward_type=np.float32):
    """Full of rubbish, so that whatever is not written shows."""
    parts = envs.observation_space.items()
    seen = {key: np.full((steps, *part.shape), 77, part.dtype) for key, part in parts}
    rows = (steps, *seen["action_mask"].shape[1:-1])
    return seen, np.full(rows, 77, reward_type), np.ones(rows, bool), np.ones(rows, bool)


def row(arrays, step):
    return {key: rows[step] for key, rows in arrays[0].items()}, *(
        rows[step] for rows in arrays[1:]
    )


@pytest.mark.parametrize("reward_type", [np.float32, np.float64])
@pytest.mark.parametrize("name", MAKERS)
def test_the_rows_of_a_rollout_get_what_a_step_returns(name, reward_type):
    ours, plain = MAKERS[name](), MAKERS[name]()
    arrays = rollout(ours, 40, reward_type)
    assert_same(ours.reset(seed=0, out=row(arrays, 0)), first := plain.reset(seed=0))
    assert_same(row(arrays, 0)[0], first[0])
    for step in range(1, 40):
        actions, out = plain.advice("greedy"), row(arrays, step)
        returned, (seen, rewards, *rest) = ours.step(actions, out=out), plain.step(actions)
        assert_same(returned, (seen, rewards.astype(reward_type), *rest))
        assert all(returned[part] is out[part] for part in (1, 2, 3))
        assert all(returned[0][key] is out[0][key] for key in seen)
        assert_same(ours.action_masks(), plain.action_masks())
    assert (arrays[2][1:] | arrays[3][1:]).any()


def test_what_is_left_out_is_returned_fresh():
    ours, plain = (gymnasium.make_vec("leprechaun/Cell-v1", GAMES, copy=False) for _ in range(2))
    seen, _ = ours.reset(seed=0)
    plain.reset(seed=0)
    _, _, terminated, _, _ = ours.step(ours.advice("greedy"), out={"features": seen["features"]})
    plain.step(plain.advice("greedy"))
    returned = ours.step(ours.advice("greedy"), out=(None, None, None, terminated))
    assert not np.shares_memory(returned[2], returned[3])
    assert_same(returned, plain.step(plain.advice("greedy")))


def read_only(array):
    array.flags.writeable = False
    return array


def misaligned(array):
    return np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda array: array[:-1], r"features must have the shape \[4, 28\], not \[3, 28\]"),
        (lambda array: array.astype(np.float64), "dtype float32, not float64"),
        (lambda array: array.astype(">f4"), "dtype float32, not >f4"),
        (np.asfortranarray, "C-contiguous"),
        (lambda array: array.repeat(2, axis=0)[::2], "C-contiguous"),
        (misaligned, "aligned"),
        (read_only, "features is read-only"),
        (lambda array: array.tolist(), "must be a numpy array"),
    ],
)
def test_a_wrong_array_is_refused_before_any_game_moves(spoil, words):
    envs = MAKERS["centered"]()
    envs.reset(seed=0)
    before, (seen, *rest) = envs.arrays(), row(rollout(envs, 1), 0)
    out = (seen | {"features": spoil(seen["features"])}, *rest)
    with pytest.raises((ValueError, TypeError), match=words):
        envs.step(envs.advice("greedy"), out=out)
    with pytest.raises((ValueError, TypeError), match=words):
        envs.reset(seed=9, out=out)
    assert_same(envs.arrays(), before)
    assert (seen["observation"] == 77).all()


def test_arrays_that_overlap_or_mean_nothing_are_refused():
    envs = MAKERS["centered"]()
    envs.reset(seed=0)
    before, (seen, rewards, ended, _) = envs.arrays(), row(rollout(envs, 1), 0)
    inside = seen["observation"].ravel()[-GAMES * 28 :].reshape(GAMES, 28)
    for out, words in [
        ((seen, rewards, ended, ended), "terminated and truncated overlap"),
        (
            (seen, seen["features"].ravel()[1 : 1 + GAMES], None, None),
            "features and rewards overlap",
        ),
        (seen | {"features": inside}, "features and observation overlap"),
        ({"feature": seen["features"]}, "did you mean 'features'"),
        ((seen, rewards.astype(int), None, None), "rewards must have the dtype float32 or float64"),
        ((seen, rewards), r"the tuple \(observations, rewards"),
        ((seen["features"], None, None, None), "a dict of arrays"),
    ]:
        with pytest.raises((ValueError, TypeError), match=words):
            envs.step(envs.advice("greedy"), out=out)
    with pytest.raises(ValueError, match="overlap"):
        envs.reset(seed=1, out=seen | {"features": inside})
    assert_same(envs.arrays(), before)
