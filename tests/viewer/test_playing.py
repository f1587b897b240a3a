"""Whole games through the page of `leprechaun serve`."""

import contextlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import serving
from leprechaun import Replay, cell
from people import send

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
    assert 4 <= tab.locator("#lesson li").count() <= 8
    tab.click("text=Start a game")
    tab.wait_for_selector("#board")


def view_of(tab):
    tab.wait_for_selector("body:not([aria-busy=true])")
    return tab.evaluate("state.isOver ? null : state.view")


def point_at(tab, where):
    x, y = tab.evaluate("(cell) => camera.place(cell)", where)
    (tab.tap if tab.is_phone else tab.click)("#board", position={"x": x, "y": y})


def press(tab, selector):
    (tab.tap if tab.is_phone else tab.click)(selector)


def type_into(tab, selector, text):
    press(tab, selector)
    tab.keyboard.press("End")
    for _ in tab.input_value(selector):
        tab.keyboard.press("Backspace")
    tab.keyboard.type(text)


def finish(tab, folder):
    assert "you" in tab.inner_text("#results")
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
    press(tab, "#new-game button")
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
                    type_into(tab, "[aria-label='Keep red']", "06")
                    tab.wait_for_selector("#worth:has-text('This trade gives')")
                made.append(
                    list(map(int, tab.locator("#offer tr:last-child td").all_text_contents()))
                )
                press(tab, "#trade")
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
        assert "You reached the goal in turn" in tab.inner_text("#outcome")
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
        assert "You cannot get there" in tab.inner_text("#note")
        tab.reload()
        assert view_of(tab) == first
        type_into(tab, "#message", '<"b')
        tab.keyboard.press("Enter")
        assert "will be sent with your next move" in tab.inner_text("#note")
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


def walk_to_an_offer(tab):
    while not (view := view_of(tab))["offer"]:
        position = cell.Game(
            "pond", view["cells"][:1], 20, view["leprechauns"], sacks=[view["sack"]]
        )
        tab.keyboard.press(KEYS[view["moves"][cell.bot("greedy").move(position.view(0))]["action"]])
    return view


def is_in_sight(tab, selector):
    box, size = tab.locator(selector).first.bounding_box(), tab.viewport_size
    return box["y"] >= 0 and box["y"] + box["height"] <= size["height"]


def test_a_trade_of_ones_own_outlasts_a_reload_and_a_killed_server(tab, tmp_path, photograph):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        options = ["cell", "--map", "pond", "--opponents", "greedy", "--seed", 1, "--log", tmp_path]
        port = probe.getsockname()[1]
    with serving(*options, port=port) as (process, address):
        begin(tab, address)
        offer = walk_to_an_offer(tab)
        tab.keyboard.press("d")
        assert tab.inner_text("#note") == "Answer the offer first."
        type_into(tab, "[aria-label='Keep red']", "-1")
        assert "whole number" in tab.inner_text("#worth")
        type_into(tab, "[aria-label='Keep red']", "11")
        tab.keyboard.press("Tab")
        tab.keyboard.type("7")
        tab.wait_for_selector("#worth:has-text('This trade gives')")
        tab.reload()
        tab.wait_for_selector("#worth:has-text('This trade gives')")
        keep = [int(box.input_value()) for box in tab.locator("#offer input").all()]
        assert keep[:2] == [11, 7]
        for width, height in [(844, 340), (568, 300), (360, 640), (390, 720)] * tab.is_phone:
            tab.set_viewport_size({"width": width, "height": height})
            photograph(f"offer-{width}")
            assert is_in_sight(tab, "#trade")
            assert (
                min(
                    tab.locator("#offer input").first.bounding_box()[side]
                    for side in ("width", "height")
                )
                >= 40
            )
        photograph("offer")
        process.kill()
        tab.wait_for_selector("#problem:has-text('does not answer')")
        photograph("no-server")
    with serving(*options, port=port):
        tab.wait_for_selector("#problem", state="hidden")
        step = tab.evaluate("state.step")
        tab.tap("#trade") if tab.is_phone else tab.dblclick("#trade", delay=100)
        tab.wait_for_selector("#offer", state="hidden")
        give, request = cell.best_trade(offer["sack"], offer["offer"]["rates"], keep)
        assert view_of(tab)["sack"] == (offer["sack"] - give + request).tolist()
        assert tab.evaluate("state.step") == step + 1
        tab.once("dialog", lambda dialog: dialog.accept())
        press(tab, "#leave")
        tab.wait_for_selector("#outcome:has-text('You gave up. You came 2nd of 2.')")
        photograph("gave-up")


