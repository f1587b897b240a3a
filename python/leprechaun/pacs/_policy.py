from collections.abc import Sequence
from typing import Any

from leprechaun import _native
from leprechaun._faces.engine import Engine, Form
from leprechaun._faces.policy import BatchedPolicy
from leprechaun._native import PacsView as View
from leprechaun.pacs._engine import PacsEngine


class Policy(BatchedPolicy[View]):
    """`Policy(function, obs=..., talk=...)`: a team that asks `function(observations)` for actions,
    both as in a batch with those settings. A tournament asks it about many games at once."""

    def _engine_for(self, view: View) -> Engine[Any]:
        rules = view.settings
        key = (view.maze.width, view.maze.height, rules["max_ghosts"], *rules["ghosts"])
        if key not in self._engines:
            self._engines[key] = PacsEngine(
                Form(axes=0), **{"maze": view.maze, **rules, **self.settings}
            )
        return self._engines[key]

    def _observe(self, engine: Engine[Any], views: Sequence[View]) -> dict[str, Any]:
        return _native.pacs_observe(engine.batch, views)

    def move_all(self, views: Sequence[View]) -> list[tuple[int, str | None]]:
        """An action and a message for each view, from one call of the function."""
        engine, actions = self._act(views)
        return [
            _native.pacs_read_action(engine.batch, *each)
            for each in zip(views, actions, strict=True)
        ]

    def move(self, view: View) -> tuple[int, str | None]:
        return self.move_all([view])[0]
