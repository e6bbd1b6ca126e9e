"""The moments at which a formula is evaluated, and the operations on values over them.

A position is a whole number that names a moment. Bounds arrive as whole numbers too, in the timeline's own ticks.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stlsmith.monitor.timelines import kernels, window_kernels
from stlsmith.monitor.timelines.window_kernels import Indices
from stlsmith.traces.time.clock import Clock, Floats, Ints

_FEW = 20_000  # searches, which numpy then does as quickly


class Steps(NamedTuple):
    """`values[i]` holds from position `keys[i]` until the next key. Without keys, every position has its own."""

    values: Floats
    keys: Ints | None = None

    def index_of(self, position: int) -> int:
        return position if self.keys is None else int(self.keys.searchsorted(position, "right")) - 1

    def position(self, index: int) -> int:
        return index if self.keys is None else int(self.keys[index])

    def at(self, position: int) -> float:
        return float(self.values[self.index_of(position)])

    def positions(self) -> Ints:
        return np.arange(len(self.values)) if self.keys is None else self.keys

    def sampled(self, positions: Ints) -> Floats:
        """The values at rising positions."""
        if self.keys is positions:
            return self.values
        if self.keys is None:
            return self.values[positions]
        if len(positions) < 4 * len(self.keys):
            return self.values.take(located(self.keys, positions), mode="clip")
        out = np.empty(len(positions))
        kernels.sample(positions, self.keys, self.values, out)
        return out

    def negated(self) -> Steps:
        return Steps(-self.values, self.keys)


class Reach(NamedTuple):
    """A closed window, `low` to `high` ticks ahead or back."""

    low: int
    high: int
    is_past: bool = False


class Spans(NamedTuple):
    """Windows over steps, with times in ticks of length `tick`. One that begins before the trace is cut short."""

    starts: Ints  # of the steps
    firsts: Indices  # the step in which each window begins
    lasts: Indices
    stops: Ints  # when each window ends
    length: int
    tick: Fraction


class Timeline(ABC):
    clock: Clock
    end: int  # the position after the last
    refinement = 1  # timeline ticks in one tick of the clock

    @abstractmethod
    def from_rows(self, values: Floats) -> Steps: ...

    @abstractmethod
    def from_changes(self, values: Floats, positions: Ints) -> Steps:
        """Values that each hold from a position on. The positions rise from 0."""

    @abstractmethod
    def at_rows(self, steps: Steps) -> Floats: ...

    @abstractmethod
    def align(self, left: Steps, right: Steps) -> tuple[Floats, Floats, Ints | None]:
        """Both operands' values on shared keys, and those keys."""

    @abstractmethod
    def window(self, steps: Steps, reach: Reach, sign: float, outside: float) -> Steps:
        """The maximum (`ANY`) or minimum (`ALL`) over the window; moments outside the trace count as `outside`."""

    @abstractmethod
    def all_before(self, steps: Steps, distance: int, is_past: bool) -> Steps:
        """The minimum from now up to, but not including, the moment `distance` away, as far as the trace goes."""

    @abstractmethod
    def shift(self, steps: Steps, offset: int, outside: float, last_row: bool = True) -> Steps:
        """The value `offset` later; of rows that share that timestamp, the last or the first."""

    @abstractmethod
    def just_before(self, steps: Steps) -> Steps:
        """The value at the previous moment, and true at the first."""

    @abstractmethod
    def covered(self, position: int, reach: Reach) -> tuple[int, int]:
        """The first and the last position in the window, which may lie outside the trace."""

    @abstractmethod
    def row_of(self, position: int) -> int: ...

    @abstractmethod
    def position_of(self, row: int) -> int: ...

    @abstractmethod
    def positions_of(self, rows: Ints) -> Ints: ...

    @abstractmethod
    def just_after(self, ticks: Ints, delay: Fraction) -> Ints:
        """The first position later than each of these times plus the delay, all in ticks of the clock."""

    @abstractmethod
    def ticks_of(self, positions: NDArray) -> NDArray:
        """Positions in ticks of the clock."""

    @abstractmethod
    def grid_of(self, positions: Ints) -> Ints:
        """Positions in the timeline's own ticks."""

    @abstractmethod
    def unknown_before(self, steps: Steps, position: int) -> Steps:
        """Numbers with NaN up to a position. It may overwrite them."""

    @property
    def tick(self) -> Fraction:
        """The length of the timeline's own tick."""
        return self.clock.tick / self.refinement

    def first_whole(self, reach: Reach) -> int:
        """The first position whose past window lies within the trace."""
        return -self.covered(0, reach)[0]

    def time_of(self, position: int) -> float:
        return float(self.clock.times(self.ticks_of(np.array(position))))

    def combine(self, sign: float, left: Steps, right: Steps, negate_left: bool = False) -> Steps:
        """The maximum (`ANY`) or minimum (`ALL`) of operands on the same keys."""
        values = -left.values if negate_left else left.values
        return Steps(_extreme(sign)(values, right.values, out=values if negate_left else None), left.keys)


