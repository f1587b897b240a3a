"""A worker process for users' agents. If one crashes it or stalls, its owner learns which."""

import contextlib
import itertools
import math
import mmap
import os
import signal
import struct
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from numbers import Real
from typing import Any, NamedTuple, TypeVar, cast

ResultT = TypeVar("ResultT")
NOBODY = -1
IMPORTING = -1
"""In place of the number of a call."""
SECONDS_TO_IMPORT = 30
"""Beyond the time for a move: an agent's libraries may take long to load."""
_CALL = struct.Struct("qqq")  # the seat, its calls so far, and a count of all calls

_marker: mmap.mmap | None = None
_all_calls = itertools.count()
_kept: Any = None


class Fault(NamedTuple):
    """A call that did not return. `seat` is `NOBODY` if no agent was being asked."""

    seat: int
    call: int
    reason: str


class Stopped(Exception):
    pass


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
        self._pool: Any = None

    def run(
        self, task: Callable[..., ResultT], *arguments: Any, stop: Callable[[], bool] = bool
    ) -> ResultT | Fault:
        """`task(kept, *arguments)`, or the `Fault` that cut it short."""
        import loky

        self._pool = self._pool or self._start()
        future, seen, since = self._pool.submit(_run, task, *arguments), None, time.monotonic()
        try:
            while not wait([future], 0.02).done:
                if stop():
                    raise Stopped
                if (current := _CALL.unpack_from(self._marker)) != seen:
                    seen, since = current, time.monotonic()
                elif self._move_seconds and current[0] != NOBODY:
                    limit = self._move_seconds + SECONDS_TO_IMPORT * (current[1] == IMPORTING)
                    if time.monotonic() - since > limit:
                        self.close()
                        return Fault(
                            current[0], current[1], f"it did not answer within {limit:g} seconds"
                        )
        except BaseException:
            self.close()
            raise
        if not isinstance(future.exception(), loky.BrokenProcessPool):
            return cast(ResultT, future.result())
        seat, call, _ = _CALL.unpack_from(self._marker)
        self.close()
        return Fault(seat, call, "it crashed its process")

    def _start(self) -> Any:
        import loky

        handle, self._path = tempfile.mkstemp(prefix="leprechaun-")
        with open(handle, "r+b") as file:
            file.write(_CALL.pack(NOBODY, 0, 0))
            file.flush()
            self._marker = mmap.mmap(file.fileno(), 0)
        start = (self._path, os.getpid(), self._quiet, self._kept)
        # Workers already fill the cores, so an agent's libraries should not start a thread for each.
        threads = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1")} if self._quiet else {}
        return loky.ProcessPoolExecutor(1, initializer=_set_up, initargs=start, env=threads)

    def close(self) -> None:
        if pool := vars(self).get("_pool"):
            self._pool = None
            for process in list(pool._processes.values()):
                with contextlib.suppress(OSError):
                    os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            pool.shutdown()
            self._marker.close()
            os.unlink(self._path)


def _set_up(path: str, owner: int, quiet: bool, kept: Any) -> None:
    global _marker, _kept
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the owner hears it, and ends this process
    with open(path, "r+b") as file:
        _marker, _kept = mmap.mmap(file.fileno(), 0), kept
    if quiet:
        os.dup2(2, 1)
    else:
        with contextlib.suppress(OSError):  # so that an agent can be debugged
            sys.stdin = open(0, closefd=False)  # noqa: SIM115
    threading.Thread(target=_end_with, args=(owner, path), daemon=True).start()


def _end_with(owner: int, path: str) -> None:
    """An owner that is killed cannot end its workers."""
    while os.getppid() == owner:
        time.sleep(0.2)
    with contextlib.suppress(OSError):
        os.unlink(path)
    os._exit(1)


def _run(task: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return task(_kept, *arguments)
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
