"""A log's file: what to call it, whether it has changed, and why it cannot be read."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Literal, TypeAlias

from stlsmith.errors import InputError

Label: TypeAlias = Literal["good", "bad"]


# Set on a cluster's worker, which names logs as the user would.
USERS_FOLDER: ContextVar[Path | None] = ContextVar("users_folder", default=None)


def display_name(path: Path) -> str:
    here = USERS_FOLDER.get() or Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def version_of(path: Path) -> tuple[int, ...]:
    """Changes whenever the file does, or one in the folder."""
    with reading(path):
        statuses = [each.stat() for each in (sorted(path.iterdir()) if path.is_dir() else [path])]
    return tuple(part for status in statuses for part in (status.st_mtime_ns, status.st_size, status.st_ino))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if glob.has_magic(display_name(path)) and not os.path.exists(path):
            raise InputError(f"No file matches '{display_name(path)}'.") from None
        raise InputError(f"Cannot read {display_name(path)}: {error.strerror or error}.") from None


def written_size(path: Path) -> int:
    """Without the zeros that a file system leaves where the power failed before the data arrived."""
    with path.open("rb") as file:
        end = file.seek(0, os.SEEK_END)
        while end:
            start = file.seek(max(end - (1 << 20), 0))
            if written := file.read(end - start).rstrip(b"\0"):
                return start + len(written)
            end = start
    return 0
