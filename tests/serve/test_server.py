"""The real server on loopback, without a browser."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin

import pytest
from helpers import assert_refused, run_cli, serving
from leprechaun import cell, pacs
from leprechaun._games import GAMES
from people import CELL, PACS, Person, logged, send

pytestmark = pytest.mark.extras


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
        assert (state["step"], state["view"], state["results"], state["ending"]) == (
            step,
            shown,
            None,
            None,
        )
    data = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
    assert data.pop("state") == person.states[5]
    board = game.page.board(getattr(view, game.board_setting))
    assert data.keys() == {"game", "lesson", "opponents", "participant", "root", "palette", *board}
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
    assert [row[3] for row in results[1:]] == ["out of time", "forfeited"]


def test_a_participant_holds_one_table_and_so_does_a_tab():
    with serving(*CELL, "--max-games", 3) as (_, address), ThreadPoolExecutor(8) as pool:
        (path,) = set(
            pool.map(lambda _: send(address, "/games?participant=-a.b_", b"")[1], range(8))
        )
        unnamed = Person(address)
        held = f"?held={unnamed.path.split('/')[-1]}"
        assert Person(address, held).path == unnamed.path
        assert Person(address, f"{held}&participant=bob").path not in (path, unnamed.path)
        send(address, f"{path}/leave", b"")
        assert Person(address, "?participant=-a.b_").path != path


def test_a_slow_opponent_delays_only_its_own_games(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import os, time\n"
        "def move(view):\n"
        "    while view.turn == 1 and not os.path.exists('go'): time.sleep(0.01)\n"
        "    return view.legal_moves().argmax()\n",
        encoding="utf-8",
    )
    options = ["--opponents", "slow.py", "--set", "leprechauns=1", "--seed", 0]
    with serving("cell", *options, cwd=tmp_path) as (_, address), ThreadPoolExecutor() as pool:
        slow = Person(address).play(most=1)
        waiting = pool.submit(slow.play, most=2)
        while not json.loads(slow.ask("state")[1])["isBusy"]:
            time.sleep(0.01)
        assert send(address, slow.path)[0] == 200
        assert "still thinking" in slow.ask("act", step=2, action="east")[1]
        assert Person(address).play(most=1).states[-1]["step"] == 1
        (tmp_path / "go").touch()
        assert waiting.result().states[-1]["step"] == 2


def test_no_page_shows_a_path_or_an_address(tmp_path, chat_server):
    (folder := tmp_path / "private").mkdir()
    (folder / "bad.py").write_text("def move(view): open(__file__ + 'x')\n", encoding="utf-8")
    (folder / "map.txt").write_text(cell.Map.load("pond").to_text(), encoding="utf-8")
    model = f"openai:mock:base_url={chat_server.address}"
    options = ["--opponents", f"{folder}/bad.py,{model}", "--advice", f"{folder}/bad.py"]
    with serving("cell", *options, "--map", folder / "map.txt", "--set", "max_turns=2") as (
        _,
        address,
    ):
        person = Person(address).play()
        paths = ["/", person.path, f"{person.path}/state", f"{person.path}/replay", "/games/x"]
        shown = [send(address, path) for path in paths]
    assert [status for status, _ in shown] == [200, 200, 200, 200, 404]
    assert all("openai:mock" in text for _, text in shown)
    assert not any(secret in text for _, text in shown for secret in ("private", "127.0.0.1"))


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Forwarded-Prefix": "/proxy", "X-Forwarded-Host": "hub.invalid"},
        {"Accept": "text/html", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_a_new_game_stays_under_a_proxys_path(headers):
    with serving(*CELL) as (_, address):
        status, target = send(address, "/games", b"", Origin="https://hub.invalid", **headers)
    assert status == 303
    assert urljoin("/proxy/games", target).startswith("/proxy/games/")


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
