"""A folder of agents' files, a sample of its tables, and its leaderboard."""

import re
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import assert_refused, run_cli
from leprechaun import arena, cell
from leprechaun.arena._schedule import sample

SHORT = {"settings": {"max_turns": 4}, "progress": False}
PLAIN = (
    "class {}:\n    def move(self, view):\n        {}\n        return view.legal_moves().argmax()\n"
)
FILES = {
    "ada": PLAIN.format("Agent", "pass"),
    "<b>": "import helper\n" + PLAIN.format("Walker", "assert helper.READY"),
    "lucky": "import random\n"
    + PLAIN.format("Agent", "return random.choice(view.legal_moves().nonzero()[0])"),
    "raises": PLAIN.format("Agent", "1 / (2 - view.turn)"),
    "helper": "READY = True",
    "typo": "class Agent(:",
    "empty": "",
    "exits": "import os\nos._exit(1)",
    "two": PLAIN.format("One", "pass") + PLAIN.format("Other", "pass"),
}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "handed in").mkdir()
    for name, code in FILES.items():
        Path(folder, f"{name.replace('<b>', 'a&b')}.py").write_text(code, encoding="utf-8")
    shutil.copy(Path(__file__).parents[2] / "agents/cell.safetensors", folder / "net.safetensors")
    return folder


def test_those_that_load_play_and_the_page_shows_all(folder, tmp_path):
    options = ["--games", 40, "--set", "max_turns=4", "--html", tmp_path / "league"]
    done = run_cli("tournament", "cell", "--entrants", f"{folder},planner", *options)
    assert re.findall(r"(\w+) did not play", done.stdout) == ["empty", "exits", "two", "typo"]
    page = (tmp_path / "league/index.html").read_text(encoding="utf-8")
    names = re.findall(r"<summary>(.*?)</summary>", page)
    assert sorted(names) == ["a&amp;b", "ada", "lucky", "net", "planner", "raises"]
    assert all(words in page for words in ("SyntaxError", "forfeited, ZeroDivisionError"))
    links = set(re.findall(r'href="(games/.*?)"', page))
    assert links == {f"games/{path.name}" for path in tmp_path.glob("league/games/*")} != set()
    (tmp_path / "league/index.html").write_text("my own page", encoding="utf-8")
    assert_refused(
        run_cli("tournament", "cell", "--entrants", "greedy", *options), "something other"
    )


def test_a_late_entrant_joins_a_sample_and_catches_up(folder, tmp_path):
    options = {"games": 40, "out": tmp_path / "results.csv", **SHORT}
    first = arena.tournament("cell", folder, **options)
    (folder / "typo.py").write_text(FILES["ada"], encoding="utf-8")
    with pytest.raises(ValueError, match="lucky cannot be shown"):
        arena.tournament("cell", folder, **options)
    later = arena.tournament("cell", folder, trust=True, **options)
    assert later.rows[:40] == first.rows
    assert (len(later.table), np.ptp([each.games for each in later.table]) <= 4) == (6, True)
    assert pd.read_csv(tmp_path / "results.csv").fingerprints[0].count("@1s") >= 3


def test_a_late_entrant_joins_a_full_tournament(tmp_path):
    def games(entrants, out=None):
        rows = arena.tournament("cell", entrants, players=2, seeds=3, out=out, **SHORT).rows
        assert [row.pop("index") for row in rows] == list(range(len(rows)))
        return rows

    first, out = games(["greedy", "shy"], tmp_path / "r.csv"), tmp_path / "r.csv"
    later = games(field := ["greedy", "planner", "shy"], out)
    assert (later[:6], games(field, out)) == (first, later)
    assert sorted(later, key=str) == sorted(games(field), key=str)
    with pytest.raises(ValueError, match="entrant_1 is 'planner', which is not in this one"):
        games(["greedy", "shy"], out)


@pytest.mark.parametrize(("entrants", "seats", "games"), [(30, 4, 2000), (7, 3, 100), (20, 2, 380)])
def test_a_sample_is_balanced_and_resumes_as_it_would_have_gone_on(entrants, seats, games):
    planned = sample(entrants, seats, games, {})
    assert (len(planned), {len(set(each)) for each in planned}) == (games, {seats})
    for seat in range(seats):
        assert np.ptp(np.bincount([each[seat] for each in planned], minlength=entrants)) <= 2
    met = Counter((a, b) for each in planned for a in each for b in each if a < b)
    assert max(met.values()) <= games * seats * (seats - 1) / entrants / (entrants - 1) + 2 * seats
    stored = np.random.default_rng(0).permutation(games)[: games // 5].tolist()
    assert sample(entrants, seats, games, {index: planned[index] for index in stored}) == planned


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, r"1,938,000 games.*games=2000"),
        ({"seeds": 1}, "19,380 games"),
        ({"games": 10**9}, "the limit is 2,500,000"),
        ({"games": 10**5, "seeds": 1}, "only 19,380 games"),
        ({"games": 0}, "above 0"),
        ({"seeds": 10**19}, "at most 10,000,000 seeds"),
        ({"players": 10**9}, "players must be from 1 to 256"),
    ],
)
def test_too_much_is_refused_before_any_file_runs(options, words, tmp_path):
    for index in range(20):
        (tmp_path / f"{index}.py").write_text(
            f"open({str(tmp_path / 'ran')!r}, 'w')", encoding="utf-8"
        )
    with pytest.raises(ValueError, match=words):
        arena.tournament("cell", tmp_path, **options)
    assert not (tmp_path / "ran").exists()


def test_each_table_of_a_sample_has_its_own_seed():
    rows = arena.tournament("cell", cell.STRATEGIES[4:9], games=40, **SHORT).rows
    assert [row["seed"] for row in rows] == [index // 4 for index in range(40)]
