"""What each of a log's signals holds, for choosing among them."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats import open_log
from stlsmith.traces.log_files import reading
from stlsmith.traces.sources import Source
from stlsmith.traces.tables.cells import is_grouped, is_placeholder
from stlsmith.traces.trace import Column

_MOST_MODES = 64  # with more, it is free text


class Summary(NamedTuple):
    signal: Signal
    samples: int
    least: float | None
    most: float | None
    problem: str | None  # why no formula can use it


def summarise(source: Source, words: Collection[str] = ()) -> tuple[list[Summary], tuple[str, ...]]:
    """Of the signals whose names contain all the words, in any case; and the log's name if it was cut off."""
    log = open_log(source.paths[0], source.options)
    names = [name for name in log.listed if all(word.casefold() in name.casefold() for word in words)]
    if log.is_deferred:  # on their own times, since thousands of signals may not fit on one clock
        part = log.part(names)
        groups, cut_off = [stream.columns for stream in part.streams], part.cut_off
    else:
        with reading(log.path):
            runs = log.runs(names)
        groups, cut_off = [dict(run.columns) for run in runs], runs[0].cut_off
    columns: dict[str, list[Column]] = {}
    for group in groups:
        for name, column in group.items():
            columns.setdefault(name, []).append(column)
    return [_summary(name, columns[name], log.listed[name]) for name in names if name in columns], cut_off


def _summary(name: str, columns: list[Column], listed: Signal) -> Summary:
    """`columns` has one for each run of a labelled set."""
    first = columns[0].in_words(name)
    values = np.concatenate(
        [each.values if each.samples is None else each.values[each.samples.rows] for each in columns]
    )
    if columns[0].fault and _are_spoilt_numbers(first.labels):
        return Summary(Signal(name, "real", first.unit), len(values), None, None, first.fault)
    known = values[~np.isnan(values)]
    problem = first.fault if first.type != "enum" else None
    modes = tuple(label for label in first.labels if not is_placeholder(label)) if first.type == "enum" else ()
    kind = "bool" if listed.type == "bool" and first.is_binary else first.type
    signal = Signal(name, kind, first.unit, modes if len(modes) <= _MOST_MODES else ())
    has_range = len(known) and columns[0].type != "enum"
    least, most = (float(known.min()), float(known.max())) if has_range else (None, None)
    return Summary(signal, 0 if problem and not len(known) else len(values), least, most, problem)


def _are_spoilt_numbers(labels: tuple[str, ...]) -> bool:
    """Rather than modes such as R, N, 1 and 2."""
    numbers = [label for label in labels if is_grouped(label)]
    words = [label for label in labels if label not in numbers and not is_placeholder(label)]
    return bool(numbers) and (not words or not all(number.lstrip("-").isdigit() for number in numbers))
