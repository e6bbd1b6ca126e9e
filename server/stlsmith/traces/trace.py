"""A loaded run: columns of numbers on a clock."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from stlsmith.errors import InputError
from stlsmith.logic import units
from stlsmith.logic.declarations import Signal, SignalType
from stlsmith.traces.cells import to_number
from stlsmith.traces.clock import Clock, Floats
from stlsmith.traces.fields import missing_column
from stlsmith.traces.files import Label
from stlsmith.traces.rounding import rounded

TRUTH_LABELS = ("false", "true")


@dataclass(frozen=True, eq=False)
class Column:
    """One value a row, with empty cells already held. NaN is unknown; a text value is its index in `labels`."""

    values: Floats
    type: SignalType = "real"
    unit: str | None = None
    labels: tuple[str, ...] = ()
    fault: str | None = None  # why the column cannot be used as numbers; raised only if a formula tries to
    _converted: dict[str, Column] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of_truths(cls, values: Floats) -> Column:
        return cls(values, "bool", labels=TRUTH_LABELS)

    @classmethod
    def unusable(cls, rows: int, fault: str) -> Column:
        return cls(np.full(rows, np.nan), fault=fault)

    @cached_property
    def is_binary(self) -> bool:
        """Whether the column can stand bare in a formula."""
        return self.type != "enum" and not np.any((self.values != 0) & (self.values != 1) & ~np.isnan(self.values))

    def with_values(self, values: Floats) -> Column:
        return Column(values, self.type, self.unit, self.labels, self.fault)

    def as_modes(self, modes: tuple[str, ...]) -> Column:
        """For gears such as 1, 2 and N, in a log that never shows N. Other numbers leave the column as it is."""
        codes = np.full(len(self.values), np.nan)
        for code, number in enumerate(map(to_number, modes)):
            if number is not None:
                codes[self.values == number] = code
        is_whole = self.fault is None and np.array_equal(np.isnan(codes), np.isnan(self.values))
        return Column(codes, "enum", labels=modes) if is_whole else self

    def in_unit(self, unit: str) -> Column:
        if unit not in self._converted:
            if self.unit is None or units.same_unit(self.unit, unit):
                values = self.values
            else:
                # 36 km/h must sit on a limit of 10 m/s, not just past it.
                values = rounded(units.convert(self.values, self.unit, unit), 13)
            self._converted[unit] = replace(self, values=values, unit=unit)
        return self._converted[unit]


@dataclass(frozen=True, eq=False)
class Trace:
    name: str
    clock: Clock
    columns: Mapping[str, Column]
    label: Label | None = None
    weight: float = 1.0  # for learning
    unread: tuple[str, ...] = ()  # columns that the file has but nobody asked for
    declared: Collection[str] = ()  # the signals that a requirement file knows, whether or not this run has them
    hold: float | None = None  # the limit that the `trace` line sets for signals with none of their own

    def __len__(self) -> int:
        return self.clock.rows

    @cached_property
    def time(self) -> Floats:
        """The time of each row since the first, in the clock's unit."""
        return self.clock.times(self.clock.ticks)

    @property
    def signals(self) -> dict[str, Signal]:
        return {
            name: Signal(name, column.type, column.unit, column.labels if column.type == "enum" else ())
            for name, column in self.columns.items()
        }

    def column(self, name: str) -> Column:
        if name not in self.columns:
            raise self.missing(name)
        return self.columns[name]

    def missing(self, name: str) -> InputError:
        return missing_column(self.name, name, [*self.columns, *self.unread])

    def in_units(self, signals: Mapping[str, Signal]) -> Trace:
        """The trace as the declarations describe it: in their units, and with their modes as text."""
        columns = dict(self.columns)
        for name, column in self.columns.items():
            signal = signals.get(name)
            if signal is None:
                continue
            if signal.type == "enum" and column.type == "enum" and not signal.has_numeric_values:
                columns[name] = replace(column, fault=None)
            elif signal.values and column.type == "real" and not signal.has_numeric_values:
                columns[name] = column.as_modes(signal.values)
            elif signal.unit and column.type == "real":
                try:
                    columns[name] = column.in_unit(signal.unit)
                except InputError as error:
                    columns[name] = replace(column, fault=f"{self.name}, column '{name}': {error}")
        return replace(self, columns=columns, declared=frozenset(signals))
