"""Which files to learn from. Loads no numerical library, so that a mistyped path is reported at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stlsmith.errors import InputError
from stlsmith.spec import Spec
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
        {path.resolve(): path for pattern in side for path in find_files(pattern, Path())} for side in (good, bad)
    )
    if both := [path for key, path in good_files.items() if key in bad_files]:
        raise InputError(f"{both[0]} is given as both good and bad. Narrow one of the patterns.")
    timing = Source((), time, time_unit, time_format=time_format)
    good_sources = [replace(timing, paths=(path,), label="good" if bad else None) for path in good_files.values()]
    return good_sources + [replace(timing, paths=(path,), label="bad") for path in bad_files.values()]


def attached_sources(spec: Spec) -> list[Source]:
    if not spec.traces:
        raise InputError(
            'This file attaches no logs. Add lines such as trace "ok/*.csv" good and trace "faulty/*.csv" bad.'
        )
    return attached(spec)
