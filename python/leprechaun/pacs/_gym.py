"""PACS for Gymnasium."""

from typing import Any

from leprechaun._config.settings import takes
from leprechaun._envs.batch import NativeVectorEnv
from leprechaun._envs.options import BatchSettings
from leprechaun._envs.single import SingleEnv
from leprechaun.pacs._description import PACS, Settings
from leprechaun.pacs._native import Game


class PacsEnv(SingleEnv[Game]):
    @takes(Settings)
    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        """One agent in one game of PACS."""
        super().__init__(PACS, {"render_mode": render_mode, **settings})


class PacsVectorEnv(NativeVectorEnv[Game]):
    @takes(Settings, BatchSettings)
    def __init__(self, num_envs: int = 1, **settings: Any) -> None:
        """Many games of PACS, with one agent in each."""
        super().__init__(PACS, num_envs, settings)
