"""Comparing two methods, and the tables that say so."""

import dataclasses
import subprocess
from pathlib import Path

import numpy as np
import pytest
from leprechaun import arena
from leprechaun.arena._compare import BASELINES
from leprechaun.cli import app
from markdown_it import MarkdownIt
from typer.testing import CliRunner

OLD = Path(__file__).parents[1] / "released/files/scores-v1.json"
AGENTS = Path(__file__).parents[2] / "agents"
CONTESTED = "cell-v0/contested"
NAMES = ["[a]_b & 50% of $x^2$ #1", r"*{c}* \relax <i>~|`d`"]


def baseline(name, suite="cell-v0"):
    return arena.Scores.load(BASELINES / suite / f"{name}.json")


def width(estimate):
    return estimate.high - estimate.low


def test_a_tasks_difference_is_the_paired_t_test():
    found = arena.compare("stubborn", "gambler", suite="cell-v0")
    a, b = (baseline(name).tasks[CONTESTED] for name in found.names)
    greedy, planner = a.baselines.values()
    gaps = (np.array(a.by_seed[0]) - b.by_seed[0]) / (planner - greedy)
    gap = found.tasks[CONTESTED]
    assert gap.value == pytest.approx(gaps.mean(), abs=1e-5)
    assert width(gap) == pytest.approx(2 * 1.972 * gaps.std(ddof=1) / 200**0.5, rel=0.05)
    # Their own intervals overlap, and pairing separates them.
    assert a.score[0].low < b.score[0].high
    assert gap.low > 0


@pytest.mark.parametrize(("a", "b"), [("train", "search"), ("destinations", "raider")])
def test_the_overall_difference_is_that_of_the_scores_either_way_round(a, b):
    found, (value, low, high) = arena.compare(a, b), arena.compare(b, a).difference
    ours, theirs = (baseline(name, found.suite).score.value for name in (a, b))
    assert found.difference.value == pytest.approx(ours - theirs, abs=1e-5)
    assert found.difference == pytest.approx((-value, -high, -low))
    assert len(found.tasks) == 6


def test_a_player_does_not_differ_from_itself_and_the_better_one_is_named():
    value, low, high = arena.compare("shy", "shy").difference
    assert -0.15 < low < value == 0 < high < 0.15
    assert "do not show" in repr(arena.compare("shy", "shy"))
    for pair in [("shy", "planner"), ("planner", "shy")]:
        assert "Overall, planner is better" in repr(arena.compare(*pair))


def test_only_training_seeds_widen_the_interval():
    def compared(*players):
        scores = arena.benchmark(list(players), "cell-v0", tasks=["contested"], progress=False)
        return arena.compare(scores, "greedy")

    weak, strong = (AGENTS / f"cell{end}.safetensors" for end in ("", "-champion"))
    trained = compared(weak, strong)
    assert trained.difference.low < 0
    assert "2 training seeds" in repr(trained)
    for others in [(strong, strong), ("planner", "shy"), (strong, "planner")]:
        assert (found := compared(*others)).difference.low > 0
        assert "2 copies or unrelated players" in repr(found)
    assert "Left out, since only greedy played them: cell-v0/solo" in repr(trained)


def test_scores_without_a_figure_for_each_seed_must_be_scored_again():
    with pytest.raises(ValueError, match=r"scores-v1.json has no figure .* score it again"):
        arena.compare("greedy", OLD)


def test_a_short_run_meets_the_same_seeds_of_a_full_one():
    found = arena.compare(arena.benchmark("shy", "cell-v0", seeds=10, progress=False), "shy")
    assert (found.seeds, {gap.value for gap in found.tasks.values()}) == (10, {0})
    assert "SHORT RUN" in found.to_latex()


def test_the_command_works_in_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    baseline("raider", "pacs-v0").save("mine.json")
    found = arena.compare("mine.json", "champion")
    assert (found.suite, found.names) == ("pacs-v0", ("mine.json", "champion"))
    for flags, shown in [
        ([], repr(found)),
        (["--latex"], found.to_latex()),
        (["--markdown"], found.to_markdown()),
    ]:
        done = CliRunner().invoke(app, ["compare", "mine.json", "champion", *flags])
        assert done.output.strip() == shown
    both = CliRunner().invoke(app, ["compare", "shy", "shy", "--latex", "--markdown"])
    assert "not both" in str(both.exception)


@pytest.mark.parametrize(
    ("a", "b", "options", "message"),
    [
        ("greedy", "random", {}, "name the suite"),
        ("shy", "raider", {}, "no suite has both"),
        ("greedy", "random", {"suite": "cel-v0"}, "did you mean 'cell-v0'"),
        (OLD, "raider", {}, "cell-v0: .*no baseline 'raider'"),
        (OLD, "champoin", {}, "no file champoin, and .* did you mean 'champion'"),
        (OLD, BASELINES / "pacs-v0/greedy.json", {}, "not cell-v0 and pacs-v0"),
        (OLD, "greedy", {"suite": "pacs-v0"}, "not cell-v0 and pacs-v0"),
        (OLD, BASELINES, {}, "is a folder"),
        (OLD, "greedy", {"names": "ab"}, "names must be two"),
    ],
)
def test_a_mistake_is_named(a, b, options, message):
    with pytest.raises(ValueError, match=message):
        arena.compare(a, b, **options)


def test_methods_need_a_task_in_common():
    a, b = (arena.benchmark("shy", "cell-v0", tasks=[task], seeds=2) for task in ("solo", "crowd"))
    with pytest.raises(ValueError, match="no task in common"):
        arena.compare(a, b)


def test_names_stay_text_in_markdown():
    text = arena.compare("shy", "planner", names=NAMES).to_markdown()
    lines = [each.children for each in MarkdownIt().enable("table").parse(text) if each.children]
    assert {part.type for line in lines for part in line} == {"text"}
    assert [line[0].content for line in lines[1:3]] == NAMES


@pytest.mark.extras
def test_latex_compiles_with_any_name(tmp_path):
    scores = dataclasses.replace(baseline("shy"), players=NAMES[:1])
    tables = [arena.compare(scores, "planner", names=NAMES).to_latex(), scores.to_latex()]
    lines = [r"\documentclass{article}", r"\begin{document}", *tables, r"\end{document}"]
    (tmp_path / "paper.tex").write_text("\n\n".join(lines), encoding="utf-8")
    done = subprocess.run(
        ["latex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
