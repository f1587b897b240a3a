"""No choice is lost, whatever happens to the server, its disk or an opponent."""

import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import serving
from leprechaun._games import GAMES
from leprechaun._live import live_settings
from leprechaun.serve._service import Service
from leprechaun.serve._tables import Tables
from people import CELL, PACS, Person, logged, send

pytestmark = pytest.mark.extras
UNSEEDED = """
import random
class Agent:
    def move(self, view):
        legal = view.legal_moves() if hasattr(view, "sack") else view.legal_actions()
        if view.turn == 2 and getattr(view, "player", 0) == 2:
            raise ValueError(random.random())
        return random.choice(legal.nonzero()[0])
"""


def state_of(person):
    return json.loads(person.ask("state")[1])


@pytest.mark.parametrize(
    ("options", "how"),
    [(CELL, "SIGKILL"), (PACS, "SIGKILL"), (CELL, "SIGHUP"), (PACS, "SIGINT"), (CELL, "SIGTERM")],
)
def test_a_game_goes_on_after_a_restart_as_if_there_had_been_none(tmp_path, options, how):
    options = [*options, "--log", tmp_path, "--seed", 3]
    with serving(*options) as (process, address):
        person = Person(address, "?participant=ann").play(most=6)
        process.send_signal(getattr(signal, how))
        process.wait(60)
    ((replay, _, choices),) = logged(tmp_path)
    assert ([each["action"] for each in choices], replay.forfeits) == (person.actions, {})
    with serving(*options) as (_, person.address):
        assert Person(person.address, "?participant=ann").path == person.path
        assert state_of(person) == person.states[-1]
        assert person.play().states == Person(person.address).play().states
    (first, *_), (second, *_) = logged(tmp_path)
    assert first.to_json() == second.to_json()
    with serving("cell" if options[0] == "cell" else "pacs", "--log", tmp_path) as (
        _,
        person.address,
    ):
        assert state_of(person)["results"] == person.states[-1]["results"]
        assert person.ask("replay")[0] == 200


@pytest.mark.parametrize(
    "options", ["cell --opponents mine.py,mine.py", "pacs --opponents greedy+ghost=mine.py"]
)
def test_so_does_one_against_agents_that_never_repeat_themselves(tmp_path, options):
    (tmp_path / "mine.py").write_text(UNSEEDED, encoding="utf-8")
    options = [*options.split(), "--log", "games", "--set", "max_turns=9"]
    with serving(*options, cwd=tmp_path) as (process, address):
        person = Person(address).play(most=5)
        process.kill()
    ((before, *_),) = logged(tmp_path / "games")
    with serving(*options, cwd=tmp_path) as (_, person.address):
        assert state_of(person) == person.states[-1]
        person.play()
    ((after, *_),) = logged(tmp_path / "games")
    tape = json.loads(before.to_json())["tape"]
    assert json.loads(after.to_json())["tape"][: len(tape)] == tape
    assert after.forfeits == before.forfeits


def test_a_server_with_other_rules_says_so_and_keeps_the_log(tmp_path):
    with serving(*CELL, "--log", tmp_path) as (_, address):
        person = Person(address, "?participant=ann").play(most=2)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    (tmp_path / "other.jsonl").write_bytes(b"\xff[1]")
    with serving(*CELL, "--set", "marbles=9", "--log", tmp_path) as (_, address):
        status, page = send(address, person.path)
        assert (status, "other rules or players" in page) == (410, True)
        assert Person(address, "?participant=ann").path != person.path
    assert before == {path: path.read_bytes() for path in before}


def test_a_failed_model_loses_nothing_and_is_asked_again(tmp_path, chat_server):
    options = ["--opponents", "openai:mock:max_retries=0", "--set", "leprechauns=1", "--seed", 1]
    with serving("cell", *options, "--log", tmp_path) as (_, address):
        person = Person(address).play(most=2)
        chat_server.fault = lambda _: 500
        assert person.play(most=3).states[-1]["hasFailed"]
        assert [len(choices) for *_, choices in logged(tmp_path)] == [3]
        chat_server.fault, chat_server.requests = lambda _: None, []
        state = json.loads(person.ask("retry", step=3)[1])
    assert (state["hasFailed"], state["view"]["turn"], len(chat_server.requests)) == (False, 4, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_a_full_disk_is_reported_and_costs_at_most_the_last_choice(tmp_path):
    import resource

    with serving(*CELL, "--log", tmp_path, "--seed", 3, stderr=subprocess.PIPE) as (
        process,
        address,
    ):
        long, short = Person(address).play(most=15), Person(address).play(most=1)
        size = max(path.stat().st_size for path in tmp_path.glob("*.jsonl"))
        usual = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size + 9, usual[1]))
        long.play(most=16)
        assert long.ask("act", step=16, action=long.choose(0))[0] == 507
        short.play(most=3)
        assert sorted(len(choices) for *_, choices in logged(tmp_path)) == [3, 15]
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, usual)
        process.terminate()
        assert str(tmp_path) in process.stderr.read()
    assert sorted(len(choices) for *_, choices in logged(tmp_path)) == [3, 16]


def test_an_idle_game_is_announced_forfeited_and_explained(tmp_path):
    game = GAMES["cell"]
    tables = Tables(Service(game, live_settings(game, {}), "greedy", tmp_path, 0, 1))
    table = tables[name := tables.open(None)]
    table.asked_at -= 27 * 60
    assert (tables.idle(), table.state()["minutesLeft"]) == ([], 3)
    table.asked_at -= 3 * 60
    assert tables.idle() == [name]
    tables.abandon(name)
    assert "because you made no choice for 30 minutes" in table.state()["ending"]
    assert [list(replay.forfeits) for replay, *_ in logged(tmp_path)] == [[0]]
    assert tables.open(None)


def test_two_servers_never_write_over_each_other(tmp_path):
    with serving(*CELL, "--log", tmp_path) as (_, address):
        person = Person(address).play(most=2)
        with serving(*CELL, "--log", tmp_path) as (_, other):
            choice = {"step": 2, "action": person.choose(1)}
            assert send(other, f"{person.path}/act", choice)[0] == 200
        person.play(most=4)
    assert sorted(len(choices) for *_, choices in logged(tmp_path)) == [3, 4]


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
