"""Steps and distances on the hexagon."""

from leprechaun.cell._native import STEPS

Cell = tuple[int, int]


def beside(cell: Cell, way: int) -> Cell:
    return cell[0] + STEPS[way][0], cell[1] + STEPS[way][1]


def distance(start: Cell, end: Cell) -> int:
    rows, cols = end[0] - start[0], end[1] - start[1]
    return max(abs(rows), abs(cols), abs(rows - cols))
