"""Worker processes behave as a user's own process does."""

import gzip
import multiprocessing
import subprocess
import sys
import threading
import time
from pathlib import Path

import filelock
import pytest
from helpers import assert_refused, run_cli
from leprechaun import Replay, arena, cell

HELPER = (
    "import filelock, time; held = filelock.FileLock('helper.lock').acquire(); "
    "open('began', 'w'); time.sleep(600); open('ended', 'w')"
)
START_A_HELPER = [
    f"subprocess.Popen([sys.executable, '-c', {HELPER!r}])",
    "while not os.path.exists('began'): time.sleep(0.01)",
]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def agent(*body, top=""):
    lines = "".join(f"    {line}\n" for line in [*body, "return view.legal_moves().argmax()"])
    Path("mine.py").write_text(
        f"import os, subprocess, sys, time\n{top}\ndef act(view):\n{lines}", encoding="utf-8"
    )
    return "mine.py:act"


def errors_of(entrant, **options):
    options = {"seeds": 1, "settings": {"max_turns": 1}, "progress": False, "threads": 1} | options
    return arena.tournament("cell", {"mine": entrant}, **options)["mine"].errors


def assert_the_helper_has_ended(seconds=0):
    assert Path("began").exists()
    filelock.FileLock("helper.lock").acquire(timeout=seconds)


def test_files_are_whole_when_the_tournament_returns():
    top = (
        "import atexit, gzip\nPLAIN, PACKED = open('plain', 'w'), gzip.open('packed', 'wt')\n"
        "atexit.register(lambda: print('bye', file=PLAIN))"
    )
    assert not errors_of(
        agent("for log in (PLAIN, PACKED): print('hi', file=log)", top=top), seeds=3
    )
    assert Path("plain").read_text(encoding="utf-8").split() == ["hi", "hi", "hi", "bye"]
    assert gzip.decompress(Path("packed").read_bytes()).split() == [b"hi"] * 3


def test_a_file_is_whole_wherever_the_agent_keeps_it():
    class Logging:
        log = None

        def move(self, view):
            Logging.log = Logging.log or open("sent", "w")  # noqa: SIM115
            Logging.log.write("hi")
            return view.legal_moves().argmax()

    assert not errors_of(Logging, move_seconds=10)
    assert not errors_of(agent("Logs.log.write('hi')", top="class Logs: log = open('named', 'w')"))
    assert (
        Path("sent").read_text(encoding="utf-8")
        == Path("named").read_text(encoding="utf-8")
        == "hi"
    )


def test_files_are_whole_when_a_script_that_played_an_agent_exits():
    entrant = agent("LOG.write('hi')", top="LOG = open('log', 'w')")
    script = f"from leprechaun import cell; cell.play('pond', [{entrant!r}], max_turns=1)"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert Path("log").read_text(encoding="utf-8") == "hi"


def test_a_log_is_whole_after_a_timeout():
    entrant = agent("LOG.write('stalled')", "time.sleep(60)", top="LOG = open('log', 'a')")
    assert errors_of(entrant, move_seconds=0.2)
    assert Path("log").read_text(encoding="utf-8") == "stalled"


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_an_agent_may_keep_a_pool(method):
    top = f"import multiprocessing\nPOOL = multiprocessing.get_context({method!r}).Pool(1)"
    assert not errors_of(agent("assert POOL.apply(abs, [-1]) == 1", top=top))


@pytest.mark.parametrize(
    ("ending", "error"),
    [("pass", None), ("os._exit(1)", "crashed"), ("sum(range(10**12))", "did not answer")],
)
def test_what_an_agent_starts_ends_with_it(ending, error):
    # The helper starts during the import, so that a slow machine does not run out of move_seconds.
    errors = errors_of(agent(ending, top="\n".join(START_A_HELPER)), move_seconds=3)
    assert [error in each for each in errors] == [True] * bool(error)
    assert_the_helper_has_ended(5)
    assert not Path("ended").exists(), "the tournament waited for the helper"


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_crash_is_seen_though_a_child_holds_the_channel():
    errors = errors_of(agent("if not os.fork(): time.sleep(60)", "os._exit(1)"), move_seconds=30)
    assert list(errors) == ["it crashed its process"]


