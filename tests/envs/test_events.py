"""The full info and weighted rewards, against what replays show without their events."""

import itertools

import gymnasium
import numpy as np
import pytest
from helpers import legal_actions
from leprechaun import cell, pacs
from modes import CELL, PACS


def cell_counts(replay, names):
    counts = {"trades": 0, "collisions": 0, "marbles_gained": 0}
    for before, after in itertools.pairwise(replay.positions()):
        if before.phase == "trade" and 0 in before.offers:
            counts["trades"] += 1
            counts["marbles_gained"] += after.sacks[0].sum() - before.sacks[0].sum()
        elif before.phase == "move" and before.status[0] == "playing" and 0 not in after.offers:
            # One who is found stuck at once is no longer shown, but its move is on the tape.
            paid = np.flatnonzero(before.sacks[0] - after.sacks[0])
            cells = before.leprechauns.tolist()
            place = after.positions[0].tolist()
            if place[0] < 0 and len(paid):
                return None
            counts["collisions"] += place in cells
    return counts


def pacs_counts(replay, names):
    counts = {
        key: np.zeros(len(names), int)
        for key in ("apples_taken", "apples_delivered", "bonuses", "kills", "deaths", "mines_laid")
    }
    for game in replay.positions():
        for event in game.events:
            key = {
                "delivered": "apples_delivered",
                "killed": "deaths",
                "mine_laid": "mines_laid",
            }.get(event["kind"])
            if event["kind"] == "picked":
                key = "apples_taken" if event["element"] == "apple" else "bonuses"
            if key and event["player"] in names:
                counts[key][names.index(event["player"])] += event.get("apples", 1)
            if event.get("killer") in names:
                counts["kills"][names.index(event["killer"])] += 1
    assert (
        game.score[0]
        >= counts["apples_delivered"].sum() + counts["bonuses"].sum() + 2 * counts["kills"].sum()
    )
    return counts


@pytest.mark.parametrize(
    ("env_id", "settings", "count", "weights"),
    [
        (
            CELL,
            {"map": "hive", "max_turns": 12, "trade": "reserves"},
            cell_counts,
            {"trades": 1, "collisions": -0.25, "marbles_gained": 2},
        ),
        (
            PACS,
            {
                "maze": "generated:width=4:height=4",
                "max_turns": 3,
                "bonus_rate": 1,
                "control": ["explorer"],
            },
            pacs_counts,
            {"deaths": -1, "bonuses": 3},
        ),
    ],
)
def test_counts_equal_those_of_the_replay(env_id, settings, count, weights):
    envs = gymnasium.make_vec(
        env_id, 2000, obs="vector", info="full", reward=weights, record=True, **settings
    )
    _, first = envs.reset(seed=0)
    rng, totals, playing, seen = np.random.default_rng(0), {}, np.ones(2000, bool), {}
    while playing.any():
        _, rewards, ended, _, info = envs.step(
            legal_actions(envs.single_action_space, envs.action_masks(), rng)
        )
        assert {key: (value.shape, value.dtype) for key, value in info.items()} == {
            key: (value.shape, value.dtype) for key, value in first.items()
        }
        assert rewards == pytest.approx(
            sum(weight * info[key].reshape(2000, -1).sum(axis=1) for key, weight in weights.items())
        )
        totals = {key: totals.get(key, 0) + values for key, values in info.items()}
        for game in np.flatnonzero(ended & playing):
            for key, expected in (count(envs.replay(game), envs.player_names) or {}).items():
                assert np.array_equal(totals[key][game], expected), (game, key)
                seen[key] = seen.get(key, 0) + np.sum(expected)
        playing &= ~ended
    assert min(seen.values()) > 20


def test_a_weight_scales_a_named_reward():
    both = [gymnasium.make_vec(CELL, 30, reward=reward) for reward in ("progress", {"progress": 4})]
    for envs in both:
        envs.reset(seed=0)
    for _ in range(40):
        plain, scaled = (envs.step(envs.advice("greedy"))[1] for envs in both)
        assert scaled == pytest.approx(4 * plain)


def test_the_info_names_who_acts_next():
    envs = pacs.parallel_vector_env(3, info="full")
    _, info = envs.reset(seed=0)
    for _ in range(50):
        assert [envs.player_names[index] for index in info["player"][:, 0]] == [
            envs.game(game).to_act for game in range(3)
        ]
        info = envs.step(envs.advice("greedy"))[4]


def test_cell_tells_why_a_player_is_out():
    game = cell.Game("meadow", [(0, 0), (7, 6), (7, 8)], leprechauns=[(7, 7)], seed=0)
    game.move([0, 1, 0])
    assert game.events == [
        {"kind": "disqualified", "player": 0, "reason": "off_board", "direction": "west"},
        {"kind": "collided", "player": 1, "position": [7, 7]},
        {"kind": "collided", "player": 2, "position": [7, 7]},
    ]


@pytest.mark.extras
@pytest.mark.parametrize(("env_id", "status"), [(CELL, "playing"), (PACS, "drawn")])
def test_numpy_to_torch_takes_the_full_info(env_id, status):
    import torch
    from gymnasium import wrappers

    envs = wrappers.vector.NumpyToTorch(gymnasium.make_vec(env_id, 3, info="full", max_turns=1))
    env = wrappers.NumpyToTorch(gymnasium.make(env_id, info="full", max_turns=1))
    envs.reset(seed=0)
    env.reset(seed=0)
    while not (step := env.step(torch.tensor(0)))[2]:
        pass
    assert step[4]["status"] == env.unwrapped.status_names.index(status)
    assert all(
        torch.is_tensor(value)
        for _ in range(9)
        for value in envs.step(torch.zeros(3, dtype=int))[4].values()
    )


@pytest.mark.parametrize("games", [1, 2048])
def test_the_full_info_of_solo_play_lists_no_opponents(games):
    envs = gymnasium.make_vec("leprechaun/Cell-v0", games, opponents=[], info="full")
    envs.reset(seed=0)
    assert envs.step(envs.advice("greedy"))[4]["opponents"].shape == (games, 0)


@pytest.mark.extras
@pytest.mark.parametrize("library", ["Torch", "Jax"])
@pytest.mark.parametrize("env_id", ["leprechaun/Cell-v1", "leprechaun/Pacs-v1"])
def test_the_array_wrappers_take_the_newest_ids_past_the_end_of_a_game(env_id, library):
    from gymnasium import wrappers

    batch = gymnasium.make_vec(env_id, 3, max_turns=2)
    if library == "Jax":
        import jax.numpy

        envs = wrappers.vector.ArrayConversion(batch, env_xp=np, target_xp=jax.numpy)
    else:
        envs = wrappers.vector.NumpyToTorch(batch)
    (seen, _), ends = envs.reset(seed=0), 0
    for _ in range(30):
        seen, _, terminated, _, info = envs.step(seen["action_mask"].argmax(1))
        assert {type(value) for value in info.values()} == {type(terminated)}
        ends += int(terminated.sum())
    assert ends >= 3
    assert not isinstance(terminated, np.ndarray)
