"""`mean`, `rms`, `integral`, `min`, `max`, `duration` and `count` over a window that reaches back a fixed time.

A condition arrives as 1 and 0. A window that holds an unknown value, or begins before the trace, gives NaN.
"""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from stlsmith.monitor import window_kernels
from stlsmith.monitor.calculation import difference
from stlsmith.monitor.dense import Dense, Spans
from stlsmith.monitor.kernels import ALL, ANY, FALSE
from stlsmith.monitor.ramps import Ramp, Term, held, outline, pointwise, ramp, turning_at_zeros
from stlsmith.monitor.timeline import Reach, Steps, Timeline, located, merged
from stlsmith.traces.time.clock import Floats, Ints

EXTREMES = {"max": ANY, "min": ALL}


def over_window(function: str, operand: Term, reach: Reach, timeline: Timeline, only_rows: bool) -> Term:
    """With `only_rows`, what lies between the rows may be wrong."""
    if function in EXTREMES and isinstance(operand, Ramp):
        return _extreme_of_ramp(operand, reach, EXTREMES[function], timeline)
    steps = held(operand, timeline)
    steps, unusable = _usable(function, steps)
    only_rows |= not isinstance(timeline, Dense)
    if function in EXTREMES:
        result: Term = _extreme(steps, reach, EXTREMES[function], timeline, only_rows)
    elif function == "count":
        result = _count(steps, reach, timeline, only_rows)
    else:
        result = _weighted(function, steps, reach, timeline, only_rows)
    if unusable is None:
        return result
    return pointwise(np.add, timeline, result, _blanks(unusable, reach, timeline))


def root(squares: Floats) -> Floats:
    """It overwrites them."""
    window_kernels.roots(squares)
    return squares


def shifted(term: Term, offset: int, timeline: Timeline) -> Term:
    """The value `offset` later, and NaN outside the trace."""
    if not isinstance(term, Ramp):
        return timeline.shift(term, offset, np.nan) if isinstance(term, Steps) else term
    assert isinstance(timeline, Dense)
    distance = offset * timeline.slots

    def values_at(positions: Ints) -> Floats:
        there = positions + distance
        return np.where((there < 0) | (there >= timeline.end), np.nan, term.sampled(there.clip(0, timeline.end - 1)))

    return ramp(timeline, values_at, lambda _: _moved(np.append(term.find_keys(), timeline.end), -offset, timeline))


def _usable(function: str, steps: Steps) -> tuple[Steps, Steps | None]:
    """What to work on, with 0 for any value that cannot be; and 1 where there is one of those, if anywhere."""
    with np.errstate(over="ignore", invalid="ignore"):
        values = np.square(steps.values) if function == "rms" else steps.values
        if np.isfinite(values.sum()):
            return Steps(values, steps.keys), None
    is_unusable = np.isnan(values) if function in EXTREMES else ~np.isfinite(values)
    return Steps(np.where(is_unusable, 0.0, values), steps.keys), Steps(is_unusable.astype(float), steps.keys)


def _blanks(unusable: Steps, reach: Reach, timeline: Timeline) -> Steps:
    """NaN where the window holds an unusable value, and 0 elsewhere."""
    values, keys = timeline.window(unusable, reach, ANY, 0.0)
    return Steps(np.where(values > 0, np.nan, 0.0), keys)


def _first_whole(reach: Reach, timeline: Timeline) -> int:
    """The first position whose window lies within the trace."""
    return -timeline.covered(0, reach)[0]


def _from_rows(values: Floats, reach: Reach, timeline: Timeline) -> Steps:
    first = _first_whole(reach, timeline)
    values[: timeline.row_of(first - 1) + 1 if first else 0] = np.nan
    return timeline.from_rows(values)


def _extreme(steps: Steps, reach: Reach, sign: float, timeline: Timeline, only_rows: bool) -> Steps:
    if only_rows:
        return _from_rows(timeline.window_at_rows(steps, reach, sign, sign * FALSE), reach, timeline)
    return timeline.unknown_before(timeline.window(steps, reach, sign, sign * FALSE), _first_whole(reach, timeline))


def _extreme_of_ramp(operand: Ramp, reach: Reach, sign: float, timeline: Timeline) -> Term:
    """It lies at a peak within the window, or at one of the window's ends."""
    values, keys = outline(operand, timeline)
    assert keys is not None
    positions = merged(keys, (keys + 1)[keys + 1 < timeline.end])
    peaks = np.where(np.isnan(Steps(values, keys).sampled(positions)), np.nan, sign * FALSE)
    peaks[positions.searchsorted(keys)] = values
    result = over_window("max" if sign == ANY else "min", Steps(peaks, positions), reach, timeline, False)
    for back in {reach.low, reach.high}:
        result = outermost(sign, timeline, result, shifted(operand, -back, timeline))
    return result


