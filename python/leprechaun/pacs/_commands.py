"""PACS on the command line."""

import json
import re
from statistics import fmean
from typing import Annotated, Any

from typer import Option

from leprechaun._config.one_of import OneOf
from leprechaun._parts import Cases
from leprechaun.cli._options import MoveSeconds, split_names
from leprechaun.cli._output import console, print_table
from leprechaun.cli._playing import PLAYERS, AsJson, Games, Save, Seed, Series, play_series
from leprechaun.pacs._description import PACS, TEAMS
from leprechaun.pacs._human import PacsHuman
from leprechaun.pacs._native import Game, Maze
from leprechaun.pacs._play import winner_by
from leprechaun.viewer import to_terminal

Team = Annotated[str, Option(help=f"{PLAYERS}. By role: tactician+eater=runs/a+messages=mute.")]
KINDS = ["maze"]
ROW = re.compile(rb"\s*#(?!.*[A-Za-z]{2})(?=.*[ .WB]).*#\s*")
"""What an inner line of a maze's file is like, even a faulty one. A banner has words, or only `#`."""
SINGLE_BENCHMARKS: Cases = {}
BATCH_BENCHMARKS: Cases = {
    f"PACS {obs}, batch": {"obs": obs} for obs in ("vector", "window", "board", "destinations")
} | {"PACS vector, batch, against tactician": {"obs": "vector", "opponent": "tactician"}}


def generate(
    kind: str,
    seed: int,
    width: Annotated[int, Option(help="Of a maze. By default, 15.")] = 15,
    height: Annotated[int, Option(help="Of a maze. By default, 11.")] = 11,
) -> Maze:
    return Maze.generate(width, height, seed)


def training_settings(
    control: Annotated[
        str | None,
        Option(help="PACS: the roles to learn. By default eater, or all with destinations."),
    ] = None,
    teammates: Annotated[str | None, Option(help="PACS: who plays the other roles.")] = None,
    talk: Annotated[bool | None, Option(help="PACS: whether the team may send messages.")] = None,
    symbols: Annotated[
        int | None, Option(help="PACS: how many symbols a team that chooses destinations talks by.")
    ] = None,
    code: Annotated[
        str | None, Option(help="PACS: chosen, or fixed, in which only the hearers learn.")
    ] = None,
    eavesdrop: Annotated[
        bool | None, Option(help="PACS: whether the team reads the other team's reports.")
    ] = None,
    reports: Annotated[
        bool | None, Option(help="PACS: whether players that choose destinations report.")
    ] = None,
    team: Annotated[
        str | None,
        Option(
            help="PACS: white, black or white,black. By default white, or both with destinations."
        ),
    ] = None,
) -> dict[str, Any]:
    teams = None if team is None else split_names(team)
    return {
        "team": teams and (OneOf(teams) if len(teams) > 1 else teams[0]),
        "reports": reports,
        "control": None if control is None else split_names(control),
        "teammates": teammates,
        "talk": True if talk is None and (symbols or code) else talk,
        "symbols": symbols,
        "code": code,
        "eavesdrop": eavesdrop,
    }


def outsider_settings(
    control: Annotated[
        str | None, Option(help="PACS: the person's roles, separated by commas. By default, eater.")
    ] = None,
    teammates: Annotated[str | None, Option(help="PACS: who plays the other roles.")] = None,
    team: Annotated[str | None, Option(help="PACS: white, the default, or black.")] = None,
) -> dict[str, Any]:
    roles = None if control is None else split_names(control)
    return {"control": roles, "teammates": teammates, "team": team}


def size_of(board: Maze) -> str:
    return f"{board.width} x {board.height}"


def play(
    maze: Annotated[
        str, Option(help="A shipped maze's name, a file, or generated[:test].")
    ] = "orchard",
    white: Team = "tactician",
    black: Team = "greedy",
    max_turns: int = 200,
    hearing: Annotated[str, Option(help="Who hears a message: all, or its team.")] = "all",
    seed: Seed = 0,
    games: Games = 1,
    as_json: AsJson = False,
    save: Save = None,
    move_seconds: MoveSeconds = None,
) -> None:
    """Play PACS, and print the board and the score."""
    rules = {"max_turns": max_turns, "hearing": hearing}
    series = Series(PACS, maze, [white, black], rules, range(seed, seed + games), _summarise)
    results, last = play_series(series, PacsHuman, as_json, save, move_seconds)
    if as_json:
        print(
            json.dumps(
                {"version": 1, "maze": maze, "white": white, "black": black, "games": results}
            )
        )
        return
    console().print(to_terminal(last), crop=False)
    rows = [
        (
            team,
            name,
            f"{fmean(each['score'][side] for each in results):g}",
            sum(each["winner"] == team for each in results),
        )
        for side, (team, name) in enumerate(zip(TEAMS, series.names, strict=True))
    ]
    print_table(["team", "player", "score" if games == 1 else "mean score", "wins"], rows)


def _summarise(game: Game) -> dict[str, Any]:
    return {"score": game.score, "winner": winner_by(game.score)}
