"""The `leprechaun` command."""

import sys

import typer

from leprechaun.cli import _bench, _play
from leprechaun.cli._output import printable

app = typer.Typer(
    help="Two games of planning, trade and contention for reinforcement learning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(_play.app, name="play")
app.command()(_bench.bench)


def main() -> None:
    """Bad input ends in one line and exit status 2."""
    try:
        app(prog_name="leprechaun")
    except (ValueError, OSError, MemoryError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
