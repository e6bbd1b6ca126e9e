"""Signals that were recorded at different times, on one clock."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stlsmith.errors import InputError
from stlsmith.traces.coverage import Samples
from stlsmith.traces.names import needed
from stlsmith.traces.time.clock import Clock, Doubt, Ints, ranks_of
from stlsmith.traces.time.merged_time import on_one_scale
from stlsmith.traces.time.stamps import Stamps, make_clock
from stlsmith.traces.trace import Column, Trace

_MOST_VALUES = 500_000_000  # 4 GB


class Stream(NamedTuple):
    """Signals that share their times."""

    stamps: Stamps
    columns: dict[str, Column]


class Part(NamedTuple):
    """What one log brings to a run."""

    streams: list[Stream]
    names: Sequence[str]  # of all its signals, also those that were not read
    doubt: Doubt | None = None
    cut_off: tuple[str, ...] = ()  # its name, if it ends abruptly
    settles: bool = False  # whether its recorder was still starting up until the second time of its first stream

    def narrowed(self, names: Collection[str]) -> Part:
        wanted = needed(names, set(self.names))
        streams = [Stream(stamps, {name: own[name] for name in own if name in wanted}) for stamps, own in self.streams]
        return self._replace(streams=streams)


def merge(name: str, parts: list[tuple[str, Part]]) -> Trace:
    """A row for each time in any part. A name that several share is prefixed with the stem given for the part."""
    clock, rows = _rows([stream.stamps for _, part in parts for stream in part.streams], name)
    if clock.rows * (width := sum(len(each.columns) for _, part in parts for each in part.streams)) > _MOST_VALUES:
        raise InputError(
            f"{name}: {width:,} signals at {clock.rows:,} different times are too many to hold at once. Use fewer."
        )
    counts = Counter(column for _, part in parts for column in part.names)
    columns: dict[str, Column] = {}
    listed: list[str] = []
    for stem, part in parts:
        names = {column: column if counts[column] == 1 or not stem else f"{stem}.{column}" for column in part.names}
        listed += names.values()
        part_rows = [rows.pop(0) for _ in part.streams]
        settled, end = int(part_rows[0][1]) if part.settles else 0, max(int(own[-1]) for own in part_rows)
        for stream, own in zip(part.streams, part_rows, strict=True):
            for column_name, column in _spread(stream.columns, Samples(own, end, settled), clock.rows).items():
                if names[column_name] in columns:
                    raise InputError(
                        f"{name}: two logs have the same file name and a column '{column_name}'. Rename one."
                    )
                columns[names[column_name]] = column
    clock = replace(clock, doubt=max((part.doubt for _, part in parts if part.doubt), default=None))
    unread = tuple(column for column in listed if column not in columns)
    return Trace(name, clock, columns, unread=unread, cut_off=tuple(log for _, part in parts for log in part.cut_off))


def _rows(streams: list[Stamps], name: str) -> tuple[Clock, list[Ints]]:
    """The common clock, and for each stream the row of each sample."""
    values, unit, _ = on_one_scale(streams, name)
    cuts = np.cumsum([len(stream.values) for stream in streams[:-1]], dtype=np.int64)
    order, ticks = np.argsort(values, kind="stable"), values
    if values.dtype.kind == "f":
        # Ticks, unlike floats, agree that 0.3 in one log is 0.30000000000000004 in another.
        ticks = np.empty(len(values), np.int64)
        ticks[order] = make_clock(Stamps(values[order], unit)).ticks
    # The second row of a timestamp in one log goes with the second in another.
    ranks = np.concatenate([np.zeros_like(t) if (own := ranks_of(t)) is None else own for t in np.split(ticks, cuts)])
    order = np.lexsort((ranks, ticks)) if ranks.any() else order
    is_new = np.append(True, (np.diff(ticks[order]) != 0) | (np.diff(ranks[order]) != 0))
    rows = np.empty(len(values), np.int64)
    rows[order] = np.cumsum(is_new) - 1
    origins = [stream.counts_from for stream in streams if stream.counts_from]
    origin = max(origins, key=lambda each: isinstance(each, str), default=None)  # a date, before a time of day
    return make_clock(Stamps(np.sort(values[order[is_new]], kind="stable"), unit, origin)), np.split(rows, cuts)


def _spread(columns: dict[str, Column], own: Samples, rows: int) -> dict[str, Column]:
    """Each value, held until the next row that is the stream's `own`."""
    lengths = np.diff(own.rows, prepend=0, append=rows)
    every_row = own if len(own.rows) < rows else None
    return {
        name: column.with_values(
            np.repeat(np.append(np.nan, column.values), lengths),
            replace(own, rows=own.rows[column.samples.rows]) if column.samples else every_row,
        )
        for name, column in columns.items()
    }
