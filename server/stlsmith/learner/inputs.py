"""Which files to learn from. Loads no numerical library, so that a mistyped path is reported at once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from stlsmith.errors import InputError
from stlsmith.spec import Spec
from stlsmith.traces.formats import FORMATS, is_log_folder
from stlsmith.traces.sources import Source, attached, find_files


def labelled_sources(
    good: Sequence[str],
    bad: Sequence[str],
    time: str | None = None,
    time_unit: str | None = None,
    time_format: str | None = None,
) -> list[Source]:
    """With nothing under `bad`, a file that carries its own labels keeps them."""
    good_files, bad_files = (
        {path.resolve(): path for pattern in side for path in logs_named(pattern)} for side in (good, bad)
    )
    if both := [path for key, path in good_files.items() if key in bad_files]:
        raise InputError(f"{both[0]} is given as both good and bad. Narrow one of the patterns.")
    timing = Source((), time, time_unit, time_format=time_format)
    good_sources = [replace(timing, paths=(path,), label="good" if bad else None) for path in good_files.values()]
    return good_sources + [replace(timing, paths=(path,), label="bad") for path in bad_files.values()]


def logs_named(pattern: str) -> list[Path]:
    """A folder stands for the logs in it, unless it is one log itself."""
    folder = Path(pattern)
    if not folder.is_dir() or is_log_folder(folder):
        return find_files(pattern, Path())
    suffixes = {".csv", ".tsv", *(suffix for format in FORMATS for suffix in format.suffixes)}
    shown = (path for path in sorted(folder.iterdir()) if not path.name.startswith("."))
    if logs := [path for path in shown if (is_log_folder(path) if path.is_dir() else path.suffix.lower() in suffixes)]:
        return logs
    raise InputError(f"The folder {pattern} holds no logs. Name them with a glob, as in '{folder / '*.txt'}'.")


def signal_names(given: str | Iterable[str] | None) -> tuple[str, ...] | None:
    """One text lists them with commas."""
    if given is None:
        return None
    return tuple(filter(None, map(str.strip, given.split(",")))) if isinstance(given, str) else tuple(given)


def attached_sources(spec: Spec) -> list[Source]:
    if not spec.traces:
        raise InputError(
            'This file attaches no logs. Add lines such as trace "ok/*.csv" good and trace "faulty/*.csv" bad.'
        )
    return attached(spec)
