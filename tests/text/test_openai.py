"""The real client, against a server of our own on loopback."""

import csv
import gc
import json
import subprocess
import sys
import threading
import traceback

import pytest
from chat import ChatServer, first_listed
from helpers import assert_refused, run_cli
from leprechaun import arena, cell, text

pytestmark = pytest.mark.extras
TURNS, GAMES, KEY = 3, 8, "sk-secret-123"
NUMBERS = {"max_turns": TURNS, "leprechauns": 0}
COMMAND = f"tournament cell --seeds {GAMES} --set max_turns={TURNS} --set leprechauns=0".split()


def rate(out=None, seeds=GAMES, threads=None, **options):
    agent = text.Agent(text.openai("mock", **options))
    more = {"seeds": seeds, "out": out, "threads": threads, "progress": False}
    return arena.tournament("cell", {"model": agent}, settings=NUMBERS, **more)


def stored(path):
    return (
        list(csv.DictReader(path.read_text(encoding="utf-8").splitlines())) if path.exists() else []
    )


def test_settings_are_sent_and_recorded_and_tokens_counted(chat_server):
    standing = rate(base_url=chat_server.address, temperature=0, extra_body={"top_k": 5})["model"]
    request = chat_server.requests[0]
    assert (request["model"], request["temperature"], request["top_k"]) == ("mock", 0, 5)
    assert standing.models[0]["sampling"] == {"temperature": 0, "extra_body": {"top_k": 5}}
    assert [standing.counts[key] for key in ("calls", "tokens_in", "tokens_out")] == [24, 2400, 72]


@pytest.mark.parametrize(
    ("fault", "finish", "content"), [("cut_off", "length", "ACTION: east"), ("empty", "stop", None)]
)
def test_how_a_reply_ended_is_counted(chat_server, fault, finish, content):
    chat_server.finish, chat_server.reply = finish, lambda _: content
    counts = rate(seeds=1)["model"].counts
    assert (counts[fault], counts["defaults"]) == (2 * TURNS, TURNS)


def test_a_dropped_model_closes_its_connections(chat_server):
    ask = text.openai("mock")
    cell.play("meadow", [text.Agent(ask)], seed=0, **NUMBERS)
    client = ask._client
    assert not client.is_closed()
    del ask
    gc.collect()
    assert client.is_closed()


@pytest.mark.parametrize("fault", [429, 500, 3.0])
def test_a_passing_fault_is_waited_out(chat_server, fault):
    usual = rate().rows
    chat_server.fault = lambda number: fault if number in (30, 31, 40) else None
    assert rate(timeout=1).rows == usual


@pytest.mark.parametrize("fault", [429, 500, 3.0, 401, "max_calls"])
@pytest.mark.parametrize("connections", [1, 3])
def test_a_lasting_fault_stops_the_run_which_resumes(chat_server, tmp_path, fault, connections):
    usual, out = rate().rows, tmp_path / "results.csv"
    chat_server.requests.clear()
    options = {"connections": connections, "timeout": 1, "max_retries": 0}
    if fault == "max_calls":
        options["max_calls"] = 14
    else:
        chat_server.fault = lambda number: fault if number > 14 else None
    with pytest.raises(text.ModelError, match="openai:mock"):
        rate(out, **options)
    assert fault != "max_calls" or len(chat_server.requests) == 14
    kept = len(stored(out))
    assert kept >= (4 if connections == 1 else 2)
    chat_server.fault, chat_server.requests = lambda _: None, []
    assert rate(out).rows == usual
    assert len(chat_server.requests) == TURNS * (GAMES - kept)


def test_a_kill_loses_and_repeats_no_finished_game(chat_server, tmp_path):
    out, is_due = tmp_path / "results.csv", threading.Event()
    command = [*COMMAND, "--entrants", "openai:mock:connections=1", "--out", out]
    chat_server.fault = lambda number: (is_due.set() or 2.0) if number == 5 * TURNS + 1 else None
    with subprocess.Popen([sys.executable, "-m", "leprechaun", *command]) as process:
        assert is_due.wait(120)
        process.kill()
    assert len(stored(out)) == 5
    done = run_cli(*command)
    assert f"had {TURNS * GAMES} calls" in done.stdout
    assert len(chat_server.requests) == TURNS * GAMES + 1


