"""Cells as Polars columns, and their text as numbers."""

from __future__ import annotations

from enum import Enum

import polars as pl

from stlsmith.traces.tables import cells
from stlsmith.traces.tables.origin import Cells, Origin


def as_series(raw: Cells) -> pl.Series:
    if isinstance(raw, pl.Series):
        return raw
    if raw.dtype.kind in "mM":
        return pl.Series(raw.astype(f"{raw.dtype.kind}8[ns]"))
    if raw.dtype.kind != "O":
        return pl.Series(raw)
    return pl.Series([_text(value) for value in raw], dtype=pl.String)


def read_numbers(texts: pl.Series, origin: Origin) -> pl.Series:
    """Null where a cell is empty, is no number, or could be read in two ways."""
    numbers = texts.cast(pl.Float64, strict=False)
    if not origin.has_decimal_commas and numbers.null_count() == texts.null_count():
        return numbers
    texts = texts.str.replace_many(["−", "∞"], ["-", "inf"])  # oscilloscopes write ∞ for a reading over their range
    is_grouped = texts.str.contains(cells.GROUPED_BY_COMMA)
    has_comma = texts.str.contains(cells.COMMA_NUMBER)
    has_points = texts.str.contains(".", literal=True).any()
    if (
        origin.has_decimal_commas
        or (has_comma & ~is_grouped).any()
        or origin.may_have_decimal_commas
        and not has_points
    ):
        texts = texts.set(texts.str.contains(cells.GROUPED_BY_POINT).fill_null(False), "?") if has_points else texts
        texts = texts.str.replace(",", ".", literal=True)
    return texts.cast(pl.Float64, strict=False)


def not_a_number(texts: pl.Series, numbers: pl.Series, origin: Origin, column: str) -> str:
    """The message for the first cell that is no number, or among truth words the first that is neither."""
    is_text = numbers.is_null() & texts.is_not_null()
    is_stray = is_text & ~texts.str.to_lowercase().is_in(list(cells.TRUTH_WORDS))
    index = (is_stray if is_stray.any() else is_text).arg_max() or 0
    text = texts[index]
    if cells.is_grouped(text):
        advice = "its digits are grouped, or may be. Write numbers without grouping, as 1234.5"
    else:
        advice = "it is text where a number is needed. Correct it, empty it to hold the last value, or write NaN"
    return f"{origin.cell(index, column)}: cannot use {text[:40]!r}: {advice}."


def _text(value: object) -> str | None:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    text = "" if value is None else value.name if isinstance(value, Enum) else str(value).strip()
    return None if text in ("", "<NA>", "NaT") else text
