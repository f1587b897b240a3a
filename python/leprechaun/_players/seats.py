"""What the native code calls when a Python player is to decide."""

import copy
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any, Self

import numpy as np

from leprechaun._players.kinds import (
    AgentFactory,
    AgentObject,
    PolicyPlayer,
    Use,
    is_agent,
    name_of,
)
from leprechaun._players.policy import Context, Ints, Slots
from leprechaun._players.sources import HoldsAgents, Sources
from leprechaun._players.workers import Watch

Question = tuple[Any, ...]
"""The name of an agent's method, and then its arguments."""


class Seat(HoldsAgents):
    def __init__(self, sources: Sources | None, watch: Watch | None) -> None:
        self.sources, self._watch = sources, watch

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self.sources is None and self._watch is None:
            return function(*arguments)
        with self._watch or nullcontext(), self.sources or nullcontext():
            return function(*arguments)


class SeatedAgent(Seat):
    """Each place of a batch has an agent: one that keeps its memory, or one that is made for each game."""

    claim: object = None
    """Stands for the environment that plays the very object that it was given."""

    def __init__(self, player: AgentObject | AgentFactory, watch: Watch | None) -> None:
        super().__init__(player.sources, watch)
        self._make: Callable[[], Any] | None = None
        self._made: dict[int, tuple[int, Any]] = {}
        self.agents: list[Any] = []
        self.is_batched = isinstance(player, AgentObject) and player.use is Use.ALL_GAMES_AT_ONCE
        if isinstance(player, AgentFactory):
            self._make = player.make
        elif player.use is Use.COPY_FOR_EACH_GAME:
            self._make = partial(copy.deepcopy, player.agent)
        else:
            self.agents = [player.agent]

    def copied_for(self, places: int) -> Self:
        self.agents = [self._call(copy.deepcopy, self.agents[0]) for _ in range(places)]
        return self

    def ask(self, place: int, deal: int, question: Question) -> Any:
        if self._make is None:
            return self._call(_answer, self.agents[place % len(self.agents)], *question)
        if place not in self._made or self._made[place][0] != deal:
            if not is_agent(made := self._call(self._make)):
                raise TypeError(
                    f"{name_of(self._make)}() gave {type(made).__name__}, which has no move(view)"
                )
            self._made[place] = deal, made
        return self._call(_answer, self._made[place][1], *question)

    def ask_all(self, questions: Sequence[Question]) -> list[Any]:
        (agent,), answers = self.agents, dict[int, Any]()
        for method in dict.fromkeys(question[0] for question in questions):
            asked = {row: each[1:] for row, each in enumerate(questions) if each[0] == method}
            if hasattr(agent, f"{method}_all"):
                columns = map(list, zip(*asked.values(), strict=True))
                replies = self._call(
                    lambda *given: list(getattr(agent, given[0])(*given[1:])),
                    f"{method}_all",
                    *columns,
                )
            else:
                replies = [self._call(_answer, agent, method, *each) for each in asked.values()]
            if len(replies) != len(asked):
                raise ValueError(f"{method}_all must give one answer for each view")
            answers.update(zip(asked, replies, strict=True))
        return [answers[row] for row in range(len(questions))]


def _answer(agent: Any, method: str, *arguments: Any) -> Any:
    if (own := getattr(agent, method, None)) is not None:
        return own(*arguments)
    if (for_many := getattr(agent, f"{method}_all", None)) is not None:
        return for_many(*([each] for each in arguments))[0]
    return agent(*arguments) if method == "move" else NotImplemented


class SeatedPolicy(Seat):
    """A policy at the games of one batch. It is called once for all that wait."""

    def __init__(self, player: PolicyPlayer, games: int, watch: Watch | None) -> None:
        super().__init__(player.sources, watch)
        self.policy = policy = player.policy
        self.name, self.wants_context = str(policy._function_name), bool(policy.context)
        self.modes, self.extent = policy._encoding.modes, policy._encoding.room
        self._games = games
        self._slots: dict[int, Slots] = {}

    def _context(self, games: Ints, players: Ints, decisions: Ints, seeds: Ints) -> Context:
        present = np.bincount(players)
        for player in present.nonzero()[0].tolist():
            if player not in self._slots:
                self._slots[player] = self.policy._reserve(self._games)
            present[player] = self._slots[player].start
        return Context(slot=present[players] + games, first=decisions == 0, seed=seeds)

    def __call__(self, observations: dict[str, Any], places: tuple[Ints, ...] | None) -> Any:
        return self._call(self.policy._ask, observations, places and self._context(*places))
