import copy
import pickle

import numpy as np
import pytest
from leprechaun import cell
from scipy import stats

#   1 2      (0,0) (0,1)
#  3 4 5  (1,0) (1,1) (1,2)
#   6 1      (2,1) (2,2)
TINY = cell.Map.parse("1,2,X\n3,4,5\nX,6,1")
W, E, NW, NE, SW, SE = range(6)
NOTHING = ([0] * 6, [0] * 6)


def at_a_leprechaun(sack=(4,) * 6, rates=(1.0,) * 6, **settings):
    """Player 0 has stepped on the yellow centre, and holds `sack` there."""
    before = np.add(sack, [0, 0, 0, 1, 0, 0])
    game = cell.Game(TINY, [(1, 0)], leprechauns=[(1, 1)], sacks=[before], seed=0, **settings)
    assert list(game.move([E])) == [0]
    game.set_rates(0, rates)
    return game


@pytest.mark.parametrize(
    ("direction", "target", "color"),
    [
        (W, [1, 0], 2),
        (E, [1, 2], 4),
        (NW, [0, 0], 0),
        (NE, [0, 1], 1),
        (SW, [2, 1], 5),
        (SE, [2, 2], 0),
    ],
)
def test_a_move_costs_one_marble_of_the_target(direction, target, color):
    game = cell.Game(TINY, [(1, 1)], marbles=3, leprechauns=0)
    assert game.move([direction]) == {}
    assert game.positions.tolist() == [target]
    assert game.sacks[0].tolist() == [2 if c == color else 3 for c in range(6)]
    assert game.turn == 1


@pytest.mark.parametrize("direction", [W, E])
def test_leaving_the_board_or_not_paying_disqualifies(direction):
    game = cell.Game(TINY, [(0, 0)], leprechauns=0, sacks=[[1, 0, 1, 1, 1, 1]])
    assert game.legal_moves().tolist() == [[False, False, False, False, True, True]]
    game.move([direction])
    assert (game.status, game.exit_turn, game.phase) == (["disqualified"], [1], "over")
    assert game.positions.tolist() == [[-1, -1]]


@pytest.mark.parametrize(
    ("max_turns", "status", "exit_turn"), [(2, "stuck", 2), (1, "playing", None)]
)
def test_stuckness_is_judged_only_when_a_turn_follows(max_turns, status, exit_turn):
    game = cell.Game(TINY, [(1, 1)], leprechauns=0, sacks=[[1, 0, 0, 0, 0, 0]], max_turns=max_turns)
    game.move([NW])
    assert (game.status, game.exit_turn, game.phase) == ([status], [exit_turn], "over")


def test_two_visitors_scare_the_leprechaun():
    game = cell.Game(TINY, [(1, 0), (1, 2)], leprechauns=[(1, 1)])
    assert game.move([E, W]) == {}
    assert game.leprechauns.tolist() != [[1, 1]]


@pytest.mark.parametrize(
    ("give", "request_", "status"),
    [
        ([2, 0, 0, 0, 0, 0], [0, 3, 0, 0, 0, 0], "playing"),
        ([2, 0, 0, 0, 0, 0], [1, 1, 0, 0, 0, 0], "playing"),
        ([2, 0, 0, 0, 0, 0], [0, 0, 3, 0, 0, 0], "disqualified"),
        ([5, 0, 0, 0, 0, 0], [0] * 6, "disqualified"),
        ([0] * 6, [-1, 1, 0, 0, 0, 0], "disqualified"),
        ([-1, 4, 0, 0, 0, 0], [0] * 6, "disqualified"),
        ([4] * 6, [10**30, 0, 0, 0, 0, 0], "disqualified"),
    ],
)
def test_trades_are_checked_without_tolerance(give, request_, status):
    game = at_a_leprechaun(rates=[1.5, 1, 1 + 2**-51, 1, 1, 1])
    game.trade({0: (give, request_)})
    assert game.status == [status]
    expected = np.subtract(request_, give) + 4 if status == "playing" else [4] * 6
    assert game.sacks[0].tolist() == list(expected)


