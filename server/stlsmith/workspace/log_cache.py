"""Loaded logs, kept until they change on disk or newer ones need the memory."""

from __future__ import annotations

import threading
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from stlsmith.errors import InputError
from stlsmith.traces.log_files import version_of
from stlsmith.traces.sources import Source

if TYPE_CHECKING:
    from stlsmith.traces.trace import Trace

_KEPT_VALUES = 150_000_000  # 1.2 GB
_MOST_LOGS = 10_000
_VALUES_PER_COLUMN = 100  # what a column's objects weigh, so that tiny logs are limited too


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    version: Hashable = None
    runs: list[Trace] = field(default_factory=list)
    size: int = 0
    failure: str = ""  # kept, so that a long broken log is not read again at every keystroke

    @property
    def weight(self) -> int:
        """A log whose signals keep their own times grows as formulas name them."""
        recorder = self.runs[0].recorder if self.runs else None
        return self.size + (recorder.size if recorder else 0)


class LogCache:
    def __init__(self) -> None:
        self.entries: dict[Source, _Entry] = {}  # least recently used first
        self.on_show: tuple[object, Any] = None, None  # what the latest plot is of, and what zooming it needs
        self._lock = threading.Lock()

    def runs(self, source: Source) -> list[Trace]:
        """With all their columns, since the next edit may name any of them."""
        from stlsmith.traces.loading import load_runs

        with self._lock:
            entry = self.entries[source] = self.entries.pop(source, _Entry())
        with entry.lock:
            # The version is taken first, so a log that changes while it is read is read again next time.
            version = source_version(source)
            if version is None or version != entry.version:
                entry.version, entry.runs, entry.size, entry.failure = None, [], 0, ""
                try:
                    entry.runs = load_runs(source)
                except InputError as failure:
                    entry.failure = str(failure)
                    version = None if isinstance(failure.__context__, OSError) else version
                entry.version = version
                entry.size = sum(map(_size, entry.runs))
                self._make_room(source)
            if entry.failure:
                raise InputError(entry.failure)
            return entry.runs

    def _make_room(self, newest: Source) -> None:
        with self._lock:
            excess = sum(entry.weight for entry in self.entries.values()) - _KEPT_VALUES
            for source in list(self.entries):
                if excess <= 0 and len(self.entries) <= _MOST_LOGS:
                    break
                if source != newest:
                    excess -= self.entries.pop(source).weight


def source_version(source: Source) -> Hashable:
    """Changes whenever one of its files does. None if one is gone."""
    try:
        return tuple(map(version_of, (*source.paths, *source.databases)))
    except InputError:
        return None


def _size(run: Trace) -> int:
    samples = {column.samples for column in run.columns.values() if column.samples}
    return (len(run) + _VALUES_PER_COLUMN) * (len(run.columns) + 1) + sum(len(each.rows) for each in samples)
