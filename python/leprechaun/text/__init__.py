"""Both games as text, and a language model as an ordinary player."""

from leprechaun._play import ModelError
from leprechaun._players.spec import SCHEMES
from leprechaun.text._agent import Agent, Reply
from leprechaun.text._environment import Environment
from leprechaun.text._openai import agent_named, openai
from leprechaun.text._prompts import VERSION, describe, parse, rules

__all__ = [
    "VERSION",
    "Agent",
    "Environment",
    "ModelError",
    "Reply",
    "describe",
    "openai",
    "parse",
    "rules",
]

SCHEMES["openai"] = agent_named
