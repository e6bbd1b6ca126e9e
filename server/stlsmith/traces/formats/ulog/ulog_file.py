"""PX4 ULog files. pyulog decodes them, and is handed only the messages that are wanted."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyulog import ULog

from stlsmith.errors import InputError
from stlsmith.jit import kernel
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.recorded import Channel, RecordedLog, Recording
from stlsmith.traces.formats.ulog.timing import landmarks, span, start_up

_HEADER_BYTES, _BLOCK_BYTES = 16, 1 << 22
_USUAL_MESSAGE_BYTES = 40
_DATA, _FORMAT, _SUBSCRIPTION, _FLAGS = b"DFAB"
_FIELDS_START = 5  # after a data message's size, kind and topic
_SYNC = b"\x08\x00S" + ULog.SYNC_BYTES


class _Block(NamedTuple):
    """Whole messages of the file."""

    content: bytes
    starts: NDArray
    ends: NDArray
    kinds: NDArray
    topics: NDArray  # of data messages; -1 for the others

    def picked(self, chosen: NDArray) -> bytes:
        bounds = zip(self.starts[chosen].tolist(), self.ends[chosen].tolist(), strict=True)
        return b"".join([self.content[start:end] for start, end in bounds])

    def stamps(self, places: NDArray) -> NDArray:
        return np.ndarray(max(len(self.content) - 7, 0), "<i8", self.content, strides=(1,))[places]


class ULogFile(RecordedLog):
    _is_cut_off = False

    def signals(self) -> list[Signal]:
        return [
            Signal(name, "bool" if kind == "bool" else "enum" if kind == "char" else "real")
            for topic in self._topics(self._first_messages)
            for name, (kind, _) in _signals_of(topic).items()
        ]

    def read(self, names: list[str]) -> Recording:
        asked, offsets, is_wanted = set(names), np.full(1 << 16, -1), np.zeros(1 << 16, bool)
        for topic in self._topics(self._first_messages):
            offsets[topic.msg_id] = _FIELDS_START + sum(
                topic.data[field.field_name].itemsize for field in topic.field_data[: topic.timestamp_idx]
            )
            is_wanted[topic.msg_id] = not asked.isdisjoint(_signals_of(topic))
        messages: list[bytes] = []
        stamps, owners = [np.empty(0, np.int64)], [np.empty(0, np.uint16)]
        for block in self._blocks():
            places = block.starts + offsets[block.topics]
            is_stamped = (block.topics >= 0) & (places > block.starts) & (places + 8 <= block.ends)
            own = block.stamps(places[is_stamped])
            kept = landmarks(own) if messages else slice(None)  # the first block shows how the logger started
            stamps.append(own[kept])
            owners.append(block.topics[is_stamped][kept].astype(np.uint16))
            messages.append(block.picked(_is_definition(block) | is_stamped & is_wanted[block.topics]))
        all_stamps, all_owners = np.concatenate(stamps), np.concatenate(owners)
        start, end = span(all_stamps, all_owners, self._head.start_timestamp)
        channels = {}
        for topic in self._topics(messages):
            times = topic.data["timestamp"].astype(np.int64)
            for name, (kind, fields) in _signals_of(topic).items():
                if name in asked:
                    channels[name] = Channel(times, _values(kind, [topic.data[field] for field in fields]))
        return Recording(channels, "us", start, end, self._is_cut_off, start_up=start_up(all_stamps, all_owners, start))

    @cached_property
    def _first_messages(self) -> list[bytes]:
        """The definitions and each topic's first sample, which is enough to list the signals."""
        messages, is_new = [], np.ones(1 << 16, bool)
        for block in self._blocks():
            chosen = _is_definition(block)
            new = np.flatnonzero((block.topics >= 0) & is_new[block.topics])
            chosen[new[np.unique(block.topics[new], return_index=True)[1]]] = True
            is_new[block.topics[new]] = False
            messages.append(block.picked(chosen))
        return messages

    @cached_property
    def _start(self) -> bytes:
        """The file's header, and its flags if it has any."""
        with self.path.open("rb") as file:
            start = file.read(_HEADER_BYTES + 3)
            has_flags = start[_HEADER_BYTES + 2 :] == bytes([_FLAGS])
            return start + file.read(int.from_bytes(start[-3:-1], "little")) if has_flags else start[:_HEADER_BYTES]

    @cached_property
    def _head(self) -> ULog:
        return self._decoded(self._start, parse_header_only=True)

    def _topics(self, messages: list[bytes]) -> list[Any]:
        topics = self._decoded(b"".join([self._start[:_HEADER_BYTES], *messages])).data_list
        return [topic for topic in topics if topic.timestamp_idx >= 0 and topic.data["timestamp"].itemsize == 8]

    def _decoded(self, content: bytes, **options: bool) -> ULog:
        try:
            with redirect_stdout(io.StringIO()):  # it prints its warnings, which would spoil JSON output
                log = ULog(io.BytesIO(content), **options)
        except Exception as failure:  # pyulog raises several kinds, by version
            raise InputError(f"{self.name} cannot be read as a PX4 ULog file: {failure}.") from None
        self._is_cut_off |= log.file_corruption
        return log

    def _blocks(self) -> Iterator[_Block]:
        size = self.path.stat().st_size
        if self._head.has_data_appended:  # a crash report, after the last sample
            size = min(struct.unpack_from("<Q", self._start, _HEADER_BYTES + 19)[0] or size, size)
            self._is_cut_off = True
        with self.path.open("rb") as file:
            position = _HEADER_BYTES
            while position < size:
                file.seek(position)
                content = file.read(min(_BLOCK_BYTES, size - position))
                bounds = np.zeros(len(content) // _USUAL_MESSAGE_BYTES + 3, np.int64)
                count = _find_messages(bounds, content)
                # A message counts once another is seen to follow it, since damage may begin inside it.
                next_kind = content[bounds[count] + 2 : bounds[count] + 3]
                if count and position + bounds[count] < size and not next_kind.isupper() and (next_kind or count > 1):
                    count -= 1
                if count:
                    yield _block(content, bounds[: count + 1])
                    position += int(bounds[count])
                else:  # damage, which lasts until the next synchronisation message
                    self._is_cut_off, found = True, content.find(_SYNC, 1)
                    position += found if found > 0 else max(len(content) - len(_SYNC), len(_SYNC))


@kernel
def _find_messages(bounds: NDArray, content: bytes) -> int:
    """Fills in where each whole message ends, until one is damaged or cut, and returns how many there are."""
    position = 0
    for count in range(len(bounds) - 1):
        if position + 3 > len(content) or not 65 <= content[position + 2] <= 90:  # its kind is a capital letter
            return count
        size = content[position] + 256 * content[position + 1]
        position += 3 + size
        if size < 2 or position > len(content):
            return count
        bounds[count + 1] = position
    return len(bounds) - 1


def _block(content: bytes, bounds: NDArray) -> _Block:
    data, starts = np.frombuffer(content, np.uint8), bounds[:-1]
    kinds, topics = data[starts + 2], data[starts + 3] + 256 * data[starts + 4].astype(np.int64)
    return _Block(content, starts, bounds[1:], kinds, np.where(kinds == _DATA, topics, -1))


def _is_definition(block: _Block) -> NDArray:
    return (block.kinds == _FORMAT) | (block.kinds == _SUBSCRIPTION)


def _signals_of(topic: Any) -> dict[str, tuple[str, list[str]]]:
    """Each signal's ULog type and fields. The letters of a text are one signal."""
    prefix = f"{topic.name}_{topic.multi_id}" if topic.multi_id else topic.name
    signals: dict[str, tuple[str, list[str]]] = {}
    for field in topic.field_data:
        name = field.field_name.rsplit("[", 1)[0] if field.type_str == "char" else field.field_name
        if name != "timestamp" and "_padding" not in name:
            signals.setdefault(f"{prefix}.{name}", (field.type_str, []))[1].append(field.field_name)
    return signals


def _values(kind: str, fields: list[NDArray]) -> NDArray:
    if kind == "char":
        return np.array([bytes(letters).partition(b"\0")[0] for letters in np.stack(fields, axis=1)])
    return fields[0] != 0 if kind == "bool" else fields[0]
