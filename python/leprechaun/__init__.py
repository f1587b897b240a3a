"""Two games of planning, trade and contention. Importing this registers their Gymnasium ids."""

import warnings

# The native module comes first, since it provides each game's own.
from leprechaun import _native, arena, cell, learn, pacs, text
from leprechaun._config.one_of import OneOf
from leprechaun._games import GAMES
from leprechaun._methods import attach
from leprechaun._native import __version__
from leprechaun._replay import Replay

__all__ = ["OneOf", "Replay", "__version__", "arena", "cell", "learn", "pacs", "text"]

for _game in GAMES.values():
    attach(_game)

if _native.DEBUG_BUILD:
    warnings.warn("leprechaun is a debug build, many times slower than a release", stacklevel=2)
