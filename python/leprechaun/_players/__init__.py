"""Whoever can play: what names a player, how it is seated, and where its code runs."""
