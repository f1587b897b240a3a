"""`arena.compare`: is one method better than another?"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from leprechaun._config.suites import full_name
from leprechaun._native import unknown
from leprechaun._statistics import Estimate, interquartile_mean, show
from leprechaun.arena._bootstrap import difference, plain_mean
from leprechaun.arena._scores import Scores, rounded, short_run
from leprechaun.arena._tables import Tabular

BASELINES = Path(__file__).with_name("baselines")
Given = Scores | str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Comparison(Tabular):
    """The first method's scores less the second's, so that above 0 the first is better."""

    suite: str
    names: tuple[str, str]
    difference: Estimate
    """The difference of the interquartile means, over the tasks that both have played."""
    tasks: dict[str, Estimate]
    """The difference of the mean scores, by the task's name."""
    seeds: int | None
    """The limit on each task's test seeds, if a short run took part."""
    _values: list[tuple[float, float]]
    _remarks: list[str]
    paired = True
    """Each difference is taken on the same test seeds for both methods."""

    def _cells(self) -> list[list[str]]:
        rows = zip((self.tasks | {"overall": self.difference}).items(), self._values, strict=True)
        return [["task", *self.names, "difference (95% interval)"]] + [
            [name, f"{a:.2f}", f"{b:.2f}", show(gap, "+.2f")] for (name, gap), (a, b) in rows
        ]

    def _notes(self) -> list[str]:
        if self.difference.low <= 0 <= self.difference.high:
            verdict = "Overall, these games do not show that either is better."
        else:
            verdict = f"Overall, {self.names[self.difference.value < 0]} is better."
        method = "The differences are paired by test seed."
        return [*short_run(self.seeds), verdict, method, *self._remarks]


def compare(
    a: Given, b: Given, *, suite: str | None = None, names: Sequence[str] | None = None
) -> Comparison:
    """Compares two methods on the tasks and the test seeds that both have played.

    Args:
        a: The `Scores` of a benchmark, their file, or the name of a shipped baseline.
        b: The same for the other method.
        suite: For two baselines. By default it is the newest that has both, if they are of one game.
        names: What the table calls the two.
    """
    suite, sides = _read([a, b], suite)
    first, second = _names(names, [a, b])
    if not (tasks := [name for name in sides[0].tasks if name in sides[1].tasks]):
        raise ValueError(f"{first} and {second} have played no task in common")
    for name in tasks:
        if sides[0].tasks[name].baselines != sides[1].tasks[name].baselines:
            raise ValueError(f"{first} and {second} score {name} on different scales")
    for name, side in zip((first, second), sides, strict=True):
        if not all(side.tasks[task].by_seed for task in tasks):
            raise ValueError(
                f"{name} has no figure for each test seed, which a comparison needs: "
                "score it again with `leprechaun benchmark`"
            )
    shared = {name: min(len(side.tasks[name].by_seed[0]) for side in sides) for name in tasks}
    ours, theirs = (side._method(shared) for side in sides)
    rows = [(ours.task(index), theirs.task(index), plain_mean) for index in range(len(tasks))]
    *by_task, whole = (
        rounded(difference(*row)) for row in [*rows, (ours, theirs, interquartile_mean)]
    )
    values = [(one.value(mean), other.value(mean)) for one, other, mean in rows]
    return Comparison(
        suite,
        (first, second),
        whole,
        dict(zip(tasks, by_task, strict=True)),
        min((side.seeds for side in sides if side.seeds), default=None),
        [*values, (ours.value(interquartile_mean), theirs.value(interquartile_mean))],
        _remarks(first, sides[0], tasks) + _remarks(second, sides[1], tasks),
    )


def _read(given: Sequence[Given], suite: str | None) -> tuple[str, list[Scores]]:
    """Loads both sides and their suite. A baseline's name counts before a file's, as a strategy's does."""
    shipped = {
        folder.name: [path.stem for path in sorted(folder.glob("*.json"))]
        for folder in sorted(BASELINES.iterdir())
        if folder.is_dir()
    }
    known = sorted({name for names in shipped.values() for name in names})
    sides = [each if each in known else _scores(each, known) for each in given]
    suites = {side.suite for side in sides if isinstance(side, Scores)} | (
        {full_name(suite)} if suite else set()
    )
    if len(suites) > 1:
        raise ValueError(f"scores compare within one suite, not {' and '.join(sorted(suites))}")
    suites = suites or {name for name in shipped if all(side in shipped[name] for side in sides)}
    if not suites:
        raise ValueError(f"no suite has both {given[0]} and {given[1]}")
    if len({name.partition("-")[0] for name in suites}) > 1:
        raise ValueError(f"{given[0]} and {given[1]}: name the suite, {' or '.join(shipped)}")
    suite = max(suites)
    if suite not in shipped and not all(isinstance(side, Scores) for side in sides):
        raise ValueError(unknown("suite", suite, list(shipped)))

    def load(name: str) -> Scores:
        if name not in shipped[suite]:
            raise ValueError(f"{suite}: {unknown('baseline', name, shipped[suite])}")
        return Scores.load(BASELINES / suite / f"{name}.json")

    return suite, [side if isinstance(side, Scores) else load(str(side)) for side in sides]


def _scores(given: Given, baselines: list[str]) -> Scores:
    if isinstance(given, Scores):
        return given
    if not isinstance(given, str | os.PathLike):
        raise TypeError(f"compare takes scores, their file or a baseline's name, not {given!r}")
    if not Path(given).exists():
        raise ValueError(
            f"there is no file {given}, and {unknown('baseline', str(given), baselines)}"
        )
    if Path(given).is_dir():
        raise ValueError(f"{given} is a folder: benchmark it with --out, and compare that file")
    return Scores.load(given)


def _names(names: Sequence[str] | None, given: Sequence[Given]) -> list[str]:
    if names is None:
        return [
            ", ".join(each.players) if isinstance(each, Scores) else str(each) for each in given
        ]
    if isinstance(names, str) or len(names) != 2:
        raise ValueError(f"names must be two, not {names!r}")
    return list(map(str, names))


def _remarks(name: str, scores: Scores, tasks: Sequence[str]) -> list[str]:
    count = len(scores.players)
    what = "one player" if count == 1 else f"{count} copies or unrelated players"
    remarks = [
        f"{name} has {count} training seeds."
        if scores.are_training_seeds
        else f"{name} is {what}, so any luck of its training is not counted."
    ]
    if alone := [task for task in scores.tasks if task not in tasks]:
        remarks.append(f"Left out, since only {name} played them: {', '.join(alone)}.")
    if forfeits := sum(sum(scores.tasks[task].forfeits) for task in tasks):
        remarks.append(f"{name} forfeited {forfeits} games.")
    if drawn := sum(scores.tasks[task].counts.get("defaults", 0) for task in tasks):
        remarks.append(
            f"{name} had {drawn} of its moves drawn at random, for want of a usable reply."
        )
    return remarks
