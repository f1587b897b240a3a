from collections.abc import Sequence
from typing import Any

from leprechaun._players.policy import BatchedPolicy, Context, observe_views
from leprechaun.cell._description import CELL
from leprechaun.cell._native import View, read_trades


class Policy(BatchedPolicy):
    """`Policy(function, obs=..., trade=..., trader=..., name=...)`: an agent that asks
    `function(observations)` for actions, both as in a batch with those settings. It is never copied, and
    is asked once for all the games that wait for it. With `context=True` the
    call is `function(observations, context)`."""

    _game = CELL

    def move_all(self, views: Sequence[View], context: Context | None = None) -> list[int]:
        """A move for each view, from one call of the function."""
        return [action[0] for action in self._act(views, context)]

    def trade_all(
        self, views: Sequence[View], rates: Sequence[Any], context: Context | None = None
    ) -> list[tuple[Any, Any]]:
        """A `(give, request)` for each view, from one call of the function."""
        modes = self._encoding.modes
        actions = [[0]] * len(views) if modes["trade"] == "auto" else self._act(views, context)
        return read_trades(modes, list(zip(views, rates, actions, strict=True)))

    def move(self, view: View) -> int:
        return self.move_all([view])[0]

    def trade(self, view: View, rates: Any) -> tuple[Any, Any]:
        return self.trade_all([view], [rates])[0]


def observe(
    views: Sequence[View], obs: str = "board", trade: str = "auto", **settings: Any
) -> dict[str, Any]:
    """What a batch with these settings would show of each view. Planes are as large as the largest
    map among the views and `map`."""
    return observe_views(CELL, views, obs=obs, trade=trade, **settings)
