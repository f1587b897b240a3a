"""What the PettingZoo environments of both games share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from leprechaun._faces.base import OneGame
from leprechaun._faces.engine import Engine, GameT
from leprechaun._faces.spaces import with_split_mask


class ZooFace(OneGame[GameT]):
    def _seat(self, engine: Engine[GameT], names: Sequence[str], render_mode: str | None) -> None:
        self._attach(engine, render_mode)
        self.possible_agents = list(names)
        self.agents: list[str] = []
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            name: engine.observation_space(split_mask=True) for name in names
        }
        self.action_spaces = {name: engine.action_space() for name in names}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def _observation(self, arrays: dict[str, Any], row: Any) -> dict[str, Any]:
        return with_split_mask(
            {key: array[row] for key, array in arrays.items()}, self._engine.layout
        )

    def _checked(self, agent: str, action: Any) -> np.ndarray[Any, Any]:
        """One agent's action as the batch takes it."""
        numbers = np.asarray(self._engine.encode(action))
        sizes = np.squeeze(self._engine.layout["action_sizes"])
        if numbers.dtype.kind not in "iu":
            raise TypeError(f"{agent}: an action is made of whole numbers, not {action!r}")
        if numbers.shape != sizes.shape or not np.all((numbers >= 0) & (numbers < sizes)):
            raise ValueError(f"{agent}: {action!r} is outside {self.action_spaces[agent]}")
        return numbers
