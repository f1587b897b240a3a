import functools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from leprechaun.pacs._native import STEPS, Game, Maze, View
from leprechaun.pacs._terminal import turn_shown
from leprechaun.viewer._canvas import BOARD_WIDTH, HEIGHT, MARGIN, WIDTH, Canvas, Point, regular
from leprechaun.viewer._lettering import shortened
from leprechaun.viewer._palette import (
    APPLE,
    BONUS,
    CLOVER,
    FLOOR,
    HOMES,
    INK,
    MUTED,
    PAPER,
    ROLE_LETTERS,
    UNSEEN,
    WALL,
)


def _size(maze: Maze) -> float:
    return min((BOARD_WIDTH - 2 * MARGIN) / maze.width, (HEIGHT - 2 * MARGIN) / maze.height)


def _centre(maze: Maze, row: float, col: float) -> Point:
    return BOARD_WIDTH / 2 + _size(maze) * (col + 0.5 - maze.width / 2), HEIGHT / 2 + _size(
        maze
    ) * (row + 0.5 - maze.height / 2)


@functools.lru_cache(4)
def draw_board(maze: Maze) -> Canvas:
    return _draw_maze(maze, np.ones(maze.homes.shape, bool))


def _draw_maze(maze: Maze, in_sight: NDArray[np.bool_]) -> Canvas:
    canvas, size = Canvas(), _size(maze)
    canvas.box(*_centre(maze, -0.5, -0.5), size * maze.width, size * maze.height, FLOOR)
    for (row, col), team in np.ndenumerate(maze.homes):
        if team >= 0 or not in_sight[row, col]:
            fill = HOMES[team] if in_sight[row, col] else UNSEEN
            canvas.box(*_centre(maze, row - 0.5, col - 0.5), size, size, fill)
        if team >= 0:
            canvas.text(*_centre(maze, row, col), "WB"[team], size / 2, WALL)
    thickness = max(0.5, size / 9)
    for row, col, side in np.argwhere(maze.walls).tolist():
        down, across = STEPS[side]
        x, y = _centre(maze, row + down / 2, col + across / 2)
        width, height = thickness + size * abs(down), thickness + size * abs(across)
        canvas.box(x - width / 2, y - height / 2, width, height, WALL)
    return canvas


def draw_game(game: Game | View, names: Sequence[str]) -> Canvas:
    maze, players, size = game.maze, game.players, max(8.0, _size(game.maze))
    if isinstance(game, View):
        canvas, loads = _draw_maze(maze, game.in_sight), {game.name: game.load}
        players |= {game.name: game.position} if game.position else {}
    else:
        canvas, loads = Canvas(draw_board(maze)), game.loads
    for cells, draw in [
        (game.apples, _draw_apple),
        (game.bonuses, _draw_bonus),
        (game.mines, _draw_mine),
    ]:
        for row, col in cells.tolist():
            draw(canvas, *_centre(maze, row, col), size)
    crowds = defaultdict(list)
    for name, position in players.items():
        crowds[position].append(name)
    for position, crowd in crowds.items():
        spread, radius = (0.0, 0.38 * size) if len(crowd) == 1 else (0.24 * size, 0.22 * size)
        for name, place in zip(
            crowd, regular(*_centre(maze, *position), spread, len(crowd)), strict=True
        ):
            _draw_player(canvas, *place, radius, name, loads.get(name, 0))
    _draw_panel(canvas, game, names, dict.fromkeys([*players, *game.messages], 0) | loads)
    return canvas


def _draw_apple(canvas: Canvas, x: float, y: float, size: float) -> None:
    canvas.disc(x, y, 0.17 * size, APPLE, APPLE)
    canvas.line((x, y - 0.13 * size), (x + 0.09 * size, y - 0.27 * size), size / 16, CLOVER)


def _draw_bonus(canvas: Canvas, x: float, y: float, size: float) -> None:
    outer, inner = regular(x, y, 0.3 * size, 10), regular(x, y, 0.14 * size, 10)
    canvas.polygon([(outer, inner)[corner % 2][corner] for corner in range(10)], BONUS)


def _draw_mine(canvas: Canvas, x: float, y: float, size: float) -> None:
    for spike in regular(x, y, 0.24 * size, 8):
        canvas.line((x, y), spike, size / 20, INK)
    canvas.disc(x, y, 0.14 * size, MUTED, INK)


def _draw_player(canvas: Canvas, x: float, y: float, radius: float, name: str, load: int) -> None:
    team, role, *number = name.split("_")
    fill, ink = ("#ffffff", INK) if team == "white" else (INK, PAPER)
    canvas.disc(x, y, radius, fill, INK)
    canvas.text(
        x, y, "".join([ROLE_LETTERS[role], *number]), (1.0 if number else 1.2) * radius, ink
    )
    if load:
        x, y, color = x + 0.8 * radius, y - 0.8 * radius, APPLE if role == "eater" else BONUS
        canvas.disc(x, y, 0.5 * radius, color, color)
        canvas.text(x, y, str(load), 0.75 * radius, PAPER if role == "eater" else INK)


def _draw_panel(
    canvas: Canvas, game: Game | View, names: Sequence[str], loads: dict[str, int]
) -> None:
    """Draws the score, and lists the players of `loads`."""
    left, labels = BOARD_WIDTH + 4, shortened(names, WIDTH - BOARD_WIDTH - MARGIN, 12)
    canvas.text(
        left, 26, f"Turn {turn_shown(game)} of {game.settings['max_turns']}", 18, anchor="lm"
    )
    for side, team in enumerate(("white", "black")):
        top = 70 + 215 * side
        canvas.text(left, top, f"{team.title()}  {game.score[side]}", 22, anchor="lm")
        canvas.text(left, top + 22, labels[side] if names else "", 12, MUTED, "lm")
        for line, name in enumerate([name for name in loads if name.startswith(team)][:6]):
            y = top + 48 + 26 * line
            _draw_player(canvas, left + 10, y, 10, name, loads[name])
            said = f'  "{game.messages[name]}"' if name in game.messages else ""
            canvas.text(
                left + 30, y, name.split("_", 1)[1].replace("_", " ") + said, 13, anchor="lm"
            )
    for place, (label, draw) in enumerate(
        [("apple", _draw_apple), ("bonus", _draw_bonus), ("mine", _draw_mine)]
    ):
        draw(canvas, left + 10 + 74 * place, HEIGHT - 30, 36)
        canvas.text(left + 25 + 74 * place, HEIGHT - 30, label, 12, MUTED, "lm")
