"""Every moment of a trace, between the rows too, stored only where a value changes.

Each tick has `slots` positions: one for each row that may share its timestamp, and a last one, the gap, for the
open stretch up to the next tick. A row's value fills the positions up to the next row, and a `rise` leaves the gap
empty, which makes it an instant.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stlsmith.errors import InputError
from stlsmith.monitor.timelines import kernels
from stlsmith.monitor.timelines.timeline import Reach, Spans, Steps, Timeline, located, merged
from stlsmith.traces.time.clock import Clock, Floats, Ints

_MOST_POSITIONS = 2**59  # leaves room to add windows as long as the trace
_FAR = 2**61
_SPARE_TICKS = 64  # room for "just after" a moment, which nested edges can need


class Dense(Timeline):
    def __init__(self, clock: Clock, divisions: int) -> None:
        """`divisions` is the number of parts that the bounds cut a tick of the clock into."""
        ranks = clock.ranks
        self.clock = clock
        self.slots = 2 if ranks is None else int(ranks.max()) + 2
        room = _MOST_POSITIONS // ((clock.last_tick + 1) * self.slots)
        if room < 1:
            raise InputError(f"{self.slots - 1} rows share a timestamp: too many for a log this long and this fine.")
        self._spare = _SPARE_TICKS if divisions * _SPARE_TICKS <= room else 1
        self.refinement = min(divisions * self._spare, room)
        self.end = (clock.last_tick * self.refinement + 1) * self.slots - 1
        self.grain = self._spare * self.slots  # positions from one time that bounds can name to the next
        # The rows' positions are a view of their edges, which saves each window a copy.
        self._row_edges = np.empty(clock.rows + 3, np.int64)
        self._row_edges[[0, -2, -1]] = -_FAR, self.end, _FAR
        self.rows = np.multiply(clock.ticks, self.refinement * self.slots, out=self._row_edges[1:-2])
        if ranks is not None:
            self.rows += ranks

    def from_rows(self, values: Floats) -> Steps:
        return Steps(values, self.rows)

    def from_changes(self, values: Floats, positions: Ints) -> Steps:
        return Steps(values, positions)

    def at_rows(self, steps: Steps) -> Floats:
        return steps.sampled(self.rows)

    def align(self, left: Steps, right: Steps) -> tuple[Floats, Floats, Ints | None]:
        keys = merged(_keys(left), _keys(right))
        return left.sampled(keys), right.sampled(keys), keys

    def combine(self, sign: float, left: Steps, right: Steps, negate_left: bool = False) -> Steps:
        if left.keys is right.keys:
            return super().combine(sign, left, right, negate_left)
        room, flip = len(left.values) + len(right.values), -1.0 if negate_left else 1.0
        keys, out = np.empty(room, np.int64), np.empty(room)
        count = kernels.combine(_keys(left), left.values, flip, _keys(right), right.values, sign, keys, out)
        return Steps(out[:count], keys[:count])

    def window(self, steps: Steps, reach: Reach, sign: float, outside: float) -> Steps:
        if reach.low == 0 and reach.high * self.slots > self.end:
            return self._to_the_edge(steps, reach.is_past, sign, outside)
        values, edges = self._padded(steps, outside)
        starts, stops = edges[:-1], edges[1:]
        low, high = reach.low * self.slots, reach.high * self.slots
        # An edge of the window takes in all rows of a timestamp, except the edge that is the present row.
        if reach.is_past:
            return self._envelope(values, self.floor(starts) if low else starts, low, self._ceil(stops), high, sign)
        return self._envelope(values, self.floor(starts), -high, self._ceil(stops) if low else stops, -low, sign)

    def spans(self, steps: Steps, at: Ints, reach: Reach) -> Spans:
        """The steps in a past window from each of these rising positions."""
        keys, (low, high, _) = _keys(steps), reach
        firsts, lasts = located(keys, at, -high * self.slots), located(keys, at, -low * self.slots)
        return Spans(self.grid_of(keys), firsts, lasts, self.grid_of(at) - low, high - low, self.tick)

    def unknown_before(self, steps: Steps, position: int) -> Steps:
        if position <= 0:
            return steps
        if position >= self.end:
            return Steps(np.array([np.nan]), np.zeros(1, np.int64))
        first = steps.index_of(position)
        keys = np.concatenate(([0, position], _keys(steps)[first + 1 :]))
        return Steps(np.append(np.nan, steps.values[first:]), keys)

    def all_before(self, steps: Steps, distance: int, is_past: bool) -> Steps:
        values, edges = self._padded(steps, kernels.TRUE)
        starts, stops, length = edges[:-1], edges[1:], distance * self.slots
        if is_past:
            return self._envelope(values, starts, 0, stops // self.slots * self.slots, length, kernels.ALL)
        return self._envelope(values, self._gap(starts), -length, stops, 0, kernels.ALL)

    def shift(self, steps: Steps, offset: int, outside: float, last_row: bool = True) -> Steps:
        if offset == 0:
            return steps
        values, edges = self._padded(steps, outside)
        return self._clipped(values, (self.floor if last_row else self._ceil)(edges[:-1]) - offset * self.slots)

    def just_before(self, steps: Steps) -> Steps:
        keys = _keys(steps)
        moved = np.zeros(len(keys) + 1, np.int64)
        following = np.add(keys, 1, out=moved[1:])
        if self.slots > 2:
            # After a timestamp's last row comes its gap, however many slots are left unused.
            next_row = self.rows[np.minimum(self.rows.searchsorted(following), len(self.rows) - 1)]
            following[:] = np.where(next_row == following, following, np.maximum(following, self._gap(keys)))
        return self._clipped(np.append(kernels.TRUE, steps.values), moved)

    def covered(self, position: int, reach: Reach) -> tuple[int, int]:
        first = self.floor(position)
        last = position if position == self._gap(position) else self._gap(position) - 1
        low, high = reach.low * self.slots, reach.high * self.slots
        if reach.is_past:
            return int(first) - high, (last - low if low else position)
        return (int(first) + low if low else position), last + high

    def row_of(self, position: int) -> int:
        return int(self.rows.searchsorted(position, "right")) - 1

    def position_of(self, row: int) -> int:
        return int(self.rows[row])

    def positions_of(self, rows: Ints) -> Ints:
        return self.rows[rows]

    def just_after(self, ticks: Ints, delay: Fraction) -> Ints:
        return (ticks * self.refinement + int(delay * self.refinement) + 1) * self.slots - 1

    def ticks_of(self, positions: NDArray) -> NDArray:
        grains = (positions + (self._spare > 1)) // self.grain
        return grains / (self.refinement // self._spare)

    def grid_of(self, positions: Ints) -> Ints:
        """Just before and just after a time are both that time, which gives what varies its limits there."""
        return (positions + 1) // self.grain * self._spare

    def time_of(self, position: int) -> float:
        return float((position + (self._spare > 1)) // self.grain * self._spare * self.tick)

    def is_between(self, positions: Ints) -> NDArray[np.bool_]:
        """Whether each position is an open stretch, and not an instant."""
        return positions == self._gap(positions)

    def just_past(self, positions: Ints) -> Ints:
        """The open stretch that follows each instant."""
        return self._gap(positions)

    def instants_between_rows(self, holds: Steps) -> Ints:
        """Where a condition is 1 for no length of time, and at no row, as when an age rises past a limit."""
        is_true = holds.values > 0
        turns = np.flatnonzero(np.diff(is_true, prepend=False, append=False))
        starts, stops = np.append(_keys(holds), self.end)[turns].reshape(-1, 2).T
        has_no_row = self.rows.searchsorted(starts) == self.rows.searchsorted(stops)
        return starts[has_no_row & (stops - starts < self.slots)]

    def _to_the_edge(self, steps: Steps, is_past: bool, sign: float, outside: float) -> Steps:
        """A window that always reaches out of the trace changes only where the values set a record."""
        keys, places = _keys(steps), np.empty(len(steps.values), np.int64)
        places = places[: kernels.records(steps.values[:: 1 if is_past else -1], outside, sign, places)]
        if is_past:
            return self._clipped(np.append(outside, steps.values[places]), np.append(-1, keys[places]))
        places = len(keys) - 1 - places[::-1]
        stops = np.where(places + 1 < len(keys), keys.take(places + 1, mode="clip"), self.end)
        return self._clipped(np.append(steps.values[places], outside), np.append(0, stops))

    def _gap(self, positions: Any) -> Any:
        return positions // self.slots * self.slots + self.slots - 1

    def floor(self, positions: Any) -> Any:
        """A row's position moves back to the first row of its timestamp."""
        if self.slots == 2:
            return positions
        gaps = self._gap(positions)
        return np.where(positions == gaps, gaps, gaps - self.slots + 1)

    def _ceil(self, positions: Ints) -> Ints:
        """The position of any but a timestamp's first row moves on to the gap."""
        if self.slots == 2:
            return positions
        gaps = self._gap(positions)
        return np.where(positions == gaps - self.slots + 1, positions, gaps)

    def _padded(self, steps: Steps, outside: float) -> tuple[Floats, Ints]:
        """A copy of the values with a piece before and after the trace, and the edges of all pieces."""
        values = np.concatenate(([outside], steps.values, [outside]))
        if steps.keys is self.rows:
            return values, self._row_edges
        return values, np.concatenate(([-_FAR], _keys(steps), [self.end, _FAR]))

    def _envelope(self, values: Floats, enter: Ints, enter_by: int, leave: Ints, leave_by: int, sign: float) -> Steps:
        """The maximum or minimum of the pieces that are in the window at each moment. It overwrites `values`."""
        keys = np.empty(len(values), np.int64)
        count = kernels.envelope(values, enter, enter_by, leave, leave_by, sign, keys)
        # A short view would keep the whole array alive.
        values = values[:count].copy() if count < len(values) // 2 else values[:count]
        return self._clipped(values, keys[:count], may_repeat=False)

    def _clipped(self, values: Floats, keys: Ints, may_repeat: bool = True) -> Steps:
        inside = slice(int(keys.searchsorted(0, "right")) - 1, int(keys.searchsorted(self.end)))
        values, keys = values[inside], keys[inside]
        keys[0] = 0
        if may_repeat and self.slots > 2:
            lasts = np.append(keys[:-1] != keys[1:], True)
            values, keys = values[lasts], keys[lasts]
        return Steps(values, keys)


def _keys(steps: Steps) -> Ints:
    assert steps.keys is not None
    return steps.keys
