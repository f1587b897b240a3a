"""Boards as coloured text."""

import io

from rich.console import Console
from rich.text import Text

from leprechaun import cell, pacs
from leprechaun.viewer._palette import (
    APPLE,
    BONUS,
    INK,
    LETTERS,
    MARBLES,
    ON_MARBLES,
    PAPER,
    ROLE_LETTERS,
    WALL,
)

Cell = tuple[int, int]
Drawable = cell.Map | cell.Game | cell.View | pacs.Maze | pacs.Game | pacs.View
LIGHT, DARK = f"bold {INK} on {PAPER}", f"bold {PAPER} on {INK}"


def to_terminal(thing: Drawable) -> Text:
    """A map, maze, game or view as `rich` text. It stays readable without its colours."""
    if isinstance(thing, cell.Map):
        return _hexagon(thing, {})
    if isinstance(thing, pacs.Maze):
        return _labyrinth(thing, {})
    if isinstance(thing, cell.Game | cell.View):
        return _hexagon(thing.map, _cell_pieces(thing))
    return _labyrinth(thing.maze, _pacs_pieces(thing))


def to_ansi(game: cell.Game | pacs.Game) -> str:
    """The board and the sacks or the score, with ANSI colours."""
    if isinstance(game, cell.Game):
        sacks = (
            " ".join(f"{letter}{count}" for letter, count in zip(LETTERS, sack, strict=True))
            for sack in game.sacks
        )
        lines = [f"turn {game.turn}, goal {4 * game.marbles}"]
        lines += [f"{player}: {sack} {game.status[player]}" for player, sack in enumerate(sacks)]
    else:
        lines = [f"turn {game.turn}, white {game.score[0]}, black {game.score[1]}"]
        lines += [f"{name} carries {load}" for name, load in game.loads.items() if load]
        lines += [f"{name} says {message!r}" for name, message in game.messages.items()]
    console = Console(
        file=(file := io.StringIO()),
        force_terminal=True,
        force_jupyter=False,
        color_system="truecolor",
    )
    console.print(to_terminal(game).append("\n".join(lines) + "\n"), soft_wrap=True)
    return file.getvalue()


def _cell_pieces(game: cell.Game | cell.View) -> dict[Cell, str]:
    """`$` is a leprechaun, a number a player, and `+` several."""
    pieces: dict[Cell, str] = dict.fromkeys(map(tuple, game.leprechauns.tolist()), "$")
    for player, (row, col) in enumerate(game.positions.tolist()):
        pieces[row, col] = str(player) if pieces.get((row, col), "$") == "$" else "+"
    return pieces


def _hexagon(board: cell.Map, pieces: dict[Cell, str]) -> Text:
    text = Text(no_wrap=True, end="")
    for row, colors in enumerate(board.colors.tolist()):
        text.append("  " * abs(row - board.side + 1))
        for col, color in enumerate(colors):
            if color < 0:
                continue
            ground = f"{ON_MARBLES[color]} on {MARBLES[color]}"
            if piece := pieces.get((row, col)):
                text.append(LETTERS[color], ground).append(
                    f"{piece:^3}", DARK if piece == "$" else LIGHT
                )
            else:
                text.append(f" {LETTERS[color]}  ", ground)
        text.append("\n")
    return text


def _pacs_pieces(game: pacs.Game | pacs.View) -> dict[Cell, Text]:
    """`o` is an apple, `*` a bonus and `x` a mine. `wE` is white's eater, and `+` marks a crowd."""
    pieces: dict[Cell, Text] = {}
    players = game.players
    if isinstance(game, pacs.View):
        pieces = {
            (row, col): Text(" . ", WALL)
            for row, col in zip(*(~game.in_sight).nonzero(), strict=True)
        }
        players |= {game.name: game.position} if game.position else {}
    for cells, mark, color in [
        (game.apples, " o ", APPLE),
        (game.bonuses, " * ", BONUS),
        (game.mines, " x ", ""),
    ]:
        pieces |= dict.fromkeys(map(tuple, cells.tolist()), Text(mark, f"bold {color}"))
    for name, position in players.items():
        team, role, *_ = name.split("_")
        crowd = "+" if list(players.values()).count(position) > 1 else " "
        pieces[position] = Text(
            team[0] + ROLE_LETTERS[role] + crowd, LIGHT if team == "white" else DARK
        )
    return pieces


def _labyrinth(maze: pacs.Maze, pieces: dict[Cell, Text]) -> Text:
    text = Text(no_wrap=True, end="")
    for row, line in enumerate(maze.to_text().splitlines()):
        for col, char in enumerate(line):
            if row % 2 and col % 2:
                text.append(pieces.get((row // 2, col // 2), f" {char} "))
            else:
                wall = "|" if row % 2 else "---" if col % 2 else "+"
                text.append(wall if char == "#" else " " * len(wall), WALL)
        text.append("\n")
    return text
