"""`leprechaun tournament`."""

import itertools
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from leprechaun import arena
from leprechaun._text import printable
from leprechaun.arena._tournament import USUAL_SEEDS
from leprechaun.cli._options import (
    BOARD_OPTIONS,
    GAME_NAMES,
    MoveSeconds,
    Ray,
    Threads,
    Transcripts,
    Trust,
    assignments,
    resumable,
    split_names,
)
from leprechaun.viewer._league import check_folder


def tournament(
    game: Annotated[str, Argument(help=GAME_NAMES)],
    entrants: Annotated[
        str,
        Option(
            help="Strategies, policies' files, runs' folders, FILE.py:Class, openai:MODEL "
            "or folders of agents' files, separated by commas."
        ),
    ],
    maps: Annotated[
        str | None,
        Option(
            *(f"{option}s" for option in BOARD_OPTIONS),
            help="Names, files or generated[:test], separated by commas.",
        ),
    ] = None,
    setting: Annotated[
        list[str] | None,
        Option("--set", help="NAME=VALUE[,VALUE...]. Every combination is played."),
    ] = None,
    seeds: Annotated[
        int | None, Option(help="How many deals for each map and setting. By default, 100.")
    ] = None,
    first_seed: int = 0,
    players: Annotated[
        int | None,
        Option(
            help="Seats at a CELL table. By default, one for each entrant, or four with a folder or --games."
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(help="A .csv or .parquet file to write, or to resume from.")
    ] = None,
    threads: Threads = None,
    ray: Ray = None,
    move_seconds: MoveSeconds = None,
    transcripts: Transcripts = None,
    games: Annotated[
        int | None, Option(help="Play a balanced sample of the tables, of so many games.")
    ] = None,
    html: Annotated[Path | None, Option(help="A folder for a leaderboard with replays.")] = None,
    trust: Trust = False,
) -> None:
    """Rate entrants over maps, settings and seeds."""
    choices = assignments("--set", setting)
    count = (games or USUAL_SEEDS) if seeds is None else seeds
    if html:
        check_folder(html)
    with resumable(out):
        standings = arena.tournament(
            game,
            split_names(entrants),
            maps=None if maps is None else split_names(maps),
            settings=[
                dict(zip(choices, values, strict=True))
                for values in itertools.product(*choices.values())
            ],
            seeds=USUAL_SEEDS
            if seeds is None and not first_seed
            else range(first_seed, first_seed + count),
            players=players,
            out=out,
            threads=threads,
            ray=ray,
            move_seconds=move_seconds,
            transcripts=transcripts,
            games=games,
            trust=trust,
        )
    print(standings)
    if html:
        print(f"The leaderboard is {printable(str(standings.to_html(html)))}")
