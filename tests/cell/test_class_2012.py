"""The same game as the simulator that the class of 2012 played on."""

import json

import pytest
from leprechaun import cell


def test_every_map_loads(class_2012):
    paths = sorted((class_2012 / "maps").iterdir())
    assert paths
    for path in paths:
        assert cell.Map.load(path).to_text().split() == path.read_text(encoding="utf-8").split()


def test_odd_maps(class_2012):
    for name in ("g3-2way.txt", "g3-even.txt"):
        path = class_2012 / "odd-maps" / name
        assert (
            cell.Map.load(path).to_text().replace(",", "").split()
            == path.read_text(encoding="utf-8").split()
        )
    with pytest.raises(ValueError, match=r"g3-islands.txt: line 1, field 1: expected"):
        cell.Map.load(class_2012 / "odd-maps" / "g3-islands.txt")


def test_every_recorded_game_replays(class_2012):
    lines = (class_2012 / "games.jsonl").read_text(encoding="utf-8").splitlines()
    assert lines
    for record in map(json.loads, lines):
        game = cell.Game(
            class_2012 / "maps" / record["map"],
            players=record["start"]["positions"],
            leprechauns=record["start"]["leprechauns"],
            marbles=record["marbles"],
            max_turns=record["max_turns"],
        )
        for turn in record["turns"]:
            replay_turn(game, turn)
        assert game.phase == "over"
        assert (game.status, game.exit_turn) == (record["status"], record["exit_turn"])
        assert game.ranks() == record["ranks"]


def replay_turn(game, turn):
    before = game.leprechauns.tolist()
    offers = game.move(turn["moves"])
    assert set(offers) == {trade["player"] for trade in turn["trades"]}
    for trade in turn["trades"]:
        game.set_rates(trade["player"], trade["rates"])
    if offers:
        game.trade({trade["player"]: (trade["give"], trade["request"]) for trade in turn["trades"]})
    assert game.positions.tolist() == [position or [-1, -1] for position in turn["positions"]]
    for ours, theirs in zip(game.sacks.tolist(), turn["sacks"], strict=True):
        assert theirs in (None, ours)
    stayed = [old for old, new in zip(before, game.leprechauns.tolist(), strict=True) if old == new]
    assert all(leprechaun in turn["leprechauns"] for leprechaun in stayed)
    if game.phase != "over":
        game.set_leprechauns(turn["leprechauns"])
