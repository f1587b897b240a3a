"""Runs that start from a trained network, their evaluation, and their curves side by side."""

import io
import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from leprechaun import cell, learn, pacs

pytestmark = pytest.mark.extras
RELEASED = Path(__file__).parents[1] / "released" / "files"
STILL = {"n_envs": 8, "n_steps": 4, "batch_size": 32, "learning_rate": 1e-12}
QUICK = {"steps": 32, "eval_games": 2, "progress": False, "ppo": STILL}


def logits(game, file, settings):
    seen = {name: settings[name] for name in ("obs", "trade", "talk") if name in settings}
    envs = gymnasium.make_vec(f"leprechaun/{game.title()}-v0", 16, **seen)
    return learn.logits(file, envs.reset(seed=0)[0])


@pytest.mark.parametrize(
    ("game", "source", "settings"),
    [
        ("cell", "champion", {"obs": "entities", "trade": "reserves"}),
        ("cell", "learned", {"obs": "vector", "trade": "auto"}),
        ("cell", RELEASED / "cell-policy-v1.safetensors", {"trade": "portfolio"}),
        ("pacs", "champion", {"control": list(pacs.ROLES)}),
    ],
)
def test_a_run_starts_as_its_policy_plays(game, source, settings, tmp_path):
    run = learn.train(game, tmp_path / "run", init=source, max_turns=10, **QUICK)
    assert run.settings.items() >= settings.items()
    assert run.sessions[0]["init"] == str(source)
    (tmp_path / "a.safetensors").write_bytes(
        {"cell": cell, "pacs": pacs}[game].bot(source)._policy_file
    )
    before, after = (
        logits(game, tmp_path / name, run.settings)
        for name in ("a.safetensors", "run/policy.safetensors")
    )
    assert after == pytest.approx(before, abs=1e-4)
    assert learn.train(game, tmp_path / "run", resume=True, **QUICK).steps == 64


@pytest.mark.parametrize("part", ["", "policy.safetensors"])
def test_it_starts_from_a_run_or_its_file(part, tmp_path):
    first = learn.train("pacs", tmp_path / "a", obs="destinations", max_turns=10, **QUICK)
    learn.train("pacs", tmp_path / "b", init=tmp_path / "a" / part, seed=1, max_turns=10, **QUICK)
    before, after = (
        logits("pacs", tmp_path / name / "policy.safetensors", first.settings) for name in "ab"
    )
    assert before.std() > 1e-3
    assert after == pytest.approx(before, abs=1e-6)


@pytest.mark.parametrize("run", ["run-v1", "run-v2"])
def test_a_released_run_is_a_start(run, tmp_path):
    game = json.loads((RELEASED / run / "run.json").read_bytes())["game"]
    settings = learn.train(game, tmp_path, init=RELEASED / run, **QUICK).settings
    before, after = (
        logits(game, each / "policy.safetensors", settings) for each in (RELEASED / run, tmp_path)
    )
    assert after == pytest.approx(before, abs=1e-4)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("cell", {"init": "planner"}, "planner has no network"),
        ("cell", {"init": "nowhere"}, "nowhere is no run's folder"),
        ("cell", {"init": "champion", "obs": "board"}, "trained with obs='entities'"),
        ("cell", {"init": "champion", "network": print}, "network cannot be given too"),
        ("cell", {"init": "champion", "task": "cell-v0/solo"}, "init cannot be set"),
        ("pacs", {"init": "champion", "max_ghosts": 5}, "does not take these observations"),
        ("pacs", {"init": RELEASED / "cell-policy-v1.safetensors"}, "it plays"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(game, options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        learn.train(game, tmp_path / "run", **options, **QUICK)
    assert not (tmp_path / "run").exists()


def test_the_evaluation_includes_the_runs_own_opponents(tmp_path):
    options = {**QUICK, "eval_games": 40, "init": "champion"}
    usual = learn.train("cell", tmp_path / "a", opponents=["planner"] * 3, **options).evaluation
    own = learn.train("cell", tmp_path / "b", opponents=["random"], **options).evaluation
    assert [table["against"] for table in own] == [*(t["against"] for t in usual), "its opponents"]
    assert own[-1]["rank"].value < 1.1 < own[-2]["rank"].value


def run_with(folder, ranks, game="cell"):
    folder.mkdir()
    curve = [
        {"steps": 1_000_000 * point, "seconds": 7.0 * point, "rank": rank, "won": 0.5}
        for point, rank in enumerate(ranks, 1)
    ]
    run = {"version": 3, "game": game, "settings": {}, "seed": 0, "curve": curve}
    (folder / "run.json").write_text(json.dumps(run), encoding="utf-8")
    return folder


def test_a_band_is_students_interval_where_all_runs_reach(tmp_path):
    runs = [run_with(tmp_path / f"{n}", [4, n, 9][: n + 1]) for n in (1, 2, 3)]
    names = ["_mine $\\oops$ 5%", "theirs"]
    figure = learn.plot(dict(zip(names, [runs, runs[2]], strict=True)), by="seconds")
    (axes,) = figure.axes
    ours, theirs = (line.get_xydata()[[0, -1]].tolist() for line in axes.lines)
    assert (ours, theirs) == ([[7, 4], [14, 2]], [[7, 4], [21, 9]])
    (band,) = axes.collections
    corners = band.get_paths()[0].vertices
    assert np.ptp(corners[corners[:, 0] == 14, 1]) == pytest.approx(2 * 4.3027 / 3**0.5)
    assert [text.get_text() for text in axes.get_legend().texts] == names
    figure.savefig(io.BytesIO())
    assert learn.plot({"a": runs}, metric="won").axes[0].lines[0].get_xydata()[-1].tolist() == [
        2,
        0.5,
    ]


def test_curves_that_cannot_be_drawn_are_refused(tmp_path):
    good, short = run_with(tmp_path / "good", [4, 3]), run_with(tmp_path / "short", [4])
    for methods, options, message in [
        ({"a": [good, short]}, {}, "short is too short"),
        ({"a": [good, good]}, {}, "given twice"),
        ({"a": []}, {}, "a has no runs"),
        ([good], {}, "must be a dict"),
        ({"a": good, "b": run_with(tmp_path / "pacs", [1, 2], "pacs")}, {}, "one game at a time"),
        ({"a": good}, {"by": "hours"}, "steps or seconds"),
        ({"a": good}, {"metric": "score"}, "rank, won or return"),
    ]:
        with pytest.raises(ValueError, match=message):
            learn.plot(methods, **options)
