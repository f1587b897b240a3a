"""Suites, and the scores that they give."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from leprechaun import arena, cell, pacs
from leprechaun._runs.record import Architecture, Run
from leprechaun.arena._bootstrap import Method, overall
from leprechaun.arena._compare import BASELINES
from leprechaun.cli import app
from typer.testing import CliRunner

ROOT = Path(__file__).parents[2]
QUICK = {"tasks": ["contested"], "progress": False}
# A released suite never changes. A digest that no longer fits calls for a suite with a new name.
DIGESTS = {
    "cell-v0": "fe3975f1ce2e",
    "pacs-v0": "c07e037c38bb",
    "cell-v1": "ff83f2106cca",
    "pacs-v1": "b6e5091ccbe8",
}


@pytest.mark.parametrize("suite", DIGESTS)
def test_a_suite_is_frozen_and_its_tasks_make_environments(suite):
    tasks = arena.suite(suite)
    fixed = [
        asdict(task) | {"about": "", "seeds": repr(task.seeds), "_figure": task.figure}
        for task in tasks
    ]
    fixed = [{name: value for name, value in each.items() if value is not None} for each in fixed]
    assert (
        hashlib.sha256(json.dumps(fixed, sort_keys=True).encode()).hexdigest()[:12]
        == DIGESTS[suite]
    )
    for task in tasks:
        gymnasium.make_vec(f"leprechaun/{task.game.title()}-v0", 1, **task.settings).reset(seed=0)
        assert "test" not in json.dumps(task.settings)
        task.settings.clear()
    assert all(task.settings for task in arena.suite(suite))


@pytest.mark.parametrize("suite", ["cell-v0", "pacs-v0"])
def test_the_baselines_score_0_and_1_as_the_manual_says(suite):
    for expected, name in enumerate(arena.suite(suite)[0].baselines):
        scores = arena.benchmark(name, suite, progress=False)
        assert [task.score[0].value for task in scores.tasks.values()] == [expected] * 6
        stored = arena.Scores.load(BASELINES / suite / f"{name}.json")
        assert asdict(scores)["tasks"] == asdict(stored)["tasks"]
        assert scores == stored


@pytest.mark.parametrize(
    ("suite", "strategies"), [("cell-v0", cell.STRATEGIES), ("pacs-v0", pacs.STRATEGIES)]
)
def test_every_strategy_has_a_baseline_and_greedy_is_best_at_no_task(suite, strategies):
    results = {path.stem: arena.Scores.load(path) for path in (BASELINES / suite).iterdir()}
    assert set(results) == {*strategies, "train", *["destinations"] * (suite == "pacs-v0")}
    assert all(task.by_seed for each in results.values() for task in each.tasks.values())
    for name, greedy in results["greedy"].tasks.items():
        assert (
            max(each.tasks[name].score[0].low for each in results.values()) > greedy.score[0].high
        )


def test_a_raw_figure_is_the_mean_of_the_games_from_every_seat():
    task = arena.suite("cell-v0")[1]
    ranks = [
        result.ranks[seat]
        for seat in range(4)
        for result in cell.play_many(
            "generated:test", np.roll(["shy", *["planner"] * 3], seat).tolist(), seeds=task.seeds
        )
    ]
    scored = arena.benchmark("shy", "cell-v0", **QUICK).tasks[task.name]
    (raw,), (score,) = scored.raw, scored.score
    assert (raw.value, scored.games) == (pytest.approx(np.mean(ranks)), len(ranks))
    assert raw.low < raw.value < raw.high
    assert scored.by_seed == [np.reshape(ranks, (4, -1)).mean(axis=0).tolist()]
    greedy, planner = task.baselines.values()
    assert score == pytest.approx(
        [(each - greedy) / (planner - greedy) for each in (raw.value, raw.high, raw.low)], abs=1e-5
    )


def test_the_aggregate_is_the_interquartile_mean_with_an_interval_over_players_and_seeds():
    def aggregate(*tasks):
        scores = [np.array(players, float)[:, None].repeat(5, axis=1) for players in tasks]
        return overall(Method.of(scores))

    # How far apart the tasks are adds no doubt.
    assert aggregate([0, 0], [1, 1], [3, 3], [100, 100]) == aggregate(
        [0, 0], [1, 1], [3, 3], [9, 9]
    )
    value, low, high = aggregate([0, 1, 2, 9], [0, 1, 2, 9])
    assert low < value == 1.5 < high


@pytest.mark.parametrize(
    ("counts", "error"), [([400], 1 / 20), ([400] * 3, 1 / 20), ([400, 100], (7 / 1600) ** 0.5)]
)
def test_a_seed_that_tasks_share_counts_once(counts, error):
    luck = np.random.default_rng(0).normal(size=(1, 400))
    _, low, high = overall(Method.of([luck[:, :count] for count in counts]))
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.12)


def test_a_short_run_is_the_start_of_the_full_one_and_cannot_pass_for_it(tmp_path):
    full = arena.benchmark("shy", "cell-v0", out=tmp_path / "full.json", seeds=200, **QUICK)
    arguments = ["benchmark", "shy", "--suite", "cell-v0", "--task", "contested", "--seeds", "20"]
    printed = CliRunner().invoke(app, [*arguments, "--out", f"{tmp_path}/short.json"]).output
    short = arena.Scores.load(tmp_path / "short.json")
    (whole,), (part,) = full.tasks.values(), short.tasks.values()
    assert (full.seeds, short.seeds, part.games) == (None, 20, 80)
    assert part.by_seed == [whole.by_seed[0][:20]]
    assert "SHORT" not in repr(full)
    for shown in (printed, short._repr_html_(), short.to_latex(), short.to_markdown()):
        assert "SHORT RUN: at most 20" in shown
    with pytest.raises(ValueError, match="holds a full run"):
        arena.benchmark("shy", "cell-v0", out=tmp_path / "full.json", seeds=20, **QUICK)
    assert arena.benchmark("shy", "cell-v0", out=tmp_path / "short.json", **QUICK) == full


def test_several_players_are_said_to_be_pooled():
    policies = [ROOT / f"agents/cell{end}.safetensors" for end in ("", "-champion")]
    assert "2 players are POOLED" in repr(arena.benchmark(policies, "cell-v0", seeds=2))
    assert "NOT the training seeds" in repr(arena.benchmark(["shy", "random"], "cell-v0", seeds=2))
    assert "POOLED" not in repr(arena.benchmark("shy", "cell-v0", seeds=2))


def test_the_file_is_the_same_however_it_was_played_and_resumes(tmp_path):
    players = ["gambler", "shy"]
    whole = arena.benchmark(players, "cell-v0", out=tmp_path / "a.json", threads=1, **QUICK)
    arguments = [
        "benchmark",
        *players,
        "--suite",
        "cell-v0",
        "--tasks",
        "contested",
        "--out",
        f"{tmp_path}/b.json",
    ]
    assert CliRunner().invoke(app, arguments).output.strip() == repr(whole)
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
    assert arena.Scores.load(tmp_path / "a.json") == whole

    cut, kept = sorted((tmp_path / "a.games").glob("*.csv"))
    cut.write_bytes(b"".join(cut.read_bytes().splitlines(keepends=True)[:100]))
    written = kept.stat().st_mtime_ns
    assert arena.benchmark(players, "cell-v0", out=tmp_path / "a.json", **QUICK) == whole
    assert kept.stat().st_mtime_ns == written


def test_players_that_look_alike_do_not_share_their_games(tmp_path):
    def policy(settings):
        def act(observations):
            return (observations["action_mask"] * settings["order"]).argmax(axis=1)

        return cell.Policy(act, obs="vector")

    players = [policy({"order": order}) for order in ([1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1])]
    kept, plain = (
        arena.benchmark(players, "cell-v0", tasks=["scarce"], out=out, progress=False)
        for out in (tmp_path / "a.json", None)
    )
    assert kept == plain
    assert len(set(kept.tasks["cell-v0/scarce"].raw)) == 2


def test_a_forfeit_is_reported_and_never_pays():
    def failing(view):
        raise RuntimeError("\x1b[31m<b>")

    scores = arena.benchmark(failing, "cell-v0", tasks=["solo"], progress=False)
    assert (scores.tasks["cell-v0/solo"].raw[0].value, scores.tasks["cell-v0/solo"].forfeits) == (
        100,
        [1500],
    )
    assert "1500 games were forfeited" in repr(scores)
    assert "\x1b" not in repr(scores)
    assert "<b>" not in scores._repr_html_()
    lead = (
        arena.benchmark(failing, "pacs-v0", tasks=["eater"], seeds=2)
        .tasks["pacs-v0/eater"]
        .raw[0]
        .value
    )
    worst = arena.Scores.load(BASELINES / "pacs-v0/random.json").tasks.values()
    assert lead < min(task.raw[0].low for task in worst)


def test_a_folder_of_runs_gives_each_task_its_own_player(tmp_path):
    for name, file in [("contested", "cell-champion"), ("solo", "cell")]:
        (run := tmp_path / name.upper()).mkdir()
        Run(
            "cell",
            {},
            0,
            task=f"cell-v0/{name}",
            folder=run,
            architecture=Architecture("VectorNetwork", is_native=True),
        ).save()
        (run / "policy.safetensors").write_bytes((ROOT / f"agents/{file}.safetensors").read_bytes())
    options = {"tasks": ["solo", "larger"], "progress": False}
    named = {"solo": "learned", "cell-v0/larger": str(ROOT / "agents/cell-champion.safetensors")}
    assert (
        arena.benchmark(tmp_path, "cell-v0", **options).tasks
        == arena.benchmark(named, "cell-v0", **options).tasks
    )
    with pytest.raises(ValueError, match="no player for cell-v0/crowd"):
        arena.benchmark(tmp_path, "cell-v0")


@pytest.mark.parametrize(
    ("players", "suite", "options", "message"),
    [
        ("greedy", "cel-v0", {}, "did you mean 'cell-v0'"),
        ([], "cell-v0", {}, "at least one player"),
        (["greedy", "tactician"], "cell-v0", {"out": "new.json"}, "no strategy is called"),
        ("greedy", "cell-v0", {"tasks": ["eater"]}, "no task 'eater'"),
        ("greedy", "cell-v0", {"seeds": 1, "out": "new.json"}, "from 2 up, not 1"),
        ("greedy", "cell-v0", {"seeds": range(9)}, "a whole number"),
        ("greedy", "cell-v0", {"out": "new.csv"}, r"a \.json file"),
        ("greedy", "cell-v0", {"out": "other.json"}, "does not hold a benchmark's scores"),
        ("greedy", "cell-v0", {"out": "later.json"}, "upgrade"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(
    players, suite, options, message, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    files = {
        "other.json": '{"version": 1}',
        "later.json": '{"format": "leprechaun-scores", "version": 99}',
    }
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        arena.benchmark(players, suite, **options)
    assert {path.name: path.read_text(encoding="utf-8") for path in tmp_path.glob("[!.]*")} == files


@pytest.mark.parametrize(
    ("player", "options", "words"),
    [
        ("random", {}, "holds the scores of shy"),
        ("shy", {"tasks": ["solo"]}, "also holds cell-v0/crowd"),
        ("shy", {"seeds": 3}, "a run of 4 seeds"),
    ],
)
def test_scores_are_not_replaced_by_less_or_by_others(player, options, words, tmp_path):
    usual, out = {"tasks": ["solo", "crowd"], "seeds": 4}, tmp_path / "scores.json"
    kept = arena.benchmark("shy", "cell-v0", out=out, **usual)
    with pytest.raises(ValueError, match=words):
        arena.benchmark(player, "cell-v0", out=out, **usual | options)
    with pytest.raises(ValueError, match=words):
        arena.benchmark(player, "cell-v0", **usual | options).save(out)
    assert arena.Scores.load(out) == kept
