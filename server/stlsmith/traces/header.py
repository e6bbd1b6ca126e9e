"""A log's signals, from its first rows alone. Quick, and for text files free of numpy and Polars."""

from __future__ import annotations

import functools
from pathlib import Path

from stlsmith.logic.declarations import Signal
from stlsmith.traces import cells
from stlsmith.traces.fields import Field, find_time, is_labelled
from stlsmith.traces.files import display_name, format_of, reading, version_of
from stlsmith.traces.layout import read_layout
from stlsmith.traces.samples import read_sample


def read_signals(path: Path, time: str | None = None) -> tuple[Signal, ...]:
    """A signal's `values` are only those in the first rows, and its `type` is None where they leave it open."""
    return _read_signals(path, time, version_of(path))


@functools.lru_cache(maxsize=4096)
def _read_signals(path: Path, time: str | None, version: object) -> tuple[Signal, ...]:
    with reading(path):
        kind, name = format_of(path), display_name(path)
        if kind == "sample":
            return tuple(Signal(proposition, "bool") for proposition in read_sample(path)[0])
        if kind == "parquet":
            from stlsmith.traces.parquet import read_heading

            fields, time_field, types = read_heading(path, time)
            return tuple(Signal(field.name, types[field.place], field.unit) for field in _signals(fields, time_field))
        layout = read_layout(path, name, time)
    time_field = find_time(name, layout.fields, time, layout.starts_with_dates)
    return tuple(_from_sample(field, layout.sampled(field)) for field in _signals(layout.fields, time_field))


def _signals(fields: list[Field], time: Field | None) -> list[Field]:
    structural = ("trace", "label") if is_labelled(fields) else ()
    return [f for f in fields if f.name.lower() not in structural and (time is None or f.place != time.place)]


def _from_sample(field: Field, texts: list[str]) -> Signal:
    seen = [text for text in texts if text.lower() != "nan"]
    others = seen if "".join(seen).strip("0123456789+-.") else []  # quick for the usual column of plain numbers
    words = [text for text in others if text.lower() in cells.TRUTH_WORDS or not cells.is_value(text)]
    if not words:
        is_binary = all(cells.to_number(text) in (0, 1) for text in seen)
        return Signal(field.name, None if is_binary and not field.unit else "real", field.unit)
    if {text.lower() for text in seen} <= {"true", "false"}:
        return Signal(field.name, "bool")
    # OFF may be a truth value or a mode, and text among numbers a gear or a fault.
    is_open = len(words) < len(seen) or all(word.lower() in cells.TRUTH_WORDS for word in words)
    return Signal(field.name, None if is_open else "enum", field.unit, tuple(words))
