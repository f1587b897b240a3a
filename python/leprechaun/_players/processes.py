"""A process that takes all that it has started with it when it ends, and never outlives its owner.

On Windows, a job object does that. Elsewhere the process leads a group, and this file runs beside it
as a script, to end the group if the owner is killed. So it imports only the standard library.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

SECONDS_TO_TIDY_UP = 1.0
"""Between being told to end and being killed."""
Handler = Callable[[int, FrameType | None], None]


def _wait(is_done: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not is_done() and time.monotonic() < deadline:
        time.sleep(0.002)


if sys.platform == "win32":
    import ctypes
    import msvcrt
    import threading
    from ctypes.wintypes import HANDLE

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = _kernel.OpenJobObjectW.restype = HANDLE
    _kernel.CreateEventW.restype = HANDLE
    _JOB = "LEPRECHAUN_JOB"
    _EXTENDED_LIMITS, _KILL_ON_CLOSE, _MAY_ASSIGN = 9, 0x2000, 1
    _FOR_EVER = 0xFFFFFFFF

    def _checked(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result

    def handle_of(descriptor: int) -> int:
        return msvcrt.get_osfhandle(descriptor)

    def descriptor_of(handle: int) -> int:
        return msvcrt.open_osfhandle(handle, os.O_RDWR)

    def _stop_event(job: str) -> HANDLE:
        """Windows has no SIGTERM, so the owner sets this event instead."""
        return HANDLE(_checked(_kernel.CreateEventW(None, True, False, f"{job}-stop")))

    def join_group(on_stop: Handler) -> None:
        """The process joins by itself, since a virtual environment starts it through a launcher."""
        name = os.environ.pop(_JOB)
        job = HANDLE(_checked(_kernel.OpenJobObjectW(_MAY_ASSIGN, False, name)))
        _checked(_kernel.AssignProcessToJobObject(job, HANDLE(-1)))
        _kernel.CloseHandle(job)

        def relay(event: HANDLE) -> None:
            _kernel.WaitForSingleObject(event, ctypes.c_uint32(_FOR_EVER))
            signal.raise_signal(signal.SIGINT)  # no other signal ends a `time.sleep`

        signal.signal(signal.SIGINT, on_stop)
        threading.Thread(target=relay, args=[_stop_event(name)], daemon=True).start()

    class ProcessGroup:
        def __init__(
            self, command: Sequence[str], handles: list[int], env: dict[str, str], **streams: Any
        ) -> None:
            name = f"leprechaun-{os.urandom(8).hex()}"
            self._job = HANDLE(_checked(_kernel.CreateJobObjectW(None, name)))
            self._stop = _stop_event(name)
            # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose flags follow two 64-bit numbers.
            limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))(
                0, 0, 0, 0, _KILL_ON_CLOSE
            )
            _checked(
                _kernel.SetInformationJobObject(
                    self._job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits)
                )
            )
            for handle in handles:
                os.set_handle_inheritable(handle, True)
            self.leader = subprocess.Popen(
                command,
                env=env | {_JOB: name},
                startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
                creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,  # which Ctrl-C does not reach
                **streams,
            )

        def end(self, patience: float) -> None:
            """The leader has `patience` seconds to end by itself."""
            try:
                _wait(lambda: self.leader.poll() is not None, patience)
                _kernel.SetEvent(self._stop)
                _wait(lambda: self.leader.poll() is not None, SECONDS_TO_TIDY_UP)
            finally:
                _kernel.CloseHandle(self._job)
                _kernel.CloseHandle(self._stop)
                self.leader.kill()
                self.leader.wait()

else:

    def handle_of(descriptor: int) -> int:
        return descriptor

    descriptor_of = handle_of

    def join_group(on_stop: Handler) -> None:
        """The process has led its group from its start, and only needs the handler."""
        signal.signal(signal.SIGTERM, on_stop)
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))

    class ProcessGroup:
        def __init__(
            self, command: Sequence[str], handles: list[int], env: dict[str, str], **streams: Any
        ) -> None:
            self.leader = subprocess.Popen(
                command, env=env, pass_fds=handles, start_new_session=True, **streams
            )
            self._keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", __file__, str(os.getpid()), str(self.leader.pid)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )

        def end(self, patience: float) -> None:
            """The leader has `patience` seconds to end by itself."""
            leader = self.leader

            def is_gone() -> bool:
                return leader.poll() is not None and not _tell(leader.pid, 0)

            try:
                _wait(lambda: leader.poll() is not None, patience)
                # A helper may still be writing out what it was given.
                _wait(is_gone, min(patience, SECONDS_TO_TIDY_UP))
            finally:
                _end_group(leader.pid, is_gone)
                self._keeper.kill()
                self._keeper.wait()
                leader.wait()

    def _tell(group: int, number: int) -> bool:
        """Whether anyone was there to get the signal."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)
            return True
        return False

    def _end_group(group: int, is_gone: Callable[[], bool]) -> None:
        try:
            _tell(group, signal.SIGTERM)
            _wait(is_gone, SECONDS_TO_TIDY_UP)
        finally:
            _tell(group, signal.SIGKILL)

    if __name__ == "__main__":
        owner, kept = map(int, sys.argv[1:])
        while os.getppid() == owner:
            time.sleep(0.1)
        _end_group(kept, lambda: not _tell(kept, 0))
