"""CELL on the command line."""

import json
import re
from statistics import fmean
from typing import Annotated, Any

from typer import Option

from leprechaun._parts import Cases
from leprechaun.cell import _terminal
from leprechaun.cell._description import CELL
from leprechaun.cell._human import CellHuman
from leprechaun.cell._native import MAP_KINDS, Game, Map
from leprechaun.cli._options import MoveSeconds, split_names
from leprechaun.cli._output import console, print_table
from leprechaun.cli._playing import PLAYERS, AsJson, Games, Save, Seed, Series, play_series
from leprechaun.viewer import to_terminal

KINDS = MAP_KINDS
ROW = re.compile(rb"[^#]*[0-9].*")
"""What a line of a map's file is like, even a faulty one."""
SINGLE_BENCHMARKS: Cases = {"CELL board, one environment": {}}
BATCH_BENCHMARKS: Cases = {
    f"CELL {obs}, batch": {"obs": obs} for obs in ("vector", "window", "board")
}


def generate(
    kind: str, seed: int, side: Annotated[int, Option(help="Of a map. By default, 8.")] = 8
) -> Map:
    return Map.generate(kind, side, seed)


def training_settings(
    trade: Annotated[str | None, Option(help="CELL: auto, reserves or portfolio.")] = None,
    trader: Annotated[
        str | None, Option(help="CELL: the strategy that trades with --trade auto.")
    ] = None,
) -> dict[str, Any]:
    return {"trade": trade, "trader": trader}


def outsider_settings() -> dict[str, Any]:
    return {}


def size_of(board: Map) -> str:
    return f"side {board.side}"


def play(
    map: Annotated[
        str, Option(help="A shipped map's name, a file, or generated[:test].")
    ] = "meadow",
    players: Annotated[
        str, Option(help=f"{PLAYERS} for each seat, separated by commas.")
    ] = "champion-v1,planner,greedy,random",
    marbles: int = 20,
    leprechauns: int = 5,
    max_turns: int = 100,
    goal: Annotated[int, Option(help="The multiple of --marbles that wins.")] = 4,
    max_rate: Annotated[float, Option(help="Rates are uniform from 1 up to this.")] = 2.0,
    collision: Annotated[str, Option(help="scare or lottery.")] = "scare",
    seed: Seed = 0,
    games: Games = 1,
    as_json: AsJson = False,
    save: Save = None,
    move_seconds: MoveSeconds = None,
) -> None:
    """Play CELL, and print the board and the ranking."""
    names = split_names(players)
    numbers = {"marbles": marbles, "leprechauns": leprechauns, "max_turns": max_turns}
    variants = {"goal": goal, "max_rate": max_rate, "collision": collision}
    series = Series(CELL, map, names, numbers | variants, range(seed, seed + games), _summarise)
    results, last = play_series(series, CellHuman, as_json, save, move_seconds)
    if as_json:
        print(json.dumps({"version": 1, "map": map, "players": names, "games": results}))
        return
    console().print(to_terminal(last), crop=False)
    if games == 1:
        headings, *rows = _terminal.results(last, names, {})
        print_table(headings, rows)
    else:
        _print_means(names, results)


def _summarise(game: Game) -> dict[str, Any]:
    return {"status": game.status, "exit_turn": game.exit_turn, "ranks": game.ranks()}


def _print_means(names: list[str], results: list[dict[str, Any]]) -> None:
    rows = []
    for seat, name in enumerate(names):
        turns = [result["exit_turn"][seat] for result in results if result["status"][seat] == "won"]
        rank = fmean(result["ranks"][seat] for result in results)
        rows.append(
            (
                rank,
                seat,
                name,
                f"{len(turns) / len(results):.1%}",
                f"{fmean(turns):.1f}" if turns else "-",
            )
        )
    columns = ["mean rank", "seat", "player", "won", "turns to win"]
    print_table(columns, [(f"{rank:.2f}", *rest) for rank, *rest in sorted(rows)])
