"""Puts the editor's messages before slow work. Threads share one interpreter, and would multiply a typist's wait."""

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_LONGEST_PAUSE = 0.1
_SLICE = 0.02
_SILENCE = 0.005  # a job that has not been seen for this long is inside a library, and others may go on
_GRACE = 0.004  # long enough for a message to reach its handler, or an answer to reach the pipe


@dataclass
class _Turn:
    job: object
    is_background: bool
    started: float
    last_seen: float

    def holds_up(self, job: object, is_background: bool, now: float) -> bool:
        if job is self.job or now - self.last_seen > _SILENCE:
            return False
        return now - self.started < _SLICE if is_background == self.is_background else is_background


class Priority:
    """Messages go first, then the jobs that the editor waits for, then background work.

    Jobs also take turns: while two of them pass the interpreter to and fro, Python never interrupts either for a third.
    """

    def __init__(self) -> None:
        self._urgent = 0
        self._calm = threading.Event()
        self._calm.set()
        self._grace_ends = 0.0
        self._turn: _Turn | None = None  # without a lock: a race costs only a moment of sharing

    def give_way(self, job: object, is_background: bool) -> None:
        """A job calls this often, from its thread."""
        deadline = time.monotonic() + _LONGEST_PAUSE
        while (now := time.monotonic()) < deadline:
            if self._urgent:
                self._calm.wait(deadline - now)
            elif now < self._grace_ends and is_background:
                time.sleep(max(self._grace_ends - now, 0))
            elif (turn := self._turn) and turn.holds_up(job, is_background, now):
                time.sleep(_SILENCE)
            else:
                break
        if (turn := self._turn) and turn.job is job:
            turn.last_seen = now
        else:
            self._turn = _Turn(job, is_background, now, now)

    def end_turn(self, job: object) -> None:
        if (turn := self._turn) and turn.job is job:
            self._turn = None
            self.begin_grace()

    def begin_grace(self) -> None:
        self._grace_ends = time.monotonic() + _GRACE

    @contextmanager
    def urgently(self) -> Iterator[None]:
        self._urgent += 1
        self._calm.clear()
        gc.disable()  # a collection can wait until the answer has left
        try:
            yield
        finally:
            self.begin_grace()
            self._urgent -= 1
            if not self._urgent:
                gc.enable()
                self._calm.set()
