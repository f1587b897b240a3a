import gymnasium
import numpy as np
import pytest
from leprechaun import cell

RED = cell.Map.parse("111XX\n1111X\n11111\nX1111\nXX111")


class Delegate:
    """A Python agent that leaves its trades to the engine."""

    def __init__(self):
        self.bot = cell.bot("greedy")

    def move(self, view):
        return self.bot.move(view)


def test_a_python_agent_plays_as_the_bot_that_it_wraps():
    for seed in range(5):
        assert cell.play("meadow", [Delegate()], seed=seed) == cell.play(
            "meadow", ["greedy"], seed=seed
        )


def test_a_python_agent_may_trade_for_itself():
    class Cheat(Delegate):
        def trade(self, view, rates):
            assert np.array_equal(view.rates, rates)
            return [0] * 6, [1] * 6

    assert cell.play("meadow", [Cheat(), "greedy"], seed=0).status == ["disqualified", "won"]


def test_a_failing_opponent_changes_no_game():
    class Fragile(Delegate):
        moves_left = 10

        def move(self, view):
            Fragile.moves_left -= 1
            if Fragile.moves_left == 0:
                raise KeyError("oops")
            return super().move(view)

    envs = gymnasium.make_vec("leprechaun/Cell-v0", 4, opponents=[Fragile()], illegal="random")
    envs.reset(seed=0)
    envs.step([0] * 4)
    envs.step([0] * 4)
    with pytest.raises(KeyError, match="oops"):
        envs.step([0] * 4)
    assert [envs.game(index).turn for index in range(4)] == [2] * 4


@pytest.mark.parametrize(
    ("player", "error", "message"),
    [
        ("gredy", ValueError, "choose from champion-v1, champion"),
        ("greedy:fast=true", ValueError, "no settings"),
        (lambda first, second: 0, TypeError, "or a function of a view"),
        (3, TypeError, r"players\[0\] must be"),
    ],
)
def test_bad_players(player, error, message):
    with pytest.raises(error, match=message):
        cell.play("meadow", [player])


def test_greedy_passes_over_a_leprechaun_that_it_cannot_afford():
    board = cell.Map.parse("111XX\n1111X\n11211\nX1111\nXX111")
    game = cell.Game(board, [(2, 1)], leprechauns=[(2, 2), (4, 2)], sacks=[[9, 0, 0, 0, 0, 0]])
    assert cell.bot("greedy").move(game.view(0)) in (4, 5)


def test_greedy_walks_round_a_colour_that_it_lacks():
    board = cell.Map.parse("111XX\n1121X\n11211\nX1221\nXX121")
    game = cell.Game(board, [(3, 1)], leprechauns=[(3, 4)], sacks=[[7, 0, 0, 0, 0, 0]])
    bot = cell.bot("greedy")
    while not game.move([bot.move(game.view(0))]):
        pass
    assert game.positions.tolist() == [[3, 4]]


@pytest.mark.parametrize("leprechauns", [1, 3])
def test_twins_on_one_cell_part(leprechauns):
    for seed in range(50):
        game = cell.Game("meadow", [(7, 7), (7, 7)], leprechauns=leprechauns, seed=seed)
        twins = [cell.bot("greedy", 2 * seed + seat) for seat in range(2)]
        while (game.positions[0] == game.positions[1]).all():
            game.move([bot.move(game.view(seat)) for seat, bot in enumerate(twins)])
        assert game.turn < 20


def test_greedy_wins_alone_and_random_never_trades():
    assert all(cell.play("meadow", ["greedy"], seed=seed).status == ["won"] for seed in range(100))
    game = cell.play(RED, ["random"], marbles=30, max_turns=25, seed=0).game
    assert game.sacks.tolist() == [[5, 30, 30, 30, 30, 30]]


def test_best_trade():
    rates = [1.0, 1.5, 1.9, 1.9, 1.9, 1.9]
    give, request = cell.best_trade([10] * 6, rates, keep=[2] * 6, marbles=20)
    # Worth 101, of which the reserves take 20.2: 80 red, and the change turns one of them green.
    assert (10 - give + request).tolist() == [81, 3, 2, 2, 2, 2]
    give, request = cell.best_trade([10] * 6, rates, keep=[0] * 6, marbles=2)
    assert (10 - give + request).min() >= 8
