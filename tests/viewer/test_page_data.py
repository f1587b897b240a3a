"""What the page is given to show, against the engine."""

import itertools
import json
import re
from collections import Counter

import pytest
from leprechaun import Replay, cell, pacs
from leprechaun.cli import app
from leprechaun.viewer import to_image
from typer.testing import CliRunner

CELL_KINDS = {
    "traded": "trade",
    "collided": "collision",
    "won": "win",
    "disqualified": "disqualification",
}
PACS_KINDS = {
    "born": "birth",
    "ghost_born": "birth",
    "picked": "pick-up",
    "delivered": "delivery",
    "mine_laid": "mine",
    "killed": "kill",
    "scattered": "spill",
    "lost": "spill",
}


def data_of(replay, **options):
    return json.loads(re.search(r'"application/json">(.*?)</script>', replay.to_html(**options))[1])


def in_words(result, seat):
    won = "won" if result.ranks[seat] == 1 else "finished"
    return {"won": won, "playing": "out of time", "disqualified": "forfeited"}.get(
        result.status[seat], "stuck"
    )


def test_a_hundred_games_of_cell():
    kinds = set()
    for seed in range(100):
        names = ["planner", "greedy", "random", "gambler", "stubborn"][: 1 + seed % 5]
        players = [*names, *[lambda view: view.turn % 5] * (seed % 7 == 0)]
        result = cell.play(
            "generated:side=5", players, marbles=2 + seed % 19, max_turns=40, seed=seed
        )
        data = data_of(result.replay)
        expected = [
            (
                result.exit_turn[event["player"]] if event["kind"] == "stuck" else before.turn + 1,
                CELL_KINDS.get(event["kind"], event["kind"]),
                event["player"],
            )
            for before, after in itertools.pairwise(result.replay.positions())
            for event in after.events
        ]
        shown = [
            (data["turns"][event["frame"]], event["kind"], player)
            for event in data["events"]
            for player in event["players"]
        ]
        assert Counter(shown) == Counter(expected)
        assert [turn for turn, *_ in shown] == sorted(turn for turn, *_ in shown)
        assert sorted(
            (int(seat), int(rank), status, turn)
            for rank, seat, _, status, turn, _ in data["results"][1:]
        ) == [
            (seat, result.ranks[seat], in_words(result, seat), str(result.exit_turn[seat] or "-"))
            for seat in range(len(players))
        ]
        for game in (game for game in result.replay.positions() if game.phase != "trade"):
            cells = zip(data["frames"][game.turn]["cells"], game.positions.tolist(), strict=True)
            assert all(shown == real for shown, real in cells if real[0] >= 0)
        kinds |= {kind for _, kind, _ in shown}
    assert kinds == {*CELL_KINDS.values(), "stuck"}


def test_a_hundred_games_of_pacs():
    last_moves = 0
    for seed in range(100):
        result = pacs.play(
            "generated:width=7:height=7", "tactician", "greedy", max_turns=8, seed=seed
        )
        data, positions = data_of(result.replay), list(result.replay.positions())
        expected = [(1, PACS_KINDS[event["kind"]]) for event in positions[0].events]
        for before, after in itertools.pairwise(positions):
            kinds = [PACS_KINDS[event["kind"]] for event in after.events]
            # A turn starts with its births. The prompt of `play` counts turns from 1.
            expected += [((after if kind == "birth" else before).turn + 1, kind) for kind in kinds]
            last_moves += after.turn > before.turn and "kill" in kinds
        shown = [(data["turns"][event["frame"]], event["kind"]) for event in data["events"]]
        assert [entry for entry in shown if entry[1] != "message"] == expected
        said = [
            entry["say"] for entry in json.loads(result.replay.to_json())["tape"] if "say" in entry
        ]
        assert [event["message"] for event in data["events"] if "message" in event] == said
        assert tuple(int(row[2]) for row in data["results"][1:]) == result.score
        assert [row[0] for row in data["results"][1:] if row[3] == "won"] == [result.winner] * bool(
            result.winner
        )
    assert last_moves > 0


