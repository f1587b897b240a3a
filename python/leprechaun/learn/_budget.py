"""How much of a session's minutes or steps is spent."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from leprechaun.learn._session import Session


class Budget:
    def __init__(self, session: Session) -> None:
        self._most_seconds = 60 * (session.minutes or math.inf)
        self._most_steps = session.steps or math.inf
        self._started = time.monotonic()
        self.steps, self.is_interrupted = 0, False

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def spent(self, more_steps: int = 0) -> float:
        """From 0 at the start to 1 at the end."""
        return max(self.seconds / self._most_seconds, (self.steps + more_steps) / self._most_steps)

    @contextmanager
    def catching_ctrl_c(self) -> Iterator[None]:
        """It only sets `is_interrupted`, so that no update and no file is left half done."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        handler = signal.signal(signal.SIGINT, lambda *_: setattr(self, "is_interrupted", True))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, handler)
