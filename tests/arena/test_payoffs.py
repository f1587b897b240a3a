"""Payoff tables, and mixtures as entrants."""

import itertools

import numpy as np
import pytest
from leprechaun import OneOf, arena, cell, pacs

PLAYERS = ["greedy", "planner", "stubborn"]
QUIET = {"progress": False}


def test_each_entry_is_the_mean_of_its_games():
    found = arena.payoffs("cell", PLAYERS, seats=3, seeds=12, maps="generated", **QUIET)
    assert (found.players, found.table.shape) == (PLAYERS, (3, 3, 3, 3))
    for profile in itertools.product(range(3), repeat=3):
        lineup, paid = sorted(profile), {player: [] for player in profile}
        for seated in {tuple(lineup[shift:] + lineup[:shift]) for shift in range(3)}:
            table = [PLAYERS[player] for player in seated]
            for game in cell.play_many("generated", table, seeds=range(12)):
                ranks = np.array(game.ranks)
                for player, rank in zip(seated, ranks, strict=True):
                    paid[player].append(((ranks > rank).sum() - (ranks < rank).sum()) / 2)
        assert found.table[profile] == pytest.approx([np.mean(paid[player]) for player in profile])
    assert found.table[1, 0, 0, 0] > found.margins[1, 0, 0, 0] > 0


def test_five_players_in_four_seats_make_70_profiles():
    rows = arena.payoffs("cell", [*PLAYERS, "shy", "random"], seats=4, seeds=1, **QUIET).rows
    assert len({tuple(sorted(row[f"entrant_{n}"] for n in range(4))) for row in rows}) == 70


def test_a_pacs_entry_keeps_the_colours_apart():
    settings = {"max_turns": 8}
    table = arena.payoffs("pacs", ["greedy", "raider"], seeds=20, settings=settings, **QUIET).table
    white, black = (
        [
            np.sign(np.subtract(*game.score))
            for game in pacs.play_many("orchard", *teams, seeds=range(20), **settings)
        ]
        for teams in [("greedy", "raider"), ("raider", "greedy")]
    )
    assert table[0, 1] == pytest.approx(np.mean(white) * np.array([1, -1]))
    assert table[1, 0] == pytest.approx(np.mean(black) * np.array([1, -1]))


def test_forfeits_show():
    found = arena.payoffs("cell", {"mine": lambda view: view.typo, "it": "greedy"}, seeds=2)
    assert "mine forfeited 8 games: AttributeError" in repr(found)


def test_its_file_resumes_and_is_no_tournaments(tmp_path):
    out = tmp_path / "games.csv"
    arena.payoffs("cell", PLAYERS, seeds=2, out=out, **QUIET)
    longer = arena.payoffs("cell", PLAYERS, seeds=4, out=out, **QUIET)
    assert (longer.table == arena.payoffs("cell", PLAYERS, seeds=4, **QUIET).table).all()
    with pytest.raises(ValueError, match="another tournament"):
        arena.tournament("cell", PLAYERS, players=2, seeds=4, out=out, **QUIET)


@pytest.mark.parametrize(
    ("game", "players", "seats", "message"),
    [
        ("cell", PLAYERS, 1, "seats must be a whole number from 2 to 16, not 1"),
        ("cell", PLAYERS, 16, "more than 10,000,000 entries"),
        ("cell", ["greedy", "greedy"], 2, "greedy is given twice"),
        ("cell", OneOf(PLAYERS), 2, "must be a list or a dict"),
        ("pacs", ["greedy"], 3, "PACS has 2 players, not 3"),
    ],
)
def test_what_makes_no_table_is_refused(game, players, seats, message):
    with pytest.raises(ValueError, match=message):
        arena.payoffs(game, players, seats=seats, **QUIET)


def first_legal(view):
    return view.legal_moves().argmax()


@pytest.mark.parametrize("in_a_file", [False, True])
def test_a_mixture_plays_the_games_of_play_many(in_a_file, tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "def first(view): return view.legal_moves().argmax()", encoding="utf-8"
    )
    mixture = OneOf(["planner", f"{file}:first" if in_a_file else first_legal], [3, 1])
    standings = arena.tournament("cell", {"mixed": mixture, "rival": "greedy"}, seeds=24, **QUIET)
    games = cell.play_many("meadow", [mixture, "greedy"], seeds=range(24))
    rows = [row for row in standings.rows if row["entrant_0"] == "mixed"]
    assert [(row["status_0"], row["turn_0"]) for row in rows] == [
        (game.status[0], game.exit_turn[0] or 100) for game in games
    ]
    assert 0.5 < standings["mixed"].win_rate.value < 1
    assert standings.replay(0).players == ["mixed", "rival"]


def test_a_mixture_is_named_and_fingerprinted_by_its_weights(tmp_path):
    even, uneven = OneOf(PLAYERS[:2]), OneOf(PLAYERS[:2], [1, 3])
    standings = arena.tournament("cell", [even, uneven], seeds=1, **QUIET)
    names = {each.entrant for each in standings.table}
    assert names == {"OneOf(greedy, planner)", "OneOf(1 greedy, 3 planner)"}
    options = {"seeds": 2, "out": tmp_path / "games.csv", **QUIET}
    arena.tournament("cell", {"mixed": even, "rival": "shy"}, **options)
    with pytest.raises(ValueError, match="changed"):
        arena.tournament("cell", {"mixed": uneven, "rival": "shy"}, **options)


def test_a_mixture_cannot_leave_its_seat_empty():
    with pytest.raises(TypeError, match="not NoneType"):
        arena.tournament("cell", [OneOf(["greedy", None]), "planner"], **QUIET)