@pytest.mark.parametrize(
    ("connections", "threads", "most"), [(16, None, 16), (3, None, 3), (16, 2, 2)]
)
def test_games_wait_side_by_side_up_to_the_limit(chat_server, connections, threads, most):
    together = threading.Barrier(most)
    chat_server.reply = lambda messages: together.wait(30) * "" + first_listed(messages)
    chat_server.seconds = 0.05
    rate(seeds=2 * most, threads=threads, connections=connections, max_retries=0)
    assert 1 < chat_server.most_open <= most


def test_the_key_enters_no_file_or_message(chat_server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    chat_server.fault = lambda number: 401 if number > 10 else None
    options = ["--out", tmp_path / "results.csv", "--transcripts", tmp_path / "games"]
    done = run_cli(*COMMAND, "--entrants", "openai:mock:connections=1", *options)
    assert_refused(done, "refuses the key in OPENAI_API_KEY", "the same command resumes")
    with pytest.raises(text.ModelError) as caught:
        cell.play("pond", ["openai:mock"])
    files = [path.read_text(encoding="utf-8") for path in tmp_path.rglob("*") if path.is_file()]
    assert (chat_server.keys, len(files) >= 7) == ({KEY}, True)
    assert KEY not in "".join(
        [done.stdout, done.stderr, *traceback.format_exception(caught.value), *files]
    )


def test_a_name_has_colons_settings_and_one_limit_for_all_its_tasks(chat_server):
    name = (
        f"openai:llama3:8b:base_url={chat_server.address}:temperature=0.5:retries=0:max_calls=250"
    )
    with pytest.raises(text.ModelError, match="all 250 calls"):
        arena.benchmark(name, "cell-v0", seeds=2, progress=False)
    assert len(chat_server.requests) == 250
    assert {(each["model"], each["temperature"]) for each in chat_server.requests} == {
        ("llama3:8b", 0.5)
    }


def test_play_counts_and_keeps_the_transcript_beside_the_replay(chat_server, tmp_path):
    options = ["--max-turns", 2, "--games", 2, "--json", "--save", tmp_path / "game.json"]
    done = run_cli("play", "pacs", "--white", "greedy+eater=openai:mock", *options)
    assert [game["counts"][0]["calls"] for game in json.loads(done.stdout)["games"]] == [2, 2]
    assert "had 4 calls, 400 tokens in" in done.stderr
    assert len((tmp_path / "game.jsonl").read_text(encoding="utf-8").splitlines()) == 6
    assert_refused(run_cli("play", "pacs", *options), "game.jsonl belongs to an earlier game")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"temprature": 0}, "temperature"),
        ({"stream": True}, "cannot be set"),
        ({"api_key": KEY}, "environment variable"),
        ({"connections": 0}, "1 or more"),
        ({"timeout": 0}, "above 0"),
        ({"base_url": "localhost:8000"}, "http://"),
        ({"base_url": f"http://me:{KEY}@127.0.0.1/v1"}, "password"),
    ],
)
def test_bad_options(chat_server, options, words):
    with pytest.raises(ValueError, match=words) as caught:
        text.openai("mock", **options)
    assert KEY not in str(caught.value)


def test_it_needs_a_key_or_an_address(chat_server, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(ValueError, match="set OPENAI_API_KEY"):
        text.openai("mock")


def test_an_answer_that_is_no_completion_is_no_move(chat_server):
    chat_server.fault = lambda _: b"<html>"
    with pytest.raises(text.ModelError, match="no chat completion"):
        rate()


def test_stored_games_belong_to_an_address_and_a_served_name(chat_server, tmp_path):
    chat_server.model, out = "small", tmp_path / "results.csv"
    rows = rate(out).rows
    chat_server.requests, chat_server.reply = [], lambda _: "OK"
    assert (rate(out).rows, len(chat_server.requests)) == (rows, 1)
    assert "127.0.0.1" not in out.read_text(encoding="utf-8")
    with ChatServer() as other, pytest.raises(ValueError, match="has changed"):
        rate(out, base_url=other.address)
    chat_server.model = "large"
    with pytest.raises(ValueError, match="has changed"):
        rate(out)


def test_a_settings_json_may_hold_commas(chat_server):
    name = 'openai:mock:extra_body={"top_k":20,"stop_at":["a,b"]}'
    done = run_cli("play", "cell", "--max-turns", 1, "--players", f"greedy,{name},random")
    assert (done.returncode, chat_server.requests[0]["stop_at"]) == (0, ["a,b"])
