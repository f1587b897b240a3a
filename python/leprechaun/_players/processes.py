"""An object that lives in a process of its own. The process takes all that it has started with it when
it ends, and never outlives its owner."""

import atexit
import contextlib
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

SECONDS_TO_EXIT, SECONDS_TO_TIDY_UP = 10, 1
TICK = 0.01
"""A call may send signs of life this often, each of which renews its time limit."""
CRASHED, TOO_SLOW = "it crashed its process", "it did not answer within"
# A busy interpreter could not notice that its owner is gone, so a shell beside it watches the lifeline.
KEEPER = f"trap '' TERM; read _; kill -TERM 0; sleep {SECONDS_TO_TIDY_UP}; kill -KILL 0"

_starting, _workers = threading.Lock(), weakref.WeakSet["Worker"]()


class Failure(RuntimeError):
    """Stands for an exception that cannot leave its process."""


class Lost(Failure):
    """The process has crashed or stalled, or its games cannot go side by side."""


class Stopped(BaseException):
    """Cuts a call short, in the owner or in the worker. It is no agent's fault."""


def is_lost(error: str) -> bool:
    """Whether a result's error says that a process crashed or stalled. Files keep only the text."""
    return error.startswith((CRASHED, TOO_SLOW))


def describe(error: BaseException) -> str:
    """One line, with the place in the user's code where it was raised."""
    if isinstance(error, Failure) or hasattr(error, "_described"):
        return getattr(error, "_described", str(error))
    frames, place = list(traceback.walk_tb(error.__traceback__)), ""
    file = Path(frames[-1][0].f_code.co_filename if frames else __file__)
    if Path(__file__).parents[1] not in file.parents:
        place = f" ({file.name}, line {frames[-1][1]})"
    return f"{type(error).__name__}: {error}{place}"


class Worker:
    def __init__(self, kind: type, env: Mapping[str, str], is_quiet: bool = False) -> None:
        """Starts the process. A quiet one reads nothing, and prints to standard error."""
        import multiprocessing.util  # its exit handler waits for all processes, so ours must run first

        from loky.backend import get_context

        context, own = get_context("loky"), multiprocessing.current_process()
        (self._channel, far), (watched, self._lifeline) = context.Pipe(), context.Pipe(False)
        arguments, env = (kind, far, watched, is_quiet), {**env, "PYTHONSAFEPATH": "1"}
        self._process = context.Process(None, _serve, args=arguments, env=env)
        self._owner = os.getpid()
        with _starting, far, watched:
            # A member of a pool may have no children, lest they be orphaned. These cannot be.
            is_daemon, own.daemon = own.daemon, False
            try:
                self._process.start()
            finally:
                own.daemon = is_daemon
            atexit.unregister(_close_all)
            atexit.register(_close_all)
            _workers.add(self)

    @property
    def is_open(self) -> bool:
        return self._owner == os.getpid() and not self._channel.closed

    def send(self, *call: object) -> None:
        """Sends a call: a method's name, and its arguments."""
        with contextlib.suppress(OSError):  # `receive` will say so
            self._channel.send_bytes(pickle.dumps(call))

    def receive(self, seconds: float = math.inf, stop: Callable[[], bool] = bool) -> Any:
        try:
            result, error = pickle.loads(self._reply(seconds, stop))
        except BaseException:
            self.close(0)
            raise
        if error:
            raise error
        return result

    def _reply(self, seconds: float, stop: Callable[[], bool]) -> bytes:
        heard = time.monotonic()
        with contextlib.suppress(OSError, EOFError):
            # After a crash, its own children may hold the channel open.
            while (has_news := self._channel.poll(TICK)) or self._process.is_alive():
                if has_news and (reply := self._channel.recv_bytes()):
                    return bytes(reply)
                if stop():
                    raise Stopped
                if has_news:
                    heard = time.monotonic()
                elif time.monotonic() > heard + seconds + TICK:
                    raise Lost(f"{TOO_SLOW} {seconds:g} seconds")
        raise Lost(CRASHED)

    def close(self, patience: float = SECONDS_TO_EXIT) -> None:
        """Ends the process. For `patience` seconds it may exit as a script does, so that its files are
        whole."""
        if not self.is_open:
            return
        process = self._process
        self.send()
        self._channel.close()
        try:
            _wait(lambda: not process.is_alive(), patience)
            _wait(lambda: not _signal(process, 0), min(patience, SECONDS_TO_TIDY_UP))
            self._lifeline.close()
            _wait(lambda: not process.is_alive(), SECONDS_TO_TIDY_UP)
        finally:
            _kill(process)


