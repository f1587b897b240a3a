"""CELL for Gymnasium."""

from typing import Any

from leprechaun._config.settings import takes
from leprechaun._envs.batch import NativeVectorEnv
from leprechaun._envs.options import BatchSettings
from leprechaun._envs.single import SingleEnv
from leprechaun.cell._description import CELL, Settings
from leprechaun.cell._native import Game


class CellEnv(SingleEnv[Game]):
    @takes(Settings)
    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        """One agent in one game of CELL."""
        super().__init__(CELL, {"render_mode": render_mode, **settings})


class CellVectorEnv(NativeVectorEnv[Game]):
    @takes(Settings, BatchSettings)
    def __init__(self, num_envs: int = 1, **settings: Any) -> None:
        """Many games of CELL, with one agent in each."""
        super().__init__(CELL, num_envs, settings)
