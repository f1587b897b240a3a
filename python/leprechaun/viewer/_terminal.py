"""Boards as text. `rich` is imported only when something is drawn."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

from leprechaun._games import game_of

if TYPE_CHECKING:
    from rich.text import Text


def to_terminal(thing: Any) -> Text:
    """A map, maze, game or view as `rich` text. It stays readable without its colours."""
    text: Text = game_of(thing).terminal.draw(thing)
    return text


def to_ansi(game: Any) -> str:
    """The board and the sacks or the score, with ANSI colours."""
    from rich.console import Console

    lines = game_of(game).terminal.describe(game)
    console = Console(
        file=(file := io.StringIO()),
        force_terminal=True,
        force_jupyter=False,
        color_system="truecolor",
    )
    console.print(to_terminal(game).append("\n".join(lines) + "\n"), soft_wrap=True)
    return file.getvalue()


def describe(thing: Any) -> str:
    """The `repr` of a game or a view."""
    game = game_of(thing)
    terminal = game.terminal
    kind = f"view of {terminal.viewer_of(thing)}" if isinstance(thing, game.View) else "game"
    return f"<{game.name.upper()} {kind}, " + "\n ".join(terminal.describe(thing)) + ">"


def to_text(thing: Any) -> str:
    """What `print` shows of a game or a view."""
    return to_terminal(thing).plain + describe(thing)
