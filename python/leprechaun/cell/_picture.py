import functools
import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from leprechaun.cell._native import COLORS, Game, Map, View
from leprechaun.viewer._canvas import BOARD_WIDTH, HEIGHT, MARGIN, WIDTH, Canvas, Point, regular
from leprechaun.viewer._lettering import shortened
from leprechaun.viewer._palette import (
    BONUS,
    CLOVER,
    FLOOR,
    INK,
    LETTERS,
    MARBLES,
    MUTED,
    ON_MARBLES,
    PAPER,
)

MOST_LISTED = 24


def _radius(side: int) -> float:
    return min(
        (BOARD_WIDTH - 2 * MARGIN) / (math.sqrt(3) * (2 * side - 1)),
        (HEIGHT - 2 * MARGIN) / (3 * side - 1),
    )


def _centre(side: int, row: int, col: int) -> Point:
    down, across = row - side + 1, col - side + 1
    return BOARD_WIDTH / 2 + math.sqrt(3) * _radius(side) * (
        across - down / 2
    ), HEIGHT / 2 + 1.5 * _radius(side) * down


@functools.lru_cache(4)
def draw_board(board: Map) -> Canvas:
    canvas, radius = Canvas(), _radius(board.side)
    for (row, col), color in np.ndenumerate(board.colors):
        if color >= 0:
            x, y = _centre(board.side, row, col)
            canvas.polygon(regular(x, y, radius * (0.95 if radius > 4 else 1), 6), MARBLES[color])
            canvas.text(x, y, LETTERS[color].upper(), min(0.62 * radius, 18), ON_MARBLES[color])
    return canvas


def draw_game(game: Game | View, names: Sequence[str]) -> Canvas:
    board = game.map
    canvas, radius = Canvas(draw_board(board)), max(8.0, 0.72 * _radius(board.side))
    for row, col in game.leprechauns.tolist():
        _draw_hat(canvas, *_centre(board.side, row, col), radius)
    crowds = defaultdict(list)
    for player, (row, col) in enumerate(game.positions.tolist()):
        if row >= 0:
            crowds[row, col].append(player)
    for (row, col), players in crowds.items():
        x, y = _centre(board.side, row, col)
        spread, size = (0.0, radius) if len(players) == 1 else (0.6 * radius, 0.7 * radius)
        for player, place in zip(players, regular(x, y, spread, len(players)), strict=True):
            _draw_player(canvas, *place, size, player)
    _draw_sacks(canvas, game, names)
    return canvas


def _draw_hat(canvas: Canvas, x: float, y: float, radius: float) -> None:
    canvas.disc(x, y, radius, PAPER, CLOVER)
    for left, top, width, height, fill in [
        (-0.36, -0.55, 0.72, 0.9, CLOVER),
        (-0.62, 0.28, 1.24, 0.18, CLOVER),
        (-0.36, 0.05, 0.72, 0.2, BONUS),
    ]:
        canvas.box(x + left * radius, y + top * radius, width * radius, height * radius, fill)


def _draw_player(canvas: Canvas, x: float, y: float, radius: float, player: int) -> None:
    canvas.disc(x, y, radius, INK, PAPER)
    canvas.text(x, y, str(player), radius * (1.25 if player < 10 else 0.95), PAPER)


def _draw_sacks(canvas: Canvas, game: Game | View, names: Sequence[str]) -> None:
    """A bar for each colour, full at the goal. A view has only its own."""
    sacks = {game.player: game.sack} if isinstance(game, View) else dict(enumerate(game.sacks))
    left, goal, count = BOARD_WIDTH, game.goal, min(len(sacks), MOST_LISTED)
    canvas.text(left, 26, f"Turn {game.turn} of {game.max_turns}", 18, anchor="lm")
    canvas.text(left, 48, f"A full bar is the goal of {goal}", 12, MUTED, "lm")
    height, pitch = min(96.0, (HEIGHT - 76) / count), (WIDTH - MARGIN - left - 28) / 6
    roomy, tall, room = height >= 48, height >= 64, WIDTH - MARGIN - left - 28
    labels = shortened(names, room, 13)
    for line, (player, sack) in enumerate(list(sacks.items())[:count]):
        top, fate = 66 + line * height, _fate(game, player)
        _draw_player(canvas, left + 10, top + 9, min(10, height / 2 - 1), player)
        if roomy:
            canvas.text(
                left + 28,
                top + 9,
                labels[player] if player < len(names) else f"player {player}",
                13,
                anchor="lm",
            )
        if fate:
            canvas.text(left + 28, top + (25 if roomy else 9), fate, 12, MUTED, "lm")
            if not tall:
                continue
        heading = 34 if tall else 20
        y, bar = (top + heading, height - heading - 18) if roomy else (top + 1, height - 5)
        for color, marbles in enumerate(sack.tolist()):
            x, filled = left + 28 + color * pitch, bar * min(1, marbles / goal)
            canvas.box(x, y, pitch - 4, bar, FLOOR)
            if marbles:
                canvas.box(x, y + bar - filled, pitch - 4, filled, MARBLES[color])
            if roomy:
                canvas.text(x + pitch / 2 - 2, y + bar + 8, _count(color, marbles), 10, MUTED)
    if isinstance(game, View):
        _draw_offer(canvas, game, 84 + height)


def _fate(game: Game | View, player: int) -> str:
    status = game.status[player]
    if isinstance(game, View):
        return status * (status != "playing")
    # A player is found stuck at the start of the next turn.
    turn = game.exit_turn[player]
    has_left = turn is not None and (turn <= game.turn or game.phase == "over")
    return f"{status} on turn {turn}" * has_left


def _draw_offer(canvas: Canvas, view: View, top: float) -> None:
    if (rates := view.rates) is not None:
        canvas.text(BOARD_WIDTH, top, "The leprechaun's rates", 13, anchor="lm")
        for color, rate in enumerate(rates.tolist()):
            y = top + 24 * (color + 1)
            canvas.disc(BOARD_WIDTH + 10, y, 8, MARBLES[color], MUTED)
            canvas.text(BOARD_WIDTH + 28, y, f"{COLORS[color]} {rate:.4f}", 13, anchor="lm")


def _count(color: int, marbles: int) -> str:
    """Six digits fit under a bar."""
    if marbles >= 10**6:
        return f"{marbles:.1e}".replace("e+0", "e").replace("e+", "e")
    return f"{LETTERS[color].upper() * (marbles < 10_000)}{marbles}"
