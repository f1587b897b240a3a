from collections.abc import Mapping
from typing import Any

from gymnasium.vector import VectorEnv

from leprechaun._config.settings import defaults
from leprechaun._envs.base import GameT
from leprechaun._envs.batch import Arrays, NativeBatch
from leprechaun._games import Description


class NativeVectorEnv(NativeBatch[GameT], VectorEnv[Arrays, Any, Any]):
    """Many games of one agent. Arrays have the shape `(num_envs, ...)`."""

    _axes = 1

    def __init__(self, game: Description, num_envs: int, settings: Mapping[str, Any]) -> None:
        super().__init__(game, num_envs, 1, defaults(game.settings), settings)
