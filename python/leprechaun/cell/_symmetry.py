"""The twelve symmetries of the hexagon."""

from collections.abc import Mapping
from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from leprechaun._config.encoding import usual_encoding
from leprechaun.cell._description import CELL
from leprechaun.cell._native import COLORS, STEPS

_LARGEST_RADIUS = 255
# On offsets from the centre: a sixth of a turn, and the mirror that swaps rows and columns.
_TURN, _MIRROR = np.array([[0, 1], [-1, 1]]), np.array([[0, 1], [1, 0]])
_MATRICES = [
    np.linalg.matrix_power(_TURN, k % 6) @ np.linalg.matrix_power(_MIRROR, k // 6)
    for k in range(12)
]

SYMMETRIES: NDArray[np.int64] = np.array(
    [[STEPS.index(tuple((matrix @ step).tolist())) for step in STEPS] for matrix in _MATRICES],
    np.int64,
)
SYMMETRIES.flags.writeable = False

Array = NDArray[np.generic]
WHICH = "transform takes observations of obs='board' or 'centered'"


def transform(observations: Mapping[str, Any], k: int) -> dict[str, Any]:
    """`"board"` or `"centered"` observations of the game as symmetry `k`, from 0 to 11, would turn it.

    The move `d` of the original is the move `SYMMETRIES[k, d]` there. Any axes may stand in front.
    """
    if not 0 <= index(k) < len(_MATRICES):
        raise ValueError(f"k must be from 0 to 11, not {k}")
    planes = np.asarray(observations["observation"])
    board, centered = (usual_encoding(CELL, obs=obs) for obs in ("board", "centered"))
    is_board = planes.shape[-3:-2] == (len(board.labels("observation")),)
    if "features" not in observations or not (
        is_board or list(planes.shape[-3:]) == centered.fields[-1]["shape"]
    ):
        raise ValueError(WHICH)
    flat = planes.reshape(-1, *planes.shape[-3:])
    if is_board:
        names = board.labels("observation")
        turned = _turn_boards(flat, flat[:, names.between(COLORS[0], COLORS[-1])].any(axis=1), k)
        is_playing = flat[:, names.index("self")].any(axis=(1, 2))
    else:
        radius, supply = flat.shape[-1] // 2, centered.labels("observation").index("supply")
        turned, is_playing = _turn(flat, radius, k), flat[:, supply, radius, radius] > 0
    names, origins = board.labels("features"), SYMMETRIES[k].argsort()
    features = np.array(observations["features"]).reshape(len(flat), -1)
    supplies, position = names.starting("supply_"), names.between("row", "col")
    features[:, supplies] = features[:, supplies][:, origins]
    features[:, position] = _turn_positions(features[:, position], k)
    trading, waiting, turns_left = (
        features[:, names.index(name)] for name in ("trading", "waiting", "turns_left")
    )
    # A player with no move to make keeps the mask's stand-in, which is always the first direction.
    has_move = is_playing & (trading == 0) & (waiting == 0) & (turns_left > 0)
    mask = observations["action_mask"]
    moves = np.array(mask[0] if isinstance(mask, tuple) else mask)
    moves[..., :6] = np.where(
        has_move.reshape(*moves.shape[:-1], 1), moves[..., origins], moves[..., :6]
    )
    return {
        **observations,
        "action_mask": (moves, *mask[1:]) if isinstance(mask, tuple) else moves,
        "features": features.reshape(np.shape(observations["features"])),
        "observation": turned.reshape(planes.shape),
    }


def _hexagon(width: int, radius: int) -> NDArray[np.bool_]:
    """The mask of a hexagon in the top left corner of a square."""
    row, col = np.indices((width, width))
    return np.asarray((np.maximum(row, col) <= 2 * radius) & (abs(row - col) <= radius))


def _turn(planes: Array, radius: int, k: int) -> Array:
    turned, cells = np.zeros_like(planes), np.array(_hexagon(planes.shape[-1], radius).nonzero())
    rows, cols = _MATRICES[k] @ (cells - radius) + radius
    turned[..., rows, cols] = planes[..., cells[0], cells[1]]
    return turned


def _turn_boards(planes: Array, on_board: ArrayLike, k: int) -> Array:
    """Turns boards. Smaller maps of a list are padded, and each turns about its own centre."""
    turned, cells, width = np.zeros_like(planes), np.asarray(on_board), planes.shape[-1]
    radii = cells[:, 0].sum(axis=1) - 1
    for radius in np.unique(radii).tolist():
        games = radii == radius
        if not 1 <= radius <= width // 2 or (cells[games] != _hexagon(width, radius)).any():
            raise ValueError(f"{WHICH}: a window is not closed under turns")
        turned[games] = _turn(planes[games], radius, k)
    return turned


def _turn_positions(positions: NDArray[np.float32], k: int) -> NDArray[np.float32]:
    """A position is a whole number of steps over the map's radius. Any radius that makes its steps whole
    rounds as the engine does, so the result is exact without the map."""
    turned = np.asarray(positions @ _MATRICES[k].T, np.float32)
    left = np.arange(len(positions))
    for radius in range(1, _LARGEST_RADIUS + 1):
        steps = positions[left].astype(float) * radius
        is_whole = (abs(steps - steps.round()) < 3e-7 * radius).all(axis=1)
        cells = steps[is_whole].round() @ _MATRICES[k].T + radius
        turned[left[is_whole]] = cells.astype(np.float32) / np.float32(radius) - 1
        if not len(left := left[~is_whole]):
            break
    return turned
