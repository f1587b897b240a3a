"""Times this build beside the latest release, on one core, in one run: `make bench-release`.

Each build runs in a process of its own. They take turns, and play the same games with the same actions.
"""

import argparse
import functools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

VECTOR = {"obs": "vector"}
PACS = {"game": "Pacs"}
RESEARCH = {"obs": "entities", "trade": "reserves", "map": "generated", "advice": "planner"}
WALKERS = PACS | {"obs": "destinations", "control": ["eater", "explorer", "hunter", "ghost"]}
CROWD = {"map": "steppe", "leprechauns": 15, "marbles": 40, "opponents": ["greedy"] * 11}
THRONG = {"map": "generated:side=24", "leprechauns": 50, "marbles": 60, "games": 256}
# Steps enough for every game to end at least once, so that resets count as they do in training.
CASES = {
    "CELL solo, vector": (2000, VECTOR | {"opponents": []}),
    "CELL against 3 greedy, vector": (1000, VECTOR),
    "CELL self-play of 4, vector": (600, VECTOR | {"agents": 4}),
    "CELL against 3 greedy, window": (1000, {"obs": "window"}),
    "CELL against 3 greedy, board": (1000, {"obs": "board"}),
    "CELL on generated maps": (600, VECTOR | {"map": "generated"}),
    "CELL entities against 3 planner": (
        100,
        RESEARCH | {"opponents": ["planner"] * 3, "warm_up": 50},
    ),
    "CELL against 3 learned": (100, VECTOR | {"opponents": ["learned"] * 3, "warm_up": 50}),
    "CELL against 3 champion": (100, VECTOR | {"opponents": ["champion"] * 3, "warm_up": 0}),
    "CELL against 3 champion-v1": (
        100,
        VECTOR | {"opponents": ["champion-v1"] * 3, "warm_up": 0, "games": 1024},
    ),
    "CELL side 15 with 12 players": (200, VECTOR | CROWD),
    **{
        f"CELL side 24 with 40 {name}": (
            steps,
            VECTOR | THRONG | {"opponents": [name] * 39, "advice": "greedy", "warm_up": 20},
        )
        for name, steps in [("greedy", 200), ("planner", 50)]
    },
    "CELL, one environment": (100_000, None),
    "PACS against greedy, vector": (800, PACS | VECTOR),
    "PACS against greedy, window": (800, PACS | {"obs": "window"}),
    "PACS against greedy, board": (400, PACS | {"obs": "board"}),
    "PACS against tactician, vector": (400, PACS | VECTOR | {"opponent": "tactician"}),
    "PACS on generated mazes": (2400, PACS | VECTOR | {"maze": "generated", "warm_up": 1}),
    "PACS destinations against tactician": (
        800,
        WALKERS | {"maze": "generated", "opponent": "tactician", "games": 1024, "warm_up": 1},
    ),
    **{
        f"PACS destinations on {width} x {height}": (
            200,
            WALKERS
            | {"maze": f"generated:width={width}:height={height}", "games": 32, "warm_up": 1},
        )
        for width, height in [(24, 24), (33, 32), (64, 64)]
    },
}
TURNS = 50


def serve():
    """Answers each name of a case with the steps and seconds of one turn at it."""
    import gymnasium
    from cases import batch, single

    @functools.lru_cache(maxsize=1)
    def case(name):
        settings = CASES[name][1]
        return batch(**settings) if settings else single(gymnasium.make("leprechaun/Cell-v0"))

    for name in map(str.strip, sys.stdin):
        timings = [case(name)[0]() for _ in range(CASES[name][0] // TURNS)]
        print(json.dumps([sum(column) for column in zip(*timings, strict=True)]), flush=True)


def stepping(builds, names):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, __file__, "--serve"]
    servers = [subprocess.Popen(command, env=build, **pipes) for build in builds]

    def turn(server, name):
        print(name, file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())

    for name in names:
        turns = [[turn(server, name) for server in servers] for _ in range(TURNS)]
        totals = [map(sum, zip(*own, strict=True)) for own in zip(*turns, strict=True)]
        yield name, [steps / seconds for steps, seconds in totals]
    for server in servers:
        server.communicate()


def training(build):
    with tempfile.TemporaryDirectory() as folder:
        options = ["--out", folder, "--minutes", "0.25", "--eval-games", "4", "--obs", "vector"]
        command = [sys.executable, "-m", "leprechaun", "train", "cell", *options]
        subprocess.run(command, env=build, check=True, capture_output=True)
        run = json.loads(Path(folder, "run.json").read_text(encoding="utf-8"))
    return run["curve"][-1]["steps"] / run["curve"][-1]["seconds"]


def show(name, speeds):
    old, new = speeds
    print(f"| {name} | {old / 1e6:.3g} | {new / 1e6:.3g} | {new / old:.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "release", nargs="?", help="the folder that the latest release is installed in"
    )
    parser.add_argument("--only", default="", help="a part of the names of the cases to run")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve:
        sys.exit(serve())
    if not Path(arguments.release or "", "leprechaun").is_dir():
        parser.error("name the folder that holds the latest release's package")
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    current = os.environ | {"OMP_NUM_THREADS": "1"}
    builds = [current | {"PYTHONPATH": str(Path(arguments.release).resolve())}, current]
    print("| case | release, M steps/s | now | times |\n|---|---|---|---|")
    for row in stepping(builds, [name for name in CASES if arguments.only in name]):
        show(*row)
    if arguments.only in (name := "leprechaun train cell"):
        show(name, [training(build) for build in builds])
