"""How the reference strategies compare. With the folder of the class of 2012, against its best too."""

import csv
import sys
import time
from pathlib import Path
from statistics import fmean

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


def champion_against(name):
    """Games against `search` are slow, so there are fewer."""
    seeds = range(UNSEEN, UNSEEN + (1200 if name == "search" else 4000))
    entrants = ["champion", name, name, name]
    standings = arena.tournament(
        "cell", entrants, maps="generated:test", seeds=seeds, progress=False
    )
    stuck = np.mean(
        [
            row[f"status_{seat}"] == "stuck"
            for row in standings.rows
            for seat in range(4)
            if row[f"entrant_{seat}"] == "champion"
        ]
    )
    rank = standings["champion"].rank
    shown = f"{rank.value:.3f} ± {rank.high - rank.value:.3f}"
    print(f"| three `{name}` | {len(standings.rows)} | {shown} | {stuck:.2%} |", flush=True)


def against_the_class(folder, name, games=1000):
    ratios, wins = [], []
    with (folder / "solo.csv").open() as file:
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


if __name__ == "__main__":
    costs = {
        name: seconds_a_move(name, seeds)
        for name, seeds in [("greedy", 5000), ("planner", 5000), ("search", 20), ("champion", 500)]
    }
    print(f"planner: {costs['planner'] / costs['greedy']:.1f} greedy turns")
    print(f"search: {1e3 * costs['search']:.2f} ms a move")
    print(f"champion: {1e3 * costs['champion']:.3f} ms a move")
    for name in ("planner", "stubborn", "shy", "spoiler", "gambler", "greedy", "search"):
        champion_against(name)
    for name in ("planner", "search") if len(sys.argv) > 1 else ():
        against_the_class(Path(sys.argv[1]), name)
    show("cell", ["search", "planner", "planner", "planner"], 1000)
    show("cell", ["search", "planner", "greedy", "random"], 400)
    show("cell", ["learned", "greedy", "greedy", "greedy"], 500)
    for pair in [
        ("greedy", "random"),
        ("tactician", "greedy"),
        ("tactician", "raider"),
        ("tactician", "guardian"),
        ("champion", "learned"),
        ("tactician", "tactician:talk=false"),
    ]:
        show("pacs", pair, 500)
    for name in ("learned", "greedy"):
        results = pacs.play_many(
            "generated:test",
            name,
            "greedy",
            seeds=range(UNSEEN, UNSEEN + 500),
            bonus_points=0,
            kill_points=0,
        )
        print(
            f"the eater of {name} delivers {fmean(result.score[0] for result in results):.1f} apples"
        )
