"""Rules about states: what holds in one, and how soon one follows another.

Each is as strong as its surprise: how unlikely it would be to hold so often if the signals were unrelated.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from stlsmith.learner.data.shared_signals import Feature, SharedSignals
from stlsmith.learner.mining.rules import Folds, Rule, at_least, at_most, ceiling, slack_of, whenever
from stlsmith.logic.tree import Bound, Compare, CompareOp, Interval, Name, Node, Number, Unary, Window, join, negation

_FEWEST_OCCASIONS = 3
_LEAST_BITS, _LEAST_BITS_WITH_THRESHOLD = 3.0, 25.0  # many thresholds are tried, so some fit by chance
_USUAL_ANYWAY = 0.9
_MOST_LEVELS = 14
_GLANCED_ROWS = 20_000
_SIDES: tuple[tuple[CompareOp, int], ...] = (">", 1), ("<", -1)


@dataclass(frozen=True, eq=False)
class State:
    feature: Feature
    formula: Node
    sign: int  # it holds where `sign * value > sign * level`
    level: float
    entries: np.ndarray  # rows where it starts to hold, other than a trace's first
    visits: int

    @property
    def holds(self) -> np.ndarray:
        return self.feature.values > self.level if self.sign > 0 else self.feature.values < self.level


def states_of(feature: Feature, rows: SharedSignals) -> Iterator[State]:
    """For a real signal, being above or below each of some round levels."""
    subject, values = feature.subject, feature.values
    sides: list[tuple[Node, int, float]]
    if feature.is_real:
        sides = [(Compare(op, subject, Number(at)), sign, at) for at in _levels(values) for op, sign in _SIDES]
    else:
        sides = [(subject, 1, 0.5), *([(negation(subject), -1, 0.5)] if isinstance(subject, Name) else [])]
    for formula, sign, level in sides:
        holds = sign * values > sign * level
        rises = holds & np.roll(sign * values <= sign * level, 1)
        rises[rows.starts] = False
        entries = np.flatnonzero(rises)
        is_noise = feature.is_real and len(entries) > max(holds.sum(), 20) / 2
        if len(entries) and not is_noise:
            yield State(feature, formula, sign, level, entries, len(entries) + int(holds[rows.starts].sum()))


def _levels(values: np.ndarray) -> list[float]:
    low, high = np.nanquantile(values[:: len(values) // _GLANCED_ROWS + 1], [0.002, 0.998])
    if not 0 < high - low < math.inf:
        return []
    power = 10.0 ** math.floor(math.log10((high - low) / _MOST_LEVELS))
    step = next(power * each for each in (1, 2, 5, 10) if (high - low) / (power * each) <= _MOST_LEVELS)
    return [float(f"{count * step:.12g}") for count in range(math.floor(low / step) + 1, math.ceil(high / step))]


def invariants(state: State, others: Sequence[State], reals: Sequence[Feature], folds: Folds) -> Iterator[Rule]:
    """What holds throughout a mode, or while a flag is set."""
    inside, signal = np.flatnonzero(state.holds), state.feature.signal
    for other in others:
        if other.feature.signal != signal and (holds := other.holds)[inside].all():
            bits = _surprise(min(state.visits, other.visits), holds.mean())
            if bits >= _LEAST_BITS:
                yield Rule(
                    "invariant", frozenset([signal, other.feature.signal]), whenever(state.formula, other.formula), bits
                )
    for real in reals:
        values = real.values[inside]
        if np.isnan(values).all():
            continue
        ends, holds, misses = [], np.ones(len(real.values), bool), frozenset[int]()
        for sign, test in ((-1, at_least), (1, at_most)):
            top = ceiling(folds.peaks(sign * values, inside), slack_of(values) or slack_of(real.values) / 10)
            is_within = ~(sign * real.values > top.value)
            if is_within.mean() < _USUAL_ANYWAY:
                ends.append(test(real.subject, top))
                holds, misses = holds & is_within, misses | top.misses
        if ends and (bits := _surprise(state.visits, holds.mean())) >= _LEAST_BITS:
            body = whenever(state.formula, join("and", ends))
            yield Rule("invariant", frozenset([signal, real.signal]), body, bits, misses)


class Deadlines:
    """For one response, all triggers are tried at once."""

    def __init__(self, triggers: Sequence[State], rows: SharedSignals, folds: Folds) -> None:
        self.triggers = [each for each in triggers if len(each.entries) >= _FEWEST_OCCASIONS]
        self.rows, self.folds = rows, folds
        counts = np.array([len(each.entries) for each in self.triggers], int)
        self.firsts = np.cumsum(counts) - counts
        self.entries = np.concatenate([np.empty(0, int), *(each.entries for each in self.triggers)])
        self.last = (rows.starts + rows.lengths - 1)[rows.owners]
        self.glanced = np.arange(0, len(rows.time), len(rows.time) // _GLANCED_ROWS + 1)
        gaps = np.diff(rows.time)
        self.period = float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else 1.0

    def of(self, response: State) -> Iterator[Rule]:
        if not self.triggers:
            return
        count, time = len(self.last), self.rows.time
        following = np.minimum.accumulate(np.where(response.holds, np.arange(count), count)[::-1])[::-1]

        def waits_from(rows: np.ndarray) -> np.ndarray:
            """A wait that the end of its run cuts off is at least that long."""
            return time[np.minimum(following[rows], self.last[rows])] - time[rows]

        waits, anyway = waits_from(self.entries), np.sort(waits_from(self.glanced))
        shares = anyway.searchsorted(np.maximum.reduceat(waits, self.firsts), "right") / len(anyway)
        for index in np.flatnonzero(shares < _USUAL_ANYWAY).tolist():
            trigger = self.triggers[index]
            if trigger.feature.signal != response.feature.signal:
                own = waits[self.firsts[index] :][: len(trigger.entries)]
                answers = following[trigger.entries][following[trigger.entries] <= self.last[trigger.entries]]
                yield from self._rule(trigger, response, own, answers, anyway)

    def _rule(
        self, trigger: State, response: State, waits: np.ndarray, answers: np.ndarray, anyway: np.ndarray
    ) -> Iterator[Rule]:
        # Only a response that had to be waited for counts, and a trigger that chatters counts once.
        occasions = len(np.setdiff1d(answers, trigger.entries))
        if occasions < _FEWEST_OCCASIONS:
            return
        has_threshold = trigger.feature.is_real or response.feature.is_real
        peaks = self.folds.peaks(np.round(waits, 9), trigger.entries)
        top = ceiling(peaks, 0.2 * waits.max(), self.period * 0.999)
        deadline = top.value if self.rows.is_timed else math.floor(top.value + 0.01)
        share = anyway.searchsorted(deadline, "right") / len(anyway)
        bits = _surprise(occasions, share)
        is_widespread = np.count_nonzero(peaks >= 0) >= self.folds.count / 2
        if bits >= (_LEAST_BITS_WITH_THRESHOLD if has_threshold else _LEAST_BITS) and (
            is_widespread or not has_threshold
        ):
            is_negated = isinstance(trigger.formula, Unary)
            edge = Unary("fall", negation(trigger.formula)) if is_negated else Unary("rise", trigger.formula)
            body = whenever(edge, Window("eventually", response.formula, Interval(Bound(0), Bound(deadline))))
            signals = frozenset([trigger.feature.signal, response.feature.signal])
            yield Rule("deadline", signals, body, bits, top.misses, edge=trigger.sign)


def _surprise(occasions: int, share: float) -> float:
    """In bits. What holds nearly everywhere is trivial however often it was seen."""
    return -occasions * math.log2(share) if 0 < share < _USUAL_ANYWAY and occasions >= _FEWEST_OCCASIONS else 0
