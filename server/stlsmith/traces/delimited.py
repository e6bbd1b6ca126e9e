"""CSV and TSV files, parsed by Polars."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np
import polars as pl

from stlsmith.errors import InputError
from stlsmith.traces import cells
from stlsmith.traces.fields import Field
from stlsmith.traces.layout import Layout
from stlsmith.traces.origin import Cells, Origin

Types: TypeAlias = dict[str, type[pl.DataType]]  # by the column's place, as text

_SURPLUS = "surplus"
_BLOCK = 1 << 24


def read_cells(
    path: Path, name: str, layout: Layout, fields: list[Field], time: Field | None
) -> tuple[dict[int, Cells], Origin]:
    """The cells of these fields by their place, without blank rows, and where each row came from."""
    types = {str(field.place): _guess_type(layout, field, time) for field in fields}
    frame = _read(path, name, layout, types)
    lines = range(layout.lines_before_data + 1, layout.lines_before_data + 1 + frame.height)
    origin = Origin(name, lines, layout.has_decimal_commas, layout.separator == ";")
    if all(frame.null_count().row(0)):
        is_filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
        if layout.width == 1:
            is_filled = np.logical_or.accumulate(is_filled[::-1])[::-1]  # the only way to write an empty cell
        frame, origin = frame.filter(is_filled), origin._replace(rows=np.flatnonzero(is_filled) + lines.start)
    return {int(series.name): series for series in frame}, origin


def _guess_type(layout: Layout, field: Field, time: Field | None) -> type[pl.DataType]:
    sample = layout.sampled(field)[:10]  # a wrong guess only costs a second reading
    if time and field.place == time.place and all(re.match(cells.WHOLE_NUMBER, text) for text in sample):
        return pl.Int64
    is_plain = not layout.has_decimal_commas and all(re.match(cells.NUMBER, text) for text in sample)
    return pl.Float64 if is_plain else pl.String


def _read(path: Path, name: str, layout: Layout, types: Types) -> pl.DataFrame:
    frames: list[pl.DataFrame] = []
    row = layout.lines_before_data
    for block in _blocks(path, layout):
        if _ends_in_quotes(block):
            stray = next(index for index, line in enumerate(block.split(b"\n")) if _ends_in_quotes(line))
            raise InputError(f"{name}, row {row + 1 + stray} or a later one opens a quote that is never closed.")
        try:
            frame = _parse(block, layout, types)
        except pl.exceptions.PolarsError:
            frames.clear()
            return _read(path, name, layout, _looser_types(block, f"{name}, after row {row},", layout, types))
        surplus = frame.drop_in_place(_SURPLUS)
        if surplus.any():
            raise InputError(
                f"{name}, row {row + 1 + (surplus.arg_max() or 0)} has more cells than there are column names "
                f"({layout.width}). Name the extra column, or put quotes around cells that hold {layout.separator!r}."
            )
        row += frame.height
        # A last line with no line end and too few cells was cut off, perhaps in the middle of a number.
        last = block[block.rfind(b"\n") + 1 :]
        if last.strip() and b'"' not in last and last.count(layout.separator.encode()) < layout.width - 1:
            raise InputError(f"{name}, row {row} is cut off. Wait until the log is written, or delete that row.")
        frames.append(frame)
    if not frames:
        raise InputError(f"{name} has no rows of data.")
    return pl.concat(frames, rechunk=False)


def _blocks(path: Path, layout: Layout) -> Iterator[bytes]:
    """Whole rows, as UTF-8. Polars would map the file, and one that is rewritten meanwhile would kill the process."""
    is_plain = layout.encoding.startswith("utf-8") and not layout.has_bare_returns
    with path.open("rb") if is_plain else path.open(encoding=layout.encoding, errors="replace") as file:

        def take(part: str | bytes) -> bytes:
            return part.encode() if isinstance(part, str) else part

        for _ in range(layout.lines_before_data):
            file.readline()
        while block := take(file.read(_BLOCK)) + take(file.readline()):
            if _ends_in_quotes(block):
                rest = [take(file.readline())]
                while rest[-1] and not _ends_in_quotes(rest[-1]):
                    rest.append(take(file.readline()))
                block += b"".join(rest)
            if b"#" in block:
                block = re.sub(rb"(?m)^# [^\r\n]*", b"", block)
            if layout.separator == " ":
                block = re.sub(rb"(?m)^ | (?=\r?$)", b"", re.sub(rb"[ \t]+", b" ", block))
            yield block


def _ends_in_quotes(text: bytes) -> bool:
    return b'"' in text and text.count(b'"') % 2 == 1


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
    schema = {str(place): types.get(str(place), pl.String) for place in range(layout.width)} | {_SURPLUS: pl.String}
    columns = [_stripped(place) if kind == pl.String else pl.col(place) for place, kind in types.items()]
    scan = pl.scan_csv(
        block,
        has_header=False,
        separator=layout.separator,
        schema=schema,
        encoding="utf8" if block.isascii() else "utf8-lossy",
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )
    return scan.select(*columns, _stripped(_SURPLUS).is_not_null()).collect()


def _stripped(column: str) -> pl.Expr:
    text = pl.col(column).str.strip_chars()
    return pl.when(text != "").then(text)
