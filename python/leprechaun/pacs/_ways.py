"""Ways through the maze, as far as one player can tell."""

import functools
from collections.abc import Callable

from leprechaun.pacs._description import TEAMS
from leprechaun.pacs._native import STEPS, Maze, View

Cell = tuple[int, int]
Ways = dict[Cell, tuple[int, ...]]
"""For each cell, the directions that lead there."""
STOP, WITH_MINE = 4, 5
"""Actions. The second is the first step that leaves a mine."""


def beside(cell: Cell, way: int) -> Cell:
    return cell[0] + STEPS[way][0], cell[1] + STEPS[way][1]


@functools.lru_cache(32)
def exits(maze: Maze) -> dict[Cell, list[int]]:
    return {
        (row, col): [way for way, is_wall in enumerate(walls) if not is_wall]
        for row, cells in enumerate(maze.walls.tolist())
        for col, walls in enumerate(cells)
    }


def homes(maze: Maze, team: str) -> list[Cell]:
    return list(
        zip(*(at.tolist() for at in (maze.homes == TEAMS.index(team)).nonzero()), strict=True)
    )


def in_reach(view: View) -> Ways:
    """The cells where this go can end, with ways round the players in sight. The player's own cell comes
    first."""
    if view.position is None or not view.moves_left:
        return {}
    closed = set(view._blocked)
    return _flood(
        view, [view.position], lambda cell, way: len(way) <= view.moves_left and cell not in closed
    )


def distances(view: View, starts: list[Cell]) -> dict[Cell, int]:
    """The distances from the `starts`, in moves of this team, if nobody were in the way."""
    return {cell: len(way) for cell, way in _flood(view, starts, lambda *_: True).items()}


def _flood(view: View, starts: list[Cell], allows: Callable[[Cell, tuple[int, ...]], bool]) -> Ways:
    """Of equally short ways, it finds the first in the order of the directions. So does a flood from
    any cell along that way."""
    ways: Ways = dict.fromkeys(starts, ())
    queue = list(starts)
    for cell in queue:
        for way in view._exits(cell):
            near, longer = beside(cell, way), (*ways[cell], way)
            if near not in ways and allows(near, longer):
                ways[near] = longer
                queue.append(near)
    return ways
