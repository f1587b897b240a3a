"""`leprechaun tournament`."""

import itertools
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from leprechaun import arena
from leprechaun.cli._options import (
    BOARD_OPTIONS,
    GAME_NAMES,
    MoveSeconds,
    Ray,
    Threads,
    Transcripts,
    assignments,
    resumable,
    split_names,
)


def tournament(
    game: Annotated[str, Argument(help=GAME_NAMES)],
    entrants: Annotated[
        str,
        Option(
            help="Strategies, policies' files, runs' folders, FILE.py:Class or openai:MODEL, "
            "separated by commas."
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
    seeds: Annotated[int, Option(help="How many deals for each map and setting.")] = 100,
    first_seed: int = 0,
    players: Annotated[
        int | None, Option(help="Seats at a CELL table. By default, one for each entrant.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="A .csv or .parquet file to write, or to resume from.")
    ] = None,
    threads: Threads = None,
    ray: Ray = None,
    move_seconds: MoveSeconds = None,
    transcripts: Transcripts = None,
) -> None:
    """Rate entrants over maps, settings and seeds."""
    choices = assignments("--set", setting)
    with resumable(out):
        standings = arena.tournament(
            game,
            split_names(entrants),
            maps=None if maps is None else split_names(maps),
            settings=[
                dict(zip(choices, values, strict=True))
                for values in itertools.product(*choices.values())
            ],
            seeds=range(first_seed, first_seed + seeds),
            players=players,
            out=out,
            threads=threads,
            ray=ray,
            move_seconds=move_seconds,
            transcripts=transcripts,
        )
    print(standings)
