"""Pictures and animations. Pillow is imported only when something is drawn."""

from __future__ import annotations

import io
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from leprechaun._games import game_of
from leprechaun.viewer._recorded import Recorded

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_GIF_FRAMES = 600


def to_image(thing: Any, names: Sequence[str] = ()) -> Image:
    """A map, maze, game or view as a Pillow image. The last two are always 880 x 560, and a view's shows
    only what its player may see."""
    from leprechaun.viewer._canvas import BOARD_WIDTH

    game = game_of(thing)
    picture, is_board = game.picture, isinstance(thing, game.Board)
    image: Image = (
        picture.draw_board(thing).finish(BOARD_WIDTH)
        if is_board
        else picture.draw_game(thing, names).finish()
    )
    return image


def to_png(thing: Any) -> bytes:
    """`to_image`, as the bytes of a PNG file."""
    to_image(thing).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def write_gif(replay: Recorded, path: str | os.PathLike[str], fps: float = 4) -> None:
    """A frame for each turn, or for evenly spaced turns of a long game, and one for the end."""
    from PIL.Image import Dither, Quantize

    if not 0.1 <= fps <= 50:
        raise ValueError(f"fps must be from 0.1 to 50, not {fps}")
    stride = 1 + replay.turns // MOST_GIF_FRAMES
    games: list[Any] = []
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
