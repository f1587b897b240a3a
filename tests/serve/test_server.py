"""The real server on loopback, without a browser."""

import http.client
import json
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import assert_refused, run_cli, serving
from leprechaun import Replay, cell, pacs
from leprechaun._games import GAMES
from leprechaun._live import live_settings
from leprechaun.serve._tables import House, Tables

pytestmark = pytest.mark.extras
CELL = ["cell", "--map", "pond", "--opponents", "planner,greedy", "--set", "max_turns=25"]
PACS = ["pacs", "--opponents", "tactician", "--team", "black", "--set", "max_turns=12"]


def send(address, path, body=None, **headers):
    connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=60)
    try:
        payload = body if isinstance(body, bytes | None) else json.dumps(body)
        connection.request("GET" if body is None else "POST", path, payload, headers)
        response = connection.getresponse()
        return response.status, response.getheader("Location") or response.read().decode()
    finally:
        connection.close()


class Person:
    def __init__(self, address, query=""):
        self.address, (_, self.path) = address, send(address, f"/games{query}", b"")
        self.states, self.actions = [json.loads(self.ask("state")[1])], []

    def ask(self, route, **body):
        return send(self.address, f"{self.path}/{route}", body or None)

    def choose(self, taste):
        view = self.states[-1]["view"]
        if "reach" in view:
            return "go {} {}".format(*view["reach"][-1 - taste % len(view["reach"])])
        if view["offer"]:
            return "sack " + " ".join(map(str, view["offer"]["suggested"]["sack"]))

        def gap(move):
            offsets = [
                (row - move["cell"][0], col - move["cell"][1]) for row, col in view["leprechauns"]
            ]
            return [max(abs(r), abs(c), abs(r - c)) for r, c in offsets][taste % len(offsets)]

        return min((move for move in view["moves"] if move["isLegal"]), key=gap)["action"]

    def play(self, taste=0, most=None):
        while not self.states[-1]["isOver"] and len(self.actions) != most:
            self.actions.append(self.choose(taste))
            status, state = self.ask("act", step=self.states[-1]["step"], action=self.actions[-1])
            assert status == 200, state
            self.states.append(json.loads(state))
        return self


def logged(folder):
    """Each game's replay, header and decisions."""
    for path in sorted(folder.glob("*.json")):
        header, *decisions = map(
            json.loads, path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
        )
        yield Replay.load(path), header, decisions


@pytest.mark.parametrize("options", [CELL, [*PACS, "--control", "explorer,ghost"]])
def test_no_response_holds_anything_that_the_view_hides(options, tmp_path):
    game = GAMES[options[0]]
    with serving(*options, "--log", tmp_path, "--seed", 918273645) as (_, address):
        person = Person(address).play(most=5)
        assert person.ask("replay")[0] == 409
        page = send(address, person.path)[1]
        person.play()
        assert person.ask("replay")[0] == 200
    ((replay, header, _),) = logged(tmp_path)
    # The first view of each choice, from a game in which all that is hidden is otherwise.
    views = {}
    for view, _ in replay.decisions(header["side"]):
        if game.name == "cell" or view.role in ("explorer", "ghost"):
            player = game.prompts.player(view)
            key = view.turn, player, getattr(view, "phase", "")
            views.setdefault(key, view.imagine(1).view(player))
    assert len(views) > 15
    for step, (state, view) in enumerate(zip(person.states[:-1], views.values(), strict=True)):
        shown = json.loads(json.dumps(game.serving.shown(view)))
        assert state == {"step": step, "view": shown, "isOver": False, "results": None}
    data = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
    assert data.pop("state") == person.states[5]
    board = game.page.board(getattr(view, game.board_setting))
    assert data.keys() == {"game", "lesson", "opponents", "participant", "palette", *board}
    assert "918273645" not in page


def test_twenty_games_at_once_do_not_mix(tmp_path):
    with serving(*CELL, "--log", tmp_path) as (_, address), ThreadPoolExecutor(20) as pool:
        people = [Person(address, f"?participant=p{index}") for index in range(20)]
        list(pool.map(Person.play, people, range(20)))
    games = {
        header["participant"]: (replay, header, decisions)
        for replay, header, decisions in logged(tmp_path)
    }
    assert len(games) == len({header["seed"] for _, header, _ in games.values()}) == 20
    for index, person in enumerate(people):
        replay, _, decisions = games[f"p{index}"]
        assert [each["action"] for each in decisions] == person.actions
        assert [view.sack.tolist() for view, _ in replay.decisions(0)] == [
            state["view"]["sack"] for state in person.states[:-1]
        ]