def _wait(is_done: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not is_done() and time.monotonic() < deadline:
        time.sleep(0.002)


def _close_all() -> None:
    for worker in list(_workers):
        worker.close()


def _raise_stopped(*_: object) -> None:
    raise Stopped


if sys.platform == "win32":

    def _signal(process: Any, number: int) -> bool:
        return False

    def _kill(process: Any) -> None:
        from loky.backend.utils import kill_process_tree

        if process.is_alive():
            kill_process_tree(process)
        process.join()

    def _watch(lifeline: "Connection") -> None:
        import ctypes

        def stop() -> None:
            with contextlib.suppress(EOFError, OSError):
                lifeline.recv_bytes()
            signal.raise_signal(signal.SIGINT)  # no other signal ends a `time.sleep`
            time.sleep(SECONDS_TO_TIDY_UP)
            os._exit(1)

        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)  # Ctrl-C is for the owner
        signal.signal(signal.SIGINT, _raise_stopped)
        threading.Thread(target=stop, daemon=True).start()

else:

    def _signal(process: Any, number: int) -> bool:
        """Signals a process's group, and returns whether any member of it was left."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)
            return True
        return False

    def _kill(process: Any) -> None:
        if not _signal(process, signal.SIGKILL) and process.is_alive():
            os.kill(process.pid, signal.SIGKILL)
        process.join()

    def _watch(lifeline: "Connection") -> None:
        os.setsid()
        signal.signal(signal.SIGTERM, _raise_stopped)
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
        keeper = subprocess.Popen(["/bin/sh", "-c", KEEPER], stdin=lifeline.fileno())

        @atexit.register
        def dismiss() -> None:
            if not lifeline.poll():  # or else the keeper has yet to end the rest of the group
                keeper.kill()
                keeper.wait()


def _serve(kind: type, channel: "Connection", lifeline: "Connection", is_quiet: bool) -> None:
    import multiprocessing

    multiprocessing.set_start_method(None, force=True)
    del os.environ["PYTHONSAFEPATH"]
    if is_quiet:
        os.dup2(2, 1)
    else:
        with contextlib.suppress(OSError):
            sys.stdin = open(0, closefd=False)  # noqa: SIM115
    with contextlib.suppress(Stopped, EOFError, ConnectionError):
        _watch(lifeline)
        # There it is finalised as a script's globals are, which flushes the files that it holds.
        served = vars(sys.modules["__main__"])["served"] = kind()
        served.tick = lambda: channel.send_bytes(b"")
        while call := pickle.loads(channel.recv_bytes()):
            try:
                reply = pickle.dumps((getattr(served, call[0])(*call[1:]), None))
            except Stopped:
                raise
            except BaseException as error:
                reply = pickle.dumps((None, portable(error)))
            sys.stdout.flush()
            channel.send_bytes(reply)


def portable(error: BaseException) -> BaseException:
    """Makes an error fit to send. The owner must not have to import a user's class, nor take an agent's
    exit for its own."""
    described, trace = describe(error), "".join(traceback.format_exception(error))
    sent: BaseException = Failure(described)
    package = type(error).__module__.split(".")[0]
    if isinstance(error, Exception) and package in ("builtins", "leprechaun"):
        with contextlib.suppress(Exception):
            if all(type(part) in (str, int, float, bytes) for part in error.args):
                sent = type(error)(*error.args)
    vars(sent).update(_described=described, __notes__=[trace])
    return sent


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def packed(value: object) -> bytes:
    """Pickles a value, with any classes and functions of a script or a notebook."""
    import cloudpickle

    return bytes(cloudpickle.dumps(value))