@pytest.mark.parametrize(("least", "status"), [(4, "won"), (3, "playing")])
def test_a_win_takes_four_times_the_start_of_every_colour(least, status):
    game = at_a_leprechaun([9, 9, 9, 9, 9, least], marbles=1)
    game.trade({0: NOTHING})
    assert game.status == [status]


def test_ranking():
    sacks = [[9] * 6, [1] * 6, [1] * 6, [2] * 6, [0, 1, 0, 0, 0, 0], [0] * 6, [1] * 6]
    cells = [(1, 0), *[(0, 0)] * 6]
    game = cell.Game(
        cell.Map.parse("121XX\n1111X\n11111\nX1111\nXX111"),
        cells,
        1,
        [(1, 1)],
        2,
        sacks=sacks,
    )
    game.move([E, E, E, E, E, None, W])
    game.trade({0: NOTHING})
    assert game.status == ["won", "playing", "playing", "playing", "stuck", "stuck", "disqualified"]
    assert game.ranks() == [1, 3, 3, 2, 5, 6, 7]


def test_a_hoard_stops_at_the_capacity_of_a_sack():
    game = at_a_leprechaun([2**53, 2**53, 0, 1, 0, 0], rates=[1, 1.9, 1, 1, 1, 1])
    game.trade({0: ([0, 2**53, 0, 0, 0, 0], [2**53, 0, 0, 0, 0, 0])})
    assert game.sacks[0, 0] == 2**53


def assert_uniform(samples, outcomes):
    _, counts = np.unique(samples, axis=0, return_counts=True)
    assert len(counts) == outcomes
    assert stats.chisquare(counts).pvalue > 1e-3


def test_starts_are_uniform():
    games = [cell.Game(TINY, players=2, leprechauns=1, seed=seed) for seed in range(12_000)]
    assert_uniform([game.positions for game in games], 7 * 7)
    apart = [
        [*game.positions, *game.leprechauns]
        for game in games
        if (game.positions[0] != game.positions[1]).any()
    ]
    assert_uniform(apart, 7 * 6 * 5)


def test_reappearances_and_rates_are_uniform():
    cells, rates = [], []
    for seed in range(6000):
        game = cell.Game(TINY, [(1, 0), (2, 1)], leprechauns=[(1, 1), (0, 0)], seed=seed)
        rates.append(game.move([E, E])[0])
        game.trade({0: NOTHING})
        cells.append(tuple(game.leprechauns[0]))
    assert set(cells) == {(0, 1), (1, 0), (1, 2), (2, 1)}
    assert_uniform(cells, 4)
    assert all(
        stats.kstest(column, "uniform", (1, 1)).pvalue > 1e-3 for column in np.transpose(rates)
    )
    assert np.abs(np.corrcoef(np.transpose(rates)) - np.eye(6)).max() < 0.05


def finish(game):
    bots = [cell.bot("greedy", seed) for seed in range(len(game.status))]
    while game.phase != "over":
        if game.phase == "move":
            game.move(
                [
                    bot.move(game.view(p)) if game.status[p] == "playing" else None
                    for p, bot in enumerate(bots)
                ]
            )
        else:
            game.trade({p: bots[p].trade(game.view(p), rates) for p, rates in game.offers.items()})
    return game.turn, game.sacks.tolist(), game.leprechauns.tolist()


@pytest.mark.parametrize(
    "duplicate",
    [cell.Game.copy, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))],
)
def test_copies_go_on_as_the_original(duplicate):
    for game in (cell.Game("meadow", 3, seed=1), at_a_leprechaun()):
        twin, other = duplicate(game), game.copy(seed=5)
        assert finish(twin) == finish(game) != finish(other)


def test_damaged_pickles_are_refused_or_playable():
    restore, (state,) = at_a_leprechaun(max_turns=20).__reduce__()
    refused = 0
    for index in range(len(state)):
        for damaged in (
            state[:index],
            state[:index] + bytes([state[index] ^ 5]) + state[index + 1 :],
        ):
            try:
                game = restore(damaged)
            except ValueError:
                refused += 1
            else:
                finish(game)
    assert refused > len(state)


