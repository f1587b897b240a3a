"""Gymnasium's and PettingZoo's interfaces over a native batch, for any game."""
