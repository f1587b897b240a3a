"""What a person is told agrees with what happened."""

import random

import pytest
from leprechaun import cell
from leprechaun._games import GAMES, Outcome
from leprechaun._live import live_settings
from leprechaun.serve._service import Service
from leprechaun.serve._tables import Tables

CELL, PACS = GAMES["cell"], GAMES["pacs"]


def table_of(game, seed, **settings):
    tables = Tables(Service(game, live_settings(game, settings), "greedy", None, seed, 1))
    return tables[tables.open(None)]


@pytest.mark.parametrize(
    ("ranks", "status", "words"),
    [
        ([3, 1, 2], "won", "You reached the goal in turn 9. You came 3rd of 3."),
        ([1, 1], "playing", "Time ran out. You came joint 1st of 2."),
        ([12, *range(1, 12)], "disqualified", "You came 12th of 12."),
        ([1], "stuck", "You got stuck, with no marble to pay for any step."),
    ],
)
def test_an_ending_is_a_sentence(ranks, status, words):
    assert CELL.serving.ending([Outcome(rank, status, 9, 0) for rank in ranks], 0) == words


def test_the_suggested_numbers_give_the_suggested_sack():
    results = cell.play_many("hive", ["planner"] * 2, marbles=3, seeds=range(60), record=True)
    views = [
        view for each in results for view, _ in each.replay.decisions(0) if view.rates is not None
    ]
    for view in views:
        offer = CELL.serving.shown(view)["offer"]
        kept = CELL.prompts.read(view, "keep " + " ".join(map(str, offer["reserves"])))
        assert CELL.serving.preview(view, kept.answer) == offer["suggested"]
    assert len(views) > 200


def test_a_rivals_win_is_announced():
    table = table_of(CELL, 0, opponents=["planner"], marbles=50)
    while not (state := table.state())["isOver"]:
        table.act(state["step"], CELL.prompts.choices(table._view)[-(state["step"] % 2)], True)
    assert "Player 1 has reached the goal." in [each["text"] for each in state["news"]]
    assert state["results"][1][2:4] == ["planner", "won"]


@pytest.mark.parametrize("seed", range(3))
def test_each_death_and_mine_of_a_persons_players_is_told_once(seed):
    settings = {
        "control": list(PACS.roles),
        "opponent": "tactician",
        "bonus_rate": 1,
        "max_turns": 50,
    }
    table, luck, told = (
        table_of(PACS, seed, maze="generated:width=7:height=7", **settings),
        random.Random(0),
        [],
    )
    while not (state := table.state())["isOver"]:
        view = state["view"]
        goal = luck.choice(view["reach"])
        has_mine = view["canMine"] and goal != view["cell"]
        table.act(state["step"], "go {} {}".format(*goal) + " mine" * has_mine, luck.random() < 0.7)
        state = table.state()
        news = [each["text"] for each in state["news"] if each["step"] == state["step"]]
        assert ("You laid a mine." in news) == has_mine
        if has_mine and not any("killed" in each for each in news) and table._view.counts["mine"]:
            assert view["cell"] in state["marks"]["mines"]
        told += news
    moved, deaths = set(), []
    for position in table.log.replay.positions():
        deaths += [
            e["player"] for e in position.events if e["kind"] == "killed" and e["player"] in moved
        ]
        moved.add(position.to_act)
    for role in PACS.roles:
        own = sum(name.startswith(f"white_{role}") for name in deaths)
        assert own == sum(each.startswith(f"Your {role} was killed") for each in told)
    assert len(deaths) > 5
