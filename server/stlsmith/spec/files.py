"""Reading and writing a specification byte for byte: line ends and a byte-order mark stay in the text."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from pathlib import Path

from stlsmith.charsets import decode
from stlsmith.errors import InputError

MAX_FILE_SIZE = 5_000_000
TOO_LARGE = f"is larger than {MAX_FILE_SIZE // 10**6} MB. Split it, and share names with 'include'."
# A binary mesh has a zero byte in its count of triangles, which follows 80 bytes of header; UTF-16 has them throughout.
_MESH = re.compile(
    r"(?!ÿþ|þÿ).{0,83}?\x00|(?:\ufeff|ï»¿)?\s*+solid\b(?![^\S\n]*+:?=)[^\n]*+\s*+(?:facet\b|endsolid|\Z)",
    re.DOTALL | re.IGNORECASE,
)


def is_stl(path: str | os.PathLike[str] | None) -> bool:
    return path is not None and os.fspath(path).lower().endswith(".stl")


def is_mesh(text: str) -> bool:
    """3D meshes share the suffix .stl with RTAMT's and Breach's specifications."""
    return _MESH.match(text[:1000]) is not None


def read_text(path: str | os.PathLike[str]) -> str:
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_FILE_SIZE + 1)
    except (OSError, ValueError) as failure:
        raise InputError(f"Cannot read {path}: {getattr(failure, 'strerror', failure)}.") from None
    if is_stl(path) and is_mesh(content[:1000].decode("latin-1")):
        raise InputError(f"{path} is a 3D mesh, not a specification.")
    if len(content) > MAX_FILE_SIZE:
        raise InputError(f"{path} {TOO_LARGE}")
    text, encoding = decode(content)
    if text.encode(encoding, "replace") != content:
        line = text.count("\n", 0, text.find("\ufffd")) + 1
        raise InputError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text (line {line}). Save it as UTF-8.")
    return text


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Replace an existing file, in its own encoding and all at once: an interrupted write leaves the old one whole."""
    target = Path(path).resolve()  # through a link, not over it
    try:
        with target.open("r+b") as old:  # a rename would get round a read-only flag
            content = text.encode(decode(old.read()).encoding)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".stlsmith-") as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as failure:
        raise InputError(f"Cannot write {path}: {failure.strerror}. The file is unchanged.") from None
    except UnicodeEncodeError as failure:
        raise InputError(
            f"Cannot write {path}: its encoding has no '{text[failure.start]}'. The file is unchanged; "
            "save it as UTF-8."
        ) from None
