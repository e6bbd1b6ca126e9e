"""The files that a check read, each with its checksum, so that a filed report can be tied to them."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from stlsmith.checking.verdicts import FileReport
from stlsmith.errors import InputError
from stlsmith.spec import read_text
from stlsmith.traces.log_files import display_name
from stlsmith.workspace.log_cache import source_version


def checksums(files: list[FileReport]) -> dict[str, str]:
    """SHA-256 by name. A file that has changed since the check gets none, as it would vouch for other contents."""
    is_same: dict[Path, bool] = {}
    for file in files:
        texts = [(file.spec.path, file.spec.text), *((each.path, each.text) for each in file.spec.included)]
        is_same |= {path: _still_reads(path, text) for path, text in texts if path}
        for source, version in file.versions.items():
            is_same |= dict.fromkeys((*source.paths, *source.databases), source_version(source) == version)
    return {
        display_name(part): _digest(part) if is_same[path] else "changed during the check"
        for path in is_same
        for part in _parts(path)
    }


def _still_reads(path: Path, text: str) -> bool:
    try:
        return path.is_file() and read_text(path) == text
    except InputError:
        return False


def _parts(path: Path) -> Iterator[Path]:
    """A ROS bag may be a folder."""
    yield from sorted(each for each in path.iterdir() if each.is_file()) if path.is_dir() else [path]


def _digest(path: Path) -> str:
    try:
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return "could not be read"
