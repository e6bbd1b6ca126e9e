"""A log's signals, from its first rows alone. Quick, and for text files free of numpy and Polars."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from pathlib import Path

from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.text.first_lines import read_layout
from stlsmith.traces.formats.trace_file import read_sample
from stlsmith.traces.log_files import display_name, format_of, reading, version_of
from stlsmith.traces.tables import cells
from stlsmith.traces.tables.fields import Field, is_labelled
from stlsmith.traces.time.time_columns import FirstCells, TimeColumns, find_time, first_cells_of


def read_signals(path: Path, time: str | None = None) -> tuple[Signal, ...]:
    """A signal's `values` are only those in the first rows, and its `type` is None where they leave it open."""
    return _read_signals(path, time, version_of(path))


def read_time_columns(path: Path, time: str | None) -> TimeColumns:
    with reading(path):
        if format_of(path) == "sample":
            return TimeColumns()
        fields, first_cells, _ = _heading(path, time)
    return find_time(display_name(path), fields, time, first_cells)


@functools.lru_cache(maxsize=4096)
def _read_signals(path: Path, time: str | None, version: object) -> tuple[Signal, ...]:
    with reading(path):
        if format_of(path) == "sample":
            return tuple(Signal(proposition, "bool") for proposition in read_sample(path)[0])
        fields, first_cells, signal_of = _heading(path, time)
    return tuple(map(signal_of, _signals(fields, find_time(display_name(path), fields, time, first_cells).main)))


def _heading(path: Path, time: str | None) -> tuple[list[Field], FirstCells, Callable[[Field], Signal]]:
    """A table's fields, its first cells, and what they show of each field's signal."""
    if format_of(path) == "parquet":
        from stlsmith.traces.formats.parquet import read_heading

        fields, first_cells, types = read_heading(path)
        return fields, first_cells, lambda field: Signal(field.name, types[field.place], field.unit)
    layout = read_layout(path, display_name(path), time)
    return layout.fields, first_cells_of(layout), lambda field: _from_sample(field, layout.sampled(field))


def _signals(fields: list[Field], time: Field | None) -> list[Field]:
    structural = ("trace", "label") if is_labelled(fields) else ()
    return [f for f in fields if f.name.lower() not in structural and (time is None or f.place != time.place)]


def _from_sample(field: Field, texts: list[str]) -> Signal:
    seen = [text for text in texts if text.lower() != "nan"]
    others = seen if "".join(seen).strip("0123456789+-.") else []  # quick for the usual column of plain numbers
    if any(re.match(cells.DATE_OR_TIME, text) for text in others[:1]):
        return Signal(field.name, None, field.unit)  # `10ms` may be a mode
    words = [text for text in others if text.lower() in cells.TRUTH_WORDS or not cells.is_value(text)]
    if not words:
        is_binary = all(cells.to_number(text) in (0, 1) for text in seen)
        return Signal(field.name, None if is_binary and not field.unit else "real", field.unit)
    if {text.lower() for text in seen} <= {"true", "false"}:
        return Signal(field.name, "bool")
    # OFF may be a truth value or a mode, and text among numbers a gear or a fault.
    is_open = len(words) < len(seen) or all(word.lower() in cells.TRUTH_WORDS for word in words)
    return Signal(field.name, None if is_open else "enum", field.unit, tuple(words))
