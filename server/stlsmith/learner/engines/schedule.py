"""Which engines run on which sample."""

from __future__ import annotations

import numpy as np

from stlsmith.learner import light_terms
from stlsmith.learner.candidates.front import Front
from stlsmith.learner.data.sample import Sample
from stlsmith.learner.engines.ltl import ltl_search
from stlsmith.learner.engines.ltl.truth_tables import Store
from stlsmith.learner.engines.maxsat import maxsat_search
from stlsmith.learner.engines.maxsat.solver import Verdicts
from stlsmith.learner.engines.stl import stl_search
from stlsmith.learner.engines.stl.bench import Bench
from stlsmith.learner.engines.stl.polish import polish
from stlsmith.learner.light_terms import IMPLIES, NEXT, NOT, Term
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.result import Engine


def search(front: Front, limit: TimeLimit, engine: Engine, effort: float) -> None:
    """Fills the front. `effort` scales the work, in seconds of a slow machine; the time limit is the hard stop."""
    sample = front.sample
    if engine == "maxsat":
        maxsat_search.search(front, limit, evaluator(sample), lambda term: rounded(sample, term))
        return
    (ltl_search if sample.is_ltlf else stl_search).search(front, limit, effort)
    if not front.is_settled():
        maxsat_search.combine(front, limit, evaluator(sample))
    if sample.is_boolean and sample.is_timed and not limit.expired():
        untimed = Front(sample, front.budget)
        ltl_search.search(untimed, limit, effort / 3)
        for entry in untimed.entries:
            front.offer(entry.term, entry.errors)


def evaluator(sample: Sample) -> Verdicts:
    return Store(sample).verdicts if sample.is_ltlf else Bench(sample).verdicts


def verdicts(sample: Sample, term: Term) -> np.ndarray:
    return (Store if _is_untimed(sample, term) else Bench)(sample).verdicts(term)


def rounded(sample: Sample, term: Term) -> Term:
    """With round thresholds and windows, if it has any."""
    return term if _is_untimed(sample, term) else polish(Bench(sample), term)


def _is_untimed(sample: Sample, term: Term) -> bool:
    """Only the untimed engine makes these operators, and only its tables evaluate them."""
    return sample.is_ltlf or any(part.op in (NOT, NEXT, IMPLIES) for _, part in light_terms.places(term))
