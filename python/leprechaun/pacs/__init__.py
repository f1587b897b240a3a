"""PACS: two teams gather apples in a labyrinth, and hunt each other."""

from typing import TYPE_CHECKING

from leprechaun._games import register
from leprechaun.pacs import _native
from leprechaun.pacs._description import PACS
from leprechaun.pacs._lineup import Lineup
from leprechaun.pacs._multi_agent import env, parallel_vector_env
from leprechaun.pacs._native import Bot, Game, Maze, View
from leprechaun.pacs._play import Result, Team, bot, play, play_many
from leprechaun.pacs._policy import Policy, observe

ROLES = tuple(_native.ROLES)
DIRECTIONS = tuple(_native.DIRECTIONS)
STEPS = tuple(_native.STEPS)
"""The `(row, col)` step of each direction."""
STRATEGIES = tuple(_native.STRATEGIES)

__all__ = [
    "DIRECTIONS",
    "ROLES",
    "STEPS",
    "STRATEGIES",
    "Bot",
    "Game",
    "Lineup",
    "Maze",
    "Policy",
    "Result",
    "Team",
    "View",
    "bot",
    "env",
    "observe",
    "parallel_vector_env",
    "play",
    "play_many",
]

register(PACS)

if TYPE_CHECKING:
    from leprechaun._parts import conform
    from leprechaun.pacs import _commands, _networks, _page, _picture, _prompts, _serving, _terminal

    conform(_terminal, _picture, _page, _prompts, _serving, _networks, _commands)
