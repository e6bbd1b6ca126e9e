"""A table as a list of runs: a plain log is one, and a labelled set is many."""

from __future__ import annotations

import numpy as np

from stlsmith.errors import InputError
from stlsmith.traces.formats.tabular.table import Table
from stlsmith.traces.log_files import Label
from stlsmith.traces.tables.fields import is_labelled
from stlsmith.traces.time.clock import Clock
from stlsmith.traces.time.stamps import UNSTATED
from stlsmith.traces.trace import Trace

_LABELS: dict[str, Label] = {"1": "good", "true": "good", "good": "good"}
_LABELS |= {"0": "bad", "-1": "bad", "false": "bad", "bad": "bad"}


def table_runs(table: Table, time_unit: str | None) -> list[Trace]:
    if not is_labelled(table.fields):
        return [table.trace(table.stamps(time_unit))]
    names, labels, starts = _group(table)
    stamps = table.stamps(time_unit)
    if stamps:
        # One unit for the whole set, however the steps of a single run fall.
        stamps = stamps._replace(unit=stamps.known_unit() or UNSTATED)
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
