"""The time limit and the stop request, which every engine polls between short slices of work."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass, field


@dataclass
class TimeLimit:
    seconds: float
    stop: threading.Event = field(default_factory=threading.Event)
    started: float = field(default_factory=time.monotonic)
    reserve: float = 0.0  # kept back for checking the answers
    cut_short: bool = False

    def left(self) -> float:
        return self.started + self.seconds - time.monotonic()

    def expired(self) -> bool:
        """Ask only with work still to do: a yes marks the run as cut short."""
        if self.stop.is_set() or self.left() <= self.reserve:
            self.cut_short = True
            return True
        return False
