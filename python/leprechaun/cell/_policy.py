from collections.abc import Sequence
from typing import Any

from leprechaun import _native
from leprechaun._faces.engine import Engine, Form
from leprechaun._faces.policy import BatchedPolicy
from leprechaun._native import CellView as View
from leprechaun.cell._engine import CellEngine


class Policy(BatchedPolicy[View]):
    """`Policy(function, obs=..., trade=...)`: an agent that asks `function(observations)` for actions,
    both as in a batch with those settings. A tournament asks it about many games at once."""

    def _engine_for(self, view: View) -> Engine[Any]:
        if (side := view.map.side) not in self._engines:
            settings = {"map": view.map, "leprechauns": 0, "opponents": [], **self.settings}
            self._engines[side] = CellEngine(Form(axes=0), **settings)
        return self._engines[side]

    def _observe(self, engine: Engine[Any], views: Sequence[View]) -> dict[str, Any]:
        return _native.cell_observe(engine.batch, views)

    def move_all(self, views: Sequence[View]) -> list[int]:
        """A move for each view, from one call of the function."""
        return [action[0] for action in self._act(views)[1]]

    def trade_all(self, views: Sequence[View], rates: Sequence[Any]) -> list[tuple[Any, Any]]:
        """A `(give, request)` for each view, from one call of the function."""
        if self.settings.get("trade", "auto") == "auto":
            engine, actions = self._engine_for(views[0]), [[0]] * len(views)
        else:
            engine, actions = self._act(views)
        return [
            _native.cell_read_trade(engine.batch, *each)
            for each in zip(views, rates, actions, strict=True)
        ]

    def move(self, view: View) -> int:
        return self.move_all([view])[0]

    def trade(self, view: View, rates: Any) -> tuple[Any, Any]:
        return self.trade_all([view], [rates])[0]
