"""Timestamps as whole ticks, so that comparing a window's edge with a row is exact."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from stlsmith.traces.time.log_time import LogStart

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
TimeUnit: TypeAlias = Literal["s", "rows"] | None  # None: the log's own numbers, in a unit that it does not state


class Doubt(NamedTuple):
    """Why a clock cannot measure every bound."""

    shortest_bound: float  # that it can, in its own unit
    reason: str  # names the column, and how to state a better one


@dataclass(frozen=True, eq=False)
class Clock:
    """Row `i` lies at `ticks[i] * tick`, counted from the first row."""

    rows: int
    tick: Fraction = Fraction(1)
    unit: TimeUnit = "rows"
    uneven_ticks: Ints | None = None
    noise: float = 0.0  # how far float rounding may have moved a timestamp, in ticks
    step_spread: float = math.inf  # the longest step over the shortest
    column: str | None = None  # where the unit is unknown, the column to ask about
    doubt: Doubt | None = None
    lookalikes: tuple[str, ...] = ()  # where rows are counted for want of a time column: those that could be one
    start: LogStart = LogStart()  # noqa: RUF009

    @property
    def is_even(self) -> bool:
        return self.uneven_ticks is None

    @property
    def ticks(self) -> Ints:
        return np.arange(self.rows) if self.uneven_ticks is None else self.uneven_ticks

    @property
    def last_tick(self) -> int:
        return self.rows - 1 if self.uneven_ticks is None else int(self.uneven_ticks[-1])

    @property
    def duration(self) -> float:
        return float(self.last_tick * self.tick)

    @cached_property
    def ranks(self) -> Ints | None:
        """Each row's place among those that share its timestamp; None if no rows do."""
        # No step is shorter than the mean step over the spread.
        if self.uneven_ticks is None or self.last_tick > 2 * self.rows * self.step_spread:
            return None
        return ranks_of(self.uneven_ticks)

    def times(self, ticks: NDArray) -> Floats:
        # Dividing last gives 0.3 for three ticks of 0.1.
        return ticks * float(self.tick.numerator) / float(self.tick.denominator)

    def in_ticks(self, amount: Fraction) -> Fraction:
        """A length of time in ticks: the simplest fraction that rounding could have turned into it."""
        exact = amount / self.tick
        if exact.denominator == 1:
            return exact
        tolerance = abs(exact) * Fraction(1e-14 + 2 * self.noise / max(self.last_tick, 1))
        simple = (exact.limit_denominator(limit) for limit in (1, 10**3, 10**6))
        return next((candidate for candidate in simple if abs(candidate - exact) <= tolerance), exact)


def ranks_of(ticks: Ints) -> Ints | None:
    repeats = ticks[1:] == ticks[:-1]
    if not repeats.any():
        return None
    rows = np.arange(len(ticks))
    return rows - np.maximum.accumulate(np.where(np.append(False, repeats), 0, rows))
