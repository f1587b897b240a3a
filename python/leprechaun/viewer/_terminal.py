"""Boards as coloured text."""

from rich.text import Text

from leprechaun import cell
from leprechaun.viewer._palette import INK, LETTERS, MARBLES, ON_MARBLES, PAPER


def to_terminal(game: cell.Game) -> Text:
    """Each cell shows its colour's letter, `$` for a leprechaun, or a player's number (`+` for several)."""
    pieces = dict.fromkeys(map(tuple, game.leprechauns.tolist()), "$")
    for player, (row, col) in enumerate(game.positions.tolist()):
        pieces[row, col] = str(player) if pieces.get((row, col), "$") == "$" else "+"
    text = Text(no_wrap=True)
    for row, colors in enumerate(game.map.colors.tolist()):
        text.append("  " * abs(row - game.map.side + 1))
        for col, color in enumerate(colors):
            if color < 0:
                continue
            ground = f"{ON_MARBLES[color]} on {MARBLES[color]}"
            if piece := pieces.get((row, col)):
                text.append(LETTERS[color], ground)
                text.append(
                    f"{piece:^3}",
                    f"bold {PAPER} on {INK}" if piece == "$" else f"bold {INK} on {PAPER}",
                )
            else:
                text.append(f" {LETTERS[color]}  ", ground)
        text.append("\n")
    return text
