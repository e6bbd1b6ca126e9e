"""A bag as a log: a signal for each field of each topic, at the times when its messages were received."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from operator import attrgetter
from typing import Any

import numpy as np

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.recorded import Channel, RecordedLog, Recording
from stlsmith.traces.formats.ros.messages import decoder, fields_of, value_at
from stlsmith.traces.formats.ros.storage import Storage, open_storages
from stlsmith.traces.time.stamps import CALENDAR


class Bag(RecordedLog):
    def signals(self) -> list[Signal]:
        """From each topic's first message, since only a message shows how long its arrays are."""
        signals: dict[str, Signal] = {}
        with self._opened(None) as storages:
            for storage in storages:
                for connection in storage.reader.connections:
                    topic = _dotted(connection.topic)
                    for _, _, content in storage.first_message(connection):
                        try:
                            fields = fields_of(decoder(connection, storage.is_ros1)(content))
                        except InputError:
                            signals[topic] = Signal(topic)  # so that asking for it says what is wrong
                        else:
                            signals |= {f"{topic}.{path}": Signal(f"{topic}.{path}", kind) for path, kind in fields}
        return list(signals.values())

    def read(self, names: list[str]) -> Recording:
        def paths_in(topic: str) -> list[str]:
            prefix = f"{_dotted(topic)}."
            return [name[len(prefix) :] for name in names if f"{name}.".startswith(prefix)]

        topics: dict[str, _Topic] = {}
        with self._opened(lambda topic: bool(paths_in(topic))) as storages:
            for storage in storages:
                wanted = {}
                for connection in storage.reader.connections:
                    if paths := paths_in(connection.topic):
                        topic = topics.setdefault(_dotted(connection.topic), _Topic(paths))
                        wanted[connection.id] = connection, topic, decoder(connection, storage.is_ros1)
                for connection, time, content in storage.messages([each[0] for each in wanted.values()]):
                    _, topic, decode = wanted[connection.id]
                    topic.add(time, content, decode)
            start, end = min(each.span[0] for each in storages), max(each.span[1] for each in storages)
            is_cut_off = any(each.is_cut_off for each in storages)
        channels: dict[str, Channel] = {}
        for prefix, topic in topics.items():
            for path, channel in topic.channels():
                name = f"{prefix}.{path}".rstrip(".")
                is_twice = name in channels and not channel.fault
                channels[name] = channel._replace(fault="two topics give this name.") if is_twice else channel
        return Recording(channels, "ns", start, end, is_cut_off, CALENDAR)

    @contextmanager
    def _opened(self, is_wanted: Callable[[str], bool] | None) -> Iterator[list[Storage]]:
        try:
            with ExitStack() as stack:
                yield open_storages(self.path, is_wanted, stack)
        except (InputError, OSError, MemoryError):
            raise
        except Exception as failure:  # on a damaged file, rosbags and its decompressors raise many kinds
            raise InputError(f"{self.name} cannot be read as a ROS bag: {str(failure).rstrip('.')}.") from None


class _Topic:
    """Collects some fields of a topic's messages."""

    def __init__(self, paths: list[str]) -> None:
        self._times: list[int] = []
        self._columns: dict[str, list[Any]] = {path: [] for path in paths}
        self._getters = [(value_at(p) if "[" in p else attrgetter(p), self._columns[p].append) for p in paths]
        self._fault: str | None = None

    def add(self, time: int, content: bytes, decode: Callable[[bytes], Any]) -> None:
        try:
            message = decode(content)
        except InputError as failure:
            self._fault = str(failure)
            return
        self._times.append(time)
        for get, append in self._getters:
            try:
                append(get(message))
            except (AttributeError, IndexError):  # a shorter array, or a name from a topic below this one
                append(None)

    def channels(self) -> Iterator[tuple[str, Channel]]:
        times = np.array(self._times, np.int64)
        for path, values in self._columns.items():
            if self._fault:
                yield path, Channel(times, times, fault=self._fault)
            elif isinstance(first := next((each for each in values if each is not None), None), str):
                yield path, Channel(times, np.array(["NaN" if each is None else each for each in values], object))
            elif first is not None and not hasattr(first, "__msgtype__"):
                yield path, Channel(times, _numbers(values))


def _numbers(values: list[Any]) -> np.ndarray:
    """rosbags widens a single-precision field, which must be narrow again for 0.1 to equal 0.1."""
    numbers = np.array(values)
    if numbers.dtype.kind not in "fO":
        return numbers
    numbers = np.array(values, np.float64)
    with np.errstate(over="ignore"):
        single = numbers.astype(np.float32)
    return single if np.array_equal(single, numbers, equal_nan=True) else numbers


def _dotted(topic: str) -> str:
    return topic.strip("/").replace("/", ".")
