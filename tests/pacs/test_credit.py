"""`reward="own"`: what each player of a learning team is paid."""

from collections import Counter

import gymnasium
import numpy as np
import pytest
from leprechaun import OneOf, pacs
from modes import PACS

EATER, EXPLORER, FIRST_GHOST = 0, 1, 3
POINTS = {"apple_points": 1, "bonus_points": 3, "kill_points": 10}


@pytest.mark.parametrize("team", ["white", "black"])
def test_a_games_pay_adds_up_to_its_events(team):
    envs = gymnasium.make_vec(
        PACS, 1, obs="destinations", opponent="tactician", reward="own", team=team, **POINTS
    )
    envs.reset(seed=0)
    totals = Counter()
    while envs.game(0).turn < 199:
        _, reward, _, _, info = envs.step(envs.advice("tactician"))
        assert reward[0] == pytest.approx(info["player_rewards"].sum(), abs=1e-5)
        is_ghost = np.arange(len(envs.player_names)) >= FIRST_GHOST
        assert np.array_equal(info["player_terminated"], (info["deaths"] > 0) & is_ghost)
        for name in ("apples_delivered", "bonuses", "kills", "deaths", "player_rewards"):
            totals[name] += info[name][0]

    events = totals["apples_delivered"] + 3 * totals["bonuses"] + 10 * totals["kills"]
    by_mines = info["score"][0] - events.sum()
    assert by_mines > 0
    assert totals["deaths"][EATER] > 0 < totals["deaths"][FIRST_GHOST]
    expected = events - 10.0 * totals["deaths"]
    expected[EATER] += 0.3 * envs.game(0).view(f"{team}_eater").load
    expected[EXPLORER] += by_mines + 10 * totals["bonuses"][EXPLORER]
    assert totals["player_rewards"] == pytest.approx(expected, abs=1e-3)


def test_each_game_pays_the_points_that_it_drew_and_only_to_the_agents_roles():
    settings = {"apple_points": OneOf([1, 7]), "control": ["eater"], "reward": {"own": 2}}
    envs = gymnasium.make_vec(PACS, 16, obs="vector", kill_points=0, **settings)
    envs.reset(seed=0)
    points, picked = np.array([envs.drawn(game)["apple_points"] for game in range(16)]), set()
    for _ in range(200):
        info = envs.step(envs.advice("greedy"))[4]
        rewards, taken = info["player_rewards"], info["apples_taken"][:, EATER] == 1
        taken &= info["deaths"][:, EATER] == 0
        assert rewards[taken, EATER] == pytest.approx(2 * 0.3 * points[taken])
        assert not rewards[:, EXPLORER:].any()
        picked |= set(points[taken].tolist())
    assert picked == {1, 7}


def test_every_player_ends_with_the_game_and_the_turn_is_told():
    envs = pacs.parallel_vector_env(1, obs="vector", reward="own", max_turns=2)
    _, info = envs.reset(seed=0)
    while not info["game_over"][0]:
        assert info["turn"].tolist() == [[envs.game(0).turn] * 2]
        info = envs.step(envs.advice("greedy"))[4]
    assert info["player_terminated"].shape == (1, 2, 6)
    assert info["player_terminated"].all()
