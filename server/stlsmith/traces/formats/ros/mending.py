"""Whole copies of ROS 2 files whose recorder never closed them, for rosbags to read."""

from __future__ import annotations

import shutil
import sqlite3
import struct
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import lz4.frame
from rosbags.rosbag2.reader import zstd

from stlsmith.traces.log_files import written_size

MCAP_MARK = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")
_CHUNK, _DATA_END = 6, 15
_EMPTY_FOOTER = _RECORD.pack(2, 20) + bytes(20) + MCAP_MARK
_CHUNK_FIELDS_BYTES = 28  # before the name of its compression


def mended_mcap(path: Path, scratch: Callable[[], Path]) -> Path | None:
    """None if the file is whole."""
    with path.open("rb") as file:
        size = file.seek(0, 2)
        file.seek(max(size - len(MCAP_MARK), len(MCAP_MARK)))
        if file.read() == MCAP_MARK:
            return None
        file.seek(len(MCAP_MARK))
        with (mended := scratch()).open("wb") as copy:
            copy.write(MCAP_MARK)
            copy.writelines(_whole_records(file, written_size(path)))
            copy.write(_EMPTY_FOOTER)
    return mended


def mended_sqlite(path: Path, scratch: Callable[[], Path]) -> Path | None:
    """None if the file is whole, with nothing left in a write-ahead log."""
    with path.open("rb") as file:
        head = file.read(100)
    page_bytes, pages = int.from_bytes(head[16:18]), int.from_bytes(head[28:32])
    size, journal = pages * (65536 if page_bytes == 1 else page_bytes), Path(f"{path}-wal")
    has_journal = journal.exists() and journal.stat().st_size > 0
    if path.stat().st_size >= size and not has_journal:
        return None
    damaged, mended = shutil.copyfile(path, scratch()), scratch()
    if has_journal:
        shutil.copyfile(journal, f"{damaged}-wal")
    elif page_bytes > 1:
        with damaged.open("r+b") as file:  # half a page would be read as rows of zeros
            file.truncate(path.stat().st_size // page_bytes * page_bytes)
    with closing(sqlite3.connect(damaged)) as source, closing(sqlite3.connect(mended)) as copy, copy:
        source.execute("PRAGMA writable_schema = ON")  # without which SQLite refuses a file that is too short
        for name, definition in source.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall():
            if name in ("schema", "topics", "message_definitions", "messages"):
                copy.execute(definition)
                with suppress(sqlite3.DatabaseError):
                    for row in source.execute(f"SELECT * FROM {name} NOT INDEXED"):
                        copy.execute(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", row)
    return mended


def _whole_records(file: BinaryIO, size: int) -> Iterator[bytes]:
    while len(head := file.read(_RECORD.size)) == _RECORD.size and head[0] not in (0, _DATA_END):
        kind, length = _RECORD.unpack(head)
        content = file.read(min(length, max(size - file.tell(), 0)))
        if len(content) == length and file.tell() <= size:
            yield head + content
        elif kind == _CHUNK:
            records = _start_of_chunk(content)
            yield from _whole_records(BytesIO(records), len(records))


def _start_of_chunk(content: bytes) -> bytes:
    name_start = _CHUNK_FIELDS_BYTES + 4
    name_end = name_start + int.from_bytes(content[_CHUNK_FIELDS_BYTES:name_start], "little")
    compression, records = content[name_start:name_end], content[name_end + 8 :]
    if not compression:
        return records
    return (zstd.ZstdDecompressor() if compression == b"zstd" else lz4.frame.LZ4FrameDecompressor()).decompress(records)
