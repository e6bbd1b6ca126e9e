"""Puts the editor's messages before slow work. Threads share one interpreter, and would multiply a typist's wait."""

import io
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

LONGEST_PAUSE = 0.1
_GRACE = 0.004  # long enough for a message to reach its handler, or an answer to reach the pipe


class Priority:
    def __init__(self) -> None:
        self._urgent = 0
        self._calm = threading.Event()
        self._calm.set()
        self._grace_ends = 0.0

    def give_way(self) -> None:
        """Slow work calls this often, from its thread."""
        deadline = time.monotonic() + LONGEST_PAUSE
        while (now := time.monotonic()) < deadline and (self._urgent or now < self._grace_ends):
            if self._urgent:
                self._calm.wait(deadline - now)
            else:
                time.sleep(max(self._grace_ends - now, 0))

    def begin_grace(self) -> None:
        self._grace_ends = time.monotonic() + _GRACE

    @contextmanager
    def urgently(self) -> Iterator[None]:
        self._urgent += 1
        self._calm.clear()
        try:
            yield
        finally:
            self.begin_grace()
            self._urgent -= 1
            if not self._urgent:
                self._calm.set()


class PriorityInput(io.BufferedReader):
    """Pauses slow work from a message's first line on, since it changes threads several times on its way in."""

    def __init__(self, descriptor: int, priority: Priority) -> None:
        super().__init__(io.FileIO(descriptor, closefd=False))
        self._priority = priority

    def readline(self, *size: Any) -> bytes:
        line = super().readline(*size)
        self._priority.begin_grace()
        return line
