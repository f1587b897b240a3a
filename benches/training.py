"""How fast and how well the trainer learns, beside the release and on two cores: `make bench-training`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

PLANNERS = {"map": "generated", "opponents": ["planner"] * 3}
MODES = {
    "CELL, vector": ("cell", 2_000_000, {"obs": "vector"}),
    "CELL, board": ("cell", 1_000_000, {"obs": "board"}),
    "CELL, entities": ("cell", 2_000_000, {"obs": "entities", "trade": "reserves", **PLANNERS}),
    "PACS, vector": ("pacs", 2_000_000, {"obs": "vector"}),
    "PACS, window": ("pacs", 500_000, {"obs": "window"}),
    "PACS, destinations": (
        "pacs",
        1_000_000,
        {"obs": "destinations", "maze": "generated", "opponent": "tactician"},
    ),
}
SHARED = {"CELL, entities": 1, "PACS, destinations": 1.2}
SEEDS = range(3)


def train(mode, seed, threads, times=1):
    """Prints the steps a second, and the figure against the opponents that it trained with."""
    from leprechaun import learn

    game, steps, settings = MODES[mode]
    options = {
        "steps": int(times * steps),
        "seed": seed,
        "threads": threads,
        "eval_games": 2000 if game == "cell" else 100,
    }
    with tempfile.TemporaryDirectory() as folder:
        run = learn.train(game, folder, progress=False, **options, **settings)
    table = run.evaluation[2 if settings.keys() & {"opponent", "opponents"} else 1]
    figure = table["rank"][0] if game == "cell" else table["score"][0] - table["opponent_score"][0]
    print(json.dumps([run.steps / run.seconds, figure]))


def start(build, *arguments):
    command = [sys.executable, __file__, "--train", json.dumps(arguments)]
    return subprocess.Popen(command, env=build, stdout=subprocess.PIPE)


def show(mode, title, results, slowest):
    speeds, figures = zip(*results, strict=True)
    times = median(speed / other for speed, (other, _) in zip(speeds, slowest, strict=True))
    learned = ", ".join(f"{figure:.2f}" for figure in figures)
    print(f"| {mode} | {title} | {median(speeds):,.0f} | {times:.2f} | {learned} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "release", nargs="?", help="the folder that the latest release is installed in"
    )
    parser.add_argument("--only", default="", help="a part of the names of the modes to run")
    parser.add_argument("--train", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.train:
        sys.exit(train(*json.loads(arguments.train)))
    builds = [os.environ | {"PYTHONPATH": str(Path(arguments.release).resolve())}, os.environ]
    print(
        "| mode | trainer | steps a second | times | rank or lead, by seed |\n|---|---|---|---|---|"
    )
    for mode in (mode for mode in MODES if arguments.only in mode):
        # The two run at the same time, so that the machine's drift meets both.
        pairs = [
            [
                json.loads(run.communicate()[0])
                for run in [start(build, mode, seed, 1) for build in builds]
            ]
            for seed in SEEDS
        ]
        old, new = zip(*pairs, strict=True)
        show(mode, "the release", old, old)
        show(mode, "now", new, old)
    print(
        "\n| mode | cores | steps a second | times | rank or lead, by seed |\n|---|---|---|---|---|"
    )
    for mode in (mode for mode in SHARED if arguments.only in f"shared {mode}"):
        # Two cores get more steps, in at most three quarters of the time.
        runs = [
            [
                json.loads(start(os.environ, mode, seed, *each).communicate()[0])
                for each in [(1, 1), (2, SHARED[mode])]
            ]
            for seed in SEEDS
        ]
        one, two = zip(*runs, strict=True)
        show(mode, "one", one, one)
        show(mode, f"two, for {SHARED[mode]} times the steps", two, one)
