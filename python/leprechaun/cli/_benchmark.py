"""`leprechaun benchmark`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from leprechaun import arena
from leprechaun.cli._options import MoveSeconds, Ray, Threads, resumable, split_names


def benchmark(
    players: Annotated[
        list[str],
        Argument(
            help="Strategies, policies' files, runs' folders, FILE.py:Class, or folders of runs of "
            "train --task. Several are the training seeds of one method."
        ),
    ],
    suite: Annotated[str, Option(help="The name of a suite, such as cell-v0.")],
    tasks: Annotated[
        str | None, Option("--tasks", "--task", help="Only these, separated by commas.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="A .json file for the scores. It makes the run resumable.")
    ] = None,
    threads: Threads = None,
    ray: Ray = None,
    move_seconds: MoveSeconds = None,
) -> None:
    """Score a method on a suite of tasks."""
    with resumable(out):
        print(
            arena.benchmark(
                players,
                suite,
                tasks=None if tasks is None else split_names(tasks),
                out=out,
                threads=threads,
                ray=ray,
                move_seconds=move_seconds,
            )
        )
