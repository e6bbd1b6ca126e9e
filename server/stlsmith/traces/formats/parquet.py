"""Parquet files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.log import ReadOptions
from stlsmith.traces.formats.tabular.table_log import TableLog
from stlsmith.traces.log_files import display_name, reading
from stlsmith.traces.tables.fields import Field, read_fields
from stlsmith.traces.tables.origin import Cells, Origin
from stlsmith.traces.time.time_columns import SAMPLE_ROWS, texts_of

_BATCH = 8  # columns whose first rows are read at once; most logs need only their time


class ParquetLog(TableLog):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        with _scan(path) as scan:
            schema = scan.collect_schema()
        self._fields, self._kinds = read_fields(schema.names()), schema.dtypes()
        self._heads: dict[int, pl.DataFrame] = {}

    @property
    def fields(self) -> list[Field]:
        return self._fields

    def first_cells(self, place: int, rows: int) -> list[str]:
        if (start := place - place % _BATCH) not in self._heads:
            with reading(self.path), _scan(self.path) as scan:
                batch = pl.nth(range(len(self._kinds))[start : start + _BATCH])
                self._heads[start] = scan.select(batch).head(SAMPLE_ROWS).collect()
        return texts_of(self._heads[start].to_series(place - start), rows)

    def signal(self, field: Field) -> Signal:
        kind = self._kinds[field.place]
        is_text = kind in (pl.Categorical, pl.Enum)
        return Signal(field.name, "bool" if kind == pl.Boolean else "enum" if is_text else None, field.unit)

    def cells(self, wanted: list[Field], time: Field | None) -> tuple[dict[int, Cells], Origin]:
        # Polars would map the file, and a mapped file that is rewritten meanwhile kills the process.
        with _scan(self.path, self.path.read_bytes()) as scan:
            frame = scan.select(pl.nth(field.place) for field in wanted).collect()
            rows = frame.height if wanted else scan.select(pl.len()).collect().item()
        cells: dict[int, Cells] = {field.place: series for field, series in zip(wanted, frame, strict=True)}
        return cells, Origin(self.name, range(1, rows + 1))


@contextmanager
def _scan(path: Path, content: bytes | None = None) -> Iterator[pl.LazyFrame]:
    try:
        yield pl.scan_parquet(content or path, glob=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise InputError(f"{display_name(path)} is not a whole Parquet file. It may still be being written.") from None
