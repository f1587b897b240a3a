import numpy as np
import pytest
from leprechaun import cell


@pytest.mark.parametrize(("side", "leprechauns"), [(6, 6), (10, 4), (17, 12)])
def test_suggested_marbles_leave_the_game_to_skill(side, leprechauns):
    def stuck_and_skill(marbles):
        games = cell.play_many(
            f"generated:mixed:side={side}",
            ["planner", "greedy"] * 2,
            marbles,
            leprechauns,
            1000,
            seeds=range(500),
        )
        ranks = np.array([game.ranks for game in games])
        ahead = 0.5 + 0.5 * np.sign(ranks[:, None, 1::2] - ranks[:, ::2, None]).mean()
        return np.mean([game.status[0] == "stuck" for game in games]), ahead

    marbles = cell.suggested_marbles(side, leprechauns)
    stuck, skill = stuck_and_skill(marbles)
    assert stuck < 0.05 < stuck_and_skill(marbles // 2)[0]
    assert skill > 0.75 > stuck_and_skill(marbles * 4)[1]


@pytest.mark.parametrize(
    ("side", "leprechauns", "words"), [(1, 5, "side"), (8, 0, "leprechauns"), (2, 7, "to 6")]
)
def test_suggested_marbles_name_their_limits(side, leprechauns, words):
    with pytest.raises(ValueError, match=words):
        cell.suggested_marbles(side, leprechauns)
