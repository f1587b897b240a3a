import csv
import itertools

import gymnasium
import numpy as np
import pytest
from helpers import assert_refused, assert_same, run_cli
from leprechaun import arena, cell, pacs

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


@pytest.mark.parametrize(
    ("trade", "name"), [("auto", "greedy"), ("exact", "planner"), ("exact", "search:budget=20")]
)
def test_following_advice_plays_the_strategys_game(trade, name):
    env = gymnasium.make("leprechaun/Cell-v0", trade=trade, map="generated").unwrapped
    for seed in range(5):
        env.reset(seed=seed)
        ended = False
        while not ended:
            assert env.advice(name) in env.action_space
            _, _, ended, _, info = env.step(env.advice(name))
        result = cell.play("generated", [name, *["greedy"] * 3], seed=seed)
        assert (info["status"], info["turn"]) == (result.status[0], result.exit_turn[0] or 100)


def test_advice_wins_with_portfolios_in_a_batch():
    envs = gymnasium.make_vec(
        "leprechaun/Cell-v0", 50, trade="portfolio", opponents=[], num_threads=2
    )
    envs.reset(seed=0)
    infos = [envs.step(envs.advice("planner"))[4] for _ in range(150)]
    statuses = [status for info in infos for status in info.get("status", []) if status]
    assert statuses.count("won") >= 0.97 * len(statuses) > 50


def test_following_advice_plays_the_teams_game():
    envs = gymnasium.make_vec("leprechaun/Pacs-v0", 2, talk=True, max_turns=30)
    envs.reset(seed=6)
    while not (step := envs.step(envs.advice("tactician")))[2][1]:
        pass
    assert (
        envs.game(1).score
        == pacs.play(seed=7, max_turns=30).score
        == (step[4]["score"][1], step[4]["opponent_score"][1])
    )


@pytest.mark.parametrize("kind", cell.MAP_KINDS)
def test_generated_maps(kind):
    assert [cell.Map.generate(kind, side, 0).side for side in (2, 3, 40)] == [2, 3, 40]
    assert_same(cell.Map.generate(kind, 8, 1).colors, cell.Map.generate(kind, 8, 1).colors)
    assert len({cell.Map.generate(kind, 8, seed) for seed in range(20)}) > 3


@pytest.mark.parametrize(
    ("load", "generate"),
    [
        (cell.Map.load, lambda seed: cell.Map.generate("blobs", 8, seed)),
        (pacs.Maze.load, lambda seed: pacs.Maze.generate(15, 11, seed)),
    ],
)
def test_training_and_testing_draw_from_separate_seeds(load, generate):
    name = "generated:blobs" if load == cell.Map.load else "generated"
    for split, first in [("", 0), (":test", 2**32)]:
        for board in (load(name + split, seed) for seed in range(20)):
            seed = int(board.name.split("-")[-1])
            assert first <= seed < first + 2**32
            assert board == generate(seed)


def test_the_maps_command(tmp_path):
    assert all(name in run_cli("maps", "list").stdout for name in ("patchwork", "warren"))
    for kind in ("moat", "maze"):
        run_cli("maps", "generate", kind, "--out", f"{kind}.txt", cwd=tmp_path)
    assert run_cli("maps", "check", "moat.txt", "maze.txt", cwd=tmp_path).stdout.splitlines() == [
        "moat.txt: CELL map, side 8",
        "maze.txt: PACS maze, 15 x 11",
    ]
    assert len(run_cli("maps", "show", "moat.txt", cwd=tmp_path).stdout.splitlines()) == 15
    (tmp_path / "maze.txt").write_text("#####\n#W Q#\n#####")
    assert_refused(
        run_cli("maps", "check", "moat.txt", "maze.txt", cwd=tmp_path), "maze.txt: line 2, column 4"
    )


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


@pytest.mark.parametrize("name", ["planner", "search:budget=50"])
@pytest.mark.parametrize("rivals", [["greedy"], ["planner"], ["greedy"] * 3])
def test_a_lost_race_seldom_strands_a_strategy(name, rivals):
    results = cell.play_many("generated", [name, *rivals], seeds=range(300))
    assert np.mean([result.status[0] == "won" for result in results]) >= 0.95
