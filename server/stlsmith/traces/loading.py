"""From a path, a data frame or a mapping of arrays to a `Trace`."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from stlsmith.errors import InputError
from stlsmith.traces.formats.text.first_lines import read_layout
from stlsmith.traces.log_files import display_name, format_of, reading
from stlsmith.traces.merging import merge
from stlsmith.traces.tables.fields import Field, is_labelled, read_fields
from stlsmith.traces.tables.origin import Cells, Origin
from stlsmith.traces.tables.table import Table
from stlsmith.traces.time.time_columns import (
    FirstCells,
    TimeColumns,
    clock_lookalikes,
    find_time,
    first_cells_of,
    texts_of,
)
from stlsmith.traces.trace import Trace


def load(
    source: object,
    time: str | None = None,
    time_unit: str | None = None,
    only: Collection[str] | None = None,
    time_format: str | None = None,
) -> Trace:
    """One run. Several paths are merged by time. `only` limits the columns that are read."""
    if isinstance(source, Trace):
        return source
    if isinstance(source, list | tuple) and source and all(isinstance(each, str | os.PathLike) for each in source):
        if len(source) == 1:
            return load(source[0], time, time_unit, only, time_format)
        # A column that several logs share is asked for as `stem.column`.
        wanted = None if only is None else {*only, *(n[i + 1 :] for n in only for i, c in enumerate(n) if c == ".")}
        logs = [(Path(path).stem, _one_run(read_table(path, time, wanted, time_format))) for path in source]
        return merge(logs, time_unit)
    table = _one_run(read_table(source, time, only, time_format))
    return table.trace(table.stamps(time_unit))


def read_table(source: Any, time: str | None, only: Collection[str] | None, format: str | None = None) -> Table:
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        with reading(path):
            kind = format_of(path)
            if kind == "sample":
                raise _many_runs(display_name(path))
            table = (_read_parquet if kind == "parquet" else _read_delimited)(path, time, only, format)
    elif isinstance(source, Mapping):
        table = _read_arrays(list(source.items()), time, only, format)
    elif hasattr(source, "get_columns"):
        table = _read_arrays([(series.name, series) for series in source.get_columns()], time, only, format)
    elif hasattr(source, "reset_index") and hasattr(source, "columns"):
        table = _read_arrays(_pandas_columns(source), time, only, format)
    else:
        raise InputError(f"A trace is a path, a data frame or a mapping of arrays, not {type(source).__name__}.")
    if not len(table.origin.rows):
        raise InputError(f"{table.origin.name} has no rows of data.")
    return table


def _read_delimited(path: Path, time: str | None, only: Collection[str] | None, format: str | None) -> Table:
    from stlsmith.traces.formats.text.delimited import read_cells

    name = display_name(path)
    layout = read_layout(path, name, time)
    first_cells = first_cells_of(layout)
    timing = find_time(name, layout.fields, time, first_cells, format)
    # Without a time, only all the columns together tell a blank line from a row of held values.
    wanted = _wanted(layout.fields, timing, only if timing.main else None)
    cells, origin = read_cells(path, name, layout, wanted, timing.main)
    table = _table(origin, layout.fields, timing, cells, first_cells)
    if layout.scale and timing.main and timing.main.place == 0 and (index := table.stamps(None)):
        cells[0] = layout.scale[0] + index.values * layout.scale[1]
    return table


def _read_parquet(path: Path, time: str | None, only: Collection[str] | None, format: str | None) -> Table:
    from stlsmith.traces.formats.parquet import read_cells, read_heading

    name = display_name(path)
    fields, first_cells, _ = read_heading(path)
    timing = find_time(name, fields, time, first_cells, format)
    cells, rows = read_cells(path, _wanted(fields, timing, only))
    return _table(Origin(name, range(1, rows + 1)), fields, timing, cells, first_cells)


def _table(
    origin: Origin, fields: list[Field], timing: TimeColumns, cells: dict[int, Cells], first_cells: FirstCells
) -> Table:
    return Table(origin, fields, timing, cells, cache(partial(clock_lookalikes, fields, first_cells)))


def _pandas_columns(frame: Any) -> list[tuple[Any, Any]]:
    """An index is a column too, if it has a name or holds times or decimals."""
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    defaults = {"m": "time", "M": "time", "f": "index"}
    named = [(name, level) for level in levels if (name := level.name or defaults.get(level.dtype.kind))]
    return [*((name, level) for name, level in named if name not in list(frame.columns)), *frame.items()]


def _read_arrays(
    arrays: list[tuple[Any, Any]], time: str | None, only: Collection[str] | None, format: str | None
) -> Table:
    name, values = "The trace", [array for _, array in arrays]
    fields = read_fields([str(key) for key, _ in arrays])

    def first_cells(place: int, rows: int) -> list[str]:
        return texts_of(values[place], rows)

    timing = find_time(name, fields, time, first_cells, format)
    cells = {
        field.place: _as_cells(values[field.place], field) for field in _wanted(fields, timing, only) or fields[:1]
    }
    lengths = {field.name: len(cells[field.place]) for field in fields if field.place in cells}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"'{column}' has {length}" for column, length in lengths.items())
        raise InputError(f"The trace's columns differ in length: {listed}.")
    return _table(Origin(name, range(1, max(lengths.values(), default=0) + 1)), fields, timing, cells, first_cells)


def _as_cells(values: Any, field: Field) -> Cells:
    if hasattr(values, "has_nulls"):
        return values
    try:
        if np.ma.isMaskedArray(values):
            values = np.ma.filled(values.astype(float if values.dtype.kind in "biuf" else object), np.nan)
        array = np.asarray(values)
    except ValueError:
        array = np.empty(())
    if array.ndim != 1:
        raise InputError(f"The trace's column '{field.name}' must hold one value for each row.")
    return array.astype(object) if array.dtype.kind in "USc" else array


def _wanted(fields: list[Field], timing: TimeColumns, only: Collection[str] | None) -> list[Field]:
    structural = ("trace", "label") if is_labelled(fields) else ()
    asked = [field for field in fields if only is None or field.name in only or field.name.lower() in structural]
    return sorted({field.place: field for field in (*asked, *timing.parts)}.values())


def _one_run(table: Table) -> Table:
    if is_labelled(table.fields):
        raise _many_runs(table.origin.name)
    return table


def _many_runs(name: str) -> InputError:
    return InputError(f"{name} is a labelled set of traces, where a single run is needed.")
