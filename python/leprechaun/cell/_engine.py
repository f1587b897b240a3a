"""The settings that all of CELL's environments take."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from leprechaun import _native
from leprechaun._faces.engine import Engine, Form, pin_boards
from leprechaun._native import CellBot as Bot
from leprechaun._native import CellGame as Game
from leprechaun._native import CellMap as Map
from leprechaun._replay import name_of
from leprechaun.cell._play import Agent, MapSource, seated


class CellEngine(Engine[Game]):
    render_fps = 4

    def __init__(
        self,
        form: Form,
        /,
        *,
        map: MapSource | Sequence[MapSource] = "meadow",
        marbles: int = 20,
        leprechauns: int = 5,
        max_turns: int = 100,
        agents: int = 1,
        opponents: Sequence[str | Agent] = ("greedy",) * 3,
        trade: str = "auto",
        obs: str = "board",
        reward: str = "progress",
        illegal: str = "forfeit",
        record: bool | Sequence[int] = False,
    ) -> None:
        sources, self.maps = pin_boards(map, Map.load)
        self.opponents = seated(opponents, "opponents")
        self.leprechauns = leprechauns
        self._exact = trade == "exact"
        recipe = form._asdict() | {
            "map": sources,
            "marbles": marbles,
            "leprechauns": leprechauns,
            "max_turns": max_turns,
            "agents": agents,
            "opponents": [form.seat(player, Bot) for player in self.opponents],
            "trade": trade,
            "obs": obs,
            "reward": reward,
            "illegal": illegal,
            "record": record,
        }
        super().__init__(_native.cell_batch(recipe))
        self.names = ["agent"] * agents + [name_of(player) for player in self.opponents]

    def action_space(self) -> spaces.Space[Any]:
        if not self._exact:
            return super().action_space()
        moves, levels, *_ = self.layout["action_sizes"]
        marbles = {key: spaces.MultiDiscrete([levels] * 6) for key in ("give", "request")}
        return ExactActions({"move": spaces.Discrete(moves), **marbles})

    def encode(self, actions: Any) -> Any:
        return _flatten_exact(actions) if self._exact else actions

    def decode(self, numbers: Any) -> Any:
        if not self._exact:
            return numbers
        return {"move": numbers[..., 0][()], "give": numbers[..., 1:7], "request": numbers[..., 7:]}

    def game(self, index: int, previous: bool = False) -> Game:
        return _native.cell_game_of(self.batch, index, previous)


class ExactActions(spaces.Dict):
    """A move, `give` and `request`. Sampled with a mask of moves, it gives a legal action."""

    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Any]:
        if not isinstance(mask, np.ndarray):
            return super().sample(mask, probability)
        nothing = {key: np.zeros(6, np.int64) for key in ("give", "request")}
        return {"move": self["move"].sample(mask), **nothing}


def _flatten_exact(action: Any) -> Any:
    if not isinstance(action, Mapping) or set(action) != {"move", "give", "request"}:
        raise TypeError("with trade='exact', an action is a dict of 'move', 'give' and 'request'")
    move, give, request = (np.asarray(action[key]) for key in ("move", "give", "request"))
    if any(part.dtype.kind not in "iu" for part in (move, give, request)):
        raise TypeError("'move', 'give' and 'request' must be whole numbers")
    if not give.shape == request.shape == (*move.shape, 6):
        shapes = f"{give.shape} and {request.shape}"
        raise ValueError(
            f"'give' and 'request' must have the shape {(*move.shape, 6)}, not {shapes}"
        )
    return np.concatenate([move[..., None], give, request], axis=-1, dtype=np.int64)
