"""Time as whole picoseconds, so that bounds add up exactly."""

from __future__ import annotations

import math
from typing import TypeAlias

from stlsmith.analyse.leaves import UnsupportedError
from stlsmith.logic.tree import Bound, Interval

TICKS_PER_SECOND = 10**12
Ticks: TypeAlias = int | float  # a float only when infinite


def window_of(interval: Interval | None) -> tuple[int, Ticks]:
    return (int(_ticks_of(interval.low)), _ticks_of(interval.high)) if interval else (0, math.inf)


def _ticks_of(bound: Bound) -> Ticks:
    if bound.value == math.inf:
        return math.inf
    ticks = bound.seconds * TICKS_PER_SECOND
    if ticks.denominator != 1 and abs(ticks - round(ticks)) > ticks / 10**12:
        raise UnsupportedError
    return round(ticks)
