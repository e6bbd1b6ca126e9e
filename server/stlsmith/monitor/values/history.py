"""Functions of a quantity's own samples: `prev`, `rate`, `age` and `changed`, and `time`."""

from __future__ import annotations

import numpy as np

from stlsmith.logic.functions import function_of
from stlsmith.logic.tree import Call, Node, Shifted, Unary, Wait, Window, walk
from stlsmith.monitor.obligations import names_in
from stlsmith.monitor.timelines.ramps import Ramp, Term, at_rows, ramp
from stlsmith.monitor.timelines.timeline import Steps, Timeline, merged
from stlsmith.monitor.values.calculation import calculate
from stlsmith.traces.time.clock import Floats, Ints
from stlsmith.traces.trace import Trace


def sample_rows(node: Node, trace: Trace) -> Ints | None:
    """Where one of a quantity's signals was recorded. None for every row, as when it can change of itself."""
    samples = [trace.columns[name].samples for name in names_in(node) if name in trace.columns]
    if not samples or None in samples or any(map(_moves_with_time, walk(node))):
        return None
    return merged(*(each.rows for each in samples if each is not None))


def previous(operand: Term, rows: Ints | None, timeline: Timeline, at_first: float, earlier: float) -> Steps:
    """The value at the sample before the latest. `at_first` stands in at the first sample, and `earlier` before it."""
    values = _at_samples(at_rows(operand, timeline), rows)
    return _from_samples(np.append(at_first, values)[:-1], rows, timeline, earlier)


def rate(operand: Term, rows: Ints | None, timeline: Timeline) -> Steps:
    values, ticks = _at_samples(at_rows(operand, timeline), rows), _at_samples(timeline.clock.ticks, rows)
    before = _before(ticks, timeline)
    change = calculate("-", values, np.append(np.nan, values)[before])
    seconds = timeline.clock.times(ticks - np.append(-1, ticks)[before])
    return _from_samples(calculate("/", change, seconds), rows, timeline, np.nan)


def rate_has(inside: Term, rows: Ints | None, timeline: Timeline) -> Steps:
    """Given 1 where its operand lies within the edges: 1 where `rate` has an earlier sample that does."""
    values, ticks = _at_samples(at_rows(inside, timeline), rows), _at_samples(timeline.clock.ticks, rows)
    return _from_samples(np.append(0.0, values)[_before(ticks, timeline)], rows, timeline, 1.0)


def time_since(rows: Ints, timeline: Timeline) -> Term:
    """The time since the latest of these rows; NaN before the first."""
    ticks = timeline.clock.ticks[rows] * timeline.refinement
    latest = _from_samples(np.arange(1.0, len(rows) + 1), rows, timeline, 0.0)
    ticks, tick = np.append(0, ticks), timeline.tick

    def values_at(positions: Ints) -> Floats:
        index = latest.sampled(positions).astype(np.intp)
        elapsed = (timeline.grid_of(positions) - ticks[index]) * float(tick.numerator) / float(tick.denominator)
        return np.where(index > 0, elapsed, np.nan)

    return ramp(timeline, values_at, lambda dense: dense.rows)


def changed(operand: Term, first: int, timeline: Timeline) -> Steps:
    """1 at each instant at which the value differs from that just before. Nothing changes at position `first`."""
    now = operand if isinstance(operand, Steps) else timeline.from_rows(at_rows(operand, timeline))
    if isinstance(operand, Ramp) and 0 < first < timeline.end:
        taken = merged(now.positions(), np.array([first]))
        now = Steps(operand.sampled(taken), taken)
    values, before, keys = timeline.align(now, timeline.just_before(now))
    differs = Steps(np.where(np.isnan(values) | np.isnan(before), np.nan, values != before), keys)
    for position in {0, first} - {timeline.end}:
        differs.values[differs.index_of(position)] = 0.0
    return differs


def _moves_with_time(node: Node) -> bool:
    if isinstance(node, Call):
        return function_of(node).reach != "now" and node.function != "rate"
    return isinstance(node, Window | Wait | Shifted) or isinstance(node, Unary) and node.op not in ("not", "prev")


def _at_samples(values: np.ndarray, rows: Ints | None) -> np.ndarray:
    return values if rows is None else values[rows]


def _before(ticks: Ints, timeline: Timeline) -> Ints | slice:
    """For each sample, how many were taken at an earlier time."""
    return slice(-1) if timeline.clock.ranks is None else ticks.searchsorted(ticks)


def _from_samples(values: Floats, rows: Ints | None, timeline: Timeline, earlier: float) -> Steps:
    if rows is None:
        return timeline.from_rows(values)
    if not len(rows) or rows[0] > 0:
        values, rows = np.append(earlier, values), np.append(0, rows)
    return timeline.from_rows(np.repeat(values, np.diff(rows, append=timeline.clock.rows)))
