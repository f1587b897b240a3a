"""Agents, which are shown views, as members."""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, cast

from leprechaun._documents import Fields
from leprechaun._players.members import Member, Report, Seat, Traits
from leprechaun._players.spec import name_of

Question = tuple[int, int, tuple[Any, ...]]
"""The game's place in its batch, how many games were dealt there, and a method with its arguments."""


class ReportingAgent(ABC):
    """An agent that states its own traits, and reports on each game."""

    @abstractmethod
    def _traits(self) -> Traits: ...

    @abstractmethod
    def _forget(self) -> None:
        """Starts the report of a new game."""

    @abstractmethod
    def _report(self) -> Report: ...

    @abstractmethod
    def _vouch(self, stored: Sequence[Fields]) -> bool | None: ...


class Agent(Member):
    """`source` is a class, an object with `move(view)` or `move_all(views)`, or a function of a view."""

    def __init__(self, source: object, is_fresh: bool = False) -> None:
        self.source, self.is_class = source, isinstance(source, type)
        is_batched = hasattr(source, "move_all")
        self.is_fresh = (is_fresh or self.is_class) and not is_batched
        # A function cannot be copied, and may keep a memory in its closure.
        interleaves = is_batched or (self.is_fresh and not inspect.isfunction(source))
        usual = Traits(is_batched, interleaves, needs_main_thread=True, is_signed=False)
        self.traits = source._traits() if isinstance(source, ReportingAgent) else usual

    def seat(self, games: int, shared: dict[object, object]) -> "AgentSeat":
        return AgentSeat(self, [] if self.is_fresh or self.is_class else [self.source])

    def afresh(self) -> "Agent":
        if not (self.is_fresh or self.traits.is_batched):
            self.new()  # so that one which cannot be copied is refused at once
        return Agent(self.source, is_fresh=True)

    def vouch(self, stored: Sequence[Fields]) -> bool | None:
        return self.source._vouch(stored) if isinstance(self.source, ReportingAgent) else None

    def new(self) -> object:
        if self.is_class:
            return cast(Callable[[], object], self.source)()
        try:
            twin = copy.deepcopy(self.source)
        except TypeError as error:
            raise TypeError(
                f"{name_of(self.source)} cannot be copied for another seat or game ({error}): "
                "pass its class, or another object for each seat"
            ) from error
        if isinstance(twin, ReportingAgent):
            twin._forget()
        return twin


class AgentSeat(Seat):
    owner: object = None
    """A token for the environment that plays the very object that it was given."""

    def __init__(self, member: Agent, lasting: list[object]) -> None:
        """`lasting` has an agent for each game, or one for all. If it is empty, each game gets a new
        one."""
        self.member, self.lasting = member, lasting
        self.traits, self.is_batched = member.traits, member.traits.is_batched
        self._made: dict[int, tuple[int, object]] = {}

    def __call__(self, questions: Sequence[Question]) -> list[object]:
        if not self.is_batched:
            return [_answer(self.agent(place, deal), *asked) for place, deal, asked in questions]
        agent, answers = self.agent(0, 0), dict[int, object]()
        for method in dict.fromkeys(asked[0] for _, _, asked in questions):
            rows = {
                row: asked[1:] for row, (_, _, asked) in enumerate(questions) if asked[0] == method
            }
            if for_all := getattr(agent, f"{method}_all", None):
                replies = list(for_all(*map(list, zip(*rows.values(), strict=True))))
            else:
                replies = [_answer(agent, method, *each) for each in rows.values()]
            if len(replies) != len(rows):
                raise ValueError(f"{method}_all must give one answer for each view")
            answers.update(zip(rows, replies, strict=True))
        return [answers[row] for row in range(len(questions))]

    def agent(self, place: int, deal: int) -> object:
        if self.lasting:
            return self.lasting[place % len(self.lasting)]
        if (made := self._made.get(place)) is None or made[0] != deal:
            made = self._made[place] = deal, self.member.new()
        return made[1]

    def report(self) -> Report:
        agents = [*self.lasting, *(agent for _, agent in self._made.values())]
        return Report.total(each._report() for each in agents if isinstance(each, ReportingAgent))


def _answer(agent: object, method: str, *arguments: object) -> object:
    if (own := getattr(agent, method, None)) is not None:
        return own(*arguments)
    if method != "move":
        return NotImplemented
    if not callable(agent):
        raise TypeError(f"{name_of(agent)} has no move(view)")
    return agent(*arguments)
