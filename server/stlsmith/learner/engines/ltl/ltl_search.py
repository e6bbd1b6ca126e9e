"""Enumeration and the beam search take turns, each with more effort than before.

Effort is counted in table steps and not in seconds, so the same input gives the same answer.
"""

from __future__ import annotations

from itertools import product

import numpy as np

from stlsmith.learner.candidates.front import Front
from stlsmith.learner.data.weights import balanced_weights
from stlsmith.learner.engines.ltl.beam import EVERY, PLAIN, Beam
from stlsmith.learner.engines.ltl.exhaustive import LARGEST, Enumeration
from stlsmith.learner.engines.ltl.truth_tables import Store
from stlsmith.learner.limit import TimeLimit

_SLICE = 10_000_000
_WORK_PER_SECOND = 150_000_000  # for each engine; about a fifth of what one core does
# Work for the enumeration, then the beam's width and the sizes of its inner and outer bank formulas.
_ROUNDS = ((2e6, 1, 2, 4), (2e7, 3, 3, 5), (1e8, 8, 3, 5), (3e8, 16, 4, 6), (3e8, 48, 5, 6))
# Formulas much larger than the shortest description mostly fit noise, so only a missed budget calls for them.
_MARGIN, _ANY_MARGIN = 8, 100
# Once the goal is met, the search for a smaller formula ends at a multiple of the work that the last gain took.
_PATIENCE, _LEAST_SHARE, _OVERTIME = 3, 0.1, 2


def search(front: Front, limit: TimeLimit, effort: float) -> None:
    allowance, enumeration, spent = _WORK_PER_SECOND * effort, Enumeration(front), 0
    best, best_at = (0, 0), 0
    # `until` and `s_next` fit almost anything roughly, which can hide a plainer formula that fits exactly.
    plain, every = Beam(front, PLAIN), Beam(front, EVERY)

    def is_acceptable() -> bool:
        return front.budget is None or front.is_satisfied()

    def is_spent() -> bool:
        nonlocal best, best_at
        if front.entries and front.pick()[:2] != best:
            best, best_at = front.pick()[:2], spent
        most = min(allowance, _PATIENCE * best_at + allowance * _LEAST_SHARE) if front.is_satisfied() else allowance
        return front.is_settled() or spent > most * (1 if is_acceptable() else _OVERTIME) or limit.expired()

    def run(beam: Beam, width: int, inner_size: int, outer_size: int, weights: np.ndarray, margin: int) -> None:
        nonlocal spent
        edits = beam.search(width, inner_size, outer_size, weights, margin)
        while not is_spent() and (work := next(edits, None)) is not None:
            spent += work

    for quota, width, inner_size, outer_size in _ROUNDS:
        _enumerate(enumeration, limit, quota)
        if _is_proved(enumeration) or is_spent():
            break
        before = front.pick()[:2]
        for weights, beam in product(_steering(front, width > 3), (plain, every)):
            run(beam, width, inner_size, outer_size, weights, _MARGIN)
        if width > 1 and (not is_acceptable() or front.pick().size > front.shortest().size + _MARGIN):
            run(every, 1 + width // 8, 3, outer_size, front.sample.weights, _ANY_MARGIN)
        if is_acceptable() and width > 8 and front.pick()[:2] == before:
            break
    _prove(enumeration, limit, allowance)


def _prove(enumeration: Enumeration, limit: TimeLimit, allowance: float) -> None:
    front = enumeration.front
    # A size that cannot complete a proof may still hold a better formula, but is worth much less of the user's time.
    while not _is_proved(enumeration):
        size = enumeration.size + 1
        is_needed = size < front.pick().size and enumeration.expected_work(front.pick().size - 1) < allowance
        if enumeration.expected_work(size) > allowance / (1 if is_needed else 10):
            return
        while enumeration.size < size and not _is_proved(enumeration):
            if limit.expired():
                return
            enumeration.advance(_SLICE)


def _enumerate(enumeration: Enumeration, limit: TimeLimit, quota: float) -> None:
    while quota > 0 and not _is_proved(enumeration) and not limit.expired():
        quota -= enumeration.advance(int(min(quota, _SLICE)))


def _is_proved(enumeration: Enumeration) -> bool:
    """The recommended formula is the smallest, and the most accurate of its size."""
    front = enumeration.front
    pick = front.pick()
    if enumeration.size >= LARGEST or (pick.errors == 0 and front.is_settled()):
        return True
    if front.budget is not None:
        return front.is_satisfied() and enumeration.size >= pick.size
    return enumeration.size >= max(pick.size + 2, 7)


def _steering(front: Front, is_late: bool) -> list[np.ndarray]:
    """When one class is rare, near-constant formulas crowd out useful parts unless the classes are balanced.

    Later, the few traces that keep a smaller formula from the goal count for more, so that their cause gets a place.
    """
    sample = front.sample
    share = sample.weights[sample.good].sum() / front.total
    steering = (
        [sample.weights] if 0.35 < share < 0.65 else [balanced_weights(sample.good, sample.weights), sample.weights]
    )
    near = [entry for entry in front.entries if 0 < entry.errors - front.goal <= front.total / 20]
    if is_late and near and front.budget == 0:
        store = Store(sample)
        missed = np.any([store.verdicts(entry.term) != sample.good for entry in near[-3:]], axis=0)
        steering[-1] = sample.weights * np.where(missed, 4, 1)
    return steering
