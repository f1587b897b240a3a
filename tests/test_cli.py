import json

import pytest
from helpers import assert_refused, run_cli
from leprechaun import cell, pacs

AGENTS = """
class First:
    def move(self, view):
        return view.legal_moves().argmax()

class Broken:
    def move(self, view):
        return 1 / 0

class Idle:
    def move(self, view):
        return 4, "zzz"
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine.py").write_text(AGENTS, encoding="utf-8")
    (tmp_path / "bad.txt").write_text("1,2,X\n3,9,5\nX,6,1", encoding="utf-8")
    return tmp_path


def test_play_prints_the_board_and_the_ranking(folder):
    done = run_cli("play", "cell", "--players", "greedy,mine.py:First", cwd=folder)
    assert done.stdout.count("$") == 5
    assert [line.split()[:3] for line in done.stdout.splitlines()[-2:]] == [
        ["1", "0", "greedy"],
        ["2", "1", "mine.py:First"],
    ]


def test_play_as_json():
    done = run_cli(
        "play", "cell", "--players", "greedy,greedy", "--seed", 5, "--games", 3, "--json"
    )
    expected = [cell.play("meadow", ["greedy"] * 2, seed=seed).exit_turn for seed in (5, 6, 7)]
    assert [game["exit_turn"] for game in json.loads(done.stdout)["games"]] == expected


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--map", "bad.txt"], "bad.txt: line 2, field 2"),
        (["--map", "\x1b[2J.txt"], r"\x1b[2J.txt"),
        (["--marbles", "0"], "marbles must be from 1"),
        (["--games", "0"], "--games"),
        (["--players", "gredy"], "choose from"),
        (["--players", "mine.py:Nobody"], "defines no Nobody"),
        (["--players", "gone.py:First"], "no such file"),
        (["--players", "mine.py:Broken"], "ZeroDivisionError: division by zero (mine.py, line 8)"),
    ],
)
def test_bad_input_is_one_line(options, words, folder):
    assert_refused(run_cli("play", "cell", *options, cwd=folder), words)


def test_play_pacs(folder):
    done = run_cli("play", "pacs", "--maze", "courtyard", "--black", "mine.py:Idle", cwd=folder)
    assert "bH+" in done.stdout or "bG+" in done.stdout
    assert done.stdout.splitlines()[-1].split()[:2] == ["black", "mine.py:Idle"]
    done = run_cli("play", "pacs", "--seed", 3, "--json")
    assert json.loads(done.stdout)["games"][0]["score"] == list(pacs.play(seed=3).score)


def test_bench():
    done = run_cli("bench", "--num-envs", 16, "--seconds", 0.02, "--json")
    speeds = json.loads(done.stdout)["steps_per_second"]
    assert speeds["CELL vector, batch"] > 0
