"""A run whose signals keep their own times, and are read and put on one clock only when a formula names them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import TypeAlias

from stlsmith.traces.merging import Part, merge
from stlsmith.traces.trace import Trace

Reader: TypeAlias = Callable[[Collection[str]], Part]  # gives those of the named signals that its log has

_KEPT_VALUES = 20_000_000


def deferred(name: str, logs: Sequence[tuple[str, Reader]], expected: Collection[str]) -> Trace:
    """The run with no signal in it yet. The `expected` ones are read now, in one pass."""
    recorder = _Recorder(name, logs)
    recorder.preload(expected)
    return replace(recorder.run(()), recorder=recorder)


class _Recorder:
    def __init__(self, name: str, logs: Sequence[tuple[str, Reader]]) -> None:
        self._name, self._logs = name, logs
        self._runs: dict[frozenset[str], Trace] = {}  # oldest first
        self._lock = threading.Lock()
        self._lengths: dict[tuple[str, str], int] = {}  # of the signals that its logs have read
        self.size = 0

    def preload(self, names: Collection[str]) -> None:
        with self._lock:
            self._parts(names)

    def run(self, names: Collection[str]) -> Trace:
        with self._lock:
            if (key := frozenset(names)) not in self._runs:
                while self._merged_size() > _KEPT_VALUES:
                    del self._runs[next(iter(self._runs))]
                self._runs[key] = merge(self._name, self._parts(names))
                self.size += _size(self._runs[key])
            return self._runs[key]

    def _parts(self, names: Collection[str]) -> list[tuple[str, Part]]:
        parts = [(stem, read(without_stem(names, stem))) for stem, read in self._logs]
        streams = ((stem, stream) for stem, part in parts for stream in part.streams)
        self._lengths |= {(stem, name): len(stamps.values) for stem, (stamps, own) in streams for name in own}
        self.size = 2 * sum(self._lengths.values()) + self._merged_size()
        return parts

    def _merged_size(self) -> int:
        return sum(map(_size, self._runs.values()))


def _size(run: Trace) -> int:
    return len(run) * (len(run.columns) + 2)


def without_stem(names: Collection[str], stem: str) -> set[str]:
    """A name that several merged logs share is asked for as `stem.name`."""
    return {*names, *(name.removeprefix(f"{stem}.") for name in names if stem)}
