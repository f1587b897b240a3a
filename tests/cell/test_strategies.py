import csv
import itertools

import gymnasium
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


@pytest.mark.parametrize("name", cell.STRATEGIES)
def test_a_game_does_not_depend_on_the_one_before(name):
    players = ["search:budget=100" if name == "search" else name, "greedy"]
    seeds = range(90, 125)
    in_a_row = cell.play_many("meadow", players, seeds=seeds)
    assert in_a_row == [cell.play("meadow", players, seed=seed) for seed in seeds]


def test_the_strategies_are_ordered():
    table = arena.tournament(
        "cell",
        ["random", "greedy", "planner", "search"],
        maps="generated:test",
        seeds=60,
        progress=False,
    ).table
    assert [standing.entrant for standing in table] == ["search", "planner", "greedy", "random"]
    assert all(a.rank.high < b.rank.low for a, b in itertools.pairwise(table[1:]))


@pytest.mark.parametrize(("name", "most"), [("planner", 0.97), ("search", 0.94)])
def test_sooner_than_the_best_of_the_class(name, most, class_2012):
    ratios, wins = [], []
    with (class_2012 / "solo.csv").open(encoding="utf-8") as file:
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


def test_stubborn_enters_a_tie_that_planner_leaves():
    position = [(7, 7), (7, 3)], [(7, 5), (7, 11)]
    assert [first_move(cell.bot(name), *position) for name in ("stubborn", "planner")] == [W, E]


def test_shy_leaves_a_race_that_it_leads_by_one_step():
    position = [(7, 7), (7, 2)], [(7, 5), (7, 12)]
    assert [first_move(cell.bot(name), *position) for name in ("shy", "planner")] == [E, W]


def test_spoiler_scares_off_the_leprechaun_of_whoever_has_traded():
    for trades, way in [(0, E), (1, W)]:
        game = cell.Game(
            "meadow", [(7, 8), (7, 2)], leprechauns=[(7, 3) if trades else (0, 0), (14, 14)], seed=0
        )
        if game.move([W, E]):
            game.trade({1: ([0] * 6, [0] * 6)})
        game.set_leprechauns([(7, 5), (7, 9)])
        assert cell.bot("spoiler").move(game.view(0)) == way


def test_gambler_keeps_less_than_planner():
    view, rates = cell.Game("meadow", seed=0).view(0), [1.0] + [1.5] * 5
    given = [cell.bot(name).trade(view, rates)[0].sum() for name in ("gambler", "planner")]
    assert given[0] > given[1]


@pytest.mark.parametrize("name", ["stubborn", "shy", "spoiler", "gambler"])
def test_each_habit_beats_greedy_and_loses_to_champion(name):
    def played(first, others):
        results = cell.play_many("generated:test", [first, *[others] * 3], seeds=range(600))
        return np.mean([(result.ranks[0], result.status[0] == "won") for result in results], axis=0)

    assert played(name, "greedy")[0] < 2.1
    rank, won = played("champion", name)
    assert rank < 2.45
    assert won > 0.975


def test_champions_part_on_a_shared_cell_and_play_any_table():
    for seed in range(20):
        game = cell.Game("meadow", [(7, 7), (7, 7)], seed=seed)
        game.play_out(["champion"] * 2, seed=seed, turns=40)
        assert game.status != ["playing"] * 2 or (game.positions[0] != game.positions[1]).any()
    for side, players, leprechauns in [(2, 3, 0), (2, 6, 1), (30, 40, 70)]:
        result = cell.play(
            f"generated:side={side}", ["champion"] * players, 50, leprechauns, seed=0
        )
        assert "disqualified" not in result.status


def test_entities_tell_what_the_rivals_have_done():
    game = cell.Game("meadow", [(7, 8), (7, 2), (0, 0)], leprechauns=[(7, 3), (3, 3)], seed=0)
    game.move([W, E, SE])
    game.trade({1: ([0] * 6, [0] * 6)})
    seen = cell.observe([game.view(0)], obs="entities")
    env = gymnasium.make("leprechaun/Cell-v0", obs="entities").unwrapped
    names = env.entity_names | {"observation": env.feature_names}

    def column(key, name):
        return seen[key][0, ..., list(names[key]).index(name)]

    assert (8 * column("rivals", "trades")[:2]).tolist() == [1, 0]
    assert column("observation", "rivals_ahead") == 0.5
    old = (8 * column("leprechauns", "rows") == -4) & (8 * column("leprechauns", "cols") == -4)
    assert column("leprechauns", "new")[:2].tolist() == (~old[:2]).tolist()
    assert column("leprechauns", "pursuit_lead")[old] == pytest.approx(-2 / 3)


@pytest.mark.parametrize("leprechauns", [5, 30])
def test_champion_v1_is_ahead_of_planner_and_seldom_stuck(leprechauns):
    def played(first, others):
        table = [first, *[others] * 3]
        results = cell.play_many("generated:test", table, 20, leprechauns, seeds=range(1500))
        return np.mean([(each.ranks[0], each.status[0] == "stuck") for each in results], axis=0)

    assert played("champion-v1", "planner")[0] < played("planner", "planner")[0]
    assert played("champion-v1", "greedy")[1] < 0.01


@pytest.mark.parametrize(
    ("side", "players", "numbers"),
    [
        (21, 4, {}),
        (8, 17, {}),
        (8, 4, {"leprechauns": 61}),
        (8, 4, {"marbles": 2}),
        (8, 4, {"marbles": 401}),
        (8, 4, {"max_turns": 14}),
    ],
)
def test_champion_v1_plays_as_planner_beyond_its_training(side, players, numbers):
    own, planners = (
        cell.play(f"generated:side={side}", [name] * players, seed=0, **numbers).game
        for name in ("champion-v1", "planner")
    )
    assert own.key() == planners.key()
