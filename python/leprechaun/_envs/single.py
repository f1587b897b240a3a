from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from leprechaun._config.settings import defaults
from leprechaun._config.spaces import observation_space
from leprechaun._envs.base import GameT, OneGame, one_info
from leprechaun._envs.engine import Engine
from leprechaun._envs.options import BatchOptions, reset_options
from leprechaun._games import Description

Observation = dict[str, Any]


class SingleEnv(OneGame[GameT], gymnasium.Env[Observation, Any]):
    """One agent in one game."""

    def __init__(self, game: Description, settings: Mapping[str, Any]) -> None:
        engine = Engine(game, BatchOptions(axes=0), 1, defaults(game.settings), settings)
        self._attach(engine)
        self.observation_space = observation_space(engine.layout)
        self.action_space = engine.actions.space()
        self._takes_numbers = isinstance(self.action_space, gymnasium.spaces.Discrete)
        self._has_full_info, self._is_seeded = bool(engine.layout["info"]), False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options={"games": [game]}` starts from a copy of that position."""
        games, dealt_by = reset_options(options, "games").get("games"), seed
        if seed is None and games is None:
            if self.np_random_seed == -1:  # the user has set `np_random`
                dealt_by = int(self.np_random.integers(2**63))
            elif not self._is_seeded:
                dealt_by = self.np_random_seed
        observation, info = self._engine.reset([dealt_by], None, games)
        super().reset(seed=None if seed is None else int(seed))
        self._is_seeded = True
        self._show()
        return observation, one_info(info)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        engine = self._engine
        step = engine.batch.step_one(
            action if self._takes_numbers else engine.actions.encode(action)
        )
        if self.render_mode is not None:
            self._show()
        return (*step[:4], one_info(step[4])) if self._has_full_info else step

    def advice(self, strategy: str, partial: bool = False) -> Any:
        """The action of a built-in strategy. Ask at every step, so that its memory keeps up."""
        return self._engine.advice(strategy, partial)

    def action_masks(self) -> NDArray[np.int8]:
        """The current observation's mask."""
        return self._engine.batch.masks()
