"""CSV and TSV files, parsed by Polars."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import polars as pl

from stlsmith.errors import InputError
from stlsmith.traces.formats.text.first_lines import Layout
from stlsmith.traces.formats.text.row_blocks import (
    BLOCK_BYTES,
    broken_row,
    ends_in_quotes,
    is_cut_off,
    read_blocks,
    row_with_stray_quote,
)
from stlsmith.traces.tables import cells
from stlsmith.traces.tables.fields import Field
from stlsmith.traces.tables.origin import Cells, Origin
from stlsmith.traces.time.time_columns import TimeColumns
from stlsmith.traces.time.times import read_times

Types: TypeAlias = dict[str, type[pl.DataType]]  # by the column's place, as text
Parsing: TypeAlias = Callable[[], pl.DataFrame]

_SURPLUS, _SHORT = "surplus", "short"  # columns that flag a row with too many cells, or too few
_BLOCKS_AT_ONCE = 3


def read_cells(
    path: Path, name: str, layout: Layout, fields: list[Field], time: Field | None
) -> tuple[dict[int, Cells], Origin]:
    """The cells of these fields by their place, without blank rows, and where each row came from."""
    types = {str(field.place): _guess_type(layout, field, time) for field in fields}
    columns = _read(path, name, layout, types)
    first = layout.lines_before_data + 1
    lines = range(first, first + len(next(iter(columns.values()))))
    if layout.lacks_index and "0" in columns:
        columns["0"] = np.arange(len(lines))
    origin = Origin(name, lines, layout.has_decimal_commas, layout.separator == ";")
    if all(isinstance(column, pl.Series) and column.has_nulls() for column in columns.values()):
        frame = pl.DataFrame(columns)
        is_filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
        if layout.width == 1:
            is_filled = np.logical_or.accumulate(is_filled[::-1])[::-1]  # the only way to write an empty cell
        columns = {series.name: series for series in frame.filter(is_filled)}
        origin = origin._replace(rows=np.flatnonzero(is_filled) + first)
    if layout.scale and time and time.place == 0:
        index = read_times(TimeColumns(time, (time,)), [columns["0"]], None, origin).values
        columns["0"] = layout.scale[0] + index * layout.scale[1]
    return {int(place): column for place, column in columns.items()}, origin


class _Collector:
    """A column's blocks. Plain numbers go straight into one array, so that a long log is never held twice."""

    def __init__(self) -> None:
        self._array, self._length = np.empty(0), 0
        self._parts: list[pl.Series] = []

    def add(self, block: pl.Series, expected_rows: int) -> None:
        if self._parts or block.dtype == pl.String or block.has_nulls():
            self._parts.append(block)
            return
        for chunk in (chunk.to_numpy() for chunk in block.get_chunks()):
            stop = self._length + len(chunk)
            if stop > len(self._array):
                filled = self._array[: self._length]
                self._array = np.empty(max(expected_rows, stop * 3 // 2), chunk.dtype)
                self._array[: self._length] = filled
            self._array[self._length : stop], self._length = chunk, stop

    def cells(self) -> Cells:
        numbers = self._array[: self._length]
        if not self._parts:
            return numbers
        return pl.concat([pl.Series(numbers), *self._parts] if self._length else self._parts, rechunk=False)


def _guess_type(layout: Layout, field: Field, time: Field | None) -> type[pl.DataType]:
    if field.is_text:
        return pl.String
    sample = layout.sampled(field)[:10]  # a wrong guess only costs a second reading
    if time and field.place == time.place and all(re.match(cells.WHOLE_NUMBER, text) for text in sample):
        return pl.Int64
    is_plain = not layout.has_decimal_commas and all(re.match(cells.NUMBER, text) for text in sample)
    return pl.Float64 if is_plain else pl.String


def _read(path: Path, name: str, layout: Layout, types: Types) -> dict[str, Cells]:
    collectors, size = {place: _Collector() for place in types}, path.stat().st_size
    row = layout.lines_before_data
    for block, parse in _parsed(read_blocks(path, layout), partial(_parse, layout=layout, types=types)):
        if ends_in_quotes(block):
            _check_quotes(block, name, row, layout)
        try:
            frame = parse()
        except pl.exceptions.PolarsError:
            collectors.clear()
            return _read(path, name, layout, _looser_types(block, f"{name}, after row {row},", layout, types))
        _check_rows(block, frame, name, row, layout)
        row += frame.height
        for place, collector in collectors.items():
            collector.add(frame[place], int(1.1 * frame.height * size / max(len(block), BLOCK_BYTES)))
    if row == layout.lines_before_data:
        raise InputError(f"{name} has no rows of data.")
    return {place: collector.cells() for place, collector in collectors.items()}


def _check_rows(block: bytes, frame: pl.DataFrame, name: str, rows_before: int, layout: Layout) -> None:
    def first_row(flag: str) -> int:
        return rows_before + 1 + (frame[flag].arg_max() or 0)

    if b'"' in block and block.count(b"\n") + (not block.endswith(b"\n")) > frame.height:
        _check_quotes(block, name, rows_before, layout)
    if frame[_SURPLUS].any():
        raise InputError(
            f"{name}, row {first_row(_SURPLUS)} has more cells than there are column names "
            f"({layout.width}). Name the extra column, or put quotes around cells that hold {layout.separator!r}."
        )
    if is_cut_off(block, layout):
        raise InputError(
            f"{name}, row {rows_before + frame.height} is cut off. Wait until the log is written, or delete that row."
        )
    if layout.separator == " " and frame[_SHORT].any():
        raise InputError(
            f"{name}, row {first_row(_SHORT)} has too few cells, and spaces do not show which is missing. "
            "Fill it in, with NaN if it is unknown."
        )
    if frame[_SHORT].any() and (row := broken_row(block, layout)):
        raise InputError(
            f"{name}, row {rows_before + row} has fewer cells than the rows around it, so some of it may be lost. "
            f"Delete it, or add a {layout.separator!r} for each cell that is meant to be empty."
        )


def _check_quotes(block: bytes, name: str, rows_before: int, layout: Layout) -> None:
    if row := row_with_stray_quote(block, layout):
        raise InputError(
            f"{name}, row {rows_before + row} opens a quote that takes in the rows after it. Close it or remove it."
        )


def _parsed(blocks: Iterator[bytes], parse: Callable[[bytes], pl.DataFrame]) -> Iterator[tuple[bytes, Parsing]]:
    """Each block and its frame. A long file is parsed a few blocks ahead, so that no core waits for the reader."""
    with ThreadPoolExecutor(_BLOCKS_AT_ONCE) as pool:
        pending: deque[tuple[bytes, Parsing]] = deque()
        for block in blocks:
            pending.append(
                (block, pool.submit(parse, block).result if len(block) >= BLOCK_BYTES else partial(parse, block))
            )
            if len(pending) > _BLOCKS_AT_ONCE:
                yield pending.popleft()
        yield from pending


def _looser_types(block: bytes, where: str, layout: Layout, types: Types) -> Types:
    """Columns that do not fit their first rows are read as text, so that a bad cell is reported with its row."""
    as_text: Types = dict.fromkeys(types, pl.String)
    try:
        frame = _parse(block, layout, as_text)
    except pl.exceptions.PolarsError:
        raise InputError(f"{where} is not well-formed CSV. Look for a stray or unclosed quote.") from None
    misfits = [
        place
        for place, kind in types.items()
        if frame[place].cast(kind, strict=False).null_count() > frame[place].null_count()
    ]
    return types | dict.fromkeys(misfits, pl.String) if misfits else as_text


def _parse(block: bytes, layout: Layout, types: Types) -> pl.DataFrame:
    last = layout.width - 1 if layout.separator == " " else layout.usual_width - 1
    schema, columns = _query(tuple(types.items()), layout.width, last)
    scan = pl.scan_csv(
        block,
        has_header=False,
        separator=layout.separator,
        schema=schema,
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )
    return scan.select(columns).collect()


@lru_cache(maxsize=16)  # the logs of a fleet are alike
def _query(types: tuple[tuple[str, type[pl.DataType]], ...], width: int, last: int) -> tuple[pl.Schema, list[pl.Expr]]:
    """How to parse a row, and what to take from it. A row is short if it ends before column `last`."""
    schema = pl.Schema({str(place): pl.String for place in range(width)} | dict(types) | {_SURPLUS: pl.String})
    columns = [_stripped(place) if kind == pl.String else pl.col(place) for place, kind in types]
    is_short = pl.col("0").is_not_null() & pl.col(str(last)).is_null()
    return schema, [*columns, is_short.alias(_SHORT), _stripped(_SURPLUS).is_not_null()]


def _stripped(column: str) -> pl.Expr:
    text = pl.col(column).str.strip_chars()
    return pl.when(text != "").then(text)
