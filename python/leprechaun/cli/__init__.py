"""The `leprechaun` command."""

import sys

import typer

from leprechaun._text import printable
from leprechaun.cli import _bench, _maps, _play, _tournament, _train, _watch

app = typer.Typer(
    help="Two games of planning, trade and contention for reinforcement learning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(_play.app, name="play")
app.add_typer(_maps.app, name="maps")
app.command()(_tournament.tournament)
app.command()(_train.train)
app.command()(_watch.watch)
app.command()(_bench.bench)


def main() -> None:
    """Bad input ends in one line and exit status 2."""
    try:
        app(prog_name="leprechaun")
    except (ValueError, OSError, MemoryError, ModuleNotFoundError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
