"""Players that run in processes of their own: one for each seat that they have at the moment."""

import contextlib
import functools
import math
import os
import pickle
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Self

from leprechaun._documents import Fields
from leprechaun._games import game_of
from leprechaun._players.agents import Question
from leprechaun._players.ensembles import each_choice, each_member
from leprechaun._players.host import Host, Outline
from leprechaun._players.members import Member, Report, Seat, Traits
from leprechaun._players.processes import Lost, Worker, packed

SECONDS_TO_IMPORT = 30
"""Beyond the time for a move: an agent's libraries may take long to load."""
MOST_SPARE = 8

_spare: list[tuple[str, Worker]] = []
"""Processes that have played a file and are no longer needed. Starting another takes far longer."""


class Program:
    """A player's code, and the pool of processes that run it. `load` makes the player in each of them."""

    def __init__(
        self, load: Callable[[], object], seconds: float | None, is_quiet: bool, file: str = ""
    ) -> None:
        self.__setstate__((packed(load), seconds or math.inf, is_quiet, file))

    def __getstate__(self) -> tuple[bytes, float, bool, str]:
        return self._load, self.seconds, self._is_quiet, self._file

    def __setstate__(self, state: tuple[bytes, float, bool, str]) -> None:
        self._load, self.seconds, self._is_quiet, self._file = state
        self.idle, self.stop = list[Worker](), threading.Event()
        self.interleaves = True
        """It is true until the player has crashed, or has shown a memory outside its objects."""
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

        def remote(member: object) -> object:
            return Remote(self, *member) if isinstance(member, Outline) else member

        outline = worker.receive(stop=self.stop.is_set)
        return each_choice(outline, lambda player: each_member(player, remote))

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
        return Worker(Host, threads if self._is_quiet else {}, self._is_quiet)

    def close(self) -> None:
        _retire(self.idle, "")


def _key(file: str) -> str:
    """Says which spare processes fit a file. A process keeps the environment and the search path that it
    started with."""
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
        """For each game's slot, the deal whose board the process has been sent."""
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
        try:
            return worker.receive(self.program.seconds, self.program.stop.is_set)
        except Lost:
            self.program.interleaves = False
            raise

    def __reduce__(self) -> tuple[object, ...]:
        saved = self.call("save") if self._held else self._saved
        return Lease, (self.program, self._games, saved)


def _give_back(held: list[Worker], idle: list[Worker]) -> None:
    while held:
        idle.append(held.pop())


class Remote(Member):
    def __init__(self, program: Program, index: int, traits: Traits, mirrored: Fields) -> None:
        self.program, self.index, self.mirrored = program, index, mirrored
        self.traits = traits._replace(is_batched=traits.interleaves, needs_main_thread=False)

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
        self._index, self._lease = member.index, lease
        self._is_lifted = member.mirrored.get("is_batched") is False
        self.traits = member.traits
        if not lease.program.interleaves:
            self.traits = member.traits._replace(interleaves=False)
        vars(self).update(member.mirrored, **{"is_batched": True} if self._is_lifted else {})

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
            arrays = [each.tolist() for each in rest] if rest else ()
            sent.append((place, deal, board, method, view._state(), arrays))
        return lease.call("ask", self._index, sent)

    def check(self) -> None:
        if self._is_lifted and len(self._lease.boards) > 1 and self._lease.call("remembers"):
            self._lease.program.interleaves = False
            raise Lost("its games cannot go side by side")

    def report(self) -> Report:
        return Report(*self._lease.call("report", self._index)) if self.traits.counted else Report()

    def close(self) -> None:
        self._lease.close()
