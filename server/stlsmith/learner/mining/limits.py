"""Rules about real signals alone: ranges, rate limits and relations between two of them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from stlsmith.learner.data.round_numbers import roundest
from stlsmith.learner.data.shared_signals import Feature, SharedSignals
from stlsmith.learner.mining.rules import Folds, Rule, at_least, at_most, ceiling, slack_of
from stlsmith.logic.tree import Arithmetic, Call, Compare, Connective, Node, Number

_NARROW = 0.2  # of a signal's span: a wider band around another signal says little
_GLANCED_ROWS = 4000
_CORRELATED = 0.95
_FEWEST_SWINGS = 5


def range_of(real: Feature, folds: Folds) -> Rule:
    """Strongest where every run comes close to the same limits."""
    peaks, slack = (folds.peaks(-real.values), folds.peaks(real.values)), slack_of(real.values)
    low, high = (ceiling(each, slack) for each in peaks)
    body = Connective("and", at_least(real.subject, low), at_most(real.subject, high))
    usual = sum(float(np.nanmedian(each)) / 2 for each in peaks)
    strength = usual / (low.value / 2 + high.value / 2 or 1)
    return Rule("range", frozenset([real.signal]), body, strength, low.misses | high.misses)


def constancy(constant: Feature) -> Rule:
    value = Number(float(np.nanmax(constant.values)))
    body = Compare("==", constant.subject, value) if constant.is_real else constant.subject
    return Rule("range", frozenset([constant.signal]), body, 0.0)


def rate_limit(real: Feature, rows: SharedSignals, folds: Folds) -> Iterator[Rule]:
    """Between the signal's own samples. Strongest where it often moves at its limit, which noise does not."""
    at = rows.recorded(real.signal)
    gaps, steps = np.diff(rows.time[at]), np.abs(np.diff(real.values[at]))
    usable = (np.diff(rows.owners[at]) == 0) & (gaps > 0) & np.isfinite(steps)
    if not usable.any() or not 0 < steps[usable].max() < 2 * _NARROW * _span(real.values):
        return
    rates = steps[usable] / gaps[usable]
    top = ceiling(folds.peaks(rates, at[1:][usable]), 0.05 * rates.max(), 1e-6 * rates.max())
    body = at_most(Call("abs", (Call("rate", (real.subject,)),)), top)
    yield Rule("rate", frozenset([real.signal]), body, float(np.quantile(rates, 0.9)) / top.value, top.misses)


def swings(real: Feature) -> bool:
    """Any two signals that only drift look related."""
    values = real.values[np.isfinite(real.values)]
    low, high = np.quantile(values, [0.3, 0.7])
    sides = (values >= high)[(values <= low) | (values >= high)]
    return bool(np.count_nonzero(np.diff(sides)) >= _FEWEST_SWINGS)


def relation(first: Feature, second: Feature, rows: SharedSignals, folds: Folds) -> Rule | None:
    """One follows the other, perhaps scaled, or stays below it although their ranges overlap."""
    x, y = (each.values[:: len(each.values) // _GLANCED_ROWS + 1] for each in (first, second))
    known = np.isfinite(x + y)
    x, y = x[known], y[known]
    if len(x) < 10 or not x.std() or not y.std():
        return None
    units = rows.unit(first.signal), rows.unit(second.signal)
    is_alike = units[0] == units[1] or None in units
    if abs(np.corrcoef(x, y)[0, 1]) >= _CORRELATED:
        if x.std() > y.std():
            first, second, x, y, units = second, first, y, x, units[::-1]
        unit = None if is_alike else f"{units[1]}/{units[0] if str(units[0]).isalpha() else f'({units[0]})'}"
        if rule := _band(first, second, x, y, unit, folds):
            return rule
    if not is_alike:
        return None
    return _order(first, second, x, y, folds) if (x <= y).all() else _order(second, first, y, x, folds)


def _band(first: Feature, second: Feature, x: np.ndarray, y: np.ndarray, unit: str | None, folds: Folds) -> Rule | None:
    slope, offset = np.polyfit(x, y, 1)
    room = float(np.std(y - slope * x))
    gain = roundest(slope - room / x.std() / 2, slope + room / x.std() / 2)
    offset = float(np.mean(y - gain * x))
    offset = roundest(offset - room, offset + room)
    scaled = first.subject if abs(gain) == 1 and not unit else Arithmetic("*", Number(abs(gain), unit), first.subject)
    term: Node = Arithmetic("-" if gain > 0 else "+", second.subject, scaled)
    term = Arithmetic("-" if offset > 0 else "+", term, Number(abs(offset))) if offset else term
    errors, span = np.abs(second.values - gain * first.values - offset), _span(second.values)
    top = ceiling(folds.peaks(errors), 0.1 * float(np.nanmax(errors)) + 1e-9 * span, 1e-9 * span)
    if top.value > _NARROW * span:
        return None
    signals = frozenset([first.signal, second.signal])
    return Rule("relation", signals, at_most(Call("abs", (term,)), top), 2 - top.value / span, top.misses)


def _order(lower: Feature, upper: Feature, x: np.ndarray, y: np.ndarray, folds: Folds) -> Rule | None:
    """As strong as the chance that unrelated values would be the other way round."""
    chance = float(np.mean(np.sort(y).searchsorted(x))) / len(y)
    if chance < 0.05 or np.mean(x > y) > 0.5 - chance / 2:
        return None
    excess = lower.values - upper.values
    top = ceiling(folds.peaks(excess), 0.1 * abs(float(np.nanmax(excess))))
    if np.mean(np.sort(y).searchsorted(x - max(top.value, 0))) / len(y) < 0.05:
        return None
    limit = Arithmetic("+", upper.subject, Number(top.value)) if top.value > 0 else upper.subject
    signals = frozenset([lower.signal, upper.signal])
    return Rule("relation", signals, Compare("<=", lower.subject, limit), chance, top.misses)


def _span(values: np.ndarray) -> float:
    return float(np.nanmax(values)) - float(np.nanmin(values))
