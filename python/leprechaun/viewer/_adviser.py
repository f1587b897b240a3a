"""A player that is shown the decisions of a replay, and says what it would have done."""

from typing import Any

from leprechaun._games import Description
from leprechaun._play import recipe_at
from leprechaun._players.loading import Hosting, load
from leprechaun._players.policy import Batched
from leprechaun._players.processes import describe
from leprechaun._players.spec import name_of, spec_of
from leprechaun.viewer._recorded import Recorded


class Adviser:
    """An adviser takes every side's seat, and so keeps a memory for each."""

    def __init__(self, game: Description, replay: Recorded, given: Any) -> None:
        self.name, player = name_of(given), load(game, given, "advice", Hosting())
        is_sampling = (isinstance(player, game.Bot) and player._is_sampling) or (
            isinstance(player, Batched) and player.policy._file is not None
        )
        # A trained policy advises its likeliest action, unless it is told otherwise.
        spec = spec_of(game, given)
        if is_sampling and spec and spec.kind != "file" and spec.get("sample") is None:
            player = load(game, f"{spec.text}:sample=false", "advice", Hosting())
        self._bot: Any = player if isinstance(player, game.Bot) else None
        recipe = recipe_at(next(replay.positions()), [player] * len(replay.players))
        self._advice = replay._recording.advice(recipe)

    def actions(self, game: Any) -> list[dict[str, Any]]:
        """The advised actions, as entries of a tape. Ask once for each position that an action follows, in
        order."""
        try:
            return next(self._advice)
        except (Exception, SystemExit) as error:
            raise ValueError(
                f"the adviser {self.name} failed in turn {game.turn + 1}: {describe(error)}"
            ) from error

    def probabilities(self, view: Any) -> list[float] | None:
        """The probability of each move, if the adviser is a native policy."""
        found = self._bot and self._bot._probabilities(view)
        return found and [round(chance, 3) for chance in found]
