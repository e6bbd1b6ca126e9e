"""Which engines run on which sample."""

from __future__ import annotations

import numpy as np

from stlsmith.learner import terms
from stlsmith.learner.front import Front
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.ltl import search as ltl
from stlsmith.learner.ltl.tables import Store
from stlsmith.learner.maxsat import search as maxsat
from stlsmith.learner.result import Engine
from stlsmith.learner.sample import Sample
from stlsmith.learner.stl import search as stl
from stlsmith.learner.stl.bench import Bench
from stlsmith.learner.stl.polish import polish
from stlsmith.learner.terms import IMPLIES, NEXT, NOT, Term

_COMBINED_NODES = 256


def search(front: Front, limit: TimeLimit, engine: Engine, effort: float) -> None:
    """Fills the front. `effort` scales the work, in seconds of a slow machine; the time limit is the hard stop."""
    sample = front.sample
    if engine == "maxsat":
        maxsat.search(front, limit, evaluator(sample), lambda term: finished(sample, term))
        return
    (ltl if sample.is_ltlf else stl).search(front, limit, effort)
    if not front.is_settled():
        maxsat.combine(front, limit, evaluator(sample))
    if sample.is_boolean and sample.is_timed:
        untimed = Front(sample, front.budget)
        ltl.search(untimed, limit, effort / 3)
        for entry in untimed.entries:
            front.offer(entry.term, entry.errors)


def evaluator(sample: Sample) -> maxsat.Verdicts:
    return Store(sample, _COMBINED_NODES).verdicts if sample.is_ltlf else Bench(sample).verdicts


def verdicts(sample: Sample, term: Term) -> np.ndarray:
    return (Store(sample, _COMBINED_NODES) if sample.is_ltlf or _has_negation(term) else Bench(sample)).verdicts(term)


def finished(sample: Sample, term: Term) -> Term:
    """With round thresholds and windows, if it has any."""
    return term if sample.is_ltlf or _has_negation(term) else polish(Bench(sample), term)


def _has_negation(term: Term) -> bool:
    """Only the untimed engine makes such formulas, and only its tables evaluate them."""
    return any(part.op in (NOT, NEXT, IMPLIES) for _, part in terms.places(term))
