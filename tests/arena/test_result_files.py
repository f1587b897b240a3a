"""A result file survives its users' tools, and belongs to what played."""

import errno
import os
import signal
import subprocess
import sys
import time
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import run_cli
from leprechaun import arena, cell
from leprechaun._statistics import student

ENTRANTS = {"007": "planner", "None": "greedy", "=Müller": "random"}


def run(out, seeds, entrants=ENTRANTS):
    return arena.tournament("cell", entrants, maps="pond", seeds=seeds, out=out, progress=False)


def floats(games):
    return games.astype(dict.fromkeys(games.select_dtypes("number"), float))


SAVES = {
    "index": lambda games, path: games.to_csv(path),
    "shuffled": lambda games, path: (
        games.sample(frac=1, random_state=0).iloc[:, ::-1].to_csv(path, index=False)
    ),
    "no empty columns": lambda games, path: games.dropna(axis=1, how="all").to_csv(
        path, index=False
    ),
    "European": lambda games, path: floats(games).to_csv(
        path, sep=";", decimal=",", encoding="utf-8-sig", index=False
    ),
    "floats and tabs": lambda games, path: floats(games).to_csv(
        path, sep="\t", na_rep="NaN", quoting=1
    ),
    "Parquet": lambda games, path: floats(games).sample(frac=1, random_state=0).to_parquet(path),
}


@pytest.mark.parametrize("how", SAVES)
def test_a_file_that_was_saved_again_extends(how, tmp_path):
    out = tmp_path / ("r.parquet" if how == "Parquet" else "r.csv")
    run(out, 3)
    games = pd.read_parquet(out) if how == "Parquet" else pd.read_csv(out)
    SAVES[how](games.assign(note=[f"a;b,{index}" for index in games["index"]]), out)
    run(out, 5)
    assert run(out, 5).rows == run(None, 5).rows
    again = (
        pd.read_parquet(out)
        if how == "Parquet"
        else pd.read_csv(out, sep={"European": ";", "floats and tabs": "\t"}.get(how, ","))
    )
    assert again.note.dropna().tolist() == [f"a;b,{index}" for index in range(9)]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda games: games.drop(columns="rank_1"), "lost its column rank_1"),
        (lambda games: games.drop(columns="fingerprints"), "lost its fingerprints"),
        (lambda games: games.assign(rank_0=81), "line 2: rank_0 must be from 1 to 3"),
        (lambda games: games.assign(turn_0=2.5), "turn_0 must be a whole number"),
        (lambda games: games.assign(score_0="1,234"), "separator for thousands"),
        (lambda games: games.assign(entrant_0="someone"), "entrant_0 is 'someone'"),
        (lambda games: pd.concat([games, games]), "repeats game 0"),
        (lambda games: pd.concat([games, games.rank_0], axis=1), "two columns called rank_0"),
    ],
)
def test_anything_else_is_refused_before_writing(damage, words, tmp_path):
    run(out := tmp_path / "r.csv", 2)
    damage(pd.read_csv(out)).to_csv(out, index=False)
    before = out.read_bytes()
    with pytest.raises(ValueError, match=words):
        run(out, 4)
    assert out.read_bytes() == before


@pytest.mark.parametrize("name", ["r.csv", "r.parquet"])
@pytest.mark.parametrize("seed", [2**63, 2**70])
def test_both_formats_take_large_seeds(name, seed, tmp_path):
    run(tmp_path / name, [1, seed])
    assert run(tmp_path / name, [1, seed, 3]).rows == run(None, [1, seed, 3]).rows


