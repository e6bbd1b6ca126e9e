"""Symbolic moments. Each is a fixed distance from an unknown, which lies in a window of an earlier moment."""

from __future__ import annotations

import math
from typing import NamedTuple

from stlsmith.analyse.cnf import FALSE, TRUE, Clauses
from stlsmith.analyse.ticks import Ticks


class Moment(NamedTuple):
    unknown: int
    offset: int


START = Moment(0, 0)


class Moments:
    def __init__(self, clauses: Clauses) -> None:
        self.clauses = clauses
        # For each unknown, its least and greatest distance from itself and from each of its ancestors, nearest first.
        self._distances: list[dict[int, tuple[Ticks, Ticks]]] = [{0: (0, 0)}]

    def within(self, moment: Moment, low: Ticks, high: Ticks) -> Moment:
        """A moment of which nothing is known but that it lies in this window."""
        if low == high:
            return Moment(moment.unknown, moment.offset + int(low))
        unknown = len(self._distances)
        inherited = self._distances[moment.unknown].items()
        reach = {other: (a + moment.offset + low, b + moment.offset + high) for other, (a, b) in inherited}
        self._distances.append({unknown: (0, 0)} | reach)
        return Moment(unknown, 0)

    def is_after(self, later: Moment, earlier: Moment, gap: Ticks = 0, *, is_strict: bool = False) -> int:
        """The literal for `later - earlier >= gap`, or `>`; a constant where the windows decide it."""
        if abs(gap) == math.inf:
            return TRUE if gap < 0 else FALSE
        if later.unknown < earlier.unknown:
            return -self.is_after(earlier, later, -gap, is_strict=not is_strict)
        limit = int(gap) - later.offset + earlier.offset
        first, second = self._distances[later.unknown], self._distances[earlier.unknown]
        shared = next(unknown for unknown in first if unknown in second)
        least, greatest = first[shared][0] - second[shared][1], first[shared][1] - second[shared][0]
        if least > limit or (least == limit and not is_strict):
            return TRUE
        if greatest < limit or (greatest == limit and is_strict):
            return FALSE
        return self.clauses.exceeds((later.unknown, earlier.unknown), limit, is_strict)
