"""PACS: two teams gather apples in a labyrinth, and hunt each other."""

from leprechaun import _native
from leprechaun._native import PacsBot as Bot
from leprechaun._native import PacsGame as Game
from leprechaun._native import PacsMaze as Maze
from leprechaun._native import PacsView as View
from leprechaun.pacs._gym import parallel_vector_env
from leprechaun.pacs._play import Result, Team, bot, play, play_many
from leprechaun.pacs._policy import Policy
from leprechaun.pacs._zoo import env

ROLES = tuple(_native.PACS_ROLES)
DIRECTIONS = tuple(_native.PACS_DIRECTIONS)
STEPS = tuple(_native.PACS_STEPS)
"""The `(row, col)` step of each direction."""
STRATEGIES = tuple(_native.PACS_STRATEGIES)

__all__ = [
    "DIRECTIONS",
    "ROLES",
    "STEPS",
    "STRATEGIES",
    "Bot",
    "Game",
    "Maze",
    "Policy",
    "Result",
    "Team",
    "View",
    "bot",
    "env",
    "parallel_vector_env",
    "play",
    "play_many",
]
