import functools
from collections.abc import Mapping, Sequence
from typing import Any

from leprechaun._config.encoding import Encoding
from leprechaun._config.recipe import as_list
from leprechaun._players.policy import BatchedPolicy, Context, observe_views
from leprechaun.pacs._description import PACS
from leprechaun.pacs._native import ROLES, Bot, View, read_decisions


class Policy(BatchedPolicy):
    """`Policy(function, obs=..., talk=..., name=...)`: a team that asks `function(observations)` for actions,
    both as in a batch with those settings. It is never copied, and is asked once for all the games
    that wait for it. With `context=True` the call is `function(observations, context)`."""

    _game = PACS

    def _encoding_of(self, settings: Mapping[str, Any]) -> Encoding:
        """A policy plays whichever roles it is seated in, even if its environment's `control` was passed
        along."""
        return Encoding.of(PACS, {**settings, "control": ROLES})

    @functools.cached_property
    def _fallback(self) -> Bot:
        return Bot("greedy")

    def move_all(
        self, views: Sequence[View], context: Context | None = None
    ) -> list[tuple[int, str | None]]:
        """An action and a message for each view, from one call of the function. With destinations,
        a player has a memory only in a game that seats it: here it takes the first step of a new choice."""
        actions = self._act(views, context)
        decisions = read_decisions(self._encoding.modes, list(zip(views, actions, strict=True)))
        roles = as_list(self._encoding.settings["control"])
        return [
            decision if view.role in roles else self._fallback.move(view)
            for view, decision in zip(views, decisions, strict=True)
        ]

    def move(self, view: View) -> tuple[int, str | None]:
        return self.move_all([view])[0]


def observe(
    views: Sequence[View], obs: str = "board", talk: bool = False, **settings: Any
) -> dict[str, Any]:
    """What a batch with these settings would show of each view. Arrays have room for the largest
    maze and the most ghosts among the views, `maze` and `max_ghosts`.

    A view has no past. So with `obs="destinations"`, each player remembers only what it sees and hears
    in that view, and all other cells count as never seen."""
    return observe_views(PACS, views, obs=obs, talk=talk, **settings)
