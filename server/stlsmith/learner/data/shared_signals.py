"""The signals that all traces share, with the rows of all traces end to end."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stlsmith.errors import InputError
from stlsmith.logic.tree import Compare, Name, Node, Text
from stlsmith.traces.trace import Column, Trace

MOST_MODES = 16
_NUMERAL = re.compile(r"[-+]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?")  # with any grouping


@dataclass(frozen=True)
class Feature:
    signal: str
    subject: Node  # the signal, or a test for one of its modes
    values: np.ndarray
    is_real: bool
    is_one_of_two: bool = False  # a mode whose opposite is the signal's other mode


class SharedSignals:
    def __init__(self, traces: Sequence[Trace], only: Sequence[str] | None = None) -> None:
        self.traces = traces
        self.lengths = np.array([len(trace) for trace in traces])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.notes: list[str] = []
        names = dict.fromkeys(only or (name for trace in traces for name in trace.columns))
        self.features = [feature for name in names for feature in self._features(name)]
        if not self.features:
            raise InputError(" ".join(["The traces have no signal in common to learn from.", *self.notes]))
        self._note_gaps(dict.fromkeys(feature.signal for feature in self.features))
        units = {trace.clock.unit: trace.name for trace in traces}
        if len(units) > 1:
            kinds = {
                "s": "is timed in seconds",
                "rows": "has no time column",
                None: "has a time column of unknown unit",
            }
            differences = ", but ".join(f"{name} {kinds[unit]}" for unit, name in units.items())
            raise InputError(f"The traces do not count time alike: {differences}. Name the time column and its unit.")
        self.is_timed = "rows" not in units
        if doubt := next((trace.clock.doubt for trace in traces if trace.clock.doubt), None):
            raise InputError(f"Bounds cannot be learned on this clock. {doubt.reason}")
        if column := next(
            (name for each in traces for name in each.clock.lookalikes if name not in each.claimed), None
        ):
            self.notes.append(
                f"Bounds count rows, though the column {column} looks like a clock. If it is, name it with --time."
            )

    @cached_property
    def owners(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def time(self) -> np.ndarray:
        return np.concatenate([trace.time for trace in self.traces])

    def unit(self, name: str) -> str | None:
        return next(filter(None, (trace.columns[name].unit for trace in self.traces)), None)

    def recorded(self, name: str) -> np.ndarray:
        """The rows at which a signal has a sample of its own."""
        own = ((trace.columns[name].samples, len(trace)) for trace in self.traces)
        rows = (np.arange(length) if samples is None else samples.rows for samples, length in own)
        return np.concatenate([start + each for start, each in zip(self.starts, rows, strict=True)])

    def rises(self, values: np.ndarray) -> np.ndarray:
        """`rise` of a truth value at each row: NaN where unknown, and false at a trace's first row."""
        before = 1 - np.roll(values, 1)
        rises = np.where((values == 0) | (before == 0), 0, values * before)
        rises[self.starts] = 0
        return rises

    def _features(self, name: str) -> list[Feature]:
        columns = [trace.columns[name] for trace in self.traces if name in trace.columns]
        if len(columns) < len(self.traces):
            return self._left_out(name, "not every trace has it")
        if fault := next((column.fault for column in columns if column.fault and column.type != "enum"), None):
            return self._left_out(name, fault.removesuffix("."))
        if len({column.unit for column in columns} - {None}) > 1:
            return self._left_out(name, "its unit differs between traces")
        values = np.concatenate([column.values for column in columns])
        if not np.isfinite(values).any():
            return self._left_out(name, "it holds no values")
        if any(column.type == "enum" for column in columns):
            return self._modes(name, columns, values)
        return [Feature(name, Name(name), values, not ((values == 0) | (values == 1) | np.isnan(values)).all())]

    def _modes(self, name: str, columns: list[Column], values: np.ndarray) -> list[Feature]:
        """A run that is only ever OFF is read as Boolean, but keeps its spelling, so it counts as text here."""
        if any(not column.labels and not np.isnan(column.values).all() for column in columns):
            return self._left_out(name, "it holds numbers in some traces and text in others")
        labels = dict.fromkeys(
            label for column in columns for label in (column.labels if column.type == "enum" else column.seen_labels)
        )
        fault = next((column.fault for column in columns if column.fault), None)
        if fault and any(map(_NUMERAL.fullmatch, labels)):
            advice = f"If it holds modes, learn from a .req file that declares them: `signal {name}: {{…}}`"
            return self._left_out(name, f"{fault} {advice}")
        placeholders = {label for column in columns for label in column.placeholders}
        modes = [label for label in labels if label not in placeholders]
        if not modes:
            return self._left_out(name, "it holds no values")
        if len(modes) > MOST_MODES:
            return self._left_out(name, f"it has more than {MOST_MODES} different texts")
        if placeholders:
            values = np.concatenate([column.without(column.placeholders) for column in columns])
        features = []
        for mode in modes:
            codes = np.array([column.labels.index(mode) if mode in column.labels else -1 for column in columns])
            truth = np.where(np.isnan(values), np.nan, values == codes[self.owners])
            test = Compare("==", Name(name), Text(mode))
            features.append(Feature(name, test, truth, is_real=False, is_one_of_two=len(modes) == 2))
        return features

    def _note_gaps(self, names: Iterable[str]) -> None:
        for name in names:
            if gappy := [each.name for each in self.traces if (found := each.coverage(name)) and found.has_gaps]:
                others = f" and {len(gappy) - 1} more" if len(gappy) > 1 else ""
                self.notes.append(
                    f"The column {name} has a gap in {min(gappy)}{others}, where what depends on it cannot pass. To "
                    "allow gaps, learn from a .req file whose `trace` lines say `hold inf`."
                )

    def _left_out(self, name: str, reason: str) -> list[Feature]:
        self.notes.append(f"The column {name} was left out: {reason}.")
        return []
