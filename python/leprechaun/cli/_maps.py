"""`leprechaun maps`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from leprechaun._files import write_whole
from leprechaun._games import game_of, games_with
from leprechaun._text import printable
from leprechaun.cli._options import Command, options_of, with_options_of
from leprechaun.cli._output import console, print_table
from leprechaun.viewer import to_terminal

app = typer.Typer(help="List, show, check and generate maps and mazes.", no_args_is_help=True)
KINDS = {kind: game for game in games_with("commands") for kind in game.commands.KINDS}


@app.command("list")
def list_shipped() -> None:
    """The shipped maps and mazes."""
    notes = [
        (game.Board.load(name), note)
        for game in games_with("commands")
        for name, note in game.Board.shipped().items()
    ]
    print_table(
        ["name", "what", "why play it"],
        [(board.name, _describe(board), note) for board, note in notes],
    )


@app.command()
def show(source: Annotated[str, Argument(help="A shipped name, or a file.")]) -> None:
    """Draw a map or a maze."""
    console().print(to_terminal(_load(source)), crop=False, end="")


@app.command()
def check(files: list[str]) -> None:
    """Say what each file holds, or what is wrong with it."""
    faults = []
    for file in files:
        try:
            print(printable(f"{file}: {_describe(_load(file))}"))
        except (ValueError, OSError) as error:
            faults.append(f"error: {printable(str(error))}")
    if faults:
        typer.echo("\n".join(faults), err=True)
        raise typer.Exit(2)


@app.command(cls=Command)
@with_options_of(game.commands.generate for game in games_with("commands"))
def generate(
    kind: Annotated[str, Argument(help=f"{', '.join(KINDS)}.")] = next(iter(KINDS)),
    seed: int = 0,
    out: Annotated[Path | None, Option(help="A file to write instead of printing.")] = None,
    **options: int | None,
) -> None:
    """Make a random map or maze."""
    if kind not in KINDS:
        raise ValueError(f"the kind must be one of {', '.join(KINDS)}, not {kind!r}")
    make = KINDS[kind].commands.generate
    sizes = {name: size for name, size in options.items() if size is not None}
    if stray := [name for name in sizes if name not in options_of(make)]:
        raise ValueError(
            f"--{stray[0]} does not apply to {kind}: use --{' and --'.join(options_of(make))}"
        )
    text = make(kind, seed, **sizes).to_text()
    if out is None:
        print(text, end="")
    else:
        write_whole(out, text)


def _load(source: str) -> Any:
    """Loads a board by whichever game reads it. If none does, the error is that of the game that it is most
    like."""
    errors = {}
    for game in games_with("commands"):
        try:
            return game.Board.load(source, 0)
        except ValueError as error:
            errors[game] = error
    lines = []
    if Path(source).is_file():
        with Path(source).open("rb") as file:
            lines = file.read(1 << 16).replace(b"\0", b"").splitlines()
    raise errors[
        max(errors, key=lambda game: sum(map(bool, map(game.commands.ROW.fullmatch, lines))))
    ]


def _describe(board: Any) -> str:
    game = game_of(board)
    return f"{game.name.upper()} {game.board_setting}, {game.commands.size_of(board)}"
