"""A player that is shown the decisions of a replay, and says what it would have done."""

import copy
import os
from collections import Counter
from typing import Any

import numpy as np

from leprechaun._games import Description
from leprechaun._native import decision_seed
from leprechaun._players import Maker, describe, name_of, resolve
from leprechaun._policy import BatchedPolicy, SeatedPolicy

SEED = 0


class Adviser:
    """Each side has its own copy, which sees that side's views in order, and so keeps its memory."""

    def __init__(self, game: Description, player: Any) -> None:
        self.name, self._game = name_of(player), game
        self._player = resolve(game, player, "advice")
        if self._is_sampling(player):
            self._player = resolve(game, f"{self.name}:sample=false", "advice")
        self._agents: dict[int, Any] = {}
        self._decisions: Counter[int] = Counter()
        if isinstance(self._player, BatchedPolicy):
            self._seated = SeatedPolicy(self._player, 1)

    def _is_sampling(self, given: Any) -> bool:
        """A trained policy advises its likeliest action, unless it is told otherwise."""
        is_named = isinstance(given, str | os.PathLike) and ":sample=" not in self.name
        if isinstance(self._player, self._game.Bot):
            return is_named and self._player._is_sampling
        return is_named and getattr(self._player, "_file", None) is not None

    def ask(self, side: int, player: int, method: str, *arguments: Any) -> Any:
        """`method` and `arguments` are those of an agent, and `player` differs from `side` in a team."""
        try:
            return self._answer(side, player, method, arguments)
        except Exception as error:
            raise ValueError(
                f"the adviser {self.name} failed in turn {arguments[0].turn + 1}: {describe(error)}"
            ) from error

    def _answer(self, side: int, player: int, method: str, arguments: tuple[Any, ...]) -> Any:
        agent = self._player
        if not isinstance(agent, BatchedPolicy):
            agent = self._agent(side)
            stand_in = (
                None if hasattr(agent, method) else self._game.part("match").Match.stand_in(method)
            )
            return getattr(stand_in or agent, method)(*arguments)
        columns: list[Any] = [[argument] for argument in arguments]
        if agent.context:
            count = self._decisions[player]
            place = [0, player, count, decision_seed(SEED, player, count)]
            columns.append(self._seated.context(*np.array([place], np.int64).T))
            self._decisions[player] += agent._assistant_for(method, arguments[0]) is None
        return getattr(agent, f"{method}_all")(*columns)[0]

    def probabilities(self, view: Any) -> list[float] | None:
        """Of each move, if it is a native policy."""
        found = (
            self._player._probabilities(view) if isinstance(self._player, self._game.Bot) else None
        )
        return found and [round(chance, 3) for chance in found]

    def _agent(self, side: int) -> Any:
        if side not in self._agents:
            maker = self._player
            self._agents[side] = maker() if isinstance(maker, Maker) else copy.deepcopy(maker)
        return self._agents[side]
