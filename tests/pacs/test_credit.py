"""What training pays the players of a team that chooses destinations."""

from collections import Counter

import gymnasium
import pytest
from leprechaun.pacs._credit import EATER, EXPLORER, PAID_ON_PICKING, OwnEventsAndMines
from modes import PACS


def test_a_games_pay_adds_up_to_its_events():
    points = {"apple_points": 1, "bonus_points": 3, "kill_points": 10}
    settings = points | {"obs": "destinations", "opponent": "tactician", "info": "full"}
    envs = gymnasium.make_vec(PACS, 1, **settings)
    envs.reset(seed=0)
    credit, paid, totals = OwnEventsAndMines(envs, settings), 0, Counter()
    while envs.game(0).turn < 150:
        info = envs.step(envs.advice("tactician"))[4]
        paid += credit.pay(info)[0]
        for name in ("apples_delivered", "bonuses", "kills", "deaths"):
            totals[name] += info[name][0]

    events = totals["apples_delivered"] + 3 * totals["bonuses"] + 10 * totals["kills"]
    by_mines = info["score"][0] - events.sum()
    assert by_mines > 0
    assert totals["deaths"][EATER] > 0
    expected = events - 10.0 * totals["deaths"]
    expected[EATER] += PAID_ON_PICKING * envs.game(0).view("white_eater").load
    expected[EXPLORER] += by_mines + 10 * totals["bonuses"][EXPLORER]
    assert paid == pytest.approx(expected)
