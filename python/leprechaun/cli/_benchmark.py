"""`leprechaun benchmark` and `leprechaun compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from leprechaun import arena
from leprechaun.cli._options import (
    MoveSeconds,
    Ray,
    Threads,
    Transcripts,
    Trust,
    resumable,
    split_names,
)


def benchmark(
    players: Annotated[
        list[str],
        Argument(
            help="Strategies, policies' files, runs' folders, FILE.py:Class, openai:MODEL, or "
            "folders of runs of train --task. Several are the training seeds of one method."
        ),
    ],
    suite: Annotated[
        str | None,
        Option(help="Such as cell-v1, or a game. By default, the newest of the players' game."),
    ] = None,
    tasks: Annotated[
        str | None, Option("--tasks", "--task", help="Only these, separated by commas.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="A .json file for the scores. It makes the run resumable.")
    ] = None,
    threads: Threads = None,
    ray: Ray = None,
    move_seconds: MoveSeconds = None,
    seeds: Annotated[
        int | None, Option(help="A short run, of at most this many test seeds of each task.")
    ] = None,
    transcripts: Transcripts = None,
    trust: Trust = False,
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
                seeds=seeds,
                transcripts=transcripts,
                trust=trust,
            )
        )


def compare(
    a: Annotated[str, Argument(help="A file of benchmark --out, or a shipped baseline's name.")],
    b: Annotated[str, Argument(help="The same for the other method.")],
    suite: Annotated[str | None, Option(help="For two baselines. By default, the newest.")] = None,
    names: Annotated[
        str | None, Option(help="What the table calls the two, separated by a comma.")
    ] = None,
    latex: Annotated[bool, Option("--latex", help="Print the table as LaTeX.")] = False,
    markdown: Annotated[bool, Option("--markdown", help="Print it as Markdown.")] = False,
) -> None:
    """Say whether one method scores better than another."""
    if latex and markdown:
        raise ValueError("choose --latex or --markdown, not both")
    found = arena.compare(a, b, suite=suite, names=None if names is None else split_names(names))
    print(found.to_latex() if latex else found.to_markdown() if markdown else found)