def test_a_person_is_told_of_being_killed(tab, photograph):
    options = [
        "--maze",
        "generated:width=7:height=7",
        "--control",
        "explorer",
        "--set",
        "bonus_rate=1",
    ]
    with serving("pacs", *options, "--opponents", "tactician", "--seed", 1) as (_, address):
        begin(tab, address)
        while "was killed" not in tab.inner_text("#note") or "laid a mine" not in tab.inner_text(
            "#news"
        ):
            view = view_of(tab)
            if view["canMine"]:
                press(tab, "#mine")
            point_at(tab, view["reach"][-1]) if view["reach"][1:] else tab.keyboard.press(" ")
            view_of(tab)
        photograph("killed")
        assert "It is back at home" in tab.inner_text("#note")


def test_ordinary_input_costs_no_go(tab):
    with serving("pacs", "--seed", 0, "--opponents", "random") as (_, address):
        begin(tab, address)
        press(tab, "#spare")
        point_at(tab, view_of(tab)["cell"])
        type_into(tab, "#message", "é")
        press(tab, "#stop")
        assert "without accents" in tab.inner_text("#note")
        type_into(tab, "#message", "")
        tab.keyboard.press("Enter")
        while (view := view_of(tab))["turn"] == 1:
            row, col = view["cell"]
            tab.keyboard.press("ArrowDown" if [row + 1, col] in view["reach"] else "ArrowUp")
        tab.keyboard.press(" ")
        assert (view_of(tab)["turn"], "already ended" in tab.inner_text("#note")) == (2, True)
        # Playwright gives Firefox two single clicks in place of a double one.
        is_firefox = "Firefox" in tab.evaluate("navigator.userAgent")
        tab.click("#stop", delay=100, click_count=1 if is_firefox else 2)
        tab.keyboard.press("Enter")
        assert view_of(tab)["turn"] == 3
        tab.click("#spare")
        tab.keyboard.press(" ")
        assert (view_of(tab)["turn"], tab.is_checked("#spare")) == (4, False)


@contextlib.contextmanager
def proxy_to(address, prefix):
    """It takes its path off, and tells the server nothing but the host."""

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            headers = {
                name: self.headers[name] for name in ("Accept", "Origin") if self.headers[name]
            }
            headers["X-Forwarded-Host"] = self.headers["Host"]
            status, text = 404, ""
            if self.path.startswith(prefix):
                sent = body if self.command == "POST" else None
                status, text = send(address, self.path.removeprefix(prefix), sent, **headers)
            self.send_response_only(status)
            self.send_header(
                *(("Location", text) if status == 303 else ("Content-Type", "text/html"))
            )
            self.end_headers()
            self.wfile.write(text.encode())

        do_GET = do_POST = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{prefix}"
        server.shutdown()


def test_the_pages_work_under_a_proxys_path_and_lead_on_from_a_lost_game(tab, photograph):
    with (
        serving("cell", "--map", "pond", "--seed", 1) as (_, address),
        proxy_to(address, "/a/b") as outer,
    ):
        tab.goto(f"{outer}/games/forgotten")
        assert "no such game" in tab.inner_text("#problem")
        photograph("lost")
        press(tab, "#start")
        tab.wait_for_selector("#board")
        game = tab.url
        walk_to_an_offer(tab)
        tab.goto(f"{outer}/")
        press(tab, "#start")
        tab.wait_for_selector("#offer")
    assert tab.url == game
    assert game.startswith(f"{outer}/games/")
