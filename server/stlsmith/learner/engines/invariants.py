"""What holds on all of a set of good runs: ranges, what each mode implies, and response deadlines.

Each is ranked by its surprise: how unlikely it would be to hold so often if the signals were unrelated.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stlsmith.learner.data.round_numbers import roundest
from stlsmith.learner.data.shared_signals import Feature, SharedSignals
from stlsmith.learner.limit import TimeLimit
from stlsmith.logic.tree import Bound, Compare, Connective, Interval, Name, Node, Number, Unary, Window, join, negation

_LEAST_BITS = 3.0
_RANGE_BITS = 10.0  # a plain range ranks with what had one chance in a thousand
_FEWEST_TRIGGERS = 3
_SLACK = 0.05  # of a signal's span
_DEADLINE_SLACK = 0.25


class _State(NamedTuple):
    signal: str
    formula: Node
    holds: np.ndarray
    entries: np.ndarray  # rows where it starts to hold, other than a trace's first
    visits: int


Ranked = Iterator[tuple[float, Window]]


def find_invariants(rows: SharedSignals, limit: TimeLimit) -> list[Node]:
    """Candidates, best first. Missing values are ignored here, so the monitor has the last word."""
    reals = [feature for feature in rows.features if feature.is_real]
    states = [state for feature in rows.features if not feature.is_real for state in _states(rows, feature)]
    found = [(_RANGE_BITS, Window("always", _within(real, real.values, -math.inf, math.inf)[0])) for real in reals]
    found += [(_RANGE_BITS, Window("always", state.formula)) for state in states if state.holds.all()]
    changing = [state for state in states if len(state.entries)]
    for state in changing:
        if limit.expired():
            break
        others = [other for other in changing if other.signal != state.signal]
        found += [*_ranges_in(state, reals), *_implied(state, others), *_deadlines(rows, state, others)]
    ranked = [formula for bits, formula in sorted(found, key=lambda pair: -pair[0]) if bits >= _LEAST_BITS]
    return _without_contrapositives(ranked)


def _states(rows: SharedSignals, feature: Feature) -> Iterator[_State]:
    sides = [(feature.subject, feature.values)]
    sides += [(negation(feature.subject), 1 - feature.values)] if isinstance(feature.subject, Name) else []
    for formula, truth in sides:
        entries = np.flatnonzero(rows.rises(truth) == 1)
        yield _State(feature.signal, formula, truth == 1, entries, len(entries) + int((truth[rows.starts] == 1).sum()))


def _within(real: Feature, values: np.ndarray, floor: float, ceiling: float) -> tuple[Node, np.ndarray]:
    """The values' range, rounded outwards, and where it holds. An end beyond the floor or ceiling is left out."""
    finite, everywhere = values[np.isfinite(values)], real.values[np.isfinite(real.values)]
    least, most, slack = float(finite.min()), float(finite.max()), _slack(finite) or 0.1 * _slack(everywhere)
    low, high = roundest(least - slack, least), roundest(most, most + slack)
    if low == high:
        return Compare("==", real.subject, Number(low)), real.values == low
    ends: list[Node] = [Compare(">=", real.subject, Number(low))] if low > floor else []
    ends += [Compare("<=", real.subject, Number(high))] if high < ceiling else []
    holds = ((real.values >= low) | (low <= floor)) & ((real.values <= high) | (high >= ceiling))
    return join("and", ends or [real.subject]), holds


def _slack(values: np.ndarray) -> float:
    """Scaled before subtracting, since loggers write the largest float for "no reading"."""
    return _SLACK * float(values.max()) - _SLACK * float(values.min())


def _ranges_in(state: _State, reals: list[Feature]) -> Ranked:
    for real in reals:
        values, finite = real.values[state.holds], real.values[np.isfinite(real.values)]
        margin = 4 * _slack(finite)
        if margin and np.isfinite(values).any():
            bounds, holds = _within(real, values, finite.min() + margin, finite.max() - margin)
            yield _surprise(state.visits, holds), _whenever(state.formula, bounds)


def _implied(state: _State, others: list[_State]) -> Ranked:
    for other in others:
        if other.holds[state.holds].all():
            yield _surprise(state.visits, other.holds), _whenever(state.formula, other.formula)


def _deadlines(rows: SharedSignals, state: _State, others: list[_State]) -> Ranked:
    time, last = rows.time, (rows.starts + rows.lengths - 1)[rows.owners]
    remaining = time[last] - time
    for other in others if len(state.entries) >= _FEWEST_TRIGGERS else ():
        following = np.minimum.accumulate(np.where(other.holds, np.arange(len(time)), len(time))[::-1])[::-1]
        waits = np.where(following <= last, time[np.minimum(following, last)] - time, np.inf)
        answered = np.isfinite(waits[state.entries])
        longest = waits[state.entries][answered].max(initial=0)
        if answered.sum() < _FEWEST_TRIGGERS or longest == 0:
            continue
        deadline = roundest(longest * (1 - 1e-9), longest * (1 + _DEADLINE_SLACK))
        if remaining[state.entries][~answered].max(initial=0) < deadline:
            is_negated = isinstance(state.formula, Unary)
            edge = Unary("fall", negation(state.formula)) if is_negated else Unary("rise", state.formula)
            response = Window("eventually", other.formula, Interval(Bound(0), Bound(deadline)))
            yield (
                _surprise(int(answered.sum()), (waits <= deadline) | (remaining < deadline)),
                _whenever(edge, response),
            )


def _surprise(occasions: int, holds: np.ndarray) -> float:
    """In bits. What holds nearly everywhere is trivial however often it was seen."""
    share = float(holds.mean())
    return -occasions * math.log2(share) if 0 < share < 0.9 and occasions >= _FEWEST_TRIGGERS else 0


def _whenever(trigger: Node, response: Node) -> Window:
    return Window("always", Connective("->", trigger, response))


def _without_contrapositives(ranked: list[Window]) -> list[Node]:
    kept: dict[Node, None] = {}
    for formula in ranked:
        body = formula.operand
        if not (isinstance(body, Connective) and _whenever(negation(body.right), negation(body.left)) in kept):
            kept[formula] = None
    return list(kept)
