"""Players that run in processes of their own: one for each seat that they have at the moment."""

import contextlib
import functools
import math
import operator
import os
import pickle
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from leprechaun._documents import Fields
from leprechaun._games import game_of
from leprechaun._players.agents import AgentSeat, Question
from leprechaun._players.ensembles import each_choice, each_member
from leprechaun._players.members import Member, Report, Seat, Traits, in_python
from leprechaun._players.processes import Worker, packed

SECONDS_TO_IMPORT = 30
"""Beyond the time for a move: an agent's libraries may take long to load."""
MOST_SPARE = 8
# What the native code reads of a seat.
MIRRORED = ("is_batched", "modes", "extent", "name", "wants_context")

_spare: list[tuple[str, Worker]] = []
"""Processes that have played a file and are no longer needed. Starting another takes far longer."""


class Program:
    """`load` gives the player, in each of its processes."""

    def __init__(
        self, load: Callable[[], object], seconds: float | None, is_quiet: bool, file: str = ""
    ) -> None:
        self.__setstate__((packed(load), seconds or math.inf, is_quiet, file))

    def __getstate__(self) -> tuple[bytes, float, bool, str]:
        return self._load, self.seconds, self._is_quiet, self._file

    def __setstate__(self, state: tuple[bytes, float, bool, str]) -> None:
        self._load, self.seconds, self._is_quiet, self._file = state
        self.idle, self.stop = list[Worker](), threading.Event()
        weakref.finalize(
            self, _retire, self.idle, "" if self._is_quiet else self._file
        ).atexit = False

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def player(self) -> object:
        """The player, with a `Remote` in place of each member that Python runs."""
        worker = self.borrow()
        self.idle.append(worker)
        worker.send("outline")
        outline = worker.receive(stop=self.stop.is_set)
        for member in in_python(outline):
            vars(member)["program"] = self
        return outline

    def borrow(self) -> Worker:
        with contextlib.suppress(IndexError):
            while True:
                if (worker := self.idle.pop()).is_open:
                    return worker
        worker = self._start()
        worker.send("load", self._load, os.getcwd())
        try:
            worker.receive(self.seconds + SECONDS_TO_IMPORT, self.stop.is_set)
        except BaseException:
            worker.close()
            raise
        return worker

    def _start(self) -> Worker:
        for spare in list(_spare):
            if spare[0] == _key(self._file) and spare[1].is_open and not self._is_quiet:
                with contextlib.suppress(ValueError):  # another thread was quicker
                    _spare.remove(spare)
                    return spare[1]
        # Tournaments fill the cores, so an agent's libraries should not start a thread for each.
        threads = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1")}
        return Worker(_Host, threads if self._is_quiet else {}, self._is_quiet)

    def close(self) -> None:
        _retire(self.idle, "")


def _key(file: str) -> str:
    """A process keeps the environment and the search path that it started with."""
    return repr([file, dict(os.environ), sys.path, sys.argv])


def _retire(idle: list[Worker], file: str) -> None:
    while idle:
        worker = idle.pop()
        _spare.append((_key(file), worker)) if file else worker.close()
    while len(_spare) > MOST_SPARE:
        _spare.pop(0)[1].close()


class Lease:
    """One team's use of one process. After a crash or a pickle, it borrows another."""

    def __init__(self, program: Program, games: int, saved: bytes = b"") -> None:
        self.program, self._games, self._saved = program, games, saved
        self._held: list[Worker] = []
        self.boards: dict[int, int] = {}
        """By place, the deal whose board the process has."""
        self.close = functools.partial(_give_back, self._held, program.idle)
        weakref.finalize(self, self.close).atexit = False

    def open(self) -> Worker:
        if not (self._held and self._held[0].is_open):
            self._held[:], self.boards = [self.program.borrow()], {}
            self.call("begin", self._games, self._saved)
            self._saved = b""
        return self._held[0]

    def call(self, *call: object) -> Any:
        (worker := self.open()).send(*call)
        return worker.receive(self.program.seconds, self.program.stop.is_set)

    def __reduce__(self) -> tuple[object, ...]:
        saved = self.call("save") if self._held else self._saved
        return Lease, (self.program, self._games, saved)


def _give_back(held: list[Worker], idle: list[Worker]) -> None:
    while held:
        idle.append(held.pop())


