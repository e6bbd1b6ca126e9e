"""How slow work reports its progress and learns that it should stop."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Listener: TypeAlias = Callable[[str, float | None], None]  # hears a message, and the share that is done


class Cancelled(Exception):
    """Unwinds work whose result nobody wants any more."""


@dataclass
class Job:
    report: Listener = lambda message, fraction: None
    stop: threading.Event = field(default_factory=threading.Event)

    def check(self) -> None:
        if self.stop.is_set():
            raise Cancelled

    def each(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.check()
            yield item
