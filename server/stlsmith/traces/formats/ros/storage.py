"""The files that a bag consists of, opened with the reader that fits each."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import quote

from rosbags.interfaces import Connection
from rosbags.rosbag2.reader import zstd
from rosbags.rosbag2.storage_mcap import McapReader
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader
from ruamel.yaml import YAML

from stlsmith.errors import InputError
from stlsmith.traces.formats.ros import mending
from stlsmith.traces.formats.ros.ros1 import Ros1Reader
from stlsmith.traces.log_files import display_name

Messages: TypeAlias = Iterator[tuple[Connection, int, bytes]]
_ZSTD = b"\x28\xb5\x2f\xfd"


class Storage(NamedTuple):
    reader: Any
    is_cut_off: bool

    @property
    def is_ros1(self) -> bool:
        return isinstance(self.reader, Ros1Reader)

    @property
    def span(self) -> tuple[int, int]:
        times = self.reader if self.is_ros1 else self.reader.metadata
        return times.start_time, times.end_time - 1

    def messages(self, connections: list[Connection]) -> Messages:
        if not connections:
            return iter(())
        if self.is_ros1:
            return self.reader.messages(connections)
        # Without an index, `messages` refuses times that are out of order.
        is_unindexed = isinstance(self.reader, McapReader) and not self.reader.chunks
        messages = (self.reader.messages_scan if is_unindexed else self.reader.messages)(connections)
        return ((own, time, zstd.decompress(data) if data[:4] == _ZSTD else data) for own, time, data in messages)

    def first_message(self, connection: Connection) -> Messages:
        return islice(self.messages([connection]), 1) if connection.msgcount else iter(())


def open_storages(path: Path, is_wanted: Callable[[str], bool] | None, stack: ExitStack) -> list[Storage]:
    """`is_wanted` tells the topics that will be read; None stands for the first message of each."""
    if not path.is_dir():
        return [_open(path, is_wanted, stack)]
    is_whole, files = False, sorted(each for each in path.iterdir() if each.suffix in (".db3", ".mcap", ".zstd"))
    if (metadata := path / "metadata.yaml").exists():  # which is written when the recording ends
        described = YAML(typ="safe").load(metadata.read_bytes()) or {}
        listed = described.get("rosbag2_bagfile_information", {}).get("relative_file_paths", [])
        found = [file for name in listed if (file := path / Path(name).name).exists()]
        is_whole, files = 0 < len(found) == len(listed), found or files
    if not files:
        raise InputError(f"{display_name(path)} is a folder with no ROS bag in it.")
    storages = [_open(file, is_wanted, stack) for file in files if file.stat().st_size or len(files) == 1]
    return [
        each._replace(is_cut_off=each.is_cut_off or not is_whole or len(storages) < len(files)) for each in storages
    ]


def _open(path: Path, is_wanted: Callable[[str], bool] | None, stack: ExitStack) -> Storage:
    def scratch() -> Path:
        return Path(stack.enter_context(TemporaryDirectory())) / "copy"

    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(_ZSTD):
        with zstd.open(path) as packed, (path := scratch()).open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        return _open(path, is_wanted, stack)
    reader: Any
    if start == b"#ROSBAG ":
        reader = stack.enter_context(Ros1Reader(path, is_wanted))
        return Storage(reader, reader.is_cut_off)
    if start == mending.MCAP_MARK:
        mended = mending.mended_mcap(path, scratch)
        reader = McapReader(mended or path)
    elif start == b"SQLite f":
        mended = mending.mended_sqlite(path, scratch)
        reader = Sqlite3Reader(Path(quote(str(mended or path))))  # it makes the path a URI as it stands
    else:
        raise InputError(f"{display_name(path)} is not a ROS bag: it starts like no .bag, .db3 or .mcap file.")
    reader.open()
    stack.callback(reader.close)
    return Storage(reader, mended is not None)
