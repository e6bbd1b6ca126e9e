"""The moments at which each signal has a value, and those that lie beyond its edges."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np

from stlsmith.logic.tree import Node
from stlsmith.monitor.obligations import names_in
from stlsmith.monitor.timelines.kernels import ALL, ANY, FALSE, TRUE
from stlsmith.monitor.timelines.timeline import Steps, Timeline
from stlsmith.traces.coverage import Coverage
from stlsmith.traces.time.clock import Clock, Floats, Ints
from stlsmith.traces.trace import Trace


def coverages_in(names: Iterable[str], trace: Trace) -> dict[str, Coverage]:
    """For those of the names that are columns and may lack a value."""
    return {name: coverage for name in names if name in trace.columns and (coverage := trace.coverage(name))}


def has_gaps_between_rows(coverage: Coverage, clock: Clock) -> bool:
    """Whether a look at the rows alone could miss a gap, or what other signals do during it."""
    if not coverage.has_gaps or not clock.is_even:
        return coverage.has_gaps
    return bool(np.any(coverage.gaps_to - coverage.gaps_from <= int(coverage.limit or 0) + 1))


class Presence:
    def __init__(self, coverages: dict[str, Coverage], timeline: Timeline) -> None:
        self.coverages, self._timeline = coverages, timeline
        self._spans = {name: self._span(coverage) for name, coverage in coverages.items()}
        self.has_edges = any(span != (0, timeline.end) for span in self._spans.values())

    def held(self, name: str, values: Floats) -> Steps:
        """A column's values over time, NaN where its samples have run out."""
        return self.blanked(name, self._timeline.from_rows(values))

    def blanked(self, name: str, steps: Steps) -> Steps:
        """With NaN where a column's samples have run out."""
        if name not in self.coverages:
            return steps
        starts, stops = self._lapses(name)
        if not len(starts):
            return steps
        values, blank, keys = self._timeline.align(steps, self._marked(starts, stops, 0.0, np.nan))
        return Steps(values + blank, keys)

    def gaps_in(self, node: Node) -> Iterator[Steps]:
        """For each of the node's signals that has gaps: true in them, and false elsewhere."""
        for name in names_in(node) if self.coverages else ():
            if name in self.coverages and self.coverages[name].has_gaps:
                yield self._marked(*self.gaps(name), FALSE, TRUE)

    def gaps(self, name: str) -> tuple[Ints, Ints]:
        """The lapses that are no edge."""
        starts, stops = self._lapses(name)
        return (starts[:-1], stops[:-1]) if self.coverages[name].ends_at_edge else (starts, stops)

    def span(self, node: Node) -> tuple[int, int]:
        """The first position within the edges of all the node's signals, and the position after the last."""
        end = self._timeline.end
        if not self.has_edges:
            return 0, end
        spans = self.spans(node).values()
        return max((first for first, _ in spans), default=0), min((stop for _, stop in spans), default=end)

    def spans(self, node: Node) -> dict[str, tuple[int, int]]:
        return {name: self._spans[name] for name in names_in(node) if name in self._spans}

    def between(self, first: int, stop: int, outside: float = FALSE, inside: float = TRUE) -> Steps:
        """`inside` from `first` up to `stop`."""
        end = self._timeline.end
        positions = np.clip([0, first, max(first, stop), end], 0, end)
        lasts = np.diff(positions) > 0
        return self._timeline.from_changes(np.array([outside, inside, outside])[lasts], positions[:-1][lasts])

    def filled(self, steps: Steps, value: float, *stretches: tuple[int, int]) -> Steps:
        """With `value` for what is unknown in these stretches, each a first position and the one after its last."""
        for first, stop in stretches:
            if first < stop:
                values, is_within, keys = self._timeline.align(steps, self.between(first, stop))
                steps = Steps(np.where((values == 0) & (is_within > 0), value, values), keys)
        return steps

    def spliced(self, inner: Steps, first: int, stop: int, outer: Steps) -> Steps:
        """`inner` from `first` up to `stop`, and `outer` elsewhere."""
        within, combine = self.between(first, stop), self._timeline.combine
        return combine(ANY, combine(ALL, within, inner), combine(ALL, within, outer, negate_left=True))

    def _lapses(self, name: str) -> tuple[Ints, Ints]:
        """The first position of each stretch in which a sample has run out, and the position after it."""
        coverage, timeline = self.coverages[name], self._timeline
        starts = stops = timeline.positions_of(coverage.gaps_to)
        if len(stops) and coverage.limit is not None:
            starts = timeline.just_after(timeline.clock.ticks[coverage.gaps_from], coverage.limit)
        if coverage.expiry is None:
            return starts, stops
        return np.append(starts, self._after(coverage.expiry)), np.append(stops, timeline.end)

    def _marked(self, starts: Ints, stops: Ints, outside: float, inside: float) -> Steps:
        positions = np.append(0, np.column_stack((starts, stops)))
        positions = positions[positions < self._timeline.end]
        return self._timeline.from_changes(np.resize([outside, inside], len(positions)), positions)

    def _span(self, coverage: Coverage) -> tuple[int, int]:
        first = self._timeline.position_of(coverage.first_row) if coverage.starts_at_edge else 0
        ends_early = coverage.ends_at_edge and coverage.expiry is not None
        return first, self._after(coverage.expiry or Fraction(0)) if ends_early else self._timeline.end

    def _after(self, time: Fraction) -> int:
        return int(self._timeline.just_after(np.zeros(1, np.int64), time)[0])
