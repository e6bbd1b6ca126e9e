"""Two uses of one encoding: the paper's algorithm over atoms, and the best combination of sub-formulas."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from stlsmith.learner import light_terms
from stlsmith.learner.candidates.front import Front
from stlsmith.learner.data.sample import Sample
from stlsmith.learner.engines.maxsat.clauses import Problem
from stlsmith.learner.engines.maxsat.solver import Abandoned, Verdicts, solve
from stlsmith.learner.light_terms import ALWAYS, AND, EVENTUALLY, IMPLIES, NEXT, NOT, OR, UNTIL, Term, atom
from stlsmith.learner.limit import TimeLimit

_LARGEST = 15
_EXACT_WITH_WINDOWS = 3  # above this an `always` can be outermost without being the root, which is not encoded
_CONFLICTS_PER_SIZE = 20_000
_MOST_PARTS, _CONFLICTS = 8, 3000


def search(front: Front, limit: TimeLimit, verdicts: Verdicts, rounded: Callable[[Term], Term]) -> None:
    """For each size in turn, the formula with the least weighted loss, until one is within the budget."""
    sample = front.sample
    problem = _over_propositions(sample) if sample.is_ltlf else _over_thresholds(sample)
    front.offer(problem.chains[0][0], sample.errors(verdicts(problem.chains[0][0])))
    # Unknown values count against a trace's label, so look-alikes with different labels are not opposites.
    groups = sample.groups if sample.is_ltlf else np.unique(2 * sample.groups + sample.good, return_inverse=True)[1]
    floor = front.total
    # A near miss is wanted too: it may fit once its threshold is moved between those that the encoding offers.
    allowed = front.goal + (0 if sample.is_boolean else front.total // 100)
    with suppress(Abandoned):
        for size in range(1, _LARGEST + 1):
            # With no budget, a size that is hard to settle must not keep the larger ones from being tried.
            bounds = (front.errors_at(size) - 1, _CONFLICTS_PER_SIZE) if front.budget is None else (allowed, -1)
            floor = min(floor, solve(problem, size, verdicts, groups, front, limit, *bounds))
            best = rounded(front.pick().term)
            front.offer(best, sample.errors(verdicts(best)))
            if sample.is_ltlf or (sample.is_exact and size <= _EXACT_WITH_WINDOWS):
                front.floors[size] = floor
            if front.errors_at(size) <= front.goal or (front.budget is None and size >= max(4, front.pick().size + 2)):
                return


def combine(front: Front, limit: TimeLimit, verdicts: Verdicts) -> None:
    """The best `and`/`or` combinations of the parts of the formulas nearest to the recommended one."""
    sample, pick = front.sample, front.pick()
    nearest = sorted(front.entries, key=lambda entry: abs(entry.size - pick.size))
    parts = list(dict.fromkeys(part for entry in nearest for part in light_terms.boolean_parts(entry.term)))[
        :_MOST_PARTS
    ]
    if len(parts) < 3 or limit.expired():
        return
    truth = np.array([verdicts(part) for part in parts])
    operators = (NOT, AND, OR, IMPLIES) if sample.is_ltlf else (AND, OR)
    problem = Problem([[part] for part in parts], truth[:, None].astype(int), np.ones(sample.count, int), operators)
    groups = np.unique(2 ** np.arange(len(parts)) @ truth, return_inverse=True)[1]
    with suppress(Abandoned):
        for size in (3, 5):
            solve(problem, size, verdicts, groups, front, limit, max(pick.errors, front.goal), _CONFLICTS)


def _over_propositions(sample: Sample) -> Problem:
    levels = np.array([sample.families[family].values() > 0.5 for family in sample.propositions], np.int8)
    operators = (NOT, NEXT, EVENTUALLY, ALWAYS, AND, OR, IMPLIES, UNTIL)
    return Problem([[atom(family)] for family in sample.propositions], levels, sample.lengths, operators)


def _over_thresholds(sample: Sample) -> Problem:
    chains, levels = [], []
    for index, (family, thresholds) in enumerate(zip(sample.families, sample.thresholds, strict=True)):
        values = family.values()
        chains.append([atom(index, threshold) for threshold in thresholds.tolist()])
        unknown = np.where(sample.good, 0, len(thresholds))
        levels.append(np.where(np.isnan(values), unknown, np.searchsorted(thresholds, values)).astype(np.int16))
    operators = (EVENTUALLY, ALWAYS, AND, OR, UNTIL)
    return Problem(chains, np.array(levels), sample.lengths, operators, True, not sample.is_nested)
