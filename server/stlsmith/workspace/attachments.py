"""What a file takes from other files: its logs' columns, and enough about them to notice a change."""

import time
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.spec import Spec
from stlsmith.traces.sources import Source, attached_signals, find_files, folder_of
from stlsmith.workspace.log_cache import source_version

Columns = Mapping[str, Signal]


@dataclass(frozen=True)
class NamedFiles:
    """The other files that a file names."""

    folder: Path
    logs: tuple[tuple[tuple[str, ...], str | None], ...]  # each `trace` line's patterns and time column
    includes: tuple[Path, ...]
    databases: tuple[Path, ...]


@dataclass(frozen=True, eq=False)
class Attachments:
    sources: NamedFiles
    columns: Columns | None  # None when no log could be read, so no name can be called unknown
    stamp: Hashable
    listing_seconds: float

    def is_outdated(self) -> bool:
        return _stamp(self.sources) != self.stamp


def named_files(spec: Spec) -> NamedFiles | None:
    if not spec.traces and not spec.includes:
        return None
    logs = tuple((line.patterns, line.time_column) for line in spec.traces)
    return NamedFiles(folder_of(spec), logs, tuple(spec.includes), spec.databases)


def read_attachments(spec: Spec, has_columns: bool = True) -> Attachments | None:
    if (sources := named_files(spec)) is None:
        return None
    started = time.thread_time()
    # Stamping comes first, so that a file rewritten while it is read counts as outdated.
    stamp = _stamp(sources)
    seconds = time.thread_time() - started
    return Attachments(sources, has_columns and attached_signals(spec) or None, stamp, seconds)


def _stamp(sources: NamedFiles) -> Hashable:
    paths = [*sources.includes, *sources.databases]
    for patterns, _ in sources.logs:
        for pattern in patterns:
            with suppress(InputError):
                paths += find_files(pattern, sources.folder)
    return tuple((path, source_version(Source((path,)))) for path in paths)
