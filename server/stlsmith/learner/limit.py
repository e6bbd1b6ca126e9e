"""The time limit and the stop request, which every engine polls between short slices of work."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class TimeLimit:
    seconds: float
    stop: threading.Event = field(default_factory=threading.Event)
    now: Callable[[], float] = time.monotonic
    reserve: float = 0.0  # kept back for checking the answers
    cut_short: bool = False

    def __post_init__(self) -> None:
        self._end = self.now() + self.seconds

    def left(self) -> float:
        return self._end - self.now()

    def expired(self) -> bool:
        """Ask only with work still to do: a yes marks the run as cut short."""
        if self.stop.is_set() or self.left() <= self.reserve:
            self.cut_short = True
            return True
        return False
