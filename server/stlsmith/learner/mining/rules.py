"""A mined rule, and how its numbers are widened so that it also holds on runs that were not seen."""

from __future__ import annotations

import math
import sys
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from stlsmith.learner.data.round_numbers import roundest
from stlsmith.learner.data.shared_signals import SharedSignals
from stlsmith.logic.tree import Bound, Compare, Connective, Interval, Node, Number, Window

Kind: TypeAlias = Literal["deadline", "invariant", "relation", "rate", "range"]
_FEWEST_RUNS, _STRETCHES = 4, 8
_TAIL_LENGTHS = 3.0  # an exponential tail passes this point 20 times less often than it passes the highest value seen


class Rule(NamedTuple):
    kind: Kind
    signals: frozenset[str]
    body: Node  # of an `always`
    strength: float  # comparable within a kind
    misses: frozenset[int] = frozenset()  # the folds that break it when its numbers are set without them
    start: float = 0.0
    edge: int = 0  # of a deadline: whether its trigger rises or falls

    @property
    def formula(self) -> Node:
        return Window("always", self.body, Interval(Bound(self.start), Bound(math.inf)) if self.start else None)


class Ceiling(NamedTuple):
    value: float
    misses: frozenset[int]


class Folds:
    """What is left out in turn: each run, or stretches of them if there are too few."""

    def __init__(self, rows: SharedSignals) -> None:
        self.are_runs = len(rows.lengths) >= _FEWEST_RUNS
        cuts = 1 if self.are_runs else -(-_STRETCHES // len(rows.lengths))
        self.starts = np.unique(rows.starts[:, None] + rows.lengths[:, None] * np.arange(cuts) // cuts)
        self.count = len(self.starts)

    def peaks(self, values: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Each fold's highest value, of those at all rows or at the given ones; NaN if it has none."""
        if rows is None:
            return np.fmax.reduceat(values, self.starts)
        peaks = np.full(self.count, np.nan)
        np.fmax.at(peaks, self.starts.searchsorted(rows, "right") - 1, values)
        return peaks


def ceiling(peaks: np.ndarray, slack: float, least: float = 0.0) -> Ceiling:
    """A round number above the folds' peaks, by more the more they differ. `slack` is the room for rounding."""
    order = np.argsort(-peaks)[: np.count_nonzero(~np.isnan(peaks))]
    falling = peaks[order]
    # Only the fold with the highest peak can exceed a ceiling that the others set.
    is_missed = len(falling) < 2 or falling[0] > _above(falling[1:], slack, least)
    return Ceiling(_above(falling, slack, least), frozenset(order[: int(is_missed)].tolist()))


def _above(falling: np.ndarray, slack: float, least: float) -> float:
    count = min(len(falling) - 1, max(4, len(falling) // 3))
    tail = float((falling[:count] / count - falling[count] / count).sum()) if count else 0.0
    top = float(falling[0])
    widening = max(least, min(tail * _TAIL_LENGTHS * (1 + 4 / len(falling)), top - float(falling[-1])))
    if -tail <= top <= 0:  # the runs crowd against zero, as a speed or a pressure does
        return 0.0
    return roundest(min(top + widening, sys.float_info.max), top + 1.3 * widening + slack)


def slack_of(values: np.ndarray) -> float:
    """Scaled before subtracting, since loggers write the largest float for "no reading"."""
    return 0.03 * float(np.nanmax(values)) - 0.03 * float(np.nanmin(values))


def at_most(term: Node, top: Ceiling) -> Node:
    return Compare("<=", term, Number(top.value))


def at_least(term: Node, negated: Ceiling) -> Node:
    return Compare(">=", term, Number(0.0 - negated.value))


def whenever(trigger: Node, response: Node) -> Node:
    return Connective("->", trigger, response)
