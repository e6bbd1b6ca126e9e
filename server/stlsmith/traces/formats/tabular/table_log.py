"""Formats whose signals are the columns of one table, among which the time has to be found."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection
from functools import cache, partial
from typing import TYPE_CHECKING

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.log import Log, many_runs
from stlsmith.traces.names import needed
from stlsmith.traces.tables.fields import Field, is_labelled
from stlsmith.traces.time.time_columns import TimeColumns, clock_lookalikes, find_time

if TYPE_CHECKING:
    from stlsmith.traces.formats.tabular.table import Table
    from stlsmith.traces.merging import Part
    from stlsmith.traces.tables.origin import Cells, Origin
    from stlsmith.traces.trace import Trace


class TableLog(Log):
    @property
    @abstractmethod
    def fields(self) -> list[Field]: ...

    @abstractmethod
    def first_cells(self, place: int, rows: int) -> list[str]:
        """The top of a column, as a text file would show it."""

    @abstractmethod
    def cells(self, wanted: list[Field], time: Field | None) -> tuple[dict[int, Cells], Origin]:
        """The cells of these fields by their place, and where each row came from."""

    def signal(self, field: Field) -> Signal:
        return Signal(field.name, None, field.unit)

    def time_columns(self) -> TimeColumns:
        return find_time(self.name, self.fields, self.options.time, self.first_cells, self.options.time_format)

    def signals(self) -> list[Signal]:
        time, skipped = self.time_columns().main, self._structural()
        others = (field for field in self.fields if time is None or field.place != time.place)
        return [self.signal(field) for field in others if field.name.lower() not in skipped]

    def runs(self, only: Collection[str] | None) -> list[Trace]:
        from stlsmith.traces.formats.tabular.labelled import table_runs

        return table_runs(self.table(only), self.options.time_unit)

    def part(self, only: Collection[str] | None) -> Part:
        if is_labelled(self.fields):
            raise many_runs(self.name)
        return self.table(only).part(self.options.time_unit)

    def table(self, only: Collection[str] | None) -> Table:
        from stlsmith.traces.formats.tabular.table import Table

        timing, structural = self.time_columns(), self._structural()
        only = None if only is None else needed(only, {field.name for field in self.fields})
        asked = [f for f in self.fields if only is None or f.name in only or f.name.lower() in structural]
        cells, origin = self.cells(sorted({f.place: f for f in (*asked, *timing.parts)}.values()), timing.main)
        if not len(origin.rows):
            raise InputError(f"{self.name} has no rows of data.")
        return Table(
            origin, self.fields, timing, cells, cache(partial(clock_lookalikes, self.fields, self.first_cells))
        )

    def _structural(self) -> tuple[str, ...]:
        return ("trace", "label") if is_labelled(self.fields) else ()
