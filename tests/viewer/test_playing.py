"""Whole games through the page of `leprechaun serve`."""

import json

import pytest
from helpers import serving
from leprechaun import Replay, cell

pytestmark = pytest.mark.extras
KEYS = {
    "west": "a",
    "east": "d",
    "north_west": "w",
    "north_east": "e",
    "south_west": "z",
    "south_east": "x",
}


def begin(tab, address):
    tab.goto(f"{address}/?participant=P-7")
    assert 4 <= tab.locator("#lesson li").count() <= 7
    tab.click("text=Start a game")
    tab.wait_for_selector("#board")


def view_of(tab):
    tab.wait_for_selector("body:not([aria-busy=true])")
    return tab.evaluate("state.isOver ? null : state.view")


def point_at(tab, where):
    x, y = tab.evaluate("(cell) => camera.place(cell)", where)
    (tab.tap if tab.is_phone else tab.click)("#board", position={"x": x, "y": y})


def finish(tab, folder):
    assert "human" in tab.inner_text("#results")
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    (path,) = folder.glob("*.json")
    assert (
        json.loads(path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()[0])[
            "participant"
        ]
        == "P-7"
    )
    ended = tab.url
    with tab.context.expect_page() as opened:
        tab.click("#replay")
    opened.value.wait_for_selector("text=Advice of champion-v1")
    followed = opened.value.inner_text("#place")
    opened.value.close()
    tab.click("text=New game")
    tab.wait_for_selector("#clock:has-text('Turn 1 of')")
    assert (tab.url != ended, tab.evaluate("data.participant")) == (True, "P-7")
    return Replay.load(path), followed


def test_cell(tab, tmp_path):
    options = ["--map", "pond", "--opponents", "greedy", "--seed", 1, "--log", tmp_path]
    with serving("cell", *options) as (_, address):
        begin(tab, address)
        first, made = view_of(tab), []
        point_at(tab, first["leprechauns"][0] if first["cells"][0] == [4, 4] else first["cells"][0])
        assert "only to a cell beside yours" in tab.inner_text("#note")
        tab.reload()
        assert view_of(tab) == first
        while view := view_of(tab):
            if view["offer"]:
                if sum(isinstance(each, list) for each in made) % 2:
                    tab.fill("[aria-label='Keep red']", "6")
                    tab.wait_for_selector("#worth:has-text('This trade gives a worth of')")
                made.append(list(map(int, tab.locator("#offer td:last-child").all_text_contents())))
                tab.click("#trade")
                continue
            cells = [each for each in view["cells"] if each]
            position = cell.Game(
                "pond", cells, 20, view["leprechauns"], sacks=[view["sack"]] * len(cells)
            )
            made.append(cell.bot("planner").move(position.view(0)))
            move = view["moves"][made[-1]]
            if tab.is_phone or len(made) % 2:
                point_at(tab, move["cell"])
            else:
                tab.keyboard.press(KEYS[move["action"]])
        assert "won" in tab.inner_text("#results tr:has-text('human')")
        replay, _ = finish(tab, tmp_path)
    assert made == [
        action if view.phase == "move" else (view.sack - action[0] + action[1]).tolist()
        for view, action in replay.decisions(0)
    ]


def test_pacs(tab, tmp_path):
    options = ["--team", "black", "--control", "eater,hunter", "--set", "max_turns=8", "--seed", 0]
    with serving("pacs", *options, "--log", tmp_path) as (_, address):
        begin(tab, address)
        first, made = view_of(tab), {}
        point_at(tab, [0, 7])
        view_of(tab)
        assert "you can go only" in tab.inner_text("#note")
        tab.reload()
        assert view_of(tab) == first
        tab.fill("#message", '<"b')
        while view := view_of(tab):
            (row, col), goal = view["cell"], view["reach"][:6][-1]
            beside = {"ArrowUp": [row - 1, col], "ArrowDown": [row + 1, col]}
            keys = [key for key, each in beside.items() if each in view["reach"][:3]]
            if keys and view["turn"] % 3 == 0 and not tab.is_phone:
                tab.keyboard.press(keys[0])
                goal, stepped = beside[keys[0]], view_of(tab)
                assert (stepped["cell"], stepped["movesLeft"]) == (goal, view["movesLeft"] - 1)
                tab.keyboard.press(" ")
            else:
                point_at(tab, goal)
            made[view["turn"], view["player"]] = tuple(goal)
        replay, followed = finish(tab, tmp_path)
    assert "Following black" in followed
    played = [
        (view, action)
        for view, action in replay.decisions("black")
        if view.role in ("eater", "hunter")
    ]
    assert played[0][1][1] == '<"b'
    ends = {}
    for view, action in played:
        down, across = [(-1, 0), (0, 1), (1, 0), (0, -1), (0, 0)][
            action if isinstance(action, int) else action[0]
        ]
        ends[view.turn + 1, view.name] = view.position[0] + down, view.position[1] + across
    assert ends == made