def outermost(sign: float, timeline: Timeline, left: Term, right: Term) -> Term:
    """The greater (`ANY`) or the less of two."""
    chosen = pointwise(np.maximum if sign == ANY else np.minimum, timeline, left, right)
    if not isinstance(chosen, Ramp):
        return chosen
    return turning_at_zeros(chosen, timeline, pointwise(difference, timeline, left, right))


def _count(steps: Steps, reach: Reach, timeline: Timeline, only_rows: bool) -> Steps:
    if not isinstance(timeline, Dense):
        return _from_rows(_rows_that_hold(steps.values, reach), reach, timeline)
    holds = timeline.at_rows(steps)
    if only_rows and timeline.slots == 2:
        counts = _tallies(holds, timeline.spans(timeline.from_rows(holds), None, reach), is_timed=False)
        return _from_rows(counts, reach, timeline)
    # An edge of the window takes in all rows of a timestamp, except the edge that is the present row.
    rows = timeline.rows[holds > 0]
    stamps = rows if timeline.slots == 2 else rows // timeline.slots * timeline.slots
    enter = np.concatenate(([-1], stamps + reach.low * timeline.slots if reach.low else rows))
    leave = np.concatenate(([-1], stamps + (reach.high + 1) * timeline.slots - 1))
    at = merged(enter.clip(0), leave.clip(0), enter[:1] + 1)
    at = at[at < timeline.end]
    counts = np.subtract(located(enter, at), located(leave, at), dtype=float)
    return timeline.unknown_before(Steps(counts, at), _first_whole(reach, timeline))


def _rows_that_hold(holds: Floats, reach: Reach) -> Floats:
    counts = np.zeros(len(holds)) if reach.low > reach.high else np.empty(len(holds))
    if reach.low <= reach.high:
        later = counts[reach.low :]
        window_kernels.row_tallies(holds[: len(later)], reach.high - reach.low + 1, later)
    return counts


def _weighted(function: str, steps: Steps, reach: Reach, timeline: Timeline, only_rows: bool) -> Term:
    is_average, first = function in ("mean", "rms"), _first_whole(reach, timeline)
    if is_average and reach.low == reach.high:
        values, keys = timeline.shift(steps, -reach.low, np.nan)
        return Steps(root(values) if function == "rms" else values.copy(), keys)
    if not isinstance(timeline, Dense):
        at_each_row = _from_rows(_sums_at_rows(function, steps.values, reach, timeline.tick), reach, timeline)
        return Steps(root(at_each_row.values)) if function == "rms" else at_each_row

    def values_at(positions: Ints | None) -> Floats:
        spans = timeline.spans(steps, positions, reach)
        if function == "duration":
            out = _as_time(_tallies(steps.values, spans, is_timed=True), spans.tick)
        else:
            out, sizes = np.empty(len(spans.stops)), _sizes(len(spans.stops))
            window_kernels.areas(steps.values, *spans[:4], spans.length, sizes, out)
            window_kernels.shorten(out, 1 / spans.length if is_average else float(spans.tick), sizes)
        if positions is not None:
            out[: positions.searchsorted(first)] = np.nan
        return out

    def find_keys(dense: Dense) -> Ints:
        keys = steps.positions()
        return merged(_moved(keys, reach.low, dense), _moved(keys, reach.high, dense), keys[:1])

    result = _from_rows(values_at(None), reach, timeline) if only_rows else ramp(timeline, values_at, find_keys)
    return pointwise(root, timeline, result) if function == "rms" else result


def _sums_at_rows(function: str, values: Floats, reach: Reach, tick: Fraction) -> Floats:
    """A row holds until the next, so the latest in the window adds nothing yet."""
    if function == "duration":
        return _as_time(_rows_that_hold(values, reach._replace(low=reach.low + 1)), tick)
    if not (width := reach.high - reach.low):
        return np.zeros(len(values))
    out = np.empty(len(values))
    whole, sizes = out[reach.high :], _sizes(len(out))
    window_kernels.row_sums(values, width, sizes, whole)
    window_kernels.shorten(whole, float(tick) if function == "integral" else 1 / width, sizes)
    return out


def _sizes(sums: int) -> Floats:
    return np.zeros(sums // window_kernels.GROUP + 1)


def _tallies(holds: Floats, spans: Spans, is_timed: bool) -> Floats:
    out = np.empty(len(spans.stops))
    window_kernels.tallies(holds, *spans[:4], spans.length, is_timed, np.empty(len(holds), np.int64), out)
    return out


def _as_time(ticks: Floats, tick: Fraction) -> Floats:
    """In place. Dividing last gives 0.3 for three ticks of 0.1."""
    if tick.numerator != 1:
        ticks *= float(tick.numerator)
    return np.divide(ticks, float(tick.denominator), out=ticks)


def _moved(keys: Ints, ticks: int, timeline: Dense) -> Ints:
    if not ticks:
        return keys[: keys.searchsorted(timeline.end)]
    moved = keys + ticks * timeline.slots
    return moved[moved.searchsorted(0) : moved.searchsorted(timeline.end)]
