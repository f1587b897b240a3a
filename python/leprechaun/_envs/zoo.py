"""What the PettingZoo environments of all games share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from leprechaun._config.spaces import observation_space, with_split_mask
from leprechaun._envs.base import GameT, OneGame
from leprechaun._envs.engine import Engine
from leprechaun._envs.options import reset_options


class ZooEnvironment(OneGame[GameT]):
    def _seat(self, engine: Engine, names: Sequence[str], is_parallel: bool) -> None:
        self._attach(engine)
        self.metadata |= {"name": f"{engine.game.name}_v0", "is_parallelizable": is_parallel}
        self.possible_agents = list(names)
        self.agents: list[str] = []
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            name: observation_space(engine.layout, split_mask=True) for name in names
        }
        self.action_spaces = {name: engine.actions.space() for name in names}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def _reset(
        self, seed: int | None, options: dict[str, Any] | None
    ) -> tuple[dict[str, Any], Any]:
        return self._engine.reset([seed], None, reset_options(options, "games").get("games"))

    def _observation(self, arrays: dict[str, Any], row: Any) -> dict[str, Any]:
        return with_split_mask(
            {key: array[row] for key, array in arrays.items()}, self._engine.layout
        )

    def _advice(self, strategy: str, partial: bool) -> list[Any]:
        """The strategy's action for each of the native batch's agents."""
        numbers = self._engine.advised_numbers(strategy, partial)[0]
        return list(map(self._engine.actions.decode, numbers))

    def _checked(self, agent: str, action: Any) -> np.ndarray[Any, Any]:
        """One agent's action as the batch takes it."""
        numbers = np.asarray(self._engine.actions.encode(action))
        sizes = np.squeeze(self._engine.layout["action_sizes"])
        if numbers.dtype.kind not in "iu":
            raise TypeError(f"{agent}: an action is made of whole numbers, not {action!r}")
        if numbers.shape != sizes.shape or not np.all((numbers >= 0) & (numbers < sizes)):
            raise ValueError(f"{agent}: {action!r} is outside {self.action_spaces[agent]}")
        return numbers
