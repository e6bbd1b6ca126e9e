"""Parquet files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from stlsmith.errors import InputError
from stlsmith.logic.declarations import SignalType
from stlsmith.traces.fields import Field, find_time, read_fields
from stlsmith.traces.files import display_name
from stlsmith.traces.origin import Cells


def read_heading(path: Path, time: str | None) -> tuple[list[Field], Field | None, list[SignalType | None]]:
    """The fields, the time among them, and the type of signal at each place."""
    with _scan(path) as scan:
        schema = scan.collect_schema()
    fields, kinds = read_fields(schema.names()), schema.dtypes()
    starts_with_dates = bool(kinds) and kinds[0].is_temporal()
    return fields, find_time(display_name(path), fields, time, starts_with_dates), [_signal_type(k) for k in kinds]


def read_cells(path: Path, fields: list[Field]) -> tuple[dict[int, Cells], int]:
    """The cells of these fields by their place, and the number of rows."""
    # Polars would map the file, and a mapped file that is rewritten meanwhile kills the process.
    with _scan(path, path.read_bytes()) as scan:
        frame = scan.select(pl.nth(field.place) for field in fields).collect()
        rows = frame.height if fields else scan.select(pl.len()).collect().item()
    return {field.place: series for field, series in zip(fields, frame, strict=True)}, rows


def _signal_type(kind: pl.DataType) -> SignalType | None:
    return "bool" if kind == pl.Boolean else "enum" if kind in (pl.Categorical, pl.Enum) else None


@contextmanager
def _scan(path: Path, content: bytes | None = None) -> Iterator[pl.LazyFrame]:
    try:
        yield pl.scan_parquet(content or path, glob=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise InputError(f"{display_name(path)} is not a whole Parquet file. It may still be being written.") from None
