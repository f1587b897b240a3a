"""`leprechaun maps`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from leprechaun import cell, pacs
from leprechaun._files import replacing
from leprechaun._text import printable
from leprechaun.cli._output import console, print_table

app = typer.Typer(help="List, show, check and generate maps and mazes.", no_args_is_help=True)


@app.command("list")
def list_shipped() -> None:
    """The shipped maps and mazes."""
    notes = cell.Map.shipped() | pacs.Maze.shipped()
    print_table(
        ["name", "what", "why play it"],
        [(name, _describe(_load(name)), note) for name, note in notes.items()],
    )


@app.command()
def show(source: Annotated[str, Argument(help="A shipped name, or a file.")]) -> None:
    """Draw a map or a maze."""
    from leprechaun.viewer import to_terminal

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


@app.command()
def generate(
    kind: Annotated[str, Argument(help=f"{', '.join(cell.MAP_KINDS)}, or maze.")] = "mixed",
    side: Annotated[int, Option(help="Of a map.")] = 8,
    width: Annotated[int, Option(help="Of a maze.")] = 15,
    height: Annotated[int, Option(help="Of a maze.")] = 11,
    seed: int = 0,
    out: Annotated[Path | None, Option(help="A file to write instead of printing.")] = None,
) -> None:
    """Make a random map or maze."""
    board = (
        pacs.Maze.generate(width, height, seed)
        if kind == "maze"
        else cell.Map.generate(kind, side, seed)
    )
    if out is None:
        print(board.to_text(), end="")
    else:
        with replacing(out) as scratch:
            scratch.write_text(board.to_text())


def _load(source: str) -> cell.Map | pacs.Maze:
    """A file is taken for a maze when it has more wall than colour."""
    is_maze = source in pacs.Maze.shipped()
    if not is_maze and Path(source).is_file():
        with Path(source).open("rb") as file:
            content = file.read(1 << 16)
        is_maze = content.count(b"#") > sum(map(content.count, b"123456"))
    return pacs.Maze.load(source) if is_maze else cell.Map.load(source, 0)


def _describe(board: cell.Map | pacs.Maze) -> str:
    if isinstance(board, pacs.Maze):
        return f"PACS maze, {board.width} x {board.height}"
    return f"CELL map, side {board.side}"
