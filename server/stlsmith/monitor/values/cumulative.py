"""Functions of all that happened since an event, or since the log began: `at`, `max[since e]`, `count(p)` and so on.

An event is 1 where it holds, 0 where not, and NaN where missing data hides it, after which nothing is known until it
holds again.
"""

from __future__ import annotations

import numpy as np

from stlsmith.monitor.timelines import window_kernels
from stlsmith.monitor.timelines.dense import Dense
from stlsmith.monitor.timelines.kernels import FALSE
from stlsmith.monitor.timelines.ramps import Ramp, Term, held, last_positions, outline, pointwise, ramp, sampled
from stlsmith.monitor.timelines.timeline import Steps, Timeline, located, merged
from stlsmith.monitor.values.windows import EXTREMES, outermost, root
from stlsmith.traces.rounding import snapped
from stlsmith.traces.time.clock import Floats, Ints


def at_latest(event: Steps, operand: Term, timeline: Timeline) -> Term:
    """The operand at the latest moment of the event."""
    event = _changes(event)
    values = sampled(operand, last_positions(event.positions(), timeline))
    earlier = np.append(np.nan, np.where(event.values > 0, values, np.nan)[:-1])
    # Only a stretch without the event keeps a value: that of the stretch before it.
    kept = timeline.from_changes(np.where(event.values == 0, earlier, np.nan), event.positions())
    holds = timeline.from_changes(event.values, event.positions())
    return pointwise(lambda holds, now, kept: np.where(holds > 0, now, kept), timeline, holds, operand, kept)


def since(function: str, event: Steps | None, operand: Term, inside: Steps | None, timeline: Timeline) -> Term:
    """With no event, since the first row. Moments at which `inside` is 0 are edges, and are left out."""
    is_extreme = function in EXTREMES
    steps = outline(operand, timeline) if is_extreme else held(operand, timeline)
    keys = None
    if isinstance(timeline, Dense):
        parts = [part.positions() for part in (steps, event, inside) if part is not None]
        keys = merged(*parts, *[timeline.rows] * (function == "count"))
        if isinstance(operand, Ramp) and is_extreme:
            keys = merged(keys, last_positions(keys, timeline))
            steps = Steps(operand.sampled(keys), keys)

    def spread(part: Steps) -> Floats:
        return part.values if keys is None else part.sampled(keys)

    values = spread(steps)
    events = np.zeros(len(values)) if event is None else spread(event)
    restarts, hidden = events > 0, events * 0
    restarts[0] |= event is None
    is_skipped = np.zeros(len(values), bool) if inside is None else spread(inside) == 0
    blanks = np.where(is_skipped, np.nan, 0.0)
    if is_extreme:
        out, sign = np.empty(len(values)), EXTREMES[function]
        window_kernels.running_extremes(np.where(is_skipped, sign * FALSE, values) + hidden, restarts, sign, out)
        if not isinstance(operand, Ramp):
            return Steps(out + blanks, keys)
        # While the event lasts, the window holds the present alone.
        peaks = Steps(np.where(events > 0, sign * FALSE, out) + blanks, keys)
        return outermost(sign, timeline, peaks, operand)
    with np.errstate(over="ignore"):
        values = np.where(is_skipped, 0.0, np.square(values) if function == "rms" else values)
    values = np.where(np.isfinite(values), values, np.nan) + hidden
    if function == "count":
        return Steps(_counts(values, restarts, keys, timeline) + blanks, keys)
    # Between the rows, time is counted from where the event ends; at the rows, from its last row.
    weights = np.where(is_skipped | (events > 0) & (keys is not None), 0.0, 1.0)
    return _weighted(function, Steps(values, keys), weights, restarts, blanks, timeline)


def _counts(values: Floats, restarts: np.ndarray, keys: Ints | None, timeline: Timeline) -> Floats:
    """Counting starts with the row that was in force at the event."""
    seeds = additions = values
    if keys is not None:
        assert isinstance(timeline, Dense)
        rows = timeline.rows[located(timeline.rows, keys)]
        additions, seeds = values * (rows == keys), Steps(values, keys).sampled(rows) + values * 0
        instants = keys.searchsorted(timeline.instants_between_rows(Steps(values, keys)))
        additions[instants] += 1
        seeds[instants] += 1
    out = np.empty(len(values))
    window_kernels.running_totals(additions, restarts, seeds, out)
    return out


def _weighted(
    function: str, steps: Steps, weights: Floats, restarts: np.ndarray, blanks: Floats, timeline: Timeline
) -> Term:
    values, keys = steps.values, steps.positions()
    starts = timeline.grid_of(keys)
    lengths = np.diff(starts) * weights[:-1]

    def up_to_each_start(heights: Floats | float, unknown: Floats) -> Floats:
        out = np.empty(len(values))
        window_kernels.running_totals(np.append(0.0, heights * lengths) + unknown, restarts, unknown, out)
        return out

    areas = up_to_each_start(values[:-1], values * 0) + blanks
    elapsed = up_to_each_start(1.0, np.zeros(len(values))) if function in ("mean", "rms") else None
    largest = np.fmax.accumulate(np.abs(values))

    def values_at(positions: Ints) -> Floats:
        index = slice(None) if steps.keys is None else located(keys, positions)
        more = (timeline.grid_of(positions) - starts[index]) * weights[index]
        area = areas[index] + values[index] * more
        if elapsed is None:
            area *= float(timeline.tick)
            return snapped(area, 2 * np.abs(area) + largest[index] * float(timeline.clock.tick))
        with np.errstate(all="ignore"):
            mean = np.where(elapsed[index] + more == 0, values[index] + area, area / (elapsed[index] + more))
        return root(mean) if function == "rms" else snapped(mean, 2 * largest[index])

    return ramp(timeline, values_at, lambda _: keys)


def _changes(steps: Steps) -> Steps:
    """Only the steps that differ from the one before, each with its position."""
    codes = np.nan_to_num(steps.values, nan=-1)
    places = np.flatnonzero(np.append(True, codes[1:] != codes[:-1]))
    return Steps(steps.values[places], places if steps.keys is None else steps.keys[places])