@pytest.mark.parametrize("busy", ["time.sleep(60)", "sum(range(10**12))"])
def test_nothing_outlives_a_killed_owner(busy):
    top = "import filelock\nHELD = filelock.FileLock('worker.lock').acquire()"
    command = ["play", "cell", "--players", agent(*START_A_HELPER, busy, top=top)]
    with subprocess.Popen([sys.executable, "-m", "leprechaun", *command]) as owner:
        while not Path("began").exists() and owner.poll() is None:
            time.sleep(0.01)
        owner.kill()
    assert_the_helper_has_ended(20)
    filelock.FileLock("worker.lock").acquire(timeout=20)


def test_the_current_folder_shadows_no_library(monkeypatch):
    monkeypatch.syspath_prepend("")  # as in a notebook
    for name in ("random", "numpy", "colorsys"):
        Path(f"{name}.py").write_text("raise SystemExit", encoding="utf-8")
    assert not errors_of(agent("import colorsys"))


def test_a_tournament_runs_inside_the_callers_own_pool():
    Path("script.py").write_text(
        "import multiprocessing\nfrom leprechaun import arena\n"
        "def games(seeds):\n"
        f"    return len(arena.tournament('cell', [{agent()!r}], seeds=seeds, progress=False).rows)\n"
        "if __name__ == '__main__':\n"
        "    with multiprocessing.Pool(1) as pool:\n        print(pool.map(games, [1, 2]))",
        encoding="utf-8",
    )
    assert subprocess.check_output([sys.executable, "script.py"], text=True).strip() == "[1, 2]"


def test_an_agent_in_play_can_read_the_keyboard():
    done = run_cli(
        "play", "cell", "--max-turns", 1, "--players", agent("print(input()[::-1])"), input="abc\n"
    )
    assert "cba" in done.stdout


SHARED_MEMORIES = {
    "a global": ("STEPS = 0", "global STEPS; STEPS = 0", "global STEPS; STEPS += 1; pick = STEPS"),
    "a list": ("SEEN = []", "SEEN.clear()", "SEEN.append(1); pick = len(SEEN)"),
    "its class": ("", "Agent.steps = 0", "Agent.steps += 1; pick = Agent.steps"),
    "a seed": ("import random", "random.seed(0)", "pick = random.randrange(9)"),
    "itself": ("", "self.steps = 0", "self.steps += 1; pick = self.steps"),
}


@pytest.mark.parametrize("where", SHARED_MEMORIES)
def test_no_two_games_share_a_memory_wherever_it_is_kept(where):
    top, start, step = SHARED_MEMORIES[where]
    Path("mine.py").write_text(
        f"{top}\nclass Agent:\n    def __init__(self):\n        {start}\n"
        f"    def move(self, view):\n        {step}\n"
        "        legal = view.legal_moves().nonzero()[0]\n        return legal[pick % len(legal)]",
        encoding="utf-8",
    )
    rows = arena.tournament(
        "cell", ["mine.py"] * 2, seeds=12, threads=1, settings={"max_turns": 9}
    ).rows
    alone = [
        cell.play("meadow", ["mine.py"] * 2, max_turns=9, seed=seed).game for seed in range(12)
    ]
    assert [[row["score_0"], row["score_1"]] for row in rows] == [
        game.sacks.sum(axis=1).tolist() for game in alone
    ]
    assert len({game.key() for game in alone}) == 12


def test_the_time_limit_is_for_one_answer_of_many():
    Path("mine.py").write_text(
        "import time\nclass Agent:\n    def move(self, view):\n"
        "        time.sleep(0.1)\n        return view.legal_moves().argmax()",
        encoding="utf-8",
    )
    assert not errors_of("mine.py", seeds=20, move_seconds=1)


def test_a_crash_is_a_forfeit_beside_a_rival_that_cannot_travel():
    class Locked:
        lock = threading.Lock()

        def move(self, view):
            return view.legal_moves().argmax()

    entrants = {"mine": agent("os._exit(7)"), "locked": Locked}
    standings = arena.tournament("cell", entrants, seeds=1, settings={"max_turns": 2})
    assert [each.errors for each in standings.table] == [{}, {"it crashed its process": 2}]


def test_play_saves_the_game_of_an_agent_that_raises():
    done = run_cli("play", "cell", "--players", agent("1 / (2 - view.turn)"), "--save", "game.json")
    assert_refused(done, "ZeroDivisionError", "saved to game.json")
    assert "mine.py, line" in Replay.load("game.json").forfeits[0]
