"""Any source as a list of runs: a plain log is one, and a labelled set is many."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from stlsmith.errors import InputError
from stlsmith.traces.formats.trace_file import read_sample
from stlsmith.traces.loading import load, read_table
from stlsmith.traces.log_files import Label, display_name, format_of, reading
from stlsmith.traces.sources import Source
from stlsmith.traces.tables.fields import is_labelled
from stlsmith.traces.tables.table import Table
from stlsmith.traces.time.clock import Clock
from stlsmith.traces.time.stamps import UNSTATED, Stamps
from stlsmith.traces.trace import Column, Trace

_LABELS: dict[str, Label] = {"1": "good", "true": "good", "good": "good"}
_LABELS |= {"0": "bad", "-1": "bad", "false": "bad", "bad": "bad"}


def load_runs(source: Source, only: Collection[str] | None = None) -> list[Trace]:
    path = source.paths[0]
    with reading(path):
        if len(source.paths) > 1:
            runs = [load(source.paths, source.time, source.time_unit, only, source.time_format)]
        elif format_of(path) == "sample":
            runs = _sample_runs(path)
        else:
            runs = table_runs(read_table(path, source.time, only, source.time_format), source.time_unit)
    if source.hold_has_unit and runs[0].clock.unit != "s":
        raise InputError(
            f"{source.name} does not tell the time in a known unit, so its `hold` cannot be measured. Name the time "
            "column and its unit, as in `time COLUMN [ms]`, or write the limit without a unit."
        )
    if source.label or source.hold:
        return [replace(run, label=source.label or run.label, hold=source.hold) for run in runs]
    return runs


def table_runs(table: Table, time_unit: str | None) -> list[Trace]:
    if not is_labelled(table.fields):
        return [table.trace(table.stamps(time_unit))]
    names, labels, starts = _group(table)
    stamps = table.stamps(time_unit)
    if stamps:
        # One unit for the whole set, however the steps of a single run fall.
        stamps = Stamps(stamps.values, stamps.known_unit() or UNSTATED)
    columns = table.columns(np.array(starts))
    unread = table.unread([*columns, "trace", "label"])
    clocks: dict[bytes | int, Clock] = {}
    runs = []
    for name, label, start, stop in zip(names, labels, starts, [*starts[1:], len(table.origin.rows)], strict=True):
        key = stamps.values[start:stop].tobytes() if stamps else stop - start
        if key not in clocks:
            clocks[key] = table.clock(stamps, start, stop)
        own = {name: column.part(start, stop) for name, column in columns.items()}
        runs.append(Trace(f"{table.origin.name}#{name}", clocks[key], own, label, unread=unread))
    return runs


def _group(table: Table) -> tuple[list[str], list[Label], list[int]]:
    """Bring each run's rows together. Returns the runs' names, labels and first rows."""
    import polars as pl

    from stlsmith.traces.tables.series import as_series

    places = {field.name.lower(): field.place for field in table.fields}
    texts = {
        name: as_series(table.cells.pop(places[name])).cast(pl.String).str.strip_suffix(".0")
        for name in ("trace", "label")
    }
    frame = pl.DataFrame(texts).with_row_index()
    if frame["trace"].has_nulls():
        raise InputError(f"{table.origin.cell(frame['trace'].is_null().arg_max() or 0, 'trace')} is empty.")
    frame = frame.sort(pl.col("index").min().over("trace"), maintain_order=True)
    if not frame["index"].is_sorted():
        order = frame["index"].to_numpy()
        table.cells = {place: cells[order] for place, cells in table.cells.items()}
        table.origin = table.origin._replace(rows=np.asarray(table.origin.rows)[order])
    label = pl.col("label").str.to_lowercase().replace_strict(_LABELS, default=None)
    frame = frame.with_columns(own=label, run=label.drop_nulls().first().over("trace"))
    is_wrong = frame["run"].is_null() | (frame["label"].is_not_null() & frame["own"].ne_missing(frame["run"]))
    if is_wrong.any():
        where = table.origin.cell(is_wrong.arg_max() or 0, "label")
        raise InputError(f"{where}: a trace needs one label on all its rows, 1 for good or 0 for bad.")
    starts = frame["trace"].is_first_distinct().arg_true()
    return frame["trace"][starts].to_list(), frame["run"][starts].to_list(), starts.to_list()


def _sample_runs(path: Path) -> list[Trace]:
    name = display_name(path)
    propositions, words = read_sample(path)
    bits = np.frombuffer("".join(word.bits for word in words).encode(), np.uint8) - ord("0")
    values = bits.reshape(-1, len(propositions)).T.astype(np.float64, order="C")
    runs, start = [], 0
    for word in words:
        rows = len(word.bits) // len(propositions)
        columns = {
            proposition: Column.of_truths(values[index, start : start + rows])
            for index, proposition in enumerate(propositions)
        }
        runs.append(Trace(f"{name}:{word.line}", Clock(rows), columns, word.label, word.weight))
        start += rows
    return runs