def test_a_served_game_is_the_game_of_play(tmp_path):
    with serving(*PACS, "--log", tmp_path, "--seed", 7) as (_, address):
        person = Person(address)
        time.sleep(0.3)
        person.play()
    ((replay, _, decisions),) = logged(tmp_path)
    answers = iter([action for view, action in replay.decisions("black") if view.role == "eater"])
    team = pacs.Lineup("greedy", eater=lambda _: next(answers))
    again = pacs.play("orchard", "tactician", team, seed=7, max_turns=12)
    assert again.game.key() == replay.game_at(12).key()
    assert decisions[0]["seconds"] >= 0.3


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_abandoned_games_are_kept(tmp_path, how):
    with serving(*CELL, "--log", tmp_path) as (process, address):
        Person(address).play(most=2).ask("leave", step=2)
        Person(address).play(most=3)
        process.send_signal(how)
        process.wait(60)
    ends = {(len(decisions), replay.forfeits[0]) for replay, _, decisions in logged(tmp_path)}
    assert ends == {(2, "the human gave up"), (3, "the server was stopped")}


def test_an_idle_game_is_abandoned(tmp_path):
    game = GAMES["cell"]
    tables = Tables(House(game, live_settings(game, {}), "greedy", tmp_path, 0, 1))
    table = tables[tables.open(None)]
    tables.abandon("idle", idle_minutes=1)
    assert not table.is_over
    tables.abandon("idle", idle_minutes=1e-9)
    assert [replay.forfeits for replay, *_ in logged(tmp_path)] == [{0: "idle"}]
    assert tables.open(None)


def test_a_killed_server_leaves_only_whole_files(tmp_path):
    def keep_playing(address):
        while True:
            Person(address).ask("leave", step=0)

    with serving(*CELL, "--log", tmp_path) as (process, address), ThreadPoolExecutor(4) as pool:
        for _ in range(4):
            pool.submit(keep_playing, address)
        while len(list(tmp_path.iterdir())) < 60:
            time.sleep(0.01)
        process.kill()
    assert len(list(logged(tmp_path))) > 20
    for path in tmp_path.glob("*.jsonl"):
        assert json.loads(path.read_text(encoding="utf-8"))["format"] == "leprechaun-decisions"


def test_refusals_are_clear_and_cost_nothing(tmp_path):
    with serving(*CELL, "--max-games", 2, "--log", tmp_path) as (_, address):
        person, other = Person(address), Person(address)
        act, legal = f"{person.path}/act", {"step": 0, "action": person.choose(0)}
        for path, body, headers, status, words in [
            (act, {"step": 0, "action": "keep 1 1 1 1 1 1"}, {}, 422, "no offer"),
            (act, {"step": 0, "action": "<b>"}, {}, 422, "not one action"),
            (act, legal | {"step": 1}, {}, 409, "moved on"),
            (act, {"action": 1}, {}, 400, "no choice"),
            (act, b"\xff[", {}, 400, "no choice"),
            (act, legal | {"action": " " * 2000}, {}, 413, "Too Large"),
            (act, legal, {"Origin": "http://elsewhere.invalid"}, 403, "own pages"),
            (act, legal, {"Origin": "null"}, 403, "own pages"),
            (act, legal, {"Host": "elsewhere.invalid"}, 400, "host"),
            ("/games/unknown/act", legal, {}, 404, "no such game"),
            ("/games?participant=../x", b"", {}, 400, "participant's code"),
            ("/games?opponents=evil.py:X", b"", {}, 503, "All 2 tables"),
        ]:
            found, text = send(address, path, body, **headers)
            assert (found, words in text) == (status, True), text
        assert json.loads(person.ask("state")[1]) == person.states[0]
        assert send(address, act, legal, Origin=address)[0] == 200
        other.ask("leave", step=0)
        assert send(address, "/games", b"")[0] == 303


def test_an_opponents_error_is_its_forfeit(tmp_path):
    (tmp_path / "bad.py").write_text("def move(view): return 1 / 0\n", encoding="utf-8")
    with serving("cell", "--opponents", f"{tmp_path}/bad.py:move", "--set", "max_turns=3") as (
        _,
        address,
    ):
        results = Person(address).play().states[-1]["results"]
    assert [row[3] for row in results[1:]] == ["playing", "disqualified"]


def test_a_trade_is_previewed_as_the_solver_makes_it():
    with serving(*CELL, "--seed", 0) as (_, address):
        person = Person(address)
        while not (view := person.states[-1]["view"])["offer"]:
            person.play(most=len(person.actions) + 1)
        shown = json.loads(
            person.ask("preview", step=len(person.actions), action="keep 3 3 3 3 3 3")[1]
        )
    give, request = cell.best_trade(view["sack"], view["offer"]["rates"], keep=[3] * 6)
    assert shown["sack"] == (view["sack"] - give + request).tolist()
    assert shown["given"] >= shown["received"] > 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("cell --opponents nobody", "nobody"),
        ("cell --control eater", "control"),
        ("cell --advice nobody", "nobody"),
        ("cell --set marbles=0", "marbles"),
        ("cell --host 0.0.0.0", "--allow-host"),
        ("cell --allow-host *", "name alone"),
        ("pacs --opponents greedy,greedy", "one team"),
        ("pacs --control cook", "cook"),
    ],
)
def test_a_mistake_shows_before_it_listens(options, words):
    assert_refused(run_cli("serve", *options.split(), "--no-browser", "--port", 0), words)
