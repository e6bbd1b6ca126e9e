"""A loaded run: columns of numbers on a clock."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal, SignalType
from stlsmith.logic.units import unit as units
from stlsmith.traces.coverage import Coverage, Samples, coverage_of
from stlsmith.traces.log_files import Label
from stlsmith.traces.names import columns_for, meant_by
from stlsmith.traces.rounding import rounded
from stlsmith.traces.tables.cells import composed, is_placeholder, to_number, truth_of
from stlsmith.traces.tables.fields import missing_column
from stlsmith.traces.time.clock import Clock, Floats

TRUTH_LABELS = ("false", "true")
_MOST_LISTED = 12


@dataclass(frozen=True, eq=False)
class Column:
    """One value a row, with empty cells already held. NaN is unknown; a text value is its index in `labels`."""

    values: Floats
    type: SignalType = "real"
    unit: str | None = None
    labels: tuple[str, ...] = ()
    fault: str | None = None  # why the column cannot be used as numbers; raised only if a formula tries to
    samples: Samples | None = None  # None if it was recorded in every row
    hold: float | None = None  # as its signal declares it
    has_declared_modes: bool = False
    logged_unit: str | None = None  # once converted, the unit that the log stated
    words: Mapping[float, str] | None = None  # the value table of a column that still holds the numbers
    _latest: dict[Signal, Column] = field(default_factory=dict, init=False, repr=False)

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

    @cached_property
    def seen_labels(self) -> tuple[str, ...]:
        """The runs of a labelled set share their labels, and a Boolean column always has two."""
        if not self.labels:
            return ()
        counts = np.bincount(np.nan_to_num(self.values + 1, copy=False).astype(np.intp), minlength=len(self.labels) + 1)
        return tuple(label for label, count in zip(self.labels, counts[1:].tolist(), strict=True) if count)

    @cached_property
    def placeholders(self) -> tuple[str, ...]:
        """The labels that say "no value", such as `#N/A`, and that no declaration makes a mode."""
        return () if self.has_declared_modes else tuple(filter(is_placeholder, self.labels))

    def without(self, labels: Collection[str]) -> Floats:
        """The values, with these labels unknown."""
        if not labels:
            return self.values
        return np.where(np.isin(self.values, [self.labels.index(label) for label in labels]), np.nan, self.values)

    def with_values(self, values: Floats, samples: Samples | None = None) -> Column:
        return Column(values, self.type, self.unit, self.labels, self.fault, samples, words=self.words)

    def in_words(self, name: str) -> Column:
        """As modes, by its value table. A number that the table lacks is a mode too."""
        if not self.words:
            return self
        numbers = np.union1d(list(self.words), self.values[~np.isnan(self.values)])
        texts = [composed(self.words.get(number) or f"{number:.12g}") for number in numbers.tolist()]
        codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        values = np.array([*map(codes.__getitem__, texts), np.nan])[numbers.searchsorted(self.values)]
        fault = f"'{name}' has a value table, with words such as {texts[0]!r}. For its numbers, declare it `real`."
        return Column(values, "enum", None, tuple(codes), fault, self.samples)

    def part(self, start: int, stop: int) -> Column:
        """Some rows, as a run of their own."""
        if self.samples is None:
            return self.with_values(self.values[start:stop])
        rows = self.samples.rows[slice(*self.samples.rows.searchsorted([start, stop]))] - start
        return self.with_values(self.values[start:stop], Samples(rows) if len(rows) < stop - start else None)

    def as_modes(self, modes: tuple[str, ...]) -> Column:
        """For gears such as 1, 2 and N, in a log that never shows N."""
        codes = np.full(len(self.values), np.nan)
        for code, number in enumerate(map(to_number, modes)):
            if number is not None:
                codes[self.values == number] = code
        return replace(self, values=codes, type="enum", unit=None, labels=modes)

    def value_outside(self, modes: tuple[str, ...]) -> str | None:
        """The first value that is none of these."""
        numbers = [number for number in map(to_number, modes) if number is not None]
        if not self.labels:
            strays = self.values[~(np.isin(self.values, numbers) | np.isnan(self.values))]
            return f"{strays[0]:.12g}" if len(strays) else None
        truths = set(map(truth_of, modes)) if self.type == "bool" else set()
        seen = () if set(self.labels) <= set(modes) else (label for label in self.seen_labels if label not in modes)
        return next(
            (label for label in seen if to_number(label) not in numbers and truth_of(label) not in truths), None
        )

    def in_unit(self, unit: str) -> Column:
        if self.unit is None or units.same_unit(self.unit, unit):
            values = self.values
        else:
            # 36 km/h must sit on a limit of 10 m/s, not just past it.
            values = rounded(units.convert(self.values, self.unit, unit), 13)
        return replace(self, values=values, unit=unit, logged_unit=self.unit)

    def as_declared(self, signal: Signal) -> Column:
        """The latest answer is kept, since the editor asks again at every keystroke."""
        if (column := self._latest.get(signal)) is None:
            column = self
            if signal.values and signal.is_declared and (column.labels or not column.fault):
                column = _within_modes(column, signal)
            elif signal.type == "enum" and column.type == "enum":
                column = replace(column, fault=None)
            if signal.unit and column.type == "real":
                column = column.in_unit(signal.unit)
            if signal.hold is not None:
                column = replace(column, hold=signal.hold)
            if column is not self:
                self._latest.clear()
                self._latest[signal] = column
        return column


class Recorder(Protocol):
    """Reads the signals of a run that keep their own times."""

    size: int  # about how many values it holds by now

    def preload(self, names: Collection[str]) -> None: ...

    def run(self, names: Collection[str]) -> Trace: ...


@dataclass(frozen=True, eq=False)
class Trace:
    name: str
    clock: Clock
    columns: Mapping[str, Column]
    label: Label | None = None
    weight: float = 1.0  # for learning
    unread: tuple[str, ...] = ()  # columns that the file has but nobody asked for
    declared: Mapping[str, Signal] = field(default_factory=dict)  # by a requirement file, in this run or not
    claimed: Collection[str] = ()  # those of them that have a `signal` line
    hold: float | None = None  # the limit that the `trace` line sets for signals with none of their own
    cut_off: tuple[str, ...] = ()  # those of its logs that end abruptly
    recorder: Recorder | None = None  # if set, the rows depend on the signals: see `narrowed`
    logged: Mapping[str, Column] | None = None  # the columns before `in_units`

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

    def coverage(self, name: str) -> Coverage | None:
        """When the column has a value; None if it always has."""
        column = self.columns[name]
        return coverage_of(self.clock, column.samples, self.hold if column.hold is None else column.hold)

    def missing(self, name: str) -> InputError:
        if aliases := self._aliases(name):
            return InputError(f"{self.name} has none of the signals that '{name}' is read from: {', '.join(aliases)}.")
        if name == "time" and self.clock.unit != "rows":
            return InputError(
                f"{self.name} has no signal 'time' beside its clock. Remove the declaration, and `time` is the time "
                'since the first row; or make another column the clock, with --time or `trace "…" time COLUMN`.'
            )
        return missing_column(self.name, name, self.names)

    def preload(self, names: Collection[str]) -> None:
        """Read in one pass what several calls of `narrowed` will need."""
        if self.recorder:
            self.recorder.preload(columns_for(names, self.declared))

    def narrowed(self, names: Collection[str]) -> Trace:
        """The run as a formula with these names sees it: with aliases and name endings followed.

        Signals with their own times get a row wherever one of these was recorded, whatever else the log holds.
        """
        if not self.recorder and all(name in self.columns and not self._aliases(name) for name in names):
            return self
        logged = dict.fromkeys(self.names)
        meant = {name: found for name in names if (found := self._meant_by(name, logged))}
        if not self.recorder and all(found == [name] for name, found in meant.items()):
            return self
        run = self.recorder.run([each[0] for each in meant.values() if len(each) == 1]) if self.recorder else self
        raw = run.columns if run.logged is None else run.logged
        words = {label for column in raw.values() for label in (*column.labels, *(column.words or {}).values())}
        columns = {} if self.recorder else dict(self.columns)
        for name, found in meant.items():
            if found != [name] and name in words and name not in self.claimed:
                continue
            if len(found) > 1:
                doubt = missing_column(self.name, next(iter(self._aliases(name)), name), found)
                columns[name] = Column.unusable(len(run), str(doubt))
            elif found[0] in raw:
                columns[name] = replace(self, clock=run.clock)._as_declared(name, raw[found[0]])
        return replace(self, clock=run.clock, columns=columns, logged=raw, unread=run.unread, cut_off=run.cut_off)

    def whole(self) -> Trace:
        """With every signal of its log read, under its own name or a declared one."""
        declared = [name for name in self.claimed if self._aliases(name) or name not in self.columns]
        return self.narrowed([*declared, *(self.names if self.recorder else ())])

    @property
    def names(self) -> list[str]:
        """All that its log calls its signals."""
        return [*(self.columns if self.logged is None else self.logged), *self.unread]

    def _aliases(self, name: str) -> tuple[str, ...]:
        return self.declared[name].aliases if name in self.declared else ()

    def _meant_by(self, name: str, logged: Collection[str]) -> list[str]:
        if not (aliases := self._aliases(name)):
            return [] if name == "time" and name not in logged else meant_by(name, logged)
        return next(filter(None, (meant_by(alias, logged) for alias in aliases)), [name] if name in logged else [])

    def in_units(self, signals: Mapping[str, Signal]) -> Trace:
        """The trace as the declarations describe it: in their units, and with their modes as text."""
        claimed = {name for name, signal in signals.items() if signal.is_declared}
        run = replace(self, declared=signals, claimed=claimed, logged=self.logged or self.columns)
        return replace(run, columns={name: run._as_declared(name, each) for name, each in self.columns.items()})

    def _as_declared(self, name: str, column: Column) -> Column:
        signal = self.declared.get(name)
        if not (signal and signal.is_declared and (signal.type in ("real", "bool") or signal.has_numeric_values)):
            column = column.in_words(name)
        if signal is None:
            return column
        try:
            if signal.hold_has_unit and self.clock.unit != "s":
                raise InputError(
                    "its `hold` cannot be measured, as the log does not tell the time in a known unit. Name the time "
                    "column and its unit, as in `time COLUMN [ms]`, or write the limit without a unit."
                )
            return column.as_declared(signal)
        except InputError as error:
            return Column.unusable(len(self), f"{self.name}, column '{name}': {error}")


def _within_modes(column: Column, signal: Signal) -> Column:
    if (stray := column.value_outside(tuple(map(composed, signal.values)))) is not None:
        listed = ", ".join(signal.values[:_MOST_LISTED]) + (", …" if len(signal.values) > _MOST_LISTED else "")
        raise InputError(
            f"it holds {stray[:40]!r}, which is not among the declared values {{{listed}}}. Correct the log, or add "
            "the value to the declaration."
        )
    if signal.has_numeric_values:
        return column
    return replace(column if column.labels else column.as_modes(signal.values), fault=None, has_declared_modes=True)
