"""A player that is shown the decisions of a replay, and says what it would have done."""

import os
from dataclasses import replace
from typing import Any

from leprechaun._games import Description
from leprechaun._play import recipe_at
from leprechaun._players.ensembles import each_member
from leprechaun._players.kinds import (
    AgentObject,
    Native,
    Player,
    PolicyPlayer,
    Use,
    describe,
    name_of,
    resolve,
)
from leprechaun.viewer._recorded import Recorded


class Adviser:
    """It takes every side's seat, and so keeps a memory for each."""

    def __init__(self, game: Description, replay: Recorded, given: Any) -> None:
        self.name, player = name_of(given), resolve(game, given, "advice")
        is_sampling = (isinstance(player, Native) and player.bot._is_sampling) or (
            isinstance(player, PolicyPlayer) and player.policy._file is not None
        )
        # A trained policy advises its likeliest action, unless it is told otherwise.
        if is_sampling and isinstance(given, str | os.PathLike) and ":sample=" not in self.name:
            player = resolve(game, f"{self.name}:sample=false", "advice")
        player = each_member(player, _for_each_side)
        self._bot = player.bot if isinstance(player, Native) else None
        recipe = recipe_at(next(replay.positions()), [player] * len(replay.players))
        self._advice = replay._recording.advice(recipe)

    def actions(self, game: Any) -> list[dict[str, Any]]:
        """As entries of a tape. Ask once for each position that an action follows, in order."""
        try:
            return next(self._advice)
        except (Exception, SystemExit) as error:
            raise ValueError(
                f"the adviser {self.name} failed in turn {game.turn + 1}: {describe(error)}"
            ) from error

    def probabilities(self, view: Any) -> list[float] | None:
        """Of each move, if it is a native policy."""
        found = self._bot and self._bot._probabilities(view)
        return found and [round(chance, 3) for chance in found]


def _for_each_side(player: Player) -> Player:
    return (
        replace(player, use=Use.COPY_FOR_EACH_GAME) if isinstance(player, AgentObject) else player
    )
