"""Remakes the baselines: `make baselines`. It trains the learners, scores them and every built-in
player, and rewrites the shipped scores and the manual's tables of the newest suites.
"""

import argparse
import re
import time

from leprechaun import arena, cell, pacs
from methods import FIXED_CODE, MUTE, ROOT, WORK, Example, Method, train_all

PAGE = ROOT / "docs" / "baselines.md"
SHIPPED = ROOT / "python" / "leprechaun" / "arena" / "baselines"
STRATEGIES = {"cell": cell.STRATEGIES, "pacs": pacs.STRATEGIES}
MOST_MOVES_IN_A_CHOICE = 6
FROM_THE_GRID = ("grid", "sizes", "rivals")
LEARNERS = [
    Method("cell-v1", "train"),
    Example("cell-v1", "ppo_cell", tasks=FROM_THE_GRID),
    Example("cell-v1", "ppo_jax", tasks=FROM_THE_GRID),
    Method("pacs-v1", "train"),
    Example("pacs-v1", "ppo_pacs", seeds=range(1)),
    MUTE,
    FIXED_CODE,
    Method("cell-v0", "train", {"obs": "vector"}),
    Method("pacs-v0", "train", {"obs": "vector"}),
    Method("pacs-v0", "destinations", {"obs": "destinations"}, cost=MOST_MOVES_IN_A_CHOICE),
]
SUITES = list(dict.fromkeys(learner.suite for learner in LEARNERS))


def score_all(suite):
    (WORK / suite).mkdir(parents=True, exist_ok=True)
    for name in STRATEGIES[arena.suite(suite)[0].game]:
        yield name, arena.benchmark(name, suite, out=WORK / suite / f"{name}.json")
    for learner in (learner for learner in LEARNERS if learner.suite == suite):
        start, scores = time.perf_counter(), learner.score()
        seconds = (time.perf_counter() - start) / len(scores.players)
        print(
            f"{suite}, a seed of {learner.name}: {learner.seconds():.0f} s to train, {seconds:.0f} s to score"
        )
        yield learner.name, scores


def with_margin(score):
    return f"{score.value:z.2f}±{(score.high - score.low) / 2:.2f}"


def figure(task):
    """A strategy's score with its margin, or the score of each of a learner's seeds."""
    if len(task.score) > 1:
        return "/".join(f"{score.value:z.2f}" for score in task.score)
    return with_margin(task.score[0])


def table(suite, results):
    """A learner that plays only some of the tasks has no overall score, and comes last."""
    tasks = [task.name for task in arena.suite(suite)]
    headings = ["player", "overall", *(name.split("/")[1] for name in tasks)]
    rows = []
    for name in sorted(
        results, key=lambda name: (-len(results[name].tasks), -results[name].score.value)
    ):
        scores = results[name]
        overall = with_margin(scores.score)
        figures = (figure(scores.tasks[task]) if task in scores.tasks else "" for task in tasks)
        rows.append([f"`{name}`", overall * (len(scores.tasks) == len(tasks)), *figures])
    lines = [f"| {' | '.join(cells)} |\n" for cells in [headings, *rows]]
    return "".join([lines[0], "|---" * len(headings) + "|\n", *lines[1:]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=SUITES)
    for suite in parser.parse_args().suites:
        train_all([learner for learner in LEARNERS if learner.suite == suite])
        results = dict(score_all(suite))
        (SHIPPED / suite).mkdir(exist_ok=True)
        for name, scores in results.items():
            (path := SHIPPED / suite / f"{name}.json").unlink(missing_ok=True)
            scores.save(path)
        marked, page = rf"(<!-- {suite} -->\n\n)(\|.*\n)*", PAGE.read_text(encoding="utf-8")
        PAGE.write_text(re.sub(marked, rf"\1{table(suite, results)}", page), encoding="utf-8")
