"""How slow work reports its progress and learns that it should stop."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field


class Cancelled(Exception):
    """Unwinds work whose result nobody wants any more."""


@dataclass
class Job:
    stop: threading.Event = field(default_factory=threading.Event)
    listener: Callable[[str, float | None], None] | None = None

    def check(self) -> None:
        if self.stop.is_set():
            raise Cancelled

    def report(self, message: str, fraction: float | None = None) -> None:
        if self.listener:
            self.listener(message, fraction)
