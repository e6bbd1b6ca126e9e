"""What an explanation says about values that were not recorded: gaps, edges and stale signals."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from stlsmith.logic.functions import function_of
from stlsmith.logic.printer import to_text
from stlsmith.logic.readback import value_text
from stlsmith.logic.tree import Call, Node, children
from stlsmith.monitor.evaluation import Evaluation
from stlsmith.monitor.obligations import names_in
from stlsmith.traces.coverage import tick_of
from stlsmith.traces.wording import time_text


class Gap(NamedTuple):
    first: int
    stop: int  # the position after its last
    text: str


class Gaps:
    def __init__(self, evaluation: Evaluation) -> None:
        self._trace, self._timeline, self._presence = evaluation.trace, evaluation.timeline, evaluation.presence
        self._evaluation = evaluation

    def nearest(self, formula: Node, position: int) -> Gap | None:
        """The missing data nearest to a moment that it left unknown."""
        names = (name for name in names_in(formula) if name in self._trace.columns)
        gaps = (gap for name in names for gap in (*self._lapse(name, position), *self._unknown_cell(name, position)))
        return min(gaps, key=lambda gap: max(gap.first - position, position - gap.stop + 1, 0), default=None)

    def checked_from(self, formula: Node) -> int:
        ready = self._slowest_to_start(formula)[0]
        return max(self._presence.span(formula)[0], ready if ready < self._timeline.end else 0)

    def never_ready(self, formula: Node) -> str | None:
        """Why one of its functions never had a value, if that is so."""
        ready, call = self._slowest_to_start(formula)
        if call is None or ready < self._timeline.end:
            return None
        event = call.arguments[0] if call.function == "at" else call.since
        if event is not None and self._evaluation.of(event).values.max() <= 0:
            return f"{to_text(event)} never occurred, so {to_text(call)} never had a value"
        return f"the log ended before {value_text(call)} had a value"

    def edges(self, formula: Node) -> Iterator[str]:
        spans, (first, stop) = self._presence.spans(formula), self._presence.span(formula)
        ready, call = self._slowest_to_start(formula)
        if call and first < ready < self._timeline.end:
            yield f"checked from {self._time(ready)}, when {value_text(call)} first had a value"
        elif first > 0:
            name = next(name for name, span in spans.items() if span[0] == first)
            yield f"checked from {self._time(first)}, when {name} was first recorded"
        if stop < self._timeline.end:
            name = next(name for name, span in spans.items() if span[1] == stop)
            coverage = self._presence.coverages[name]
            last = self._row_time(coverage.last_row)
            yield f"checked up to {self._tick_time(coverage.expiry or 0)}, as {name} was last recorded at {last}"

    def stale(self, formula: Node) -> list[str]:
        """Signals that were held through the log's second half only because nothing limits them."""
        clock, coverages = self._trace.clock, self._presence.coverages
        return [
            f"{name} was last recorded at {self._row_time(coverage.last_row)}"
            for name in names_in(formula)
            if (coverage := coverages.get(name)) and coverage.limit is None and not coverage.is_limit_stated
            if not coverage.has_gaps
            and coverage.last_row >= 0
            and 2 * tick_of(clock, coverage.last_row) < clock.last_tick
        ]

    def _slowest_to_start(self, node: Node) -> tuple[int, Call | None]:
        """Of the functions that wait for a window to fill or for an event, the last to have a value, and when."""
        if not self._evaluation.needs.looks_back:
            return 0, None
        found = [self._slowest_to_start(child) for child in children(node)]
        if isinstance(node, Call) and (node.function == "at" or function_of(node).reach == "window"):
            found.append((self._evaluation.edges.lead(node), node))
        return max(found, key=lambda each: each[0], default=(0, None))

    def _lapse(self, name: str, position: int) -> Iterator[Gap]:
        coverage = self._presence.coverages.get(name)
        if coverage is None or not coverage.has_gaps:
            return
        starts, stops = self._presence.gaps(name)
        index = int(np.argmin(np.maximum(starts - position, position - stops + 1)))
        if index < len(coverage.gaps_from):
            since, until = (self._row_time(int(rows[index])) for rows in (coverage.gaps_from, coverage.gaps_to))
            text = f"{name} was not recorded between {since} and {until}"
        else:
            text = f"{name} was not recorded after {self._row_time(coverage.last_row)}"
        if coverage.limit is not None and coverage.is_limit_stated:
            text += f", and its `hold` is {self._length(coverage.limit)}; a longer one would allow the gap"
        else:
            text += f", though it comes every {self._length(coverage.period)}" if coverage.period else ""
            text += "; to allow the gap, add `hold inf`, or `hold` and a time, to its `signal` or `trace` line"
        yield Gap(int(starts[index]), int(stops[index]), text)

    def _unknown_cell(self, name: str, position: int) -> Iterator[Gap]:
        column, coverage = self._trace.columns[name], self._presence.coverages.get(name)
        rows = np.flatnonzero(np.isnan(column.without(column.placeholders)))
        if coverage and coverage.starts_at_edge:
            rows = rows[rows >= coverage.first_row]
        if not len(rows):
            return
        row = int(rows[np.argmin(np.abs(rows - self._timeline.row_of(position)))])
        first = self._timeline.position_of(row)
        stop = self._timeline.position_of(row + 1) if row + 1 < len(self._trace) else self._timeline.end
        text = f"{name} had no value at {self._time(first)}"
        if coverage and row < coverage.first_row < len(self._trace):
            text += f", and was first recorded at {self._row_time(coverage.first_row)}"
        elif not np.isnan(column.values[row]):
            text += f", only {column.labels[int(column.values[row])]!r}; if that is a mode, declare the signal's modes"
        yield Gap(first, stop, text)

    def _time(self, position: int) -> str:
        clock = self._trace.clock
        return time_text(self._timeline.time_of(position), clock.unit, float(clock.tick))

    def _row_time(self, row: int) -> str:
        return self._time(self._timeline.position_of(row))

    def _tick_time(self, ticks: Fraction | int) -> str:
        clock = self._trace.clock
        return time_text(float(ticks * clock.tick), clock.unit, float(clock.tick))

    def _length(self, ticks: Fraction) -> str:
        clock = self._trace.clock
        length = float(f"{float(ticks * clock.tick):.3g}")
        return time_text(length, "s") if clock.unit == "s" else f"{length:g} {clock.unit or 'units of time'}"
