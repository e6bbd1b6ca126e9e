"""Columns of cells, from any format, turned into one run or a labelled set of runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stlsmith.errors import InputError
from stlsmith.logic import units
from stlsmith.traces.clock import Clock
from stlsmith.traces.fields import Field
from stlsmith.traces.origin import Cells, Origin
from stlsmith.traces.rounding import as_doubles
from stlsmith.traces.stamps import Stamps, make_clock, measure_steps
from stlsmith.traces.trace import Column, Trace


@dataclass
class Table:
    origin: Origin
    fields: list[Field]
    time: Field | None
    cells: dict[int, Cells]  # by place; only the fields that were asked for

    def stamps(self, unit: str | None) -> Stamps | None:
        """The time column, in the stated unit or else its own."""
        if self.time is None:
            if unit is not None:
                raise InputError(f"{self.origin.name} has no time column for the unit '{unit}'. Name the column too.")
            return None
        values = self.cells.pop(self.time.place)
        if not (isinstance(values, np.ndarray) and values.dtype.kind in "iuf"):
            from stlsmith.traces.times import read_times

            dates = [self.cells[f.place] for f in self.fields if f.name.lower() == "date" and f.place in self.cells]
            values, own_unit = read_times(values, dates, self.origin, self.time.name)
            if own_unit:
                return Stamps(values, own_unit)
        spelling = unit or self.time.unit
        if spelling and not units.time_unit(spelling):
            raise InputError(
                f"{self.origin.name}, column '{self.time.name}': '{spelling}' is not a unit of time. State one of "
                'ns, us, ms, s, min or h, with --time-unit UNIT or `trace "…" time COLUMN [UNIT]`.'
            )
        if not spelling and _are_day_numbers(values[:20]):
            raise InputError(
                f"{self.origin.cell(0, self.time.name)}: {values[0]} looks like a spreadsheet's count of days. Format "
                "the column as yyyy-mm-dd hh:mm:ss before exporting it, or, if these are seconds, state that unit."
            )
        kind = np.int64 if values.dtype.kind != "f" else np.float32 if values.dtype == np.float32 else np.float64
        return Stamps(values.astype(kind, copy=False), units.time_unit(spelling or ""))

    def clock(self, stamps: Stamps | None, start: int = 0, stop: int | None = None) -> Clock:
        """The clock of some rows, whose time must not run backwards."""
        if stamps is None:
            return Clock(len(self.origin.rows[start:stop]))
        assert self.time is not None
        values = stamps.values[start:stop]
        step_range = measure_steps(values) if np.isfinite(values[[0, -1]]).all() else (-1, -1)
        if step_range[0] < 0:
            is_bad = ~np.isfinite(values)
            if is_bad.any():
                raise InputError(
                    f"{self.origin.cell(start + int(is_bad.argmax()), self.time.name)}: the time is missing."
                )
            row = int(np.argmax(values[1:] < values[:-1])) + 1
            raise InputError(
                f"{self.origin.cell(start + row, self.time.name)}: time runs backwards. Sort the rows by time, split "
                "the file into runs, or name the right time column."
            )
        return make_clock(Stamps(values, stamps.unit), step_range)

    def columns(self, run_starts: NDArray | None = None) -> dict[str, Column]:
        """Uses up the cells, to hold no column twice. No value is held into a row of `run_starts`."""
        counts, columns = Counter(field.name for field in self.fields), {}
        for field in self.fields:
            if field.place not in self.cells:
                continue
            values = self.cells.pop(field.place)
            if counts[field.name] > 1:
                fault = f"{self.origin.name} has several columns called '{field.name}'. Give each its own name."
                columns[field.name] = Column.unusable(len(values), fault)
            elif isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
                columns[field.name] = _numeric_column(values, field.unit)
            else:
                from stlsmith.traces.series import read_column

                columns[field.name] = read_column(values, field, self.origin, run_starts)
        return columns

    def unread(self, read: Collection[str]) -> tuple[str, ...]:
        time_place = self.time and self.time.place
        return tuple(field.name for field in self.fields if field.name not in read and field.place != time_place)

    def trace(self, stamps: Stamps | None) -> Trace:
        clock, columns = self.clock(stamps), self.columns()
        return Trace(self.origin.name, clock, columns, unread=self.unread(columns))


def _are_day_numbers(values: NDArray) -> bool:
    """Dates of 1982 to 2064 that step by whole tenths of a second, and are no round numbers themselves."""
    if len(values) < 2 or not 30_000 < values[0] < 60_000 or np.array_equal(values, values.round(6)):
        return False
    tenths = np.diff(values) * 864_000
    return bool(np.all(np.abs(tenths - tenths.round()) < 0.01))


def _numeric_column(values: NDArray, unit: str | None) -> Column:
    if values.dtype.kind == "b":
        return Column.of_truths(values.astype(np.float64))
    return Column(as_doubles(values), unit=unit)
