"""Plays games in which Python takes part. Batched entrants get all their waiting games at once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from leprechaun._isolation import Fault, asking, is_worker
from leprechaun._native import decision_seed
from leprechaun._players import Copier, Maker, describe
from leprechaun._policy import BatchedPolicy, SeatedPolicy
from leprechaun.arena._entrants import Entrant, is_batched
from leprechaun.arena._match import Failure, Match, Question

Asked = tuple[int, Question]
"""With the index of its match."""


class Referee:
    def __init__(
        self, matches: Sequence[Match], entrants: Sequence[Entrant], faults: Mapping[int, Fault]
    ) -> None:
        """`faults` says at which call a seat forfeits, since it crashed or stalled there before."""
        self._matches, self._faults = matches, faults
        self._calls: Counter[int] = Counter()
        self._decisions: Counter[tuple[int, int]] = Counter()
        self._bots: dict[tuple[int, int, int], Any] = {}
        self._players = [self._load(entrant, seat) for seat, entrant in enumerate(entrants)]
        self._policies = {
            id(player): SeatedPolicy(player, len(matches))
            for player in self._players
            if isinstance(player, BatchedPolicy)
        }
        self._agents = [
            [self._agent(match, seat, entrants[seat].game.Bot) for seat in range(len(entrants))]
            for match in matches
        ]

    def play(self) -> None:
        while waiting := {
            index: asked
            for index, match in enumerate(self._matches)
            if (asked := match.questions())
        }:
            answers: dict[int, dict[int, Any]] = {index: {} for index in waiting}
            batches: dict[tuple[int, str], list[Asked]] = defaultdict(list)
            for index, questions in waiting.items():
                for question in questions:
                    agent = self._answerer(index, question)
                    if agent is self._players[question.seat] and hasattr(
                        agent, f"{question.method}_all"
                    ):
                        batches[id(agent), question.method].append((index, question))
                    else:
                        answers[index][question.seat] = self._ask(agent, question)
            for batch in batches.values():
                for (index, question), reply in zip(batch, self._ask_all(batch), strict=True):
                    answers[index][question.seat] = reply
                    self._decisions[index, question.player] += 1
            for index, by_seat in answers.items():
                self._matches[index].answer(by_seat)

    def _load(self, entrant: Entrant, seat: int) -> Any:
        if seat in self._faults and self._faults[seat].call < 0:
            return Failure(self._faults[seat].reason)
        try:
            return entrant.player(seat)
        except (ValueError, TypeError) as error:
            return Failure(str(error))

    def _agent(self, match: Match, seat: int, bot_class: type) -> Any:
        player = self._players[seat]
        if isinstance(player, bot_class):
            return match.seat(player, seat)
        if isinstance(player, Failure) or is_batched(player):
            return player
        return self._guarded(seat, player if isinstance(player, Maker) else Copier(player))

    def _answerer(self, index: int, question: Question) -> Any:
        """The seat's agent, or the bot that decides what it leaves open."""
        match, agent = self._matches[index], self._agents[index][question.seat]
        if isinstance(agent, BatchedPolicy):
            bot = agent._assistant_for(question.method, question.arguments[0])
        else:
            bot = (
                None
                if isinstance(agent, Failure) or hasattr(agent, question.method)
                else match.stand_in(question.method)
            )
        if bot is None:
            return agent
        if (key := (index, question.seat, id(bot))) not in self._bots:
            self._bots[key] = match.seat(bot, question.seat)
        return self._bots[key]

    def _guarded(self, seat: int, function: Callable[[], Any]) -> Any:
        call, fault = self._calls[seat], self._faults.get(seat)
        self._calls[seat] += 1
        if fault and call >= fault.call:
            return Failure(fault.reason)
        try:
            with asking(seat, call):
                return function()
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and not is_worker():
                raise
            return Failure(describe(error))

    def _ask(self, agent: Any, question: Question) -> Any:
        if isinstance(agent, Failure):
            return agent
        return self._guarded(
            question.seat, lambda: getattr(agent, question.method)(*question.arguments)
        )

    def _ask_all(self, batch: list[Asked]) -> list[Any]:
        """When a batch fails, its halves are asked again, so that only the games at fault are lost."""
        first = batch[0][1]
        player = self._players[first.seat]
        columns: list[Any] = [
            list(column)
            for column in zip(*(question.arguments for _, question in batch), strict=True)
        ]
        if (seated := self._policies.get(id(player))) and seated.wants_context:
            columns.append(
                seated.context(*np.array([self._place(*asked) for asked in batch], np.int64).T)
            )
        method = getattr(player, f"{first.method}_all")
        replies = self._guarded(
            first.seat, lambda: [reply for reply, _ in zip(method(*columns), batch, strict=True)]
        )
        if not isinstance(replies, Failure):
            return list(replies)
        half = len(batch) // 2
        return self._ask_all(batch[:half]) + self._ask_all(batch[half:]) if half else [replies]

    def _place(self, index: int, question: Question) -> tuple[int, int, int, int]:
        decisions = self._decisions[index, question.player]
        return (
            index,
            question.player,
            decisions,
            decision_seed(self._matches[index].seed, question.player, decisions),
        )
