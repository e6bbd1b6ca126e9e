"""A found formula's final numbers: each is the roundest one near the middle of the range that does equally well."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from stlsmith.learner.data.round_numbers import round_between
from stlsmith.learner.engines.stl.bench import Bench, is_throughout
from stlsmith.learner.light_terms import ATOM, TEMPORAL, UNBOUNDED, Path, Term, places, put


def polish(bench: Bench, term: Term) -> Term:
    windows = [path for path, part in places(term) if part.op in TEMPORAL]
    for path in windows:
        term = min(_hoist_delay(term, path, bench.sample.steps), term, key=bench.errors)
    for path in windows:
        term = _centre_bound(bench, _centre_bound(bench, term, path, "high"), path, "low")
    for path, part in list(places(term)):
        if part.op == ATOM and bench.sample.families[part.family].is_real:
            tried = [put(term, path, part._replace(threshold=cut)) for cut in _cuts(bench, term, path, part)]
            term = min([*tried, term], key=bench.errors)
    return term


def _hoist_delay(term: Term, path: Path, steps: int) -> Term:
    """`eventually[1:2](always[3:4](p))` reads better as `eventually[4:5](always[0:1](p))`."""
    outer = dict(places(term))[path]
    inner = outer.operands[0]
    if len(outer.operands) > 1 or len(inner.operands) != 1 or max(outer.high, inner.high) + inner.low >= steps:
        return term
    delay, inner = inner.low, inner._replace(low=0, high=inner.high - inner.low)
    return put(term, path, Term(outer.op, (inner,), low=outer.low + delay, high=outer.high + delay))


def _centre_bound(bench: Bench, term: Term, path: Path, end: str) -> Term:
    part, errors, last = dict(places(term))[path], bench.errors(term), bench.sample.steps - 1

    def moved(step: int) -> Term:
        return put(term, path, part._replace(low=step) if end == "low" else part._replace(high=step))

    def is_as_good(step: int) -> bool:
        return bench.errors(moved(step)) <= errors

    now, absent, least, most = (
        (part.low, 0, 0, min(part.high, last)) if end == "low" else (part.high, UNBOUNDED, part.low, last)
    )
    if now == absent or is_as_good(absent):
        return moved(absent)
    least, most = _reach(is_as_good, now, least), _reach(is_as_good, now, most)
    period = float(bench.sample.period)
    middle = round(round_between((least - 0.5) * period, (most + 0.5) * period) / period)
    return moved(middle) if least <= middle <= most and is_as_good(middle) else term


def _reach(holds: Callable[[int], bool], start: int, limit: int) -> int:
    """How far from `start` towards `limit` the test still holds."""
    beyond = limit + (1 if limit >= start else -1)
    while abs(beyond - start) > 1:
        middle = (start + beyond) // 2
        start, beyond = (middle, beyond) if holds(middle) else (start, middle)
    return start


def _cuts(bench: Bench, term: Term, path: Path, part: Term) -> list[float]:
    """The best threshold of all for one atom, then the middle of the gap that it is in now.

    A stricter atom never makes a trace pass, so one bisection, run on all traces at once, finds where each turns.
    """
    sample = bench.sample
    values = bench.values(part.family, is_throughout(term, path))[0]
    distinct = np.unique(values[np.isfinite(values)])
    levels = np.concatenate([[-math.inf], distinct, [math.inf]])
    passes, fails = np.full(sample.count, -1), np.full(sample.count, len(levels) - 1)
    while (is_open := fails - passes > 1).any():
        middle = (passes + fails + 1) // 2
        verdicts = bench.verdicts(term, {path: levels[middle]})
        passes, fails = np.where(is_open & verdicts, middle, passes), np.where(is_open & ~verdicts, middle, fails)
    turns, groups = np.unique(levels[fails], return_inverse=True)
    errors = np.cumsum(np.bincount(groups, np.where(sample.good, sample.weights, -sample.weights)))[:-1]
    if len(turns) < 2:  # every trace turns at the same value, so only the digits can be improved
        above = int(np.searchsorted(distinct, part.threshold, "right"))
        return [round_between(distinct[above - 1], distinct[above])] if 0 < above < len(distinct) else []
    edges = turns.clip(distinct[0] - 1, distinct[-1] + 1) if len(distinct) else turns.clip(-1, 1)
    best = np.lexsort((-np.diff(edges), errors))[0]
    current = min(max(int(np.searchsorted(turns, part.threshold, "right")) - 1, 0), len(errors) - 1)
    return [round_between(edges[gap], edges[gap + 1]) for gap in (best, current)]
