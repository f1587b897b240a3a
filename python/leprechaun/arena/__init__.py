"""Tournaments, with every game on file and every figure with its interval."""

from leprechaun.arena._standings import Estimate, Standing, Standings
from leprechaun.arena._tournament import tournament

__all__ = ["Estimate", "Standing", "Standings", "tournament"]
