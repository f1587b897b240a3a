"""The learners that the baselines and the experiments on the suites train, and how their runs are shared out.

Each run has one core. A finished run is kept, so a script goes on from where it was stopped.
"""

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from leprechaun import arena, learn

ROOT = Path(__file__).parents[1]
WORK = Path("runs/baselines")


@dataclass(frozen=True)
class Method:
    """`leprechaun train` with some options, on the tasks of one suite."""

    suite: str
    name: str
    options: dict = field(default_factory=dict)
    tasks: tuple[str, ...] = ()
    """By default, all."""
    cost: int = 1
    """The steps of a task's budget that each of its own counts for."""
    seeds: range = range(3)

    def chosen(self):
        tasks = arena.suite(self.suite)
        return [task for task in tasks if task.name.split("/")[1] in self.tasks or not self.tasks]

    def folder(self, task, seed):
        """Tasks that are trained alike share one."""
        first = next(each for each in arena.suite(self.suite) if each.settings == task.settings)
        return WORK / self.suite / self.name / f"seed-{seed}" / first.name.split("/")[1]

    def player(self, task, seed):
        return self.folder(task, seed)

    def train(self, task, seed):
        self._learn(task, seed, task=task.name, **self.options)

    def _learn(self, trained_for, seed, /, **options):
        out, steps = self.folder(trained_for, seed), trained_for.steps // self.cost
        quiet = {"threads": 1, "eval_games": 1, "progress": False}
        learn.train(trained_for.game, out, steps=steps, seed=seed, **quiet, **options)

    def seconds(self):
        """What one seed's runs took together, in the mean."""
        folders = {self.folder(task, seed) for task in self.chosen() for seed in self.seeds}
        return sum(float((each / "done").read_bytes()) for each in folders) / len(self.seeds)

    def score(self):
        tasks = self.chosen()
        players = [{task.name: self.player(task, seed) for task in tasks} for seed in self.seeds]
        out = WORK / self.suite / f"{self.name}.json"
        scores = arena.benchmark(players, self.suite, tasks=list(players[0]), out=out)
        return replace(scores, players=[f"{self.name}, seed {seed}" for seed in self.seeds])


class OutsideTheRules(Method):
    """It plays a task's games for its budget, with options that the task would refuse."""

    def train(self, task, seed):
        self._learn(task, seed, **task.settings | self.options)


class Example(Method):
    """One of the single-file learners."""

    def player(self, task, seed):
        return self.folder(task, seed) / "policy.safetensors"

    def train(self, task, seed):
        self.folder(task, seed).mkdir(parents=True)
        given = {"steps": task.steps, "seed": seed, "out": self.player(task, seed)}
        given["settings"] = json.dumps(task.settings)
        flags = [f"--{name}={value}" for name, value in given.items()]
        script = ROOT / "examples" / f"{self.name}.py"
        subprocess.run([sys.executable, script, *flags], check=True, stdout=subprocess.DEVNULL)


MUTE = OutsideTheRules(
    "pacs-v1", "mute", {"talk": False, "symbols": None, "reports": False}, ("code",)
)
FIXED_CODE = OutsideTheRules("pacs-v1", "fixed-code", {"code": "fixed"}, ("code",))


def train_all(methods):
    runs = {
        method.folder(task, seed): (method, task.name, seed)
        for method in methods
        for task in reversed(method.chosen())
        for seed in method.seeds
    }
    missing = [run for folder, run in runs.items() if not (folder / "done").exists()]
    cores, context = sorted(os.sched_getaffinity(0)), multiprocessing.get_context("spawn")
    free = context.Queue()
    for core in cores:
        free.put(core)
    with ProcessPoolExecutor(len(cores), context, _take_a_core, [free]) as pool:
        list(pool.map(_train, missing))


def _take_a_core(free):
    os.sched_setaffinity(0, [free.get()])


def _train(run):
    method, name, seed = run
    task = next(task for task in method.chosen() if task.name == name)
    folder, start = method.folder(task, seed), _processor_seconds()
    shutil.rmtree(folder, ignore_errors=True)
    method.train(task, seed)
    seconds = round(_processor_seconds() - start)
    (folder / "done").write_text(str(seconds), encoding="utf-8")
    print(f"{folder}: {seconds} s", flush=True)


def _processor_seconds():
    """They include those of an example's own process."""
    return sum(os.times()[:4])
