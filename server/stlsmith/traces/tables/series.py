"""Polars columns to numbers: empty cells, decimal commas, truth words and text."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stlsmith.traces.coverage import Samples
from stlsmith.traces.rounding import as_doubles
from stlsmith.traces.tables import cells
from stlsmith.traces.tables.fields import Field
from stlsmith.traces.tables.origin import Cells, Origin
from stlsmith.traces.time.clock import Floats
from stlsmith.traces.trace import Column

_MOST_NUMBERED_MODES = 32  # a gear column holds R, N, 1, 2, …; past this it is numbers with stray text


def read_column(raw: Cells, field: Field, origin: Origin, run_starts: NDArray | None) -> Column:
    series = as_series(raw)
    if series.dtype == pl.Boolean:
        column = Column.of_truths(series.cast(pl.Float64).to_numpy())
    elif series.dtype.is_numeric() or series.dtype == pl.Null:
        numbers = series if series.dtype == pl.Float32 else series.cast(pl.Float64)
        column = Column(as_doubles(numbers.to_numpy()), unit=field.unit)
    elif series.dtype in (pl.String, pl.Categorical, pl.Enum):
        column = _from_text(series.cast(pl.String), field, origin)
    else:
        fault = f"{origin.name}, column '{field.name}' holds {series.dtype} values, which a formula cannot use."
        return Column.unusable(len(series), fault)
    if not series.has_nulls():
        return column
    is_empty = series.is_null().to_numpy()
    return column.with_values(_held(column.values, is_empty, run_starts), Samples(np.flatnonzero(~is_empty)))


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


def _from_text(texts: pl.Series, field: Field, origin: Origin) -> Column:
    numbers = read_numbers(texts, origin)
    if numbers.null_count() == texts.null_count():
        return Column(numbers.to_numpy(), unit=field.unit)
    fault = not_a_number(texts, numbers, origin, field.name)
    if numbers.drop_nulls().n_unique() > _MOST_NUMBERED_MODES:
        return Column(numbers.to_numpy(), unit=field.unit, fault=fault)
    labels = _labels(texts)
    if any(cells.composed(label) != label for label in labels):
        texts = texts.str.normalize("NFC")
        labels = _labels(texts)
    if any("�" in label for label in labels):
        where = origin.cell(texts.str.contains("�", literal=True).arg_max() or 0, field.name)
        return Column.unusable(len(texts), f"{where} is not UTF-8, UTF-16 or Windows-1252 text. Save the log as UTF-8.")
    truths = [cells.truth_of(label) for label in labels]
    if None not in truths:
        spelling = dict(zip(truths, labels, strict=True))
        return Column(_coded(texts, labels, truths), "bool", labels=(spelling.get(0, "false"), spelling.get(1, "true")))
    return Column(_coded(texts, labels, range(len(labels))), "enum", field.unit, tuple(labels), fault)


def _labels(texts: pl.Series) -> list[str]:
    return [label for label in texts.drop_nulls().unique(maintain_order=True) if label.lower() != "nan"]


def _coded(texts: pl.Series, labels: list[str], codes: Iterable[Any]) -> Floats:
    return texts.replace_strict(
        labels, [float(code) for code in codes], default=None, return_dtype=pl.Float64
    ).to_numpy()


def _held(values: Floats, is_empty: NDArray, run_starts: NDArray | None) -> Floats:
    source = np.arange(len(values))
    source[is_empty] = 0
    if run_starts is not None:
        source[run_starts] = run_starts
    return values[np.maximum.accumulate(source, out=source)]


def _text(value: object) -> str | None:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    text = "" if value is None else value.name if isinstance(value, Enum) else str(value).strip()
    return None if text in ("", "<NA>", "NaT") else text
