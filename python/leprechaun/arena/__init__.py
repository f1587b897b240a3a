"""Tournaments, with every game on file and every figure with its interval."""

from leprechaun._statistics import Estimate
from leprechaun.arena._standings import Standing, Standings
from leprechaun.arena._tournament import tournament

__all__ = ["Estimate", "Standing", "Standings", "tournament"]
