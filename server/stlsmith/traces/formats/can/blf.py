"""Vector's binary logs. The layouts are those that python-can reads, here unpacked a block at a time."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from can.io import blf
from numpy.typing import NDArray

from stlsmith.errors import InputError
from stlsmith.jit import kernel
from stlsmith.traces.formats.can.frames import EXTENDED, Frames, Payloads, addresses_of, payloads_at
from stlsmith.traces.formats.can.traffic import CanLog

_BLOCK_BYTES, _MOST_CONTAINER_BYTES = 1 << 22, 1 << 26
_SMALLEST_OBJECT = 32
_FRAME_KINDS = (blf.CAN_MESSAGE, blf.CAN_MESSAGE2, blf.CAN_FD_MESSAGE, blf.CAN_FD_MESSAGE_64)
_FD_64_REMOTE = 0x10
_UNWRITTEN = bytes(256)  # more than any frame ends in
_LAST_TIME = 1 << 62


class Blf(CanLog):
    def frames(self) -> Iterator[Frames]:
        with self.path.open("rb") as file:
            try:
                head = blf.BLFReader(file)
            except (struct.error, ValueError, blf.BLFParseError):
                raise InputError(f"{self.name} is not a BLF file, or was cut off before its first frame.") from None
            # A logger fills in the size as it closes the file.
            size = self.path.stat().st_size
            self.noticed.is_cut_off |= size < head.file_size or size > head.file_size and not head.object_count
            start, rest = min(round(head.start_timestamp * 1000) * 10**6, _LAST_TIME), b""
            for block in self._unpacked(file):
                content = rest + block
                starts = np.zeros(len(content) // _SMALLEST_OBJECT + 1, np.int64)
                count, end, is_damaged = _find_objects(starts, content)
                yield _frames(content, starts[:count], start)
                rest = content[end:]
                if is_damaged:
                    break
            self.noticed.is_cut_off |= len(rest) > 3

    def _unpacked(self, file: BinaryIO) -> Iterator[bytes]:
        """The stream of objects, which runs on from one compressed container to the next."""
        block, base = bytearray(), blf.OBJ_HEADER_BASE_STRUCT
        while header := file.read(base.size):
            signature, _, _, size, kind = base.unpack(header.ljust(base.size, b"\0"))
            if signature != b"LOBJ" or not _SMALLEST_OBJECT <= size <= _MOST_CONTAINER_BYTES:
                self.noticed.is_cut_off = True
                break
            body = file.read(size - base.size)
            file.read(size % 4)
            self.noticed.is_cut_off |= len(body) < size - base.size
            self.noticed.is_cut_off |= body.endswith(_UNWRITTEN)
            packed = body[blf.LOG_CONTAINER_STRUCT.size :]
            try:
                if kind != blf.LOG_CONTAINER:
                    block += header + body
                elif body[:1] == bytes([blf.NO_COMPRESSION]):
                    block += packed.rstrip(b"\0") if packed.endswith(_UNWRITTEN) else packed
                else:  # zeros that a power loss left would unpack to frames; a whole container ends in a checksum
                    block += zlib.decompressobj().decompress(packed.rstrip(b"\0"), _MOST_CONTAINER_BYTES)
            except zlib.error:
                self.noticed.is_cut_off = True
                break
            if len(block) >= _BLOCK_BYTES:
                yield bytes(block)
                block.clear()
        yield bytes(block)


@kernel
def _find_objects(starts: NDArray, content: bytes) -> tuple[int, int, bool]:
    """Fills in where each whole object starts. Returns their count and end, and whether damage follows."""
    count = end = at = 0
    while at + 16 <= len(content):
        if content[at] != 76 or content[at + 1] != 79 or content[at + 2] != 66 or content[at + 3] != 74:  # LOBJ
            at += 1  # padding
            if at - end > 4:
                return count, end, True
            continue
        size = content[at + 8] + 256 * (content[at + 9] + 256 * (content[at + 10] + 256 * content[at + 11]))
        if size < 16 or at + size > len(content):
            return count, end, size < 16
        if size >= _SMALLEST_OBJECT:
            starts[count] = at
            count += 1
        end = at = at + size
    return count, end, False


def _frames(content: bytes, starts: NDArray, start_time: int) -> Frames:
    content += bytes(128)  # every field is read for every kind of frame, also where it lies past the last one

    def field(kind: str, places: NDArray) -> NDArray:
        return np.ndarray(len(content) - 7, kind, content, strides=(1,)).take(places, mode="clip").astype(np.int64)

    starts = starts[np.isin(field("<u4", starts + 12), _FRAME_KINDS)]
    bodies, kinds = starts + field("<u2", starts + 4), field("<u4", starts + 12)
    is_fd_64 = kinds == blf.CAN_FD_MESSAGE_64
    is_remote = np.where(is_fd_64, field("u1", bodies + 12) & _FD_64_REMOTE, field("u1", bodies + 2) & blf.REMOTE_FLAG)
    starts, bodies, kinds, is_fd_64 = (each[is_remote == 0] for each in (starts, bodies, kinds, is_fd_64))
    ticks, ids = field("<i8", starts + 24), field("<u4", bodies + 4)
    times = start_time + np.where(field("<u4", starts + 16) == blf.TIME_TEN_MICS, ticks * 10_000, ticks)

    def payloads(rows: NDArray, width: int) -> Payloads:
        body, kind, start = bodies[rows], kinds[rows], starts[rows]
        cases = [kind == blf.CAN_FD_MESSAGE_64, kind == blf.CAN_FD_MESSAGE]
        first = body + np.select(cases, [40, 20], 8)
        lengths = np.select(cases, [field("u1", body + 2), field("u1", body + 14)], field("u1", body + 3).clip(0, 8))
        extension = np.where(cases[0], field("u1", body + 35), 0)
        stored = start + np.where(extension, extension, field("<u4", start + 8)) - first
        return payloads_at(np.frombuffer(content, np.uint8), first, np.minimum(lengths, stored), width)

    return Frames(times, addresses_of(field("u1", bodies), ids, ids & EXTENDED), payloads)
