"""Parquet files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import polars as pl

from stlsmith.errors import InputError
from stlsmith.logic.declarations import SignalType
from stlsmith.traces.log_files import display_name, reading
from stlsmith.traces.tables.fields import Field, read_fields
from stlsmith.traces.tables.origin import Cells
from stlsmith.traces.time.time_columns import SAMPLE_ROWS, FirstCells, texts_of

_BATCH = 8  # columns whose first rows are read at once; most logs need only their time


def read_heading(path: Path) -> tuple[list[Field], FirstCells, list[SignalType | None]]:
    """The fields, their first cells, and the type of signal at each place."""
    with _scan(path) as scan:
        schema = scan.collect_schema()
    names = schema.names()

    @cache
    def head(batch: int) -> pl.DataFrame:
        with reading(path), _scan(path) as scan:
            return scan.select(pl.nth(range(len(names))[batch * _BATCH :][:_BATCH])).head(SAMPLE_ROWS).collect()

    def first_cells(place: int, rows: int) -> list[str]:
        return texts_of(head(place // _BATCH).to_series(place % _BATCH), rows)

    return read_fields(names), first_cells, [_signal_type(kind) for kind in schema.dtypes()]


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
