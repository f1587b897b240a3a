"""How the reference strategies compare. With the folder of the class of 2012, against its best too."""

import csv
import sys
import time
from pathlib import Path
from statistics import fmean, stdev

import numpy as np
from leprechaun import arena, cell, pacs

UNSEEN = 10_000_000


def show(game, entrants, seeds, **options):
    options = {
        "maps": "generated:test",
        "seeds": range(UNSEEN, UNSEEN + seeds),
        "progress": False,
    } | options
    print(arena.tournament(game, entrants, **options), end="\n\n", flush=True)


def seconds_a_move(name, seeds):
    """Four copies at a table. The rules' own time is included."""
    start = time.process_time()
    results = cell.play_many("meadow", [name] * 4, seeds=range(seeds))
    return (time.process_time() - start) / sum(
        turn or 100 for result in results for turn in result.exit_turn
    )


def against_three(champion, name):
    """The mean rank, and how often it is stuck. Games against `search` are slow, so there are fewer."""
    seeds = range(UNSEEN, UNSEEN + (500 if name == "search" else 4000))
    entrants = {"it": champion} | {f"rival {seat}": name for seat in range(3)}
    standings = arena.tournament(
        "cell", entrants, maps="generated:test", seeds=seeds, progress=False
    )
    stuck = np.mean(
        [
            row[f"status_{seat}"] == "stuck"
            for row in standings.rows
            for seat in range(4)
            if row[f"entrant_{seat}"] == "it"
        ]
    )
    rank = standings["it"].rank
    return f"{rank.value:.3f} ± {rank.high - rank.value:.3f} | {stuck:.2%}"


def match(first, second):
    """500 test mazes, each with both colours."""
    seeds, options = range(UNSEEN, UNSEEN + 500), {"maps": "generated:test", "progress": False}
    won = arena.tournament("pacs", [first, second], seeds=seeds, **options)[first].win_rate
    print(
        f"| `{first}` against `{second}` | {won.value:.1%} ({won.low:.1%} to {won.high:.1%}) |",
        flush=True,
    )


def apples(name, opponent, maze, **numbers):
    seeds, only_apples = range(UNSEEN, UNSEEN + 500), {"bonus_points": 0, "kill_points": 0}
    games = pacs.play_many(maze, name, opponent, seeds=seeds, **only_apples, **numbers)
    counts = [game.score[0] for game in games]
    margin = 1.96 * stdev(counts) / len(counts) ** 0.5
    print(
        f"{name} against {opponent}, {maze}, {numbers}: {fmean(counts):.1f} ± {margin:.1f} apples"
    )


def against_the_class(folder, name, games=1000):
    ratios, wins = [], []
    with (folder / "solo.csv").open(encoding="utf-8") as file:
        for index, best in enumerate(csv.DictReader(file)):
            results = cell.play_many(
                folder / "maps" / best["map"],
                [name],
                seeds=range(UNSEEN + index * games, UNSEEN + (index + 1) * games),
            )
            wins.append(fmean(result.status == ["won"] for result in results))
            ratios.append(
                fmean(r.exit_turn[0] if r.status == ["won"] else 100 for r in results)
                / float(best["mean_turns"])
            )
    print(
        f"{name}: {fmean(ratios):.3f} of the class's turns, "
        f"won {fmean(wins):.2%}, on its worst map {min(wins):.1%}"
    )


def cell_champions():
    for name in cell.STRATEGIES:
        print(f"| three `{name}` | {against_three('champion-v1', name)} |", flush=True)


def cell_others():
    sizes = {"greedy": 5000, "planner": 5000, "search": 20, "champion-v1": 500}
    costs = {name: seconds_a_move(name, seeds) for name, seeds in sizes.items()}
    print(f"planner: {costs['planner'] / costs['greedy']:.1f} greedy turns")
    for name in ("search", "champion-v1"):
        print(f"{name}: {1e3 * costs[name]:.3f} ms a move")
    for name in ("planner", "search") if len(sys.argv) > 1 else ():
        against_the_class(Path(sys.argv[1]), name)
    show("cell", ["search", "planner", "greedy", "random"], 400)
    show("cell", ["learned", "greedy", "greedy", "greedy"], 500)


def pacs_teams():
    for first, seconds in {
        "champion-v1": ["tactician-v1", "tactician", "raider", "guardian"],
        "tactician-v1": ["tactician"],
        "tactician": ["raider", "guardian", "tactician:talk=false", "greedy"],
        "champion": ["learned"],
        "greedy": ["random"],
    }.items():
        for second in seconds:
            match(first, second)
    for name in ("learned", "greedy"):
        apples(name, "greedy", "generated:test")
    for name in ("greedy", "tactician", "tactician-v1"):
        apples(name, "random", "orchard", apple_rate=1)


if __name__ == "__main__":
    cell_champions()
    cell_others()
    pacs_teams()