def test_a_file_is_refused_once_an_entrant_has_changed(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import helper\ndef act(view):\n    return view.legal_moves().argmax()", encoding="utf-8"
    )
    (tmp_path / "helper.py").write_text("DEPTH = 1", encoding="utf-8")
    weights, path = np.ones(6), tmp_path / "policy.safetensors"
    stored = (Path(__file__).parents[1] / "released/files/cell-policy-v1.safetensors").read_bytes()
    path.write_bytes(stored)
    policy = cell.Policy(
        lambda observations: (observations["action_mask"] * weights).argmax(axis=1)
    )
    entrants = {"file": f"{tmp_path}/mine.py:act", "native": path, "numpy": policy, "bot": "greedy"}
    changes = {
        "file": lambda: (tmp_path / "helper.py").write_text("DEPTH = 2", encoding="utf-8"),
        "native": lambda: path.write_bytes(stored[:-4] + bytes(4)),
        "numpy": lambda: weights.put(range(6), range(1, 7)),
        "bot": lambda: entrants.update(bot="planner"),
    }
    for name, change in changes.items():
        for seeds in (1, 2):
            run(tmp_path / f"{name}.csv", seeds, {name: entrants[name]})
        change()
        with pytest.raises(ValueError, match=f"{name} has changed"):
            run(tmp_path / f"{name}.csv", 3, {name: entrants[name]})


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_one_run_at_a_time_writes_through_a_link(tmp_path):
    (link := tmp_path / "link.csv").symlink_to(target := tmp_path / "target.csv")

    def intruder(view):
        return run(target, 1)

    assert "another run is writing" in next(iter(run(link, 1, [intruder])["intruder"].errors))
    assert link.is_symlink()
    assert len(pd.read_csv(target)) == 1


def test_a_rename_that_is_refused_once_is_tried_again(tmp_path, monkeypatch):
    replace, refusals = os.replace, [PermissionError("in use")]

    def refuse_once(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse_once)
    run(tmp_path / "r.csv", 1)
    assert (len(pd.read_csv(tmp_path / "r.csv")), refusals) == (3, [])


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_kills_at_random_moments_resume_to_the_same_rows_with_workers(tmp_path):
    (tmp_path / "a.py").write_text(
        "import time\ndef act(view):\n    time.sleep(0.002)\n    return view.legal_moves().argmax()",
        encoding="utf-8",
    )
    command = [
        "tournament",
        "cell",
        "--entrants",
        "a.py:act,greedy",
        "--set",
        "max_turns=9",
        "--seeds",
        "80",
        "--out",
    ]
    for pause in np.random.default_rng(0).uniform(0, 0.6, 3):
        process = subprocess.Popen(
            [sys.executable, "-m", "leprechaun", *command, "killed.csv"], cwd=tmp_path
        )
        while not (tmp_path / "killed.csv").exists() and process.poll() is None:
            time.sleep(0.005)
        time.sleep(pause)
        process.send_signal(signal.SIGKILL)
        process.wait()
    for name in ("killed.csv", "whole.csv"):
        assert run_cli(*command, name, cwd=tmp_path).returncode == 0
    assert (tmp_path / "killed.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_students_t_is_as_exact_as_it_claims():
    from scipy.stats import t

    assert list(map(student, range(1, 200))) == pytest.approx(t.ppf(0.975, range(1, 200)), rel=5e-4)


def test_ratings_stay_sane_where_ties_are_many():
    twins = dict.fromkeys("abcd", "random")
    table = arena.tournament(
        "cell", twins, settings={"max_turns": 1}, seeds=200, progress=False
    ).table
    assert [each.rating.value for each in table] == pytest.approx([25] * 4, abs=5)


def test_names_with_decomposed_accents_are_the_same_names(tmp_path):
    rows = run(out := tmp_path / "r.csv", 2).rows
    out.write_bytes(unicodedata.normalize("NFD", out.read_bytes().decode()).encode())
    assert run(out, 2).rows == rows


@pytest.mark.skipif(sys.platform == "win32", reason="needs named pipes")
@pytest.mark.parametrize("name", ["r.csv", "r.csv.tapes"])
def test_a_special_file_is_left_alone(name, tmp_path):
    os.mkfifo(tmp_path / name)
    with pytest.raises(OSError, match=f"{name} is no ordinary file"):
        run(tmp_path / "r.csv", 1)
    assert (tmp_path / name).is_fifo()


def test_a_file_is_on_the_disk_before_it_replaces_another(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = run(out := tmp_path / "r.csv", 1).rows
    with monkeypatch.context() as patched, pytest.raises(OSError, match=r"No space.*r\.csv'"):
        patched.setattr(os, "fsync", full) or run(out, 2)
    assert len(pd.read_csv(out)) == len(before)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".r.csv.lock", "r.csv"]
