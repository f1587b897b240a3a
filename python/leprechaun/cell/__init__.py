"""CELL: walk a hex grid, pay for each step in marbles, and trade with leprechauns."""

from typing import TYPE_CHECKING

from leprechaun._games import register
from leprechaun.cell import _native
from leprechaun.cell._description import CELL
from leprechaun.cell._marbles import suggested_marbles
from leprechaun.cell._multi_agent import env, parallel_env, parallel_vector_env
from leprechaun.cell._native import Bot, Game, Map, View, best_trade
from leprechaun.cell._play import Agent, Result, bot, play, play_many
from leprechaun.cell._policy import Policy, observe
from leprechaun.cell._symmetry import SYMMETRIES, transform

COLORS = tuple(_native.COLORS)
DIRECTIONS = tuple(_native.DIRECTIONS)
STEPS = tuple(_native.STEPS)
"""The `(row, col)` step of each direction."""
MAP_KINDS = tuple(_native.MAP_KINDS)
STRATEGIES = tuple(_native.STRATEGIES)

__all__ = [
    "COLORS",
    "DIRECTIONS",
    "MAP_KINDS",
    "STEPS",
    "STRATEGIES",
    "SYMMETRIES",
    "Agent",
    "Bot",
    "Game",
    "Map",
    "Policy",
    "Result",
    "View",
    "best_trade",
    "bot",
    "env",
    "observe",
    "parallel_env",
    "parallel_vector_env",
    "play",
    "play_many",
    "suggested_marbles",
    "transform",
]

register(CELL)

if TYPE_CHECKING:
    from leprechaun._parts import conform
    from leprechaun.cell import _commands, _networks, _page, _picture, _prompts, _serving, _terminal

    conform(_terminal, _picture, _page, _prompts, _serving, _networks, _commands)
