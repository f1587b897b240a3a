"""A worker process for users' agents. If one crashes it or stalls, its owner learns which."""

import contextlib
import itertools
import math
import mmap
import os
import pickle
import struct
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple, TypeVar, cast

from leprechaun._players.processes import ProcessGroup, descriptor_of, handle_of, join_group

ResultT = TypeVar("ResultT")
NOBODY = -1
IMPORTING = -1
"""In place of the number of a call."""
SECONDS_TO_IMPORT = 30
"""Beyond the time for a move: an agent's libraries may take long to load."""
SECONDS_TO_EXIT = 10
"""For an agent's threads and exit handlers, once its games are over."""
CRASHED, TOO_SLOW = "it crashed its process", "it did not answer within"
_START = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import _serve; kept = _serve()"
_CALL = struct.Struct("qqq")  # the seat, its calls so far, and a count of all calls

_marker: mmap.mmap | None = None
_all_calls = itertools.count()


class Fault(NamedTuple):
    """A call that did not return. `seat` is `NOBODY` if no agent was being asked."""

    seat: int
    call: int
    reason: str


class Stopped(BaseException):
    """Cuts a task short, in the owner or in the worker. It is no agent's fault."""


def check_move_seconds(seconds: float | None) -> None:
    if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds < math.inf):
        raise ValueError(f"move_seconds must be a number above 0, not {seconds!r}")


class FaultRepeated(Exception):
    """Stands in for a call that did not return when the game was last played."""


class Watch:
    """Goes round each call to the player of one seat, and tells a worker's owner whose code runs.
    The first call is the one that imports it."""

    def __init__(self, seat: int, fault: Fault | None = None) -> None:
        self._seat, self._fault, self._calls = seat, fault, itertools.count(IMPORTING)

    def __enter__(self) -> None:
        call = next(self._calls)
        if self._fault and call >= self._fault.call:
            raise FaultRepeated(self._fault.reason)
        if _marker:
            _CALL.pack_into(_marker, 0, self._seat, call, next(_all_calls))

    def __exit__(self, *_: object) -> None:
        if _marker:
            _CALL.pack_into(_marker, 0, NOBODY, 0, 0)


def is_worker() -> bool:
    return _marker is not None


class Worker:
    """One process, started again after each fault. `kept` is sent to it once, for all its tasks."""

    def __init__(self, kept: Any, move_seconds: float | None, quiet: bool = True) -> None:
        """With `quiet`, what agents print goes to standard error."""
        self._kept, self._move_seconds, self._quiet = kept, move_seconds, quiet
        self._group: ProcessGroup | None = None

    def run(
        self, task: Callable[..., ResultT], *arguments: Any, stop: Callable[[], bool] = bool
    ) -> ResultT | Fault:
        """`task(kept, *arguments)`, or the `Fault` that cut it short."""
        messages = [] if self._group else [packed((_search_path(), sys.argv)), packed(self._kept)]
        messages.append(packed((task, arguments)))
        try:
            reply = self._exchange(self._group or self._start(), messages, stop)
        except BaseException:
            self._end(0)
            raise
        if isinstance(reply, Fault):
            self._end(0)
            return reply
        result, error = pickle.loads(reply)
        if error:
            self.close()
            raise error
        return cast(ResultT, result)

    def close(self) -> None:
        """The process exits as a script does, so that an agent's files are whole."""
        if self._group:
            with contextlib.suppress(OSError):
                self._channel.send_bytes(b"")
            self._end(SECONDS_TO_EXIT)

    def _start(self) -> ProcessGroup:
        from multiprocessing import Pipe

        self._channel, far_end = Pipe()
        # Workers already fill the cores, so an agent's libraries should not start a thread for each.
        env = ({"OMP_NUM_THREADS": "1"} if self._quiet else {}) | dict(os.environ)
        streams = {"stdin": subprocess.DEVNULL, "stdout": 2} if self._quiet else {}
        # Nothing in the current folder may stand in for a library while ours are imported.
        path = sorted(_search_path(), key=lambda entry: os.path.realpath(entry) == os.getcwd())
        with far_end, tempfile.TemporaryFile(buffering=0) as file:
            file.write(_CALL.pack(NOBODY, 0, 0))
            self._marker = mmap.mmap(file.fileno(), 0)
            handles = [far_end.fileno(), handle_of(file.fileno())]
            command = [sys.executable, "-P", "-c", _START, *map(str, handles), *path]
            self._group = ProcessGroup(command, handles, env, **streams)
        return self._group

    def _exchange(
        self, group: ProcessGroup, messages: list[bytes], stop: Callable[[], bool]
    ) -> bytes | Fault:
        seen, since = None, time.monotonic()
        with contextlib.suppress(OSError, EOFError):
            for message in messages:
                self._channel.send_bytes(message)
            # A process that an agent has started may hold the channel open after a crash.
            while group.leader.poll() is None:
                if self._channel.poll(0.02):
                    return self._channel.recv_bytes()
                if stop():
                    raise Stopped
                seat, call, _ = current = _CALL.unpack_from(self._marker)
                if current != seen:
                    seen, since = current, time.monotonic()
                elif self._move_seconds and seat != NOBODY:
                    limit = self._move_seconds + SECONDS_TO_IMPORT * (call == IMPORTING)
                    if time.monotonic() - since > limit:
                        return Fault(seat, call, f"{TOO_SLOW} {limit:g} seconds")
        seat, call, _ = _CALL.unpack_from(self._marker)
        return Fault(seat, call, CRASHED)

    def _end(self, patience: float) -> None:
        if group := self._group:
            self._group = None
            with self._channel, self._marker:
                group.end(patience)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def packed(value: Any) -> bytes:
    """Also holds the classes and functions of a script or a notebook."""
    import cloudpickle

    return bytes(cloudpickle.dumps(value))


def _search_path() -> list[str]:
    """The owner's, with the standard library first: it may have changed folders since its imports."""
    library = sysconfig.get_path("stdlib")
    standard = (library, os.path.join(library, "lib-dynload"))
    return sorted(map(os.fspath, sys.path), key=lambda entry: entry not in standard)


def _stop(*_: object) -> None:
    raise Stopped


def _serve() -> Any:
    """The worker's side. What it has kept goes to `__main__`, to be finalised as a script's globals are."""
    global _marker
    from multiprocessing import connection

    join_group(_stop)
    channel = getattr(connection, "PipeConnection", connection.Connection)(int(sys.argv[1]))
    with open(descriptor_of(int(sys.argv[2])), "r+b") as file:
        _marker = mmap.mmap(file.fileno(), 0)
    if sys.platform != "win32":
        os.set_inheritable(channel.fileno(), False)
    kept = None
    with contextlib.suppress(Stopped, EOFError, ConnectionError):
        sys.path[:], sys.argv[:] = pickle.loads(channel.recv_bytes())
        unopened = channel.recv_bytes()
        while message := channel.recv_bytes():
            try:
                if unopened:
                    kept, unopened = pickle.loads(unopened), b""
                task, arguments = pickle.loads(message)
                reply = packed((task(kept, *arguments), None))
            except Exception as error:
                reply = packed((None, error))
            sys.stdout.flush()
            sys.stderr.flush()
            channel.send_bytes(reply)
    return kept
