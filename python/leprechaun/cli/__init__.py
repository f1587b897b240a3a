"""The `leprechaun` command."""

import io
import sys
import warnings
from typing import Annotated

import typer

from leprechaun._games import games_with
from leprechaun._native import __version__
from leprechaun._text import printable
from leprechaun.cli import _bench, _benchmark, _maps, _serve, _tournament, _train, _watch
from leprechaun.cli._options import Command

app = typer.Typer(
    help="Two games of planning, trade and contention for reinforcement learning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_play = typer.Typer(help="Play games between strategies and your own agents.", no_args_is_help=True)
for _game in games_with("commands"):
    _play.command(_game.name, cls=Command)(_game.commands.play)
app.add_typer(_play, name="play")
app.add_typer(_maps.app, name="maps")
for _command in (
    _tournament.tournament,
    _train.train,
    _benchmark.benchmark,
    _benchmark.compare,
    _watch.watch,
    _serve.serve,
    _bench.bench,
):
    app.command(cls=Command)(_command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"leprechaun-gym {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the release."
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    """Bad input ends in one line and exit status 2. A warning is one line too."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may lie outside the console's code page
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {printable(str(message))}\n"
    try:
        app(prog_name="leprechaun")
    except (ValueError, OSError, MemoryError, ModuleNotFoundError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