def test_a_replay_may_stop_at_an_offer():
    game = cell.Game("pond", 1, seed=0, record=True)
    while not game.move([cell.bot("greedy").move(game.view(0))]):
        pass
    data = data_of(Replay.of(game, ["a"]), advice="planner")
    assert (data["frames"][-1]["cells"], data["results"]) == (game.positions.tolist(), None)


def differences(data):
    return [decision for decision in data["decisions"] if decision[2] != decision[3]]


def test_a_policy_agrees_with_its_own_game_and_gives_its_probabilities():
    played = cell.play("meadow", ["learned:sample=false", "random"], seed=0).replay
    data = data_of(played, advice="learned")
    assert {player for _, player, *_ in differences(data)} == {1}
    for _, _, _, advised, chances in (each for each in data["decisions"] if each[4]):
        assert (sum(chances), chances[advised]) == (pytest.approx(1, abs=0.01), max(chances))
    assert all(
        chances is None for *_, chances in data_of(played, advice="search:budget=9")["decisions"]
    )

    data = data_of(
        pacs.play("orchard", "learned:sample=false", "random", max_turns=9, seed=0).replay,
        advice="learned",
    )
    eater = [decision for decision in data["decisions"] if decision[1] == 0]
    assert all(played == advised and len(chances) == 9 for _, _, played, advised, chances in eater)
    assert {data["pool"][data["frames"][frame][0]] for frame, *_ in eater} == {"white_eater"}


def test_any_player_advises():
    replay, firsts = cell.play("pond", ["planner", "greedy"], seed=0).replay, []

    def first_legal(observations, context):
        firsts.extend(context.first)
        return observations["action_mask"].argmax(axis=1)

    advisers = [
        cell.Policy(first_legal, obs="vector", context=True),
        lambda view: view.legal_moves().argmax(),
    ]
    by_policy, by_function = (data_of(replay, advice=adviser)["decisions"] for adviser in advisers)
    assert by_policy == by_function
    assert sum(firsts) == 2
    with pytest.raises(ValueError, match="failed in turn 3: ZeroDivisionError"):
        replay.to_html(advice=lambda view: 1 // (2 - view.turn))


def test_a_team_plans_afresh_when_its_advice_is_not_taken():
    game = pacs.Game(
        seed=0, players={"white_eater": (4, 7)}, order=["white_eater"], apples=[(4, 9)]
    )
    adviser, moves = pacs.bot("tactician"), set()
    while game.to_act == "white_eater" and len(moves) < 2:
        view = game.view("white_eater")
        advised = adviser.move(view)[0]
        assert advised == pacs.bot("tactician").move(view)[0]
        moves.add(view.position)
        game.step(next(way for way in range(4) if view.legal_actions()[way] and way != advised))
    assert len(moves) == 2


def test_watch_applies_advice_or_refuses_it(tmp_path):
    cell.play("pond", ["greedy"], seed=0).replay.save(file := tmp_path / "game.json")

    def watch(*options):
        return CliRunner().invoke(app, ["watch", str(file), *map(str, options)])

    assert watch("--html", tmp_path / "a.html", "--advice", "planner").exit_code == 0
    assert (tmp_path / "a.html").read_text(encoding="utf-8") == Replay.load(file).to_html(
        advice="planner"
    )
    assert "not in a GIF" in str(
        watch("--gif", tmp_path / "a.gif", "--advice", "planner").exception
    )
    assert "no strategy" in str(
        watch("--html", tmp_path / "b.html", "--advice", "nobody").exception
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.html", "game.json"]


@pytest.mark.parametrize(
    "names",
    [
        ("Müller", "Möller"),
        ("甲", "乙"),
        ("planner:lookahead=true", "planner:lookahead=false"),
        tuple(
            f"runs/a/very/long/path/to/an/experiment/seed-{seed}/policy.safetensors"
            for seed in (1, 2)
        ),
        tuple("x" * 300 + end for end in "ab"),
    ],
)
def test_pictures_keep_names_apart(names):
    for game in (cell.Game("pond", 2, seed=0), pacs.Game(seed=0)):
        assert to_image(game, names).tobytes() != to_image(game, names[::-1]).tobytes()
