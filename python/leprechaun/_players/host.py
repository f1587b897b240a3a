"""The side of a `Program` that runs in the player's own process."""

import functools
import operator
import os
import pickle
import random
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from leprechaun._documents import Fields
from leprechaun._players.ensembles import each_choice, each_member
from leprechaun._players.members import Member, Traits, in_python
from leprechaun._players.processes import TICK, Stopped, packed, portable
from leprechaun._players.sources import memory_of_modules

# What the native code reads of a seat.
MIRRORED = ("is_batched", "modes", "extent", "name", "wants_context")


class Outline(NamedTuple):
    """What the owner is told of a member."""

    number: int
    traits: Traits
    mirrored: Fields


class Host:
    tick: Callable[[], None]

    def load(self, load: bytes, folder: str) -> None:
        os.chdir(folder)
        sys.dont_write_bytecode = True  # a cache would miss an edit within the same second
        self._player, self._board = pickle.loads(load)(), functools.lru_cache(16)(pickle.loads)
        self._members = [member.afresh() for member in in_python(self._player)]

    def outline(self) -> object:
        def outlined(given: object) -> object:
            if not isinstance(given, Member):
                return given
            member = self._members[number := in_python(self._player).index(given)]
            seat = vars(member.seat(1, {}))
            return Outline(
                number, member.traits, {key: seat[key] for key in seat.keys() & MIRRORED}
            )

        return each_choice(self._player, lambda player: each_member(player, outlined))

    def begin(self, games: int, saved: bytes) -> None:
        self._restorers: dict[int, Callable[[bytes], object]] = {}
        self._memory, self._has_seeded = memory_of_modules() if games > 1 else None, False
        self._seats: list[Any] = (
            pickle.loads(saved) if saved else [each.seat(games, {}) for each in self._members]
        )

    def save(self) -> bytes:
        return packed(self._seats)

    def ask(self, member: int, sent: list[Any]) -> list[object]:
        seat, answers, questions, ticked = self._seats[member], list[object](), [], time.monotonic()
        for place, deal, board, method, state, arrays in sent:
            if board:
                self._restorers[place] = functools.partial(board[0], self._board(board[1]))
            view = self._restorers[place](state)
            questions.append((place, deal, (method, view, *map(np.array, arrays))))
        if seat.is_batched:
            return list(map(plain, seat(questions)))
        for question, (place, deal, board, *_) in zip(questions, sent, strict=True):
            try:
                if board:  # making the agent has a time limit of its own
                    luck = _global_rng_state()
                    seat.agent(place, deal)
                    self._has_seeded |= luck != _global_rng_state()
                    self.tick()
                answers.append(plain(seat([question])[0]))
            except Stopped:
                raise
            except BaseException as error:
                answers.append(portable(error))
            if (now := time.monotonic()) > ticked + TICK:
                ticked = now
                self.tick()
        return answers

    def remembers(self) -> bool:
        """Whether these games have shared a memory outside their own objects."""
        return self._has_seeded or self._memory != memory_of_modules()

    def act(self, member: int, *arguments: object) -> object:
        return self._seats[member](*arguments)

    def report(self, member: int) -> object:
        return self._seats[member].report()

    def vouch(self, member: int, stored: Sequence[Fields]) -> bool | None:
        return self._members[member].vouch(stored)


def _global_rng_state() -> object:
    """The state of the generators that all objects of a process share."""
    state: Any = np.random.get_state()
    return random.getstate(), state[1].tobytes(), state[2:]


def plain(answer: Any) -> object:
    """The answer in built-in types, without any class that another process would have to import."""
    if answer is None or answer is NotImplemented or type(answer) in (int, bool, float, str):
        return answer
    if isinstance(answer, np.integer):
        return int(answer)
    if hasattr(answer, "tolist"):
        return plain(answer.tolist())
    if isinstance(answer, tuple | list):
        return (tuple if isinstance(answer, tuple) else list)(map(plain, answer))
    return "".join(answer) if isinstance(answer, str) else operator.index(answer)
