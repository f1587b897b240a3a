"""`leprechaun tournament`."""

import itertools
import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from leprechaun import arena


def tournament(
    game: Annotated[str, Argument(help="cell or pacs.")],
    entrants: Annotated[str, Option(help="Strategies or FILE.py:Class, separated by commas.")],
    maps: Annotated[
        str | None,
        Option("--maps", "--mazes", help="Names, files or generated[:test], separated by commas."),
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
    threads: int | None = None,
    ray: Annotated[str | None, Option(help="The address of a Ray cluster to play on.")] = None,
) -> None:
    """Rate entrants over maps, settings and seeds."""
    try:
        standings = arena.tournament(
            game,
            _split(entrants),
            maps=maps and _split(maps),
            settings=combinations(setting or []),
            seeds=range(first_seed, first_seed + seeds),
            players=players,
            out=out,
            threads=threads,
            ray=ray,
        )
    except TypeError as error:
        raise ValueError(error) from error
    except KeyboardInterrupt:
        print("Stopped." + (" The same command resumes." if out else ""), file=sys.stderr)
        raise Exit(130) from None
    print(standings)


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


def combinations(settings: list[str]) -> list[dict[str, Any]]:
    choices = {}
    for setting in settings:
        name, _, values = setting.partition("=")
        try:
            choices[name.strip().replace("-", "_")] = json.loads(f"[{values or '?'}]")
        except ValueError:
            raise ValueError(f"--set takes NAME=NUMBER[,NUMBER...], not {setting!r}") from None
    return [
        dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())
    ]
