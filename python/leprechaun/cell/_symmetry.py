"""The twelve symmetries of the hexagon."""

from collections.abc import Mapping
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leprechaun.cell._native import STEPS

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

_SUPPLIES, _POSITION = slice(6, 12), slice(26, 28)


def transform(observations: Mapping[str, Any], k: int) -> dict[str, Any]:
    """`"board"` observations as they would be in the game turned by symmetry `k`, from 0 to 11.

    The move `d` of the original is the move `SYMMETRIES[k, d]` there. Any axes may stand in front.
    """
    if not 0 <= index(k) < len(_MATRICES):
        raise ValueError(f"k must be from 0 to 11, not {k}")
    planes = np.asarray(observations["observation"])
    if "features" not in observations or planes.shape[-3:-2] != (9,):
        raise ValueError("transform takes observations of obs='board'")
    flat = planes.reshape(-1, *planes.shape[-3:])
    features = np.array(observations["features"]).reshape(len(flat), -1)
    turned, on_board = np.zeros_like(flat), np.asarray(flat[:, :6].any(axis=1))
    # Smaller maps of a list are padded, and each turns about its own centre.
    sides = on_board[:, 0].sum(axis=1)
    for side in np.unique(sides).tolist():
        games, centre = np.flatnonzero(sides == side), side - 1
        row, col = np.indices((on_board.shape[1], on_board.shape[2]))
        hexagon = (np.maximum(row, col) <= 2 * centre) & (abs(row - col) < side)
        if side < 2 or 2 * side - 1 > on_board.shape[1] or (on_board[games] != hexagon).any():
            raise ValueError(
                "transform takes observations of obs='board': a window is not closed under turns"
            )
        cells = np.array(hexagon.nonzero())
        rows, cols = _MATRICES[k] @ (cells - centre) + centre
        turned[games[:, None], :, rows, cols] = flat[games[:, None], :, cells[0], cells[1]]
        offsets = np.rint(features[games, _POSITION] * centre) @ _MATRICES[k].T
        features[games, _POSITION] = (offsets + centre).astype(np.float32) / np.float32(centre) - 1
    origins = SYMMETRIES[k].argsort()
    features[:, _SUPPLIES] = features[:, _SUPPLIES][:, origins]
    mask = observations["action_mask"]
    moves = np.array(mask[0] if isinstance(mask, tuple) else mask)
    # A player with no move to make keeps the mask's stand-in, which is always the first direction.
    has_move = (
        (features[:, 18:21:2] == 0).all(axis=1)
        & (features[:, 22] > 0)
        & flat[:, 6].any(axis=(1, 2))
    )
    moves[..., :6] = np.where(
        has_move.reshape(*moves.shape[:-1], 1), moves[..., origins], moves[..., :6]
    )
    return {
        **observations,
        "action_mask": (moves, *mask[1:]) if isinstance(mask, tuple) else moves,
        "features": features.reshape(np.shape(observations["features"])),
        "observation": turned.reshape(planes.shape),
    }
