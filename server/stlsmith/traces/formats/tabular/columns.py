"""Polars columns as signals: empty cells, truth words and modes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stlsmith.traces.coverage import Samples
from stlsmith.traces.rounding import as_doubles
from stlsmith.traces.tables import cells
from stlsmith.traces.tables.fields import Field
from stlsmith.traces.tables.origin import Cells, Origin
from stlsmith.traces.tables.series import as_series, not_a_number, read_numbers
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


def text_column(texts: NDArray, name: str, unit: str | None) -> Column:
    """Samples of text, where an empty one is a value like any other."""
    series = as_series(texts.astype(object)).fill_null("")
    return _from_text(series, Field(0, name, name, unit), Origin("The log", range(1, len(texts) + 1)))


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
