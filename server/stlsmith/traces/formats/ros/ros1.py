"""rosbags' reader of ROS 1 bags, taught to skip the index of unwanted topics and to do without one."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from rosbags.rosbag1.reader import (
    Chunk,
    ChunkInfo,
    Header,
    IndexData,
    Reader,
    ReaderError,
    RecordType,
    decompressors,
    read_bytes,
    read_uint32,
)

from stlsmith.traces.log_files import written_size


class Ros1Reader(Reader):
    bio: Any
    is_cut_off = False

    def __init__(self, path: Path, is_wanted: Callable[[str], bool] | None) -> None:
        super().__init__(path)
        self._is_wanted = is_wanted
        self._wanted: set[int] | None = None

    def open(self) -> None:
        try:
            super().open()
        except ReaderError as failure:
            if "index" not in str(failure):  # which is written last
                raise
            self.is_cut_off, self.bio = True, self.path.open("rb")
            self._reindex()

    def read_index_data(self, pos: int, indexes: dict[int, list[IndexData]]) -> None:
        if self._wanted is None and self._is_wanted:
            self._wanted = {each.id for each in self.connections if self._is_wanted(each.topic)}
        start = self.bio.tell()
        connection = Header.read(self.bio).get_uint32("conn")
        if not indexes.get(connection) if self._wanted is None else connection in self._wanted:
            self.bio.seek(start)
            super().read_index_data(pos, indexes)
        else:
            self.bio.seek(read_uint32(self.bio), os.SEEK_CUR)

    def _reindex(self) -> None:
        file, size = self.bio, written_size(Path(str(self.path)))
        indexes: dict[int, list[IndexData]] = defaultdict(list)
        file.readline()
        with suppress(ReaderError, OSError, RuntimeError, ValueError):  # where the file, or a compressed chunk, is cut
            while True:
                position, header, length = file.tell(), Header.read(file), read_uint32(file)
                if header.get_uint8("op") != RecordType.CHUNK:
                    file.seek(length, os.SEEK_CUR)
                    continue
                left = max(size - file.tell(), 0)  # a chunk's length is filled in when it is complete
                chunk = Chunk(min(length or left, left), file.tell(), decompressors[header.get_string("compression")])
                self.chunks[position] = chunk
                self._index_chunk(position, chunk.decompressor(read_bytes(file, chunk.datasize)), indexes)
        self.bio = file
        self.indexes = {each.id: sorted(indexes[each.id]) for each in self.connections}
        self.connections = [each._replace(msgcount=len(indexes[each.id])) for each in self.connections]
        self.chunk_infos = [ChunkInfo(0, own[0].time, own[-1].time + 1, {}) for own in self.indexes.values() if own]

    def _index_chunk(self, position: int, content: bytes, indexes: dict[int, list[IndexData]]) -> None:
        self.bio = chunk = BytesIO(content)
        while (offset := chunk.tell()) < len(content):
            header = Header.read(chunk)
            read_bytes(chunk, read_uint32(chunk))
            if header.get_uint8("op") == RecordType.MSGDATA:
                indexes[header.get_uint32("conn")].append(IndexData(header.get_time("time"), position, offset))
            elif all(each.id != header.get_uint32("conn") for each in self.connections):
                chunk.seek(offset)
                self.connections.append(self.read_connection())
