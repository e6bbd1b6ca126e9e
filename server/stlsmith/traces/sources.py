"""Which files a `trace` line or a command line names. Needs no numpy."""

from __future__ import annotations

import glob
import math
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats import is_log_folder, open_log
from stlsmith.traces.formats.log import USUAL, ReadOptions
from stlsmith.traces.log_files import Label, display_name, reading
from stlsmith.traces.tables.fields import ROWS
from stlsmith.traces.time.time_columns import TimeColumns

if TYPE_CHECKING:
    from stlsmith.spec import Spec, TraceLine

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_MOST_NAMED = 3


@dataclass(frozen=True)
class Source:
    """One log, or several of one run that are merged by time."""

    paths: tuple[Path, ...]
    time: str | None = None
    time_unit: str | None = None
    label: Label | None = None
    time_format: str | None = None
    hold: float | None = None
    hold_has_unit: bool = False
    databases: tuple[Path, ...] = ()

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(self.time, self.time_unit, self.time_format, self.databases)

    @property
    def name(self) -> str:
        """Merged logs name their folder once, and many are only counted."""
        first, *others = self.paths
        names = [path.name if path.parent == first.parent else display_name(path) for path in others]
        return " + ".join([display_name(first), *(names if len(names) < _MOST_NAMED else [f"{len(names)} more"])])

    def decoded_by(self, databases: Iterable[Path] | None) -> Source:
        """With the command line's DBC files, if it names any, in place of those of the `dbc` lines."""
        return replace(self, databases=tuple(dict.fromkeys(databases or self.databases)))

    def timed(self, time: str | None, unit: str | None, format: str | None) -> Source:
        """With the command line's word on time, which outranks the `trace` line's."""
        if unit or format or time == ROWS:
            return replace(self, time=time or self.time, time_unit=unit, time_format=format)
        return replace(self, time=time or self.time)


def paths_of(given: Paths | None) -> tuple[Path, ...]:
    return tuple(map(Path, [given] if isinstance(given, str | os.PathLike) else given or ()))


def find_files(pattern: str, base: Path) -> list[Path]:
    """The files that a path or a glob names. A file that is really called `run[1].csv` is taken as it is."""
    if os.path.exists(base / pattern):
        return [Path(os.path.normpath(base / pattern))]
    matches = (base / match for match in glob.iglob(pattern.replace("\0", ""), root_dir=base, recursive=True))
    found = sorted(Path(os.path.normpath(path)) for path in matches if path.is_file() or is_log_folder(path))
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
    is_stated = bool(unit or format or time == ROWS)
    sources = (own.get(log.resolve()) or _like_attached(log, spec, time, is_stated) for log in logs)
    return [
        replace(source, paths=(log,), databases=spec.databases).timed(time, unit, format)
        for log, source in zip(logs, sources, strict=True)
    ]


def folder_of(spec: Spec) -> Path:
    return spec.path.parent if spec.path else Path()


def attached(spec: Spec) -> list[Source]:
    return without_overruled(source for line in spec.traces for source in sources_of(line, folder_of(spec)))


def without_overruled(sources: Iterable[Source]) -> list[Source]:
    """A log that one line labels and a wider pattern also matches counts once, with the label."""
    distinct = list(dict.fromkeys(sources))
    labelled = {source.paths for source in distinct if source.label}
    return [source for source in distinct if source.label or source.paths not in labelled]


def attached_signals(spec: Spec) -> dict[str, Signal]:
    """The columns of all attached logs that can be read now."""
    return signals_of(_present(spec))


def signals_of(sources: list[Source]) -> dict[str, Signal]:
    """The columns of those sources that can be read now. Loading one that cannot says why."""
    signals: dict[str, Signal] = {}
    for run, source in enumerate(sources):
        try:
            found = [(path.stem, signal) for path in source.paths for signal in read_signals(path, source.options)]
        except InputError:
            continue
        counts = Counter(signal.name for _, signal in found)
        for stem, signal in found:
            name = f"{stem}.{signal.name}" if counts[signal.name] > 1 and len(source.paths) > 1 else signal.name
            known = signals.get(name, signal)
            kind = known.type if signal.type in (None, known.type) else None if known.type else signal.type
            values = tuple(dict.fromkeys(known.values + signal.values))
            unit, first_run = known.unit or signal.unit, known.first_run if name in signals else run
            signals[name] = replace(signal, name=name, type=kind, unit=unit, values=values, first_run=first_run)
    return signals


def read_signals(path: Path, options: ReadOptions = USUAL) -> tuple[Signal, ...]:
    """A log's signals, from its head alone. Their `values` are only those in the first rows."""
    return tuple(open_log(path, options).listed.values())


def _time_columns(path: Path, time: str | None) -> TimeColumns:
    with reading(path):
        return open_log(path, ReadOptions(time)).time_columns()


def _source(paths: tuple[Path, ...], line: TraceLine) -> Source:
    holding = line.hold, line.hold_has_unit
    return Source(paths, line.time_column, line.time_unit, line.label, line.time_format, *holding, line.databases)


def _like_attached(log: Path, spec: Spec, time: str | None, is_stated: bool) -> Source:
    """Takes over what the `trace` lines say of time, where the log has that column and does not say otherwise."""
    lines = [line for line in spec.traces if line.time_column or line.time_format or line.hold]
    if not lines:
        return Source((log,))
    readings = {way for line in spec.traces if (way := _reading(log, line, time, folder_of(spec)))}
    if len(readings) > 1 and not is_stated:
        raise InputError(
            f"The `trace` lines of {spec.path} read time in different ways, and {display_name(log)} fits "
            "more than one. State its time with --time COLUMN and --time-unit UNIT or --time-format FORMAT."
        )
    source = readings.pop() if len(readings) == 1 else Source((log,))
    # A limit that only some logs were given must not excuse gaps in this one.
    holds = {(line.hold, line.hold_has_unit) for line in spec.traces}
    limits = holds if len(holds) == 1 else {each for each in holds if each[0] and each[0] < math.inf}
    hold, has_unit = min(limits, default=(None, False))
    return replace(source, hold=hold, hold_has_unit=has_unit)


def _reading(log: Path, line: TraceLine, time: str | None, folder: Path) -> Source | None:
    """How the line would read this log's time. None if its own logs have another time column."""
    try:
        own = _time_columns(log, time or line.time_column)
        if time and line.time_column:
            theirs = _time_columns(log, line.time_column)
        elif not line.time_column and not line.time_format:
            theirs = _time_columns(find_files(line.patterns[0], folder)[0], None)
        else:
            theirs = own
    except InputError:
        return None
    if [part.heading for part in own.parts] != [part.heading for part in theirs.parts]:
        return None
    if own.counts_rows:
        return Source((log,), ROWS)
    unit = None if own.main and own.main.unit else line.time_unit
    is_usual = not line.time_column or own == _time_columns(log, None)
    return (
        Source((log,), None if is_usual else time or line.time_column, unit, time_format=line.time_format)
        if own.main
        else None
    )


def _present(spec: Spec) -> list[Source]:
    sources = []
    for line in spec.traces:
        try:
            sources += sources_of(line, folder_of(spec))
        except InputError:
            continue
    return sources
