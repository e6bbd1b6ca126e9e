"""Reading and writing a specification byte for byte: line ends and a byte-order mark stay in the text."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from stlsmith.errors import InputError

MAX_FILE_SIZE = 5_000_000


def read_text(path: str | os.PathLike[str]) -> str:
    return decode(read_start(path), path)


def read_start(path: str | os.PathLike[str]) -> bytes:
    """The file, or enough of it to tell that it is too large."""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_FILE_SIZE + 1)
    except (OSError, ValueError) as failure:
        raise InputError(f"Cannot read {path}: {getattr(failure, 'strerror', failure)}.") from None


def decode(content: bytes, path: str | os.PathLike[str]) -> str:
    if len(content) > MAX_FILE_SIZE:
        raise InputError(
            f"{path} is larger than {MAX_FILE_SIZE // 10**6} MB. Split it, and share names with 'include'."
        )
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError as failure:
        line = content.count(b"\n", 0, failure.start) + 1
        raise InputError(f"{path} is not UTF-8 text (line {line}). Save it as UTF-8.") from None


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Replace an existing file all at once, so that an interrupted write leaves the old one whole."""
    target = Path(path).resolve()  # through a link, not over it
    try:
        target.open("r+b").close()  # a rename would get round a read-only flag
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".stlsmith-") as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(text.encode("utf-8"))
                file.flush()
                os.fsync(file.fileno())
            shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as failure:
        raise InputError(f"Cannot write {path}: {failure.strerror}. The file is unchanged.") from None