class RowTimeline(Timeline):
    """Only the rows: for even traces with bounds of whole periods, and for formulas without bounds."""

    def __init__(self, clock: Clock) -> None:
        self.clock, self.end = clock, clock.rows

    def from_rows(self, values: Floats) -> Steps:
        return Steps(values)

    def from_changes(self, values: Floats, positions: Ints) -> Steps:
        return Steps(np.repeat(values, np.diff(positions, append=self.end)))

    def at_rows(self, steps: Steps) -> Floats:
        return steps.values

    def align(self, left: Steps, right: Steps) -> tuple[Floats, Floats, None]:
        return left.values, right.values, None

    def window(self, steps: Steps, reach: Reach, sign: float, outside: float) -> Steps:
        result = np.empty(self.end)
        values, out = (steps.values[::-1], result[::-1]) if reach.is_past else (steps.values, result)
        inside = max(self.end - reach.low, 0)
        kernels.ahead(values[self.end - inside :], reach.high - reach.low + 1, sign, out[:inside])
        out[inside:] = outside
        if outside != sign * kernels.FALSE:
            overhanging = out[max(self.end - reach.high, 0) : inside]
            _extreme(sign)(overhanging, outside, out=overhanging)
        return Steps(result)

    def all_before(self, steps: Steps, distance: int, is_past: bool) -> Steps:
        return self.window(steps, Reach(0, distance - 1, is_past), kernels.ALL, kernels.TRUE)

    def shift(self, steps: Steps, offset: int, outside: float, last_row: bool = True) -> Steps:
        result = np.empty(self.end)
        kept = max(self.end - abs(offset), 0)
        if offset >= 0:
            result[:kept], result[kept:] = steps.values[self.end - kept :], outside
        else:
            result[: self.end - kept], result[self.end - kept :] = outside, steps.values[:kept]
        return Steps(result)

    def just_before(self, steps: Steps) -> Steps:
        return self.shift(steps, -1, kernels.TRUE)

    def covered(self, position: int, reach: Reach) -> tuple[int, int]:
        if reach.is_past:
            return position - reach.high, position - reach.low
        return position + reach.low, position + reach.high

    def row_of(self, position: int) -> int:
        return position

    def position_of(self, row: int) -> int:
        return row

    def positions_of(self, rows: Ints) -> Ints:
        return rows

    def just_after(self, ticks: Ints, delay: Fraction) -> Ints:
        latest = ticks + int(delay)
        return latest + 1 if self.clock.is_even else self.clock.ticks.searchsorted(latest, "right")

    def ticks_of(self, positions: NDArray) -> NDArray:
        return positions if self.clock.is_even else self.clock.ticks[positions]

    def grid_of(self, positions: Ints) -> Ints:
        return self.ticks_of(positions)

    def unknown_before(self, steps: Steps, position: int) -> Steps:
        steps.values[:position] = np.nan
        return steps


def located(keys: Ints, at: Ints, offset: int = 0) -> Indices:
    """The index of the last key that is at most each of the rising `at + offset`; 0 if there is none."""
    if len(at) < _FEW or len(at) * 30 < len(keys):
        return np.maximum(keys.searchsorted(at + offset, "right") - 1, 0).astype(np.uint32)
    found = np.empty(len(at), np.uint32)
    window_kernels.locate(at, offset, keys, found)
    return found


def merged(*keys: Ints) -> Ints:
    """The union of rising positions."""
    keys = tuple({id(each): each for each in keys}.values())
    if len(keys) == 1:
        return keys[0]
    union = np.concatenate(keys)
    union.sort(kind="stable")  # which merges sorted runs in linear time
    return union[np.append(True, union[1:] != union[:-1])] if len(union) else union


def _extreme(sign: float) -> np.ufunc:
    return np.maximum if sign == kernels.ANY else np.minimum
