"""How slow work reports its progress and learns that it should stop."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


class Cancelled(Exception):
    """Unwinds work whose result nobody wants any more."""


@dataclass
class Job:
    stop: threading.Event = field(default_factory=threading.Event)
    listener: Callable[[str, float | None], None] | None = None
    give_way: Callable[[], None] | None = None  # waits while something more urgent needs the interpreter

    def check(self) -> None:
        if self.give_way:
            self.give_way()
        if self.stop.is_set():
            raise Cancelled

    def each(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.check()
            yield item

    def report(self, message: str, fraction: float | None = None) -> None:
        if self.listener:
            self.listener(message, fraction)
