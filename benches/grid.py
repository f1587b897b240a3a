"""Every strategy over a grid of settings, from small to well past the defaults: `make grid`.

A star marks a strategy that does worse than a simpler one, by more than the 95% interval of their
difference on the same seeds. The simpler one is named beside it.
"""

import argparse

import numpy as np
from leprechaun import cell, pacs
from leprechaun._statistics import student

UNSEEN = 20_000_000
# Each is simpler than the next. All other strategies are less simple than the last.
LADDERS = {"cell": ["random", "greedy", "planner"], "pacs": ["random", "greedy", "tactician"]}
IMITATOR = "learned"
"""It has less to go on than the last of a ladder, so it is held only to the others."""


def vary(**settings):
    return [{name: value} for name, values in settings.items() for value in values]


GRIDS = {
    "cell": [
        {},
        *vary(side=[3, 5, 12, 20], leprechauns=[1, 2, 12, 30, 60], marbles=[3, 6, 60, 400]),
        *vary(players=[1, 2, 8, 16], max_turns=[15, 30, 400]),
        *vary(goal=[1, 2, 10], max_rate=[1.3, 4, 30], collision=["lottery"]),
        {"collision": "lottery", "players": 8},
        {"goal": 50, "max_rate": 6},
        {"side": 4, "players": 8, "leprechauns": 2},
        {"side": 20, "marbles": 60, "max_turns": 300},
        {"side": 20, "players": 16, "leprechauns": 30},
    ],
    "pacs": [
        {},
        *vary(maze=["cloister", "courtyard", "orchard", "warren"]),
        *vary(size=[(7, 5), (21, 15), (31, 25)], max_turns=[30, 600], radius=[0, 8]),
        *vary(apple_rate=[0.1, 1], bonus_rate=[0, 0.6], kill_points=[0, 10], hearing=["team"]),
        {"max_ghosts": 1, "ghost_rate": 0},
        {"ghosts": 3, "ghost_rate": 0.2},
        {"ghosts": 8, "max_ghosts": 8, "ghost_rate": 0.5},
    ],
}


def in_cell(name, seeds, side=8, players=4, **numbers):
    """For each seed, the rank among planners, from a seat that goes round. Alone, the turn of the win."""
    figures = np.empty(len(seeds))
    for seat in range(min(players, len(seeds))):
        table = ["planner"] * players
        table[seat] = name
        games = cell.play_many(
            f"generated:side={side}:test", table, seeds=seeds[seat::players], **numbers
        )
        figures[seat::players] = [
            game.ranks[seat] if players > 1 else game.exit_turn[0] if "won" in game.status else 100
            for game in games
        ]
    return figures


def in_pacs(name, seeds, maze="generated:test", size=None, **numbers):
    """For each seed, the lead over `greedy`, as white and as black in turn."""
    maze += ":width={}:height={}".format(*size) if size else ""
    leads = np.empty(len(seeds))
    for side, teams in enumerate([(name, "greedy"), ("greedy", name)]):
        games = pacs.play_many(maze, *teams, seeds=seeds[side::2], **numbers)
        leads[side::2] = [game.score[side] - game.score[1 - side] for game in games]
    return leads


GAMES = {"cell": (cell.STRATEGIES, in_cell, -1, 2), "pacs": (pacs.STRATEGIES, in_pacs, 1, 0)}
"""The strategies, the figure, the sign of a better one, and its decimals."""


def simpler_than(game, name):
    ladder = LADDERS[game]
    return ladder[: ladder.index(name) if name in ladder else -1 if name == IMITATOR else None]


def is_above_0(gains):
    return gains.mean() > student(len(gains) - 1) * gains.std(ddof=1) / len(gains) ** 0.5


def row(game, names, settings, seeds):
    _, play, better, decimals = GAMES[game]
    figures = {name: play(name, seeds, **settings) for name in {*names, *LADDERS[game]}}
    yield ", ".join(f"{name} {value}" for name, value in settings.items()) or "the defaults"
    for name in names:
        ahead = [
            other
            for other in simpler_than(game, name)
            if is_above_0(better * (figures[other] - figures[name]))
        ]
        yield f"{figures[name].mean():.{decimals}f}" + "".join(f" * {other}" for other in ahead[:1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", choices=GAMES, help="by default, both")
    parser.add_argument("--strategies", nargs="+", help="names or policy files; by default, all")
    parser.add_argument("--games", type=int, default=400, help="for each strategy in each cell")
    arguments = parser.parse_args()
    seeds = range(UNSEEN, UNSEEN + arguments.games)
    for game in [arguments.game] if arguments.game else GAMES:
        names = arguments.strategies or GAMES[game][0]
        print(f"\n| {game} |", *(f"`{name}` |" for name in names))
        print("|---" * (1 + len(names)) + "|")
        for settings in GRIDS[game]:
            print("|", *(f"{text} |" for text in row(game, names, settings, seeds)), flush=True)
