"""Pictures and animations. Pillow is imported only when something is drawn."""

from __future__ import annotations

import io
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from leprechaun import Replay, cell, pacs

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_GIF_FRAMES = 600
Pictured = cell.Map | cell.Game | pacs.Maze | pacs.Game


def to_image(thing: Pictured, names: Sequence[str] = ()) -> Image:
    """A map, maze or game as a Pillow image. A game's is always 880 x 560."""
    from leprechaun.viewer import _canvas, _cell_picture, _pacs_picture

    if isinstance(thing, cell.Map):
        return _cell_picture.draw_map(thing).finish(_canvas.BOARD_WIDTH)
    if isinstance(thing, pacs.Maze):
        return _pacs_picture.draw_maze(thing).finish(_canvas.BOARD_WIDTH)
    if isinstance(thing, cell.Game):
        return _cell_picture.draw_game(thing, names).finish()
    return _pacs_picture.draw_game(thing, names).finish()


def to_png(thing: Pictured) -> bytes:
    """`to_image`, as the bytes of a PNG file."""
    to_image(thing).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def write_gif(replay: Replay, path: str | os.PathLike[str], fps: float = 4) -> None:
    """A frame for each turn, or for evenly spaced turns of a long game, and one for the end."""
    from PIL.Image import Dither, Quantize

    if not 0.1 <= fps <= 50:
        raise ValueError(f"fps must be from 0.1 to 50, not {fps}")
    stride = 1 + replay.turns // MOST_GIF_FRAMES
    games: list[cell.Game | pacs.Game] = []
    for last in replay.positions():
        if last.turn >= stride * len(games):
            games.append(last)
    games += [last] if last is not games[-1] else []
    frames = [
        to_image(game, replay.players).quantize(128, Quantize.FASTOCTREE, dither=Dither.NONE)
        for game in games
    ]
    durations = [round(1000 / fps)] * (len(frames) - 1) + [2000]
    frames[0].save(path, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
