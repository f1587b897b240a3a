"""With `trade="exact"`, an action is a dict."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np
from gymnasium import spaces

from leprechaun._games import Actions


class ExactTrades(Actions):
    def space(self) -> spaces.Space[Any]:
        moves, levels, *_ = self.sizes
        marbles = {key: spaces.MultiDiscrete([levels] * 6) for key in ("give", "request")}
        return ExactActions({"move": spaces.Discrete(moves), **marbles})

    def encode(self, actions: Any, library: ModuleType = np) -> Any:
        return _flatten_exact(actions, library)

    def decode(self, numbers: Any) -> Any:
        return {"move": numbers[..., 0][()], "give": numbers[..., 1:7], "request": numbers[..., 7:]}


class ExactActions(spaces.Dict):
    """A move, `give` and `request`. Sampled with a mask of moves, it gives a legal action."""

    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Any]:
        if not isinstance(mask, np.ndarray):
            return super().sample(mask, probability)
        nothing = {key: np.zeros(6, np.int64) for key in ("give", "request")}
        return {"move": self["move"].sample(mask), **nothing}


def _flatten_exact(action: Any, library: ModuleType) -> Any:
    if not isinstance(action, Mapping) or set(action) != {"move", "give", "request"}:
        raise TypeError("with trade='exact', an action is a dict of 'move', 'give' and 'request'")
    move, give, request = (library.asarray(action[key]) for key in ("move", "give", "request"))
    if any(part.dtype.kind not in "iu" for part in (move, give, request)):
        raise TypeError("'move', 'give' and 'request' must be whole numbers")
    if not give.shape == request.shape == (*move.shape, 6):
        shapes = f"{give.shape} and {request.shape}"
        raise ValueError(
            f"'give' and 'request' must have the shape {(*move.shape, 6)}, not {shapes}"
        )
    return library.concatenate([move[..., None], give, request], axis=-1, dtype=int)
