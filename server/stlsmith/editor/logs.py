"""Loaded logs, kept until they change on disk or newer ones need the memory."""

from __future__ import annotations

import threading
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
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


_entries: dict[Source, _Entry] = {}  # least recently used first
_lock = threading.Lock()


def source_version(source: Source) -> Hashable:
    """None if a file is gone."""
    try:
        return tuple(map(version_of, source.paths))
    except InputError:
        return None


def runs_of(source: Source, signals: Mapping[str, Signal]) -> list[Trace]:
    """With all their columns, since the next edit may name any of them."""
    from stlsmith.traces.loading import load_runs

    with _lock:
        entry = _entries[source] = _entries.pop(source, _Entry())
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
            _make_room(source)
        if entry.failure:
            raise InputError(entry.failure)
        runs = entry.runs
    return [run.in_units(signals) for run in runs]


def _size(run: Trace) -> int:
    samples = {column.samples for column in run.columns.values() if column.samples}
    return (len(run) + _VALUES_PER_COLUMN) * (len(run.columns) + 1) + sum(len(each.rows) for each in samples)


def _make_room(newest: Source) -> None:
    with _lock:
        excess = sum(entry.size for entry in _entries.values()) - _KEPT_VALUES
        for source in list(_entries):
            if excess <= 0 and len(_entries) <= _MOST_LOGS:
                break
            if source != newest:
                excess -= _entries.pop(source).size
