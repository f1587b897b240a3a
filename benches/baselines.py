"""Remakes the baselines: `make baselines`. It trains three seeds on every task, scores them and every
built-in player, and rewrites the tables of the manual's page. It goes on from where it was stopped.
"""

import argparse
import re
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from leprechaun import arena, cell, learn, pacs

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "baselines.md"
SHIPPED = ROOT / "python" / "leprechaun" / "arena" / "baselines"
SUITES = {"cell-v0": cell.STRATEGIES, "pacs-v0": pacs.STRATEGIES}
SEEDS = range(3)
MOST_MOVES_IN_A_CHOICE = 6


class Learner(NamedTuple):
    settings: dict[str, Any]
    cost: int
    """The steps of a task's budget that each of its own counts for."""


LEARNERS = {suite: {"train": Learner({"obs": "vector"}, 1)} for suite in SUITES}
LEARNERS["pacs-v0"]["destinations"] = Learner({"obs": "destinations"}, MOST_MOVES_IN_A_CHOICE)


def train(suite, learner, folder, seed):
    tasks = arena.suite(suite)
    for index, task in enumerate(tasks):
        out = folder / task.name.split("/")[1]
        is_new = all(task.settings != earlier.settings for earlier in tasks[:index])
        if is_new and not (out / "done").exists():
            shutil.rmtree(out, ignore_errors=True)
            run = learn.train(
                task.game,
                out,
                task=task.name,
                steps=task.steps // learner.cost,
                seed=seed,
                threads=1,
                eval_games=1,
                **learner.settings,
            )
            (out / "done").touch()
            print(
                f"{task.name}, seed {seed}: {run.steps:,} steps in {run.seconds:.0f} s", flush=True
            )


def score(suite, name, players, work):
    scores = arena.benchmark(players, suite, out=work / suite / f"{name}.json")
    (SHIPPED / suite).mkdir(parents=True, exist_ok=True)
    scores.save(SHIPPED / suite / f"{name}.json")
    return scores


def row(name, scores):
    def figure(task):
        digits = 2 if task.figure == "rank" else 1
        if len(task.raw) > 1:
            return ", ".join(f"{raw.value:.{digits}f}" for raw in task.raw)
        return f"{task.raw[0].value:.{digits}f} ± {task.raw[0].high - task.raw[0].value:.{digits}f}"

    return [
        f"`{name}`",
        "{:.2f} ({:.2f} to {:.2f})".format(*scores.score),
        *map(figure, scores.tasks.values()),
    ]


def table(suite, results):
    headings = ["player", "score", *(task.name.split("/")[1] for task in arena.suite(suite))]
    ordered = sorted(results.items(), key=lambda result: -result[1].score.value)
    rows = [headings, ["---"] * len(headings), *(row(*result) for result in ordered)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--work", type=Path, default=Path("runs/baselines"), help="for runs and games"
    )
    parser.add_argument("--only-train", action="store_true")
    arguments = parser.parse_args()
    for suite, strategies in SUITES.items():
        methods = {name: name for name in strategies}
        for name, learner in LEARNERS[suite].items():
            methods[name] = [arguments.work / suite / name / f"seed-{seed}" for seed in SEEDS]
            for seed, folder in zip(SEEDS, methods[name], strict=True):
                train(suite, learner, folder, seed)
        if not arguments.only_train:
            results = {
                name: score(suite, name, each, arguments.work) for name, each in methods.items()
            }
            marked = rf"(<!-- {suite} -->\n\n)(\|.*\n)*"
            PAGE.write_text(
                re.sub(marked, rf"\1{table(suite, results)}", PAGE.read_text(encoding="utf-8")),
                encoding="utf-8",
            )
