"""CSV and TSV files, parsed by Polars."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np
import polars as pl

from stlsmith.errors import InputError
from stlsmith.traces import cells
from stlsmith.traces.fields import Field
from stlsmith.traces.layout import Layout
from stlsmith.traces.origin import Cells, Origin

_SURPLUS = "surplus"


def read_cells(
    path: Path, name: str, layout: Layout, fields: list[Field], time: Field | None
) -> tuple[dict[int, Cells], Origin]:
    """The cells of these fields by their place, without blank rows, and where each row came from."""
    source = _source(path, layout)
    types = {
        field.place: _guess_type(layout.sampled(field), time is not None and field.place == time.place)
        for field in fields
    }
    try:
        frame = _read(source, layout, types, name)
    except InputError:
        # Something further down does not fit the first rows. Read as text, it is reported with its row.
        frame = _read(source, layout, dict.fromkeys(types, pl.String), name)
    lines = range(layout.lines_before_data + 1, layout.lines_before_data + 1 + frame.height)
    origin = Origin(name, lines, layout.has_decimal_commas, layout.separator == ";")

    surplus = frame.drop_in_place(_SURPLUS)
    if surplus.any():
        raise InputError(
            f"{name}, row {lines[surplus.arg_max() or 0]} has more cells than there are column names ({layout.width}). "
            f"Name the extra column, or put quotes around cells that contain {layout.separator!r}."
        )
    _refuse_unfinished_row(path, layout, f"{name}, row {lines[-1]}")
    if all(frame.null_count().row(0)):
        is_filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
        if layout.width == 1:
            is_filled = np.logical_or.accumulate(is_filled[::-1])[::-1]  # the only way to write an empty cell
        frame, origin = frame.filter(is_filled), origin._replace(rows=np.asarray(lines)[is_filled])
    return {int(series.name): series for series in frame}, origin


def _source(path: Path, layout: Layout) -> Path | bytes:
    """The file itself where Polars can read it as it is, else its text as plain UTF-8."""
    if layout.encoding.startswith("utf-8") and layout.separator != " " and not layout.has_bare_returns:
        return path
    text = path.read_text(layout.encoding, "replace")
    if layout.separator == " ":
        text = re.sub(r"(?m)^[ \t]+|[ \t]+$", "", re.sub(r"[ \t]+", " ", text))
    return text.encode()


def _guess_type(sample: list[str], is_time: bool) -> type[pl.DataType]:
    if is_time and all(re.match(cells.WHOLE_NUMBER, text) for text in sample):
        return pl.Int64
    return pl.Float64 if all(re.match(cells.NUMBER, text) for text in sample) else pl.String


def _read(source: Path | bytes, layout: Layout, types: dict[int, type[pl.DataType]], name: str) -> pl.DataFrame:
    if layout.has_decimal_commas:
        types = dict.fromkeys(types, pl.String)
    schema = {str(place): types.get(place, pl.String) for place in range(layout.width)} | {_SURPLUS: pl.String}
    columns = [_stripped(str(place)) if kind == pl.String else pl.col(str(place)) for place, kind in types.items()]
    scan = pl.scan_csv(
        source,
        has_header=False,
        separator=layout.separator,
        skip_lines=layout.lines_before_data,
        schema=schema,
        comment_prefix="# ",
        encoding="utf8-lossy",
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        glob=False,
    )
    try:
        return scan.select(*columns, _stripped(_SURPLUS).is_not_null()).collect()
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"{name} is not well-formed CSV; look for a stray or unclosed quote. {_first_line(error)}"
        ) from None


def _stripped(column: str) -> pl.Expr:
    text = pl.col(column).str.strip_chars()
    return pl.when(text != "").then(text)


def _refuse_unfinished_row(path: Path, layout: Layout, where: str) -> None:
    """A last line with no line end and too few cells was cut off, perhaps in the middle of a number."""
    if not layout.encoding.startswith("utf-8") or layout.separator == " ":
        return
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 65536, 0))
        before, _, last = file.read().replace(b"\r", b"\n").rpartition(b"\n")
    is_data = before and last.strip() and not last.startswith(b"# ") and b'"' not in last
    if is_data and last.count(layout.separator.encode()) < layout.width - 1:
        raise InputError(f"{where} is cut off. Wait until the log is written, or delete that row.")


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:200]
