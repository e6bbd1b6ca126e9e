"""Columns of cells, from any format, turned into one run or a labelled set of runs."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from stlsmith.errors import InputError
from stlsmith.traces.merging import Part, Stream
from stlsmith.traces.rounding import as_doubles
from stlsmith.traces.tables.fields import Field
from stlsmith.traces.tables.origin import Cells, Origin
from stlsmith.traces.time.clock import Clock, Doubt
from stlsmith.traces.time.packed import are_packed_dates, is_packed
from stlsmith.traces.time.stamps import Stamps, make_clock, measure_steps, stamps_of_numbers
from stlsmith.traces.time.time_columns import TimeColumns
from stlsmith.traces.trace import Column, Trace

_SEVERAL_ROWS = 3
_NAME_THE_TIME = (
    'Name the right column with --time COLUMN or `trace "…" time COLUMN`, or two that add up to the time, as in '
    "`time Date + Time`; `time none` counts rows."
)


@dataclass
class Table:
    origin: Origin
    fields: list[Field]
    timing: TimeColumns
    cells: dict[int, Cells]  # by place; only the fields that were asked for
    lookalikes: Callable[[], tuple[str, ...]] = tuple  # the columns that could be a clock

    @property
    def time(self) -> Field | None:
        return self.timing.main

    @property
    def _cut_off(self) -> tuple[str, ...]:
        return (self.origin.name,) if self.origin.is_cut_off else ()

    def stamps(self, unit: str | None) -> Stamps | None:
        """The time column, in the stated unit or else its own."""
        if self.time is None:
            if stated := unit or self.timing.format:
                raise InputError(
                    f"{self.origin.name} has no time column for '{stated}' to apply to. Name the column too."
                )
            return None
        raw = [self.cells[part.place] for part in self.timing.parts]
        values = self.cells.pop(self.time.place)
        if len(raw) == 1 and not self.timing.format and isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
            return stamps_of_numbers(values, self.time._replace(unit=unit or self.time.unit), self.origin)
        from stlsmith.traces.time.times import read_times

        return read_times(self.timing, raw, unit, self.origin)

    def clock(self, stamps: Stamps | None, start: int = 0, stop: int | None = None) -> Clock:
        """The clock of some rows, whose time must move, and never backwards."""
        if stamps is None:
            lookalikes = () if self.timing.counts_rows else self.lookalikes()
            return Clock(len(self.origin.rows[start:stop]), lookalikes=lookalikes)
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
            if not stamps.unit and is_packed(values[:row]):
                raise InputError(self.packed_advice(stamps))
            raise InputError(
                f"{self.origin.cell(start + row, self.time.name)}: time runs backwards. Sort the rows by time, split "
                "the file into runs, or name the right time column and its format."
            )
        if step_range[1] == 0 and len(values) >= _SEVERAL_ROWS:
            raise InputError(self._about_time(f"the time is the same on all {len(values)} rows"))
        clock = make_clock(stamps._replace(values=values), step_range)
        if step_range[0] == 0 and len(values) > 1 and (doubt := self._coarseness(clock)):
            clock = replace(clock, doubt=doubt)
        if clock.unit is None and not clock.is_even and is_packed(values):
            clock = replace(clock, doubt=Doubt(math.inf, self.packed_advice(stamps)))
        return clock if clock.unit else replace(clock, column=self.time.name)

    def packed_advice(self, stamps: Stamps) -> str:
        assert self.time is not None
        kind, format = ("date", "%Y%m%d") if are_packed_dates(stamps.values[:1]) else ("time of day", "%H%M%S")
        return (
            f"{self.origin.cell(0, self.time.name)}: {stamps.values[0]} looks like a {kind} packed into a number. "
            f'State its format with --time-format FORMAT or `trace "…" format "{format}"`, or else its unit, with '
            '--time-unit UNIT or `trace "…" time COLUMN [UNIT]`.'
        )

    def _coarseness(self, clock: Clock) -> Doubt | None:
        """Where most rows share a time, nothing shorter than the clock's step can be measured."""
        steps = np.diff(clock.ticks)
        repeats = steps == 0
        if 2 * np.count_nonzero(np.append(repeats, False) | np.append(False, repeats)) <= clock.rows:
            return None
        if repeats.all():
            return Doubt(math.inf, self._about_time("the time never moves"))
        step = float(int(steps[~repeats].min()) * clock.tick)
        amount = f"{step:g} s" if clock.unit else f"{step:g}"
        return Doubt(step, self._about_time(f"most rows share a time, which moves in steps of {amount} or more"))

    def _about_time(self, fault: str) -> str:
        taken = [part.name for part in self.timing.parts]
        hint = next((f" '{name}' looks like a clock." for name in self.lookalikes() if name not in taken), "")
        return f"{self.origin.name}, column '{' + '.join(taken)}': {fault}.{hint} {_NAME_THE_TIME}"

    def columns(self, run_starts: NDArray | None = None) -> dict[str, Column]:
        """The signals that were read. It uses up their cells. No value is held into a row in `run_starts`."""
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
                from stlsmith.traces.formats.tabular.columns import read_column

                columns[field.name] = read_column(values, field, self.origin, run_starts)
        return columns

    def unread(self, read: Collection[str]) -> tuple[str, ...]:
        time_place = self.time and self.time.place
        return tuple(field.name for field in self.fields if field.name not in read and field.place != time_place)

    def trace(self, stamps: Stamps | None) -> Trace:
        clock, columns = self.clock(stamps), self.columns()
        return Trace(self.origin.name, clock, columns, unread=self.unread(columns), cut_off=self._cut_off)

    def part(self, time_unit: str | None) -> Part:
        if (stamps := self.stamps(time_unit)) is None:
            raise InputError(f"{self.origin.name} has no time column to merge by. Name it: `time COLUMN`.")
        doubt = self.clock(stamps).doubt  # also refuses time that runs backwards
        if not stamps.unit and is_packed(stamps.values):
            raise InputError(self.packed_advice(stamps))
        is_coarse = doubt and math.isfinite(doubt.shortest_bound)
        return Part([Stream(stamps, self.columns())], self.unread(()), doubt if is_coarse else None, self._cut_off)


def _numeric_column(values: NDArray, unit: str | None) -> Column:
    if values.dtype.kind == "b":
        return Column.of_truths(values.astype(np.float64))
    return Column(as_doubles(values), unit=unit)
