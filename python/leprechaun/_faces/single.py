from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from leprechaun._faces.base import OneGame
from leprechaun._faces.engine import Engine, GameT

Observation = dict[str, Any]


class SingleEnv(OneGame[GameT], gymnasium.Env[Observation, Any]):
    """One agent in one game."""

    def __init__(self, engine: Engine[GameT], render_mode: str | None) -> None:
        self._attach(engine, render_mode)
        self.observation_space = engine.observation_space()
        self.action_space = engine.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        observation = self._engine.batch.reset([seed])
        super().reset(seed=None if seed is None else int(seed))
        self._show()
        return observation, {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        engine = self._engine
        step = engine.batch.step_one(engine.encode(action))
        if self.render_mode is not None:
            self._show()
        return step

    def advice(self, strategy: str) -> Any:
        """The action of a built-in strategy. Ask at every step, so that its memory keeps up."""
        return self._engine.decode(self._engine.batch.advice(strategy)[()])

    def action_masks(self) -> NDArray[np.int8]:
        """The current observation's mask."""
        return self._engine.batch.masks()
