"""How slow work reports its progress and learns that it should stop."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

LONGEST_PAUSE = 0.1


class Cancelled(Exception):
    """Unwinds work whose result nobody wants any more."""


@dataclass
class Job:
    stop: threading.Event = field(default_factory=threading.Event)
    listener: Callable[[str, float | None], None] | None = None
    turn: threading.Event | None = None  # cleared while something more urgent needs the interpreter

    def check(self) -> None:
        if self.turn and not self.turn.is_set():
            self.turn.wait(LONGEST_PAUSE)
        if self.stop.is_set():
            raise Cancelled

    def report(self, message: str, fraction: float | None = None) -> None:
        if self.listener:
            self.listener(message, fraction)
