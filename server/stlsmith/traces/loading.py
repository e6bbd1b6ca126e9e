"""From a source, a path, a data frame or a mapping of arrays to runs."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from stlsmith.errors import InputError
from stlsmith.traces.formats import open_log
from stlsmith.traces.formats.arrays import Arrays
from stlsmith.traces.formats.log import ReadOptions, many_runs
from stlsmith.traces.formats.merged import merged_run
from stlsmith.traces.log_files import reading
from stlsmith.traces.sources import Paths, Source, paths_of
from stlsmith.traces.trace import Trace


def load(
    source: object,
    time: str | None = None,
    time_unit: str | None = None,
    only: Collection[str] | None = None,
    time_format: str | None = None,
    dbc: Paths | None = None,
) -> Trace:
    """One run. Several paths are merged by time. `only` limits the columns that are read; `dbc` decodes CAN."""
    if isinstance(source, Trace):
        return source if only is None else source.narrowed(only)
    paths: Any = source if isinstance(source, list | tuple) and source else [source]
    if all(isinstance(each, str | os.PathLike) for each in paths):
        files = Source(tuple(map(Path, paths)), time, time_unit, time_format=time_format, databases=paths_of(dbc))
        name, runs = files.name, load_runs(files, only)
    else:
        arrays = Arrays(source, ReadOptions(time, time_unit, time_format))
        name, runs = arrays.name, arrays.runs(only)
    if runs[0].label:
        raise many_runs(name)
    return runs[0].whole() if only is None else runs[0].narrowed(only)


def load_runs(source: Source, only: Collection[str] | None = None) -> list[Trace]:
    """A plain log is one run, as are several that are merged, and a labelled set is many.

    A run has all the columns that `only` names once it is `narrowed`.
    """
    if len(source.paths) > 1:
        runs = [merged_run(source.name, [(path.stem, open_log(path, source.options)) for path in source.paths], only)]
    else:
        with reading(source.paths[0]):
            runs = open_log(source.paths[0], source.options).runs(only)
    if source.hold_has_unit and runs[0].clock.unit != "s":
        raise InputError(
            f"{source.name} does not tell the time in a known unit, so its `hold` cannot be measured. Name the time "
            "column and its unit, as in `time COLUMN [ms]`, or write the limit without a unit."
        )
    if source.label or source.hold:
        return [replace(run, label=source.label or run.label, hold=source.hold) for run in runs]
    return runs
