"""Gymnasium's interfaces over a native batch, for any game."""