class Remote(Member):
    program: Program

    def __init__(self, index: int, traits: Traits, mirrored: dict[str, object]) -> None:
        self.index, self.mirrored = index, mirrored
        # Its module may have a memory too, which two games must not share.
        self.traits = traits._replace(interleaves=traits.is_batched, needs_main_thread=False)

    def seat(self, games: int, shared: dict[object, object]) -> "RemoteSeat":
        lease = shared.setdefault(self.program, Lease(self.program, games))
        assert isinstance(lease, Lease)
        return RemoteSeat(self, lease)

    def vouch(self, stored: Sequence[Fields]) -> bool | None:
        with contextlib.closing(Lease(self.program, 1)) as lease:
            verdict: bool | None = lease.call("vouch", self.index, stored)
        return verdict


class RemoteSeat(Seat):
    def __init__(self, member: Remote, lease: Lease) -> None:
        vars(self).update(member.mirrored)
        self.traits, self._index, self._lease = member.traits, member.index, lease

    def __call__(self, questions: Sequence[Question], *more: object) -> object:
        lease, sent = self._lease, []
        if more:  # a policy's observations
            return lease.call("act", self._index, questions, *more)
        lease.open()
        for place, deal, (method, view, *rest) in questions:
            board = None
            if lease.boards.get(place) != deal:
                lease.boards[place], game = deal, game_of(view)
                board = game.View._restore, pickle.dumps(getattr(view, game.board_setting))
            arrays = [each.tolist() for each in rest]
            sent.append((place, deal, board, method, view._state(), arrays))
        if board and not self.traits.is_batched:  # making the agent has a time limit of its own
            lease.call("make", self._index, place, deal)
        return lease.call("ask", self._index, sent)

    def report(self) -> Report:
        return Report(*self._lease.call("report", self._index)) if self.traits.counted else Report()

    def close(self) -> None:
        self._lease.close()


class _Host:
    """The other side, in the player's process."""

    def load(self, load: bytes, folder: str) -> None:
        os.chdir(folder)
        sys.dont_write_bytecode = True  # a cache would miss an edit within the same second
        self._player = each_choice(pickle.loads(load)(), _afresh)
        self._members, self._board = in_python(self._player), functools.lru_cache(16)(pickle.loads)

    def outline(self) -> object:
        def outlined(member: object) -> object:
            if not isinstance(member, Member):
                return member
            seat = vars(member.seat(1, {}))
            mirrored = {name: seat[name] for name in MIRRORED if name in seat}
            return Remote(self._members.index(member), member.traits, mirrored)

        return each_choice(self._player, lambda player: each_member(player, outlined))

    def begin(self, games: int, saved: bytes) -> None:
        self._restorers: dict[int, Callable[[bytes], object]] = {}
        self._seats: list[Any] = (
            pickle.loads(saved) if saved else [member.seat(games, {}) for member in self._members]
        )

    def save(self) -> bytes:
        return packed(self._seats)

    def make(self, member: int, place: int, deal: int) -> None:
        if isinstance(seat := self._seats[member], AgentSeat):
            seat.agent(place, deal)

    def ask(self, member: int, sent: list[Any]) -> object:
        questions = []
        for place, deal, board, method, state, arrays in sent:
            if board:
                self._restorers[place] = functools.partial(board[0], self._board(board[1]))
            view = self._restorers[place](state)
            questions.append((place, deal, (method, view, *map(np.array, arrays))))
        return list(map(_plain, self._seats[member](questions)))

    def act(self, member: int, *arguments: object) -> object:
        return self._seats[member](*arguments)

    def report(self, member: int) -> object:
        return self._seats[member].report()

    def vouch(self, member: int, stored: Sequence[Fields]) -> bool | None:
        return self._members[member].vouch(stored)


def _afresh(player: object) -> object:
    return each_member(player, lambda each: each.afresh() if isinstance(each, Member) else each)


def _plain(answer: Any) -> object:
    """Without any class that the owner would have to import."""
    if answer is None or answer is NotImplemented or type(answer) in (int, bool, float, str):
        return answer
    if hasattr(answer, "tolist"):
        return _plain(answer.tolist())
    if isinstance(answer, tuple | list):
        return (tuple if isinstance(answer, tuple) else list)(map(_plain, answer))
    return "".join(answer) if isinstance(answer, str) else operator.index(answer)
