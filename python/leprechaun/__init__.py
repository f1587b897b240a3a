"""Two games of planning, trade and contention. Importing this registers their Gymnasium ids."""

import warnings

import gymnasium

from leprechaun import _native, arena, cell, learn, pacs
from leprechaun._native import __version__
from leprechaun._replay import Replay

__all__ = ["Replay", "__version__", "arena", "cell", "learn", "pacs"]

if _native.DEBUG_BUILD:
    warnings.warn("leprechaun is a debug build, many times slower than a release", stacklevel=2)

for _game in ["Cell", "Pacs"]:
    gymnasium.register(
        f"leprechaun/{_game}-v0",
        entry_point=f"leprechaun.{_game.lower()}._gym:{_game}Env",
        vector_entry_point=f"leprechaun.{_game.lower()}._gym:{_game}VectorEnv",
        # The engine checks order and actions itself, for less than these wrappers would cost.
        order_enforce=False,
        disable_env_checker=True,
    )
