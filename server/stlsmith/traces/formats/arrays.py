"""Data frames and mappings of arrays, read like a file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from stlsmith.errors import InputError
from stlsmith.traces.formats.log import ReadOptions
from stlsmith.traces.formats.tabular.table_log import TableLog
from stlsmith.traces.tables.fields import Field, read_fields
from stlsmith.traces.tables.origin import Cells, Origin
from stlsmith.traces.time.time_columns import texts_of


class Arrays(TableLog):
    def __init__(self, source: Any, options: ReadOptions) -> None:
        columns = _columns(source)
        self.name, self.options = "The trace", options
        self._fields, self._arrays = read_fields([str(key) for key, _ in columns]), [array for _, array in columns]

    @property
    def fields(self) -> list[Field]:
        return self._fields

    def first_cells(self, place: int, rows: int) -> list[str]:
        return texts_of(self._arrays[place], rows)

    def cells(self, wanted: list[Field], time: Field | None) -> tuple[dict[int, Cells], Origin]:
        cells = {field.place: _as_cells(self._arrays[field.place], field) for field in wanted or self.fields[:1]}
        lengths = {field.name: len(cells[field.place]) for field in self.fields if field.place in cells}
        if len(set(lengths.values())) > 1:
            listed = ", ".join(f"'{column}' has {length}" for column, length in lengths.items())
            raise InputError(f"The trace's columns differ in length: {listed}.")
        return cells, Origin(self.name, range(1, max(lengths.values(), default=0) + 1))


def _columns(source: Any) -> list[tuple[Any, Any]]:
    if isinstance(source, Mapping):
        return list(source.items())
    if hasattr(source, "get_columns"):
        return [(series.name, series) for series in source.get_columns()]
    if hasattr(source, "reset_index") and hasattr(source, "columns"):
        return _pandas_columns(source)
    raise InputError(f"A trace is a path, a data frame or a mapping of arrays, not {type(source).__name__}.")


def _pandas_columns(frame: Any) -> list[tuple[Any, Any]]:
    """An index is a column too, if it has a name or holds times or decimals."""
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    defaults = {"m": "time", "M": "time", "f": "index"}
    named = [(name, level) for level in levels if (name := level.name or defaults.get(level.dtype.kind))]
    columns = ((name, _with_empty_cells(series)) for name, series in frame.items())
    return [*((name, level) for name, level in named if name not in list(frame.columns)), *columns]


def _with_empty_cells(series: Any) -> Any:
    """No sample is `pd.NA`, or the NaN before a first value, which even `ffill()` leaves. Any other NaN is unknown."""
    is_nullable = str(getattr(series.dtype, "na_value", "")) == "<NA>"
    if series.dtype.kind in "mMc" or not (series if is_nullable else series.iloc[:1]).isna().any():
        return series
    is_empty = series.isna().to_numpy()
    is_empty = is_empty if is_nullable else np.logical_and.accumulate(is_empty)
    if series.dtype.kind not in "fiu":
        return np.where(is_empty, np.array(None), series.to_numpy(object))
    import polars as pl

    precision = np.float32 if str(series.dtype).lower() == "float32" else np.float64
    return pl.Series(series.to_numpy(precision, na_value=np.nan)).scatter(np.flatnonzero(is_empty), None)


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
