"""Which files a `trace` line or a command line names. Needs no numpy."""

from __future__ import annotations

import glob
import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.traces.fields import ROWS
from stlsmith.traces.files import Label, display_name
from stlsmith.traces.header import read_signals

if TYPE_CHECKING:
    from stlsmith.spec import Spec, TraceLine


@dataclass(frozen=True)
class Source:
    """One log, or several of one run that are merged by time."""

    paths: tuple[Path, ...]
    time: str | None = None
    time_unit: str | None = None
    label: Label | None = None
    time_format: str | None = None
    hold: float | None = None

    @property
    def name(self) -> str:
        return " + ".join(map(display_name, self.paths))

    def timed(self, time: str | None, unit: str | None, format: str | None) -> Source:
        """With the command line's word on time, which outranks the `trace` line's."""
        if unit or format or time == ROWS:
            return replace(self, time=time or self.time, time_unit=unit, time_format=format)
        return replace(self, time=time or self.time)


def find_files(pattern: str, base: Path) -> list[Path]:
    """The files that a path or a glob names. A file that is really called `run[1].csv` is taken as it is."""
    if os.path.exists(base / pattern):
        return [Path(os.path.normpath(base / pattern))]
    matches = (base / match for match in glob.iglob(pattern.replace("\0", ""), root_dir=base, recursive=True))
    found = sorted(Path(os.path.normpath(path)) for path in matches if path.is_file())
    if not found:
        raise InputError(f"No file matches '{pattern}'" + (f" in {base}." if base != Path() else "."))
    return found


def sources_of(line: TraceLine, base: Path) -> list[Source]:
    """The runs of a `trace` line. Merged globs pair up in the order of their names."""
    groups = [find_files(pattern, base) for pattern in line.patterns]
    if len({len(group) for group in groups}) > 1:
        counts = ", ".join(
            f"'{pattern}' matches {len(group)}" for pattern, group in zip(line.patterns, groups, strict=True)
        )
        raise InputError(f"Merged patterns must match one file each for every run, but {counts}.")
    return [_source(paths, line) for paths in zip(*groups, strict=True)]


def given_sources(
    logs: list[Path], spec: Spec, time: str | None = None, unit: str | None = None, format: str | None = None
) -> list[Source]:
    """Logs that replace those of a file. They are read as its `trace` lines say, unless time is stated anew."""
    own = {source.paths[0].resolve(): source for source in _present(spec) if len(source.paths) == 1}
    return [replace(own.get(log.resolve(), Source(())), paths=(log,)).timed(time, unit, format) for log in logs]


def folder_of(spec: Spec) -> Path:
    return spec.path.parent if spec.path else Path()


def attached(spec: Spec) -> list[Source]:
    return list(dict.fromkeys(source for line in spec.traces for source in sources_of(line, folder_of(spec))))


def attached_signals(spec: Spec) -> dict[str, Signal]:
    """The columns of all attached logs that can be read now."""
    return signals_of(_present(spec))


def signals_of(sources: list[Source]) -> dict[str, Signal]:
    """The columns of those sources that can be read now. Loading one that cannot says why."""
    signals: dict[str, Signal] = {}
    for source in sources:
        try:
            found = [(path.stem, signal) for path in source.paths for signal in read_signals(path, source.time)]
        except InputError:
            continue
        counts = Counter(signal.name for _, signal in found)
        for stem, signal in found:
            name = f"{stem}.{signal.name}" if counts[signal.name] > 1 and len(source.paths) > 1 else signal.name
            known = signals.get(name, signal)
            kind = known.type if signal.type in (None, known.type) else None if known.type else signal.type
            values = tuple(dict.fromkeys(known.values + signal.values))
            signals[name] = replace(signal, name=name, type=kind, unit=known.unit or signal.unit, values=values)
    return signals


def _source(paths: tuple[Path, ...], line: TraceLine) -> Source:
    return Source(paths, line.time_column, line.time_unit, line.label, line.time_format, line.hold)


def _present(spec: Spec) -> list[Source]:
    sources = []
    for line in spec.traces:
        try:
            sources += sources_of(line, folder_of(spec))
        except InputError:
            continue
    return sources
