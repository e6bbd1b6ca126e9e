"""Opening an MDF file, also one that its logger never closed. The user's file is never written to."""

from __future__ import annotations

import io
import logging
import os
import shutil
import struct
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from asammdf import MDF
from asammdf.blocks.mdf_v4 import MDF4

from stlsmith.errors import InputError
from stlsmith.traces.log_files import display_name, written_size

_FRAGMENT_BYTES = 1 << 23
_FLAGS_AT, _HEADER_AT, _BLOCK_HEAD = 60, 64, 24
_COUNTS_UNKNOWN, _LENGTH_UNKNOWN, _LIST_UNKNOWN = 1, 4, 16
_SECTOR = 512
_NEVER_FINALISES = b"CE "  # CANedge loggers

logging.getLogger("asammdf").setLevel(logging.CRITICAL)
# It deletes this attribute when a file is damaged, and its destructor then prints a traceback for lack of it.
MDF4._file = None


class Opened(NamedTuple):
    mdf: Any
    is_cut_off: bool


@contextmanager
def opened(path: Path) -> Iterator[Opened]:
    try:
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb"))
            head = file.read(_HEADER_AT)
            flags, is_4 = int.from_bytes(head[_FLAGS_AT : _FLAGS_AT + 2], "little"), head[8:9] == b"4"
            shortened = list(_overlong_blocks(file, flags)) if is_4 else []
            source: Any = path
            if is_4 and (flags or shortened):
                copy = shutil.copyfile(path, Path(stack.enter_context(tempfile.TemporaryDirectory()), "log.mf4"))
                source = stack.enter_context(open(copy, "r+b"))
                _mend(source, path, flags, shortened)
            with redirect_stdout(io.StringIO()):  # it prints tracebacks, which would spoil JSON output
                options: Any = {"process_bus_logging": False, "use_display_names": False}
                mdf = stack.enter_context(MDF(source, **options))
            mdf.configure(read_fragment_size=_FRAGMENT_BYTES)
            is_unclosed = head.startswith(b"UnFinMF") or is_4 and bool(flags)
            if is_unclosed and head[16:].startswith(_NEVER_FINALISES):
                is_unclosed = _ends_inside_a_record(mdf, source)
            yield Opened(mdf, is_unclosed or bool(shortened))
    except (InputError, OSError):
        raise
    except Exception as failure:  # asammdf raises whatever the damage leads to
        raise InputError(
            f"{display_name(path)} cannot be read as an MDF file; it may be cut off or damaged. {str(failure)[:200]}"
        ) from None


def _link(file: BinaryIO, block: int, number: int) -> int:
    file.seek(block + _BLOCK_HEAD + 8 * number)
    return int(struct.unpack("<Q", file.read(8))[0])


def _kind_and_length(file: BinaryIO, block: int) -> tuple[bytes, int]:
    file.seek(block)
    kind, length = struct.unpack("<4s4xQ", file.read(16))
    return kind, length


def _data_blocks(file: BinaryIO) -> Iterator[int]:
    group, seen = _link(file, _HEADER_AT, 0), set()
    while group and group not in seen:
        seen.add(group)
        if block := _link(file, group, 2):
            yield block
        group = _link(file, group, 0)


def _overlong_blocks(file: BinaryIO, flags: int) -> Iterator[int]:
    """The blocks of samples that the file ends in."""
    size = file.seek(0, os.SEEK_END)
    for block in _data_blocks(file):
        kind, length = _kind_and_length(file, block)
        if kind == b"##DT" and block + length > size:
            yield block
        elif kind in (b"##DL", b"##HL") and flags & (_LENGTH_UNKNOWN | _LIST_UNKNOWN):
            first_list = _link(file, block, 0) if kind == b"##HL" else block
            if _link(file, first_list, 0):  # asammdf would never return
                raise ValueError("It is unfinalised and has chained lists. Finalise it with its logger's own tool.")


def _mend(copy: BinaryIO, original: Path, flags: int, shortened: list[int]) -> None:
    """Leaves a file that asammdf can finalise."""
    size, written = original.stat().st_size, written_size(original)
    if size - written >= _SECTOR:  # space that was set aside, which would pass for samples of 0
        size = copy.truncate(written)
    for block in shortened:
        copy.seek(block + 8)
        copy.write(struct.pack("<Q", size - block))
    if shortened:
        copy.seek(8)
        copy.write(b"4.10")  # the first version that can be unfinalised
        copy.seek(_FLAGS_AT)
        copy.write(struct.pack("<H", flags | _COUNTS_UNKNOWN))
    copy.flush()


def _ends_inside_a_record(mdf: Any, file: BinaryIO) -> bool:
    """As far as records of a fixed length show it."""
    if any(any(group.signal_data) for group in mdf.groups):
        return False
    stored = sum(_kind_and_length(file, block)[1] - _BLOCK_HEAD for block in _data_blocks(file))
    counts = ((group.channel_group, group.data_group.record_id_len) for group in mdf.groups)
    return stored > sum(own.cycles_nr * (own.samples_byte_nr + own.invalidation_bytes_nr + id) for own, id in counts)
