"""A function from a batch of observations to actions, seated at games as an agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from leprechaun._faces.engine import Engine

ViewT = TypeVar("ViewT")


class BatchedPolicy(ABC, Generic[ViewT]):
    def __init__(self, function: Callable[[dict[str, Any]], Any], **settings: Any) -> None:
        self.function = function
        self.settings = settings
        self._engines: dict[Hashable, Engine[Any]] = {}

    @abstractmethod
    def _engine_for(self, view: ViewT) -> Engine[Any]:
        """One whose layout fits the view."""

    @abstractmethod
    def _observe(self, engine: Engine[Any], views: Sequence[ViewT]) -> dict[str, Any]: ...

    def _act(self, views: Sequence[ViewT]) -> tuple[Engine[Any], list[list[int]]]:
        engine = self._engine_for(views[0])
        actions = np.asarray(engine.encode(self.function(self._observe(engine, views))))
        parts = len(engine.layout["action_sizes"])
        shape = (len(views), parts) if parts > 1 else (len(views),)
        if actions.dtype.kind not in "iu" or actions.shape != shape:
            found = f"{actions.dtype} {actions.shape}"
            raise ValueError(f"the policy must return whole numbers of shape {shape}, not {found}")
        return engine, actions.reshape(len(views), parts).tolist()
