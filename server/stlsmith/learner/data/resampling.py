"""Puts traces on one grid of steps. Where a step spans several rows it keeps their extremes, so no spike is lost."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from stlsmith.errors import InputError
from stlsmith.learner.data.round_numbers import roundest
from stlsmith.learner.data.sample import Family, Sample
from stlsmith.learner.data.shared_signals import SharedSignals
from stlsmith.logic.tree import Compare, Name, Unary

_MOST_VALUES = 20_000_000
_TABLE_WORDS, _USUAL_STEPS, _FEWEST_STEPS = 4096, 256, 16
_UNTIMED_TABLE_WORDS = 100_000


def build_sample(
    rows: SharedSignals, good: np.ndarray, weights: np.ndarray, most_timed_steps: int | None = None
) -> Sample:
    features, words = rows.features, -(-len(good) // 64)
    has_windows = rows.is_timed or any(feature.is_real for feature in features)
    most = max(_USUAL_STEPS, (_TABLE_WORDS if has_windows else _UNTIMED_TABLE_WORDS) // words)
    affordable = _MOST_VALUES // (len(good) * sum(1 if f.is_real or not has_windows else 3 for f in features))
    if affordable < min(_FEWEST_STEPS, rows.lengths.max()):
        raise InputError(
            f"{len(good):,} traces of {len(features):,} signals and modes are more than learning can hold in memory. "
            "Leave out some traces or columns."
        )
    grid = _Grid(rows, min(most, affordable, (has_windows and most_timed_steps) or most))
    families = []
    for feature in features:
        extremes = grid.extremes(feature.values)
        families.append(Family(feature.subject, *extremes, is_real=feature.is_real))
        # `mode != A` is one comparison, and so smaller than `not mode == A`.
        is_basic = isinstance(feature.subject, Compare) and not feature.is_one_of_two
        families.append(Family(feature.subject, *extremes, -1, feature.is_real, is_basic))
        if has_windows and not feature.is_real:
            # Negated, because an edge is of use as a trigger: `not rise(p) or X` is `rise(p) -> X`.
            edges = [(Unary("rise", feature.subject), feature.values)]
            edges += [(Unary("fall", feature.subject), 1 - feature.values)] if isinstance(feature.subject, Name) else []
            families += [Family(edge, *grid.extremes(rows.rises(truth)), -1, is_basic=False) for edge, truth in edges]
    shape = grid.steps, grid.period, rows.is_timed
    return Sample(tuple(families), grid.lengths, good, weights, *shape, is_exact=grid.is_exact)


class _Grid:
    def __init__(self, rows: SharedSignals, most_steps: int) -> None:
        clocks = {id(trace.clock): trace.clock for trace in rows.traces if len(trace) > 1}.values()
        periods = {clock.tick if clock.is_even else None for clock in clocks} or {Fraction(1)}
        period = periods.pop()
        self.is_exact = period is not None and not periods and rows.lengths.max() <= most_steps
        if period is not None and self.is_exact:
            self.period, step = period, np.arange(len(rows.owners)) - rows.starts[rows.owners]
        else:
            self.period = _period(rows, most_steps)
            step = np.rint(rows.time / float(self.period)).astype(np.int64)
        self.lengths = step[rows.starts + rows.lengths - 1] + 1
        self.steps = int(self.lengths.max())
        self._cells = step * len(self.lengths) + rows.owners
        if not self.is_exact:
            self._firsts = np.flatnonzero(np.diff(self._cells, prepend=-1))
            self._cells = self._cells[self._firsts]
            latest = np.zeros((self.steps, len(self.lengths)), np.int64)
            latest.flat[self._cells] = np.append(self._firsts[1:], len(step)) - 1
            self._held = np.maximum.accumulate(latest)

    def extremes(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The highest and lowest value in each step. A step with no row holds the value before it."""
        if self.is_exact:
            table = np.full((self.steps, len(self.lengths)), np.nan)
            table.ravel()[self._cells] = values
            return table, table
        highest = np.where(np.arange(self.steps)[:, None] < self.lengths, values[self._held], np.nan)
        lowest = highest.copy()
        highest.ravel()[self._cells] = np.maximum.reduceat(values, self._firsts)
        lowest.ravel()[self._cells] = np.minimum.reduceat(values, self._firsts)
        return highest, lowest


def _period(rows: SharedSignals, most_steps: int) -> Fraction:
    """About the usual gap between rows; finer for sparse logs of events, and coarser for long logs."""
    gaps = np.diff(rows.time)
    gaps = gaps[gaps > 0]
    if not len(gaps):
        return Fraction(1)
    shortest, usual = np.quantile(gaps, [0.1, 0.5])
    least = float(rows.time.max()) / (most_steps - 1)
    wanted = usual if shortest > usual / 2 else shortest
    return Fraction(repr(roundest(max(least, 0.9 * wanted), max(1.3 * least, 1.05 * wanted))))
