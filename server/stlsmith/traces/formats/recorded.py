"""Formats whose signals each have their own times, as recorders of messages and bus frames write them."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stlsmith.errors import InputError
from stlsmith.traces.formats.log import Log, ReadOptions
from stlsmith.traces.log_files import reading
from stlsmith.traces.merging import Part, Stream
from stlsmith.traces.names import needed
from stlsmith.traces.recorder import deferred
from stlsmith.traces.rounding import as_doubles
from stlsmith.traces.time.stamps import Stamps
from stlsmith.traces.trace import Column, Trace


class Channel(NamedTuple):
    """One signal's samples. Those of one message should share the very same `times` array."""

    times: NDArray
    values: NDArray  # numbers (NaN where invalid), truth values or text
    unit: str | None = None
    words: Mapping[float, str] | None = None  # a value table, which makes it a signal of modes
    fault: str | None = None  # why it cannot be used; raised only if a formula tries to


class Recording(NamedTuple):
    """What a reader found. `start` and `end` are those of the whole log, whichever channels were asked for."""

    channels: Mapping[str, Channel]
    time_unit: str  # of all the times, which should be whole numbers where the file has such
    start: float
    end: float
    is_cut_off: bool = False
    counts_from: str | None = None  # `stamps.CALENDAR` for times since 1970
    start_up: float = 0  # how long the recorder took, after `start`, until it recorded without a pause


class RecordedLog(Log):
    is_deferred = True

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        self._recording: Recording | None = None
        self._read: dict[str, tuple[Stamps, Column]] = {}

    @abstractmethod
    def read(self, names: list[str]) -> Recording:
        """These of its `signals`, and no others. One that is left out counts as never recorded."""

    def runs(self, only: Collection[str] | None) -> list[Trace]:
        return [deferred(self.name, [("", self.part)], only or ())]

    def part(self, only: Collection[str] | None) -> Part:
        with reading(self.path):
            names = sorted(self.listed if only is None else needed(only, self.listed))
            if (new := [name for name in names if name not in self._read]) or self._recording is None:
                self._recording = self._load(new)
        recording = self._recording
        ends = _stamps(np.unique([recording.start, recording.start + recording.start_up, recording.end]), recording)
        streams = {id(ends): Stream(ends, {})}
        for name in names:
            stamps, column = self._read[name]
            streams.setdefault(id(stamps), Stream(stamps, {})).columns[name] = column
        cut_off = (self.name,) if recording.is_cut_off else ()
        return Part(list(streams.values()), list(self.listed), cut_off=cut_off, settles=recording.start_up > 0)

    def _load(self, names: list[str]) -> Recording:
        recording = self.read(names)
        if not recording.start <= recording.end:
            raise InputError(f"{self.name} holds no samples{', as it was cut off' * recording.is_cut_off}.")
        placed: dict[int, tuple[Stamps, NDArray | slice] | None] = {}
        at_start = _stamps(np.array([recording.start]), recording)
        for name in names:
            channel = recording.channels.get(name)
            if channel is None or channel.fault or not len(channel.times):
                fault = channel and channel.fault or "it was never recorded."
            else:
                if id(channel.times) not in placed:
                    placed[id(channel.times)] = _within_run(channel.times, recording)
                if found := placed[id(channel.times)]:
                    self._read[name] = found[0], _column(channel._replace(values=channel.values[found[1]]), name)
                    continue
                fault = "none of its timestamps lies within the recording."
            self._read[name] = at_start, Column.unusable(1, f"{self.name}, signal '{name}': {fault}")
        return recording._replace(channels={})


def _stamps(times: NDArray, recording: Recording) -> Stamps:
    kind = np.float64 if times.dtype.kind == "f" else np.int64
    return Stamps(np.ascontiguousarray(times, kind), recording.time_unit, recording.counts_from)


def _within_run(times: NDArray, recording: Recording) -> tuple[Stamps, NDArray | slice] | None:
    """The times in order, and that order. A sample with a stray stamp is kept, at the time of the one before it."""
    start = recording.start + recording.start_up
    if start <= times[0] and times[-1] <= recording.end and np.all(times[1:] >= times[:-1]):
        return _stamps(times, recording), slice(None)
    is_sound = (times >= start) & (times <= recording.end)
    if not is_sound.any() and not (times[-1] < start and (len(times) == 1 or times[-1] >= recording.start)):
        return None
    # What was last published before the recording began is the state at its start.
    first = start if times[0] < start else times[is_sound.argmax()]
    before = np.maximum.accumulate(np.where(is_sound, np.arange(len(times)), -1))
    times = np.where(before < 0, first, times[before])
    order = np.argsort(times, kind="stable")
    return _stamps(times[order], recording), order


def _column(channel: Channel, name: str) -> Column:
    values = channel.values
    if values.dtype.kind == "b":
        return Column.of_truths(values.astype(np.float64))
    if values.dtype.kind in "OSU":
        from stlsmith.traces.formats.tabular.columns import text_column

        return text_column(values, name, channel.unit)
    return Column(as_doubles(values), unit=channel.unit, words=channel.words)