def test_a_view_holds_nothing_hidden():
    def view(sack, seed):
        game = cell.Game(
            TINY, [(1, 0), (2, 1)], leprechauns=[(2, 2)], sacks=[[5] * 6, sack], seed=seed
        )
        assert list(game.move([E, E])) == [1]
        return game.view(0)

    one, other = view([3] * 6, 1), view([9] * 6, 2)
    assert pickle.dumps(one) == pickle.dumps(other)
    imagined = one.imagine(seed=1)
    assert pickle.dumps(imagined.view(0)) == pickle.dumps(one)
    assert imagined.offers[1].tolist() != one.imagine(seed=2).offers[1].tolist()


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"players": 0}, ValueError, "players must be from 1 to 256"),
        ({"players": 10**30}, ValueError, "players must be from 1 to 256"),
        ({"marbles": 1_000_001}, ValueError, "marbles must be from 1 to 1000000"),
        ({"max_turns": 0}, ValueError, "max_turns must be from 1 to 10000000"),
        ({"leprechauns": 7}, ValueError, "leprechauns must be from 0 to 6"),
        ({"leprechauns": -1}, ValueError, "leprechauns must be from 0"),
        ({"players": [(0, 2)]}, ValueError, r"player 0: \(0, 2\) is off the board"),
        ({"leprechauns": [(0, 0), (0, 0)]}, ValueError, "already holds"),
        ({"players": [(0, 0)], "leprechauns": [(0, 0)]}, ValueError, "holds both"),
        ({"sacks": [[1, 1, 1, 1, 1, -1]]}, ValueError, r"sacks\[0\]"),
        ({"sacks": [[1] * 6] * 2}, ValueError, "one for each of 1 players"),
        ({"seed": -1}, ValueError, "seed"),
        ({"marbles": 2.0}, TypeError, "marbles must be a whole number"),
    ],
)
def test_bad_setups(settings, error, message):
    with pytest.raises(error, match=message):
        cell.Game(TINY, **{"players": 1, **settings})


@pytest.mark.parametrize(
    "misuse",
    [
        lambda game: game.move([0]),
        lambda game: game.trade({}),
        lambda game: game.trade({0: NOTHING, 1: NOTHING}),
        lambda game: game.trade({0: ([0] * 5, [0] * 6)}),
        lambda game: game.trade({0: ([0.5] * 6, [0] * 6)}),
        lambda game: game.set_rates(0, [2.0] * 6),
        lambda game: game.set_rates(0, [float("nan")] * 6),
        lambda game: game.set_leprechauns([(0, 0)]),
        lambda game: game.view(1),
    ],
)
def test_misuse_changes_nothing(misuse):
    game = at_a_leprechaun()
    before = pickle.dumps(game)
    with pytest.raises((ValueError, TypeError)):
        misuse(game)
    assert pickle.dumps(game) == before


def test_the_fullest_board_plays():
    result = cell.play(TINY, ["greedy", "random"], leprechauns=5, seed=0)
    assert result.game.phase == "over"
    assert len(np.unique(result.game.leprechauns, axis=0)) == 5


def test_a_crowd_with_full_sacks_meets_the_same_rules():
    """Seats past 64 and counts past 255 are kept in other forms than the rest."""
    game, rng = (
        cell.Game("generated:single:side=12", 200, 260, 70, 300, seed=0),
        np.random.default_rng(0),
    )
    traders = set()
    while game.phase != "over":
        before = game.leprechauns
        offers = game.move((game.legal_moves() * (1 + rng.random((200, 6)))).argmax(axis=1))
        if offers:
            visits = (game.positions[:, None] == before).all(axis=2)
            assert (
                list(offers)
                == np.flatnonzero(visits[:, visits.sum(axis=0) == 1].any(axis=1)).tolist()
            )
            game.trade(dict.fromkeys(offers, ([0] * 6, [0] * 6)))
            assert ((game.leprechauns != before).any(axis=1) == visits.any(axis=0)).all()
        traders |= set(offers)
    assert len(traders) == 200
    assert (game.status, game.exit_turn) == (["stuck"] * 200, [261] * 200)
