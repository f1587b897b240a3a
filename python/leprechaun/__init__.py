"""Two games of planning, trade and contention. Importing this registers their Gymnasium ids."""

import warnings

# The native module comes first, since it provides each game's own.
from leprechaun import _native, arena, cell, learn, pacs
from leprechaun._native import __version__
from leprechaun._one_of import OneOf
from leprechaun._replay import Replay

__all__ = ["OneOf", "Replay", "__version__", "arena", "cell", "learn", "pacs"]

if _native.DEBUG_BUILD:
    warnings.warn("leprechaun is a debug build, many times slower than a release", stacklevel=2)
