"""`mean`, `rms`, `integral`, `min`, `max`, `duration` and `count` over a window that reaches back a fixed time.

A condition arrives as 1 and 0. A window that holds an unknown value, or begins before the trace, gives NaN.
"""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from stlsmith.monitor.timelines import window_kernels
from stlsmith.monitor.timelines.dense import Dense
from stlsmith.monitor.timelines.kernels import ALL, ANY, FALSE
from stlsmith.monitor.timelines.ramps import Ramp, Term, held, outline, pointwise, ramp, turning_at_zeros
from stlsmith.monitor.timelines.timeline import Reach, Spans, Steps, Timeline, located, merged
from stlsmith.monitor.timelines.uneven_rows import UnevenRows
from stlsmith.monitor.values.calculation import difference
from stlsmith.traces.time.clock import Floats, Ints

EXTREMES = {"max": ANY, "min": ALL}


def over_window(function: str, operand: Term, reach: Reach, timeline: Timeline) -> Term:
    if function in EXTREMES and isinstance(operand, Ramp):
        return _extreme_of_ramp(operand, reach, EXTREMES[function], timeline)
    steps, unusable = _usable(function, held(operand, timeline))
    if function in ("mean", "rms") and reach.low == reach.high:
        values, keys = timeline.shift(steps, -reach.low, np.nan)
        result: Term = Steps(values.copy(), keys)
    elif function in EXTREMES or function == "count" or not isinstance(timeline, Dense):
        result = timeline.unknown_before(_stepping(function, steps, reach, timeline), timeline.first_whole(reach))
    else:
        result = _varying(function, steps, reach, timeline)
    result = pointwise(root, timeline, result) if function == "rms" else result
    return result if unusable is None else pointwise(np.add, timeline, result, _blanks(unusable, reach, timeline))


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


def _stepping(function: str, steps: Steps, reach: Reach, timeline: Timeline) -> Steps:
    if function in EXTREMES:
        return timeline.window(steps, reach, EXTREMES[function], EXTREMES[function] * FALSE)
    if isinstance(timeline, Dense):
        return _count(steps, reach, timeline)
    if isinstance(timeline, UnevenRows):
        return Steps(_sums(function, steps.values, timeline.spans(reach)))
    return Steps(_even_sums(function, steps.values, reach, timeline.tick))


def _varying(function: str, steps: Steps, reach: Reach, timeline: Dense) -> Term:
    def values_at(positions: Ints) -> Floats:
        sums = _sums(function, steps.values, timeline.spans(steps, positions, reach))
        sums[: positions.searchsorted(timeline.first_whole(reach))] = np.nan
        return sums

    keys = steps.positions()
    return ramp(timeline, values_at, lambda _: merged(*(_moved(keys, back, timeline) for back in reach[:2])))


def _extreme_of_ramp(operand: Ramp, reach: Reach, sign: float, timeline: Timeline) -> Term:
    """It lies at a peak within the window, or at one of the window's ends."""
    values, keys = outline(operand, timeline)
    assert keys is not None
    positions = merged(keys, (keys + 1)[keys + 1 < timeline.end])
    peaks = np.where(np.isnan(Steps(values, keys).sampled(positions)), np.nan, sign * FALSE)
    peaks[positions.searchsorted(keys)] = values
    result = over_window("max" if sign == ANY else "min", Steps(peaks, positions), reach, timeline)
    for back in {reach.low, reach.high}:
        result = outermost(sign, timeline, result, shifted(operand, -back, timeline))
    return result


def outermost(sign: float, timeline: Timeline, left: Term, right: Term) -> Term:
    """The greater (`ANY`) or the less of two."""
    chosen = pointwise(np.maximum if sign == ANY else np.minimum, timeline, left, right)
    if not isinstance(chosen, Ramp):
        return chosen
    return turning_at_zeros(chosen, timeline, pointwise(difference, timeline, left, right))


def _count(holds: Steps, reach: Reach, timeline: Dense) -> Steps:
    # An edge of the window takes in all rows of a timestamp, except the edge that is the present row.
    moments = timeline.rows[timeline.at_rows(holds) > 0]
    if holds.keys is not timeline.rows and len(instants := timeline.instants_between_rows(holds)):
        moments = merged(moments, instants)
    firsts, lasts = timeline.floor(moments), timeline.just_past(moments) - 1 + timeline.is_between(moments)
    enter = np.concatenate(([-1], firsts + reach.low * timeline.slots if reach.low else moments))
    leave = np.concatenate(([-1], lasts + reach.high * timeline.slots + 1))
    at = merged(enter.clip(0), leave.clip(0), enter[:1] + 1)
    at = at[at < timeline.end]
    return Steps(np.subtract(located(enter, at), located(leave, at), dtype=float), at)


def _rows_that_hold(holds: Floats, reach: Reach) -> Floats:
    counts = np.zeros(len(holds)) if reach.low > reach.high else np.empty(len(holds))
    if reach.low <= reach.high:
        later = counts[reach.low :]
        window_kernels.row_tallies(holds[: len(later)], reach.high - reach.low + 1, later)
    return counts


def _sums(function: str, values: Floats, spans: Spans) -> Floats:
    out = np.empty(len(spans.stops))
    if function in ("count", "duration"):
        is_timed = function == "duration"
        window_kernels.tallies(values, *spans[:4], spans.length, is_timed, np.empty(len(values), np.int64), out)
        return _as_time(out, spans.tick) if is_timed else out
    window_kernels.areas(values, *spans[:4], spans.length, sizes := _sizes(len(out)), out)
    window_kernels.shorten(out, float(spans.tick) if function == "integral" else 1 / spans.length, sizes)
    return out


def _even_sums(function: str, values: Floats, reach: Reach, tick: Fraction) -> Floats:
    """A row holds until the next, so the latest in the window has no weight yet."""
    if function == "count":
        return _rows_that_hold(values, reach)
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
