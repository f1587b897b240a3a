"""CELL: walk a hex grid, pay for each step in marbles, and trade with leprechauns."""

from leprechaun import _native
from leprechaun._native import CellBot as Bot
from leprechaun._native import CellGame as Game
from leprechaun._native import CellMap as Map
from leprechaun._native import CellView as View
from leprechaun._native import best_trade
from leprechaun.cell._gym import parallel_vector_env
from leprechaun.cell._marbles import suggested_marbles
from leprechaun.cell._play import Agent, Result, bot, play, play_many
from leprechaun.cell._policy import Policy
from leprechaun.cell._zoo import env, parallel_env

COLORS = tuple(_native.CELL_COLORS)
DIRECTIONS = tuple(_native.CELL_DIRECTIONS)
STEPS = tuple(_native.CELL_STEPS)
"""The `(row, col)` step of each direction."""
MAP_KINDS = tuple(_native.CELL_MAP_KINDS)
STRATEGIES = tuple(_native.CELL_STRATEGIES)

__all__ = [
    "COLORS",
    "DIRECTIONS",
    "MAP_KINDS",
    "STEPS",
    "STRATEGIES",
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
    "parallel_env",
    "parallel_vector_env",
    "play",
    "play_many",
    "suggested_marbles",
]
