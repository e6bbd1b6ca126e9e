"""The per-topic logs of one run, merged by absolute time."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from stlsmith.errors import InputError
from stlsmith.traces.coverage import Samples
from stlsmith.traces.tables.table import Table
from stlsmith.traces.time.clock import ranks_of
from stlsmith.traces.time.merged_time import merged_stamps
from stlsmith.traces.time.stamps import Stamps, make_clock
from stlsmith.traces.trace import Column, Trace


def merge(logs: list[tuple[str, Table]], time_unit: str | None) -> Trace:
    """A column name that several logs share becomes `stem.name`."""
    tables = [table for _, table in logs]
    name = " + ".join(table.origin.name for table in tables)
    (values, unit, _), doubt = merged_stamps(tables, time_unit, name)
    order = np.argsort(values, kind="stable")
    # Ticks, unlike floats, agree that 0.3 in one log is 0.30000000000000004 in another.
    ticks = np.empty(len(values), np.int64)
    ticks[order] = make_clock(Stamps(values[order], unit)).ticks
    parts = np.split(ticks, np.cumsum([len(table.origin.rows) for table in tables[:-1]]))
    # The second row of a timestamp in one log goes with the second in another.
    ranks = np.concatenate([np.zeros_like(part) if (own := ranks_of(part)) is None else own for part in parts])
    order = np.lexsort((ranks, ticks))
    is_new = np.append(True, (np.diff(ticks[order]) != 0) | (np.diff(ranks[order]) != 0))
    rows = np.empty(len(values), np.int64)
    rows[order] = np.cumsum(is_new) - 1
    clock = replace(make_clock(Stamps(np.sort(values[order][is_new]), unit)), doubt=doubt)

    counts = Counter(column for table in tables for column in table.unread(()))
    columns: dict[str, Column] = {}
    unread: list[str] = []
    start = 0
    for stem, table in logs:
        own_rows, start = rows[start : start + len(table.origin.rows)], start + len(table.origin.rows)
        latest = np.cumsum(np.bincount(own_rows, minlength=clock.rows))
        every_row = Samples(own_rows, int(own_rows[-1])) if len(own_rows) < clock.rows else None
        names = {column: column if counts[column] == 1 else f"{stem}.{column}" for column in table.unread(())}
        unread += names.values()
        for column_name, column in table.columns().items():
            if names[column_name] in columns:
                raise InputError(f"{name}: two logs have the same file name and a column '{column_name}'. Rename one.")
            samples = Samples(own_rows[column.samples.rows], int(own_rows[-1])) if column.samples else every_row
            columns[names[column_name]] = column.with_values(np.append(np.nan, column.values)[latest], samples)
    return Trace(name, clock, columns, unread=tuple(column for column in unread if column not in columns))
