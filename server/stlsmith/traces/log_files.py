"""What all readers need to know about a file before they parse it."""

from __future__ import annotations

import glob
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeAlias

from stlsmith.errors import InputError

Label: TypeAlias = Literal["good", "bad"]


def format_of(path: Path) -> Literal["delimited", "parquet", "sample"]:
    if not stat.S_ISREG(path.stat().st_mode):
        raise InputError(
            f"{display_name(path)} is not a file. To use a folder's logs, write a pattern such as logs/*.csv."
        )
    if path.suffix.lower() == ".trace":
        return "sample"
    with path.open("rb") as file:
        return "parquet" if path.suffix.lower() == ".parquet" or file.read(5) == b"PAR1\x15" else "delimited"


def lacks_line_end(path: Path) -> bool:
    """Whether a text log's last cell may have been cut short."""
    with reading(path):
        if format_of(path) != "delimited":
            return False
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - 4, 0))
            return file.read().rstrip(b"\0")[-1:] not in b'\r\n"'


def display_name(path: Path) -> str:
    here = Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def version_of(path: Path) -> tuple[int, int, int]:
    """Changes whenever the file does."""
    with reading(path):
        status = path.stat()
    return status.st_mtime_ns, status.st_size, status.st_ino


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if glob.has_magic(display_name(path)) and not os.path.exists(path):
            raise InputError(f"No file matches '{display_name(path)}'.") from None
        raise InputError(f"Cannot read {display_name(path)}: {error.strerror or error}.") from None
