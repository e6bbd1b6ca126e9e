"""When a signal has a value: how long its samples hold, where it has gaps, and whether its ends are only edges."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from stlsmith.traces.time.clock import Clock, Ints

_FEWEST_SAMPLES, _REGULAR_SHARE = 10, 0.9  # of a periodic signal
_HELD_PERIODS = 10
_EDGE_PERIODS, _EDGE_SHARE = 3, Fraction(2, 100)
_NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Samples:
    """Where a column that lacks a cell in some rows was really recorded."""

    rows: Ints
    last_row_of_log: int | None = None  # in a merged run, where the column's own log ends
    settled_row: int = 0  # where its recorder had started up, from which a late start is measured


class Coverage(NamedTuple):
    """Lengths and times are in ticks of the clock."""

    first_row: int  # the number of rows, if it was never recorded
    last_row: int
    period: Fraction | None  # None unless it is periodic
    limit: Fraction | None  # for how long a sample holds; None if nothing limits that
    is_limit_stated: bool
    gaps_from: Ints  # the row of the sample before each gap
    gaps_to: Ints  # and of the one after it
    expiry: Fraction | None  # the last moment with a value, if the run goes on after it
    starts_at_edge: bool  # late, but no later than a slower or merged signal may
    ends_at_edge: bool

    @property
    def has_gaps(self) -> bool:
        """Whether a sample runs out anywhere but at an edge."""
        return len(self.gaps_from) > 0 or self.expiry is not None and not self.ends_at_edge


_known: WeakKeyDictionary[Samples | Clock, dict[float | None, Coverage | None]] = WeakKeyDictionary()


def coverage_of(clock: Clock, samples: Samples | None, hold: float | None) -> Coverage | None:
    """None for a signal that is recorded in every row and never runs out."""
    if samples is None and hold is None and (clock.is_even or clock.step_spread < _HELD_PERIODS):
        return None
    known = _known.setdefault(samples or clock, {})
    if hold not in known:
        is_plain = samples is None and hold is None and not _may_have_gaps(clock)
        found = None if is_plain else _measure(clock, samples, hold)
        known[hold] = found if found and (samples or found.has_gaps) else None
    return known[hold]


def tick_of(clock: Clock, row: int) -> int:
    return row if clock.is_even else int(clock.ticks[row])


def _may_have_gaps(clock: Clock) -> bool:
    """Spares most long logs the search for a median."""
    steps = np.diff(clock.ticks)
    least_median = math.ceil(Fraction(int(steps.max(initial=0)), _HELD_PERIODS))  # that allows the longest step
    return bool(2 * np.count_nonzero(steps >= least_median) <= len(steps))


def _measure(clock: Clock, samples: Samples | None, hold: float | None) -> Coverage:
    rows = np.arange(clock.rows) if samples is None else samples.rows
    if not len(rows):
        return Coverage(clock.rows, -1, None, None, False, _NO_ROWS, _NO_ROWS, None, False, False)
    times = rows if clock.is_even else clock.ticks[rows]
    steps, first, last = np.diff(times), int(times[0]), int(times[-1])
    period = _period(steps)
    if hold is None:
        limit = period and _HELD_PERIODS * period
    else:
        limit = None if hold == math.inf else clock.in_ticks(Fraction(str(hold)))
    gaps = _NO_ROWS if limit is None else np.flatnonzero(steps > min(math.floor(limit), clock.last_tick))

    expiry = Fraction(clock.last_tick) if limit is None else last + limit
    recorded_until = last
    if hold is None and samples and samples.last_row_of_log is not None:
        log_end = tick_of(clock, samples.last_row_of_log)
        # A periodic signal's last sample stands until the next one would have been due.
        expiry = min(expiry, max(Fraction(log_end), last + (period or Fraction(0))))
        recorded_until = last if period else log_end
    allowance = max(_EDGE_PERIODS * (period or 0), _EDGE_SHARE * clock.last_tick)
    runs_out = expiry < clock.last_tick
    return Coverage(
        first_row=int(rows[0]),
        last_row=int(rows[-1]),
        period=period,
        limit=limit,
        is_limit_stated=hold is not None,
        gaps_from=rows[gaps],
        gaps_to=rows[gaps + 1],
        expiry=expiry if runs_out else None,
        starts_at_edge=bool(rows[0] > 0 and first - tick_of(clock, samples.settled_row if samples else 0) <= allowance),
        ends_at_edge=runs_out and clock.last_tick - recorded_until <= allowance,
    )


def _period(steps: Ints) -> Fraction | None:
    """Rows that share a timestamp count as one sample."""
    steps = steps[steps > 0]
    if len(steps) + 1 < _FEWEST_SAMPLES:
        return None
    median = float(np.median(steps))
    regular = np.count_nonzero((steps >= median / 2) & (steps <= median * 2))
    return Fraction(median) if regular / len(steps) >= _REGULAR_SHARE else None
