"""The methods of the native classes that are written in Python."""

from collections.abc import Sequence
from typing import Any

from leprechaun._games import Description
from leprechaun._play import recipe_at
from leprechaun.viewer import _terminal, to_png


def play_out(
    self: Any, players: Sequence[Any], seed: int | None = None, turns: int | None = None
) -> None:
    """Lets these players play on in place, for so many turns or to the end. `seed` is for their luck:
    the game keeps its own. If one of them raises, the game has not changed."""
    self._play_on(recipe_at(self, players), seed, turns)


def attach(game: Description) -> None:
    game.Game.play_out = play_out
    game.Game._repr_png_ = game.Board._repr_png_ = to_png
    for kind in (game.Game, game.View):
        kind.__repr__, kind.__str__ = _terminal.describe, _terminal.to_text
