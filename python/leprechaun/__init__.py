"""Two games of planning, trade and contention. Importing this registers their Gymnasium ids."""

import importlib
import warnings
from types import ModuleType
from typing import TYPE_CHECKING

# The native module comes first, since it provides each game's own.
from leprechaun import _native, cell, pacs, text
from leprechaun._config.one_of import OneOf
from leprechaun._games import GAMES
from leprechaun._methods import attach
from leprechaun._native import __version__
from leprechaun._replay import Replay

if TYPE_CHECKING:
    from leprechaun import arena, learn

__all__ = ["OneOf", "Replay", "__version__", "arena", "cell", "learn", "pacs", "text"]

for _game in GAMES.values():
    attach(_game)

if _native.DEBUG_BUILD:
    warnings.warn("leprechaun is a debug build, many times slower than a release", stacklevel=2)


def __getattr__(name: str) -> ModuleType:
    """Imports `arena` and `learn` on first use. Each agent's process imports this package, and needs
    neither."""
    if name not in ("arena", "learn"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
