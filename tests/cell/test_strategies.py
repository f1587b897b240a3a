import csv
import itertools

import numpy as np
import pytest
from leprechaun import arena, cell

W, E, NW, NE, SW, SE = range(6)


def first_move(bot, players, leprechauns, board="meadow", **position):
    return bot.move(cell.Game(board, players, leprechauns=leprechauns, seed=0, **position).view(0))


@pytest.mark.parametrize("name", ["planner", "search"])
def test_a_lost_race_is_left(name):
    position = [(7, 7), (7, 4)], [(7, 5), (7, 11)]
    assert first_move(cell.bot(name), *position) == E
    assert first_move(cell.bot("planner", races=False), *position) == W


@pytest.mark.parametrize("name", ["planner", "search"])
def test_a_cluster_beats_a_slightly_nearer_loner(name):
    position = [(7, 7)], [(7, 4), (7, 11), (7, 12), (8, 12)]
    assert first_move(cell.bot(name), *position) == E
    assert first_move(cell.bot("planner:lookahead=false"), *position) == W


def test_the_planner_spares_a_scarce_colour():
    board = cell.Map.parse("111XX\n1121X\n11311\nX1111\nXX111")
    for sack, way in [([9, 9, 1, 0, 0, 0], E), ([9, 1, 9, 0, 0, 0], SE)]:
        assert first_move(cell.bot("planner"), [(1, 1)], [(2, 3)], board, sacks=[sack]) == way


def test_the_planner_keeps_out_of_a_dead_end():
    assert (
        first_move(
            cell.bot("planner"),
            [(2, 3)],
            0,
            cell.Map.parse("222XX\n2222X\n22312\nX2211\nXX222"),
            sacks=[[2, 0, 1, 0, 0, 0]],
        )
        != W
    )


@pytest.mark.parametrize("name", cell.STRATEGIES)
def test_any_view_can_be_asked_for_a_trade(name):
    game = cell.Game("meadow", [(7, 7), (0, 0)], leprechauns=0)
    game.move([0, 1], forfeits=[0])
    game.set_leprechauns([(7, 7)])
    give, request = cell.bot(name).trade(game.view(0), [1.0] * 6)
    assert request.sum() <= give.sum()


def test_backing_off_ends_a_lockstep():
    def turns_together(bot):
        game = cell.Game("meadow", [(7, 7), (7, 7)], seed=0)
        twins = [bot.seated(0, seat) for seat in range(2)]
        while game.turn < 30 and (game.positions[0] == game.positions[1]).all():
            game.move([twin.move(game.view(seat)) for seat, twin in enumerate(twins)])
        return game.turn

    assert turns_together(cell.bot("planner")) < 10
    assert turns_together(cell.bot("planner", backoff=False)) == 30


def test_the_strategies_are_ordered():
    table = arena.tournament(
        "cell", cell.STRATEGIES[:4], maps="generated:test", seeds=60, progress=False
    ).table
    assert [standing.entrant for standing in table] == ["search", "planner", "greedy", "random"]
    assert all(a.rank.high < b.rank.low for a, b in itertools.pairwise(table[1:]))


@pytest.mark.parametrize(("name", "most"), [("planner", 0.97), ("search", 0.94)])
def test_sooner_than_the_best_of_the_class(name, most, class_2012):
    ratios, wins = [], []
    with (class_2012 / "solo.csv").open() as file:
        for index, best in enumerate(csv.DictReader(file)):
            results = cell.play_many(
                class_2012 / "maps" / best["map"],
                [name],
                seeds=range(300 * index, 300 * index + 300),
            )
            wins += [result.status == ["won"] for result in results]
            turns = [result.exit_turn[0] if result.status == ["won"] else 100 for result in results]
            ratios.append(np.mean(turns) / float(best["mean_turns"]))
    assert np.mean(ratios) <= most
    assert np.mean(wins) >= 0.995


@pytest.mark.parametrize("name", ["planner", "search:budget=50"])
@pytest.mark.parametrize("rivals", [["greedy"], ["planner"], ["greedy"] * 3])
def test_a_lost_race_seldom_strands_a_strategy(name, rivals):
    results = cell.play_many("generated", [name, *rivals], seeds=range(300))
    assert np.mean([result.status[0] == "won" for result in results]) >= 0.95
