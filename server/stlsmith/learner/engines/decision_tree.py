"""Decision trees: each node tests the smallest formula that splits its traces well enough."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from stlsmith.learner.candidates.front import Front
from stlsmith.learner.candidates.respelling import to_node
from stlsmith.learner.data.sample import Sample
from stlsmith.learner.data.weights import balanced_weights
from stlsmith.learner.engines import schedule
from stlsmith.learner.light_terms import NEXT, NOT, Term, atom, make
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.result import SLACK, Branch, Options
from stlsmith.logic.tree import MAX_DEPTH, Connective, ConnectiveOp, Node, Truth, depth, join, negation, operands

_DEEPEST = 200
_MOST_NEXTS = 64


def grow(
    sample: Sample, options: Options, limit: TimeLimit, seconds_to_check: Callable[[Node], float], effort: float
) -> Branch | bool:
    """Breadth first, so that running out of time leaves an even tree. Unsplit nodes go by their majority.

    `effort` is for each node.
    """
    tests: dict[tuple[bool, ...], Node] = {}
    leaves: dict[tuple[bool, ...], bool] = {}
    pending: deque[tuple[tuple[bool, ...], np.ndarray]] = deque([((), np.arange(sample.count))])
    while pending:
        path, members = pending.popleft()
        good, weights = sample.good[members], sample.weights[members]
        share = weights[good].sum() / weights.sum()
        leaves[path] = bool(share >= 0.5)
        if min(share, 1 - share) <= (options.max_loss or 0) + SLACK or len(path) == _DEEPEST:
            continue
        if path and limit.expired():
            continue
        part = replace(sample.subset(members, balanced_weights(good, weights)), is_nested=True)
        front = Front(part, int((1 - options.min_score + SLACK) * part.weights.sum()))
        if part.is_ltlf:
            front.offer(*_best_single_value(part))
        schedule.search(front, limit, options.engine, effort)
        term = schedule.rounded(part, front.pick().term)
        passes = schedule.verdicts(part, term)
        if passes.any() and not passes.all():
            tests[path] = to_node(part, term)
            limit.reserve += seconds_to_check(tests[path])  # in the end each test is checked on every trace
            pending.extend([((*path, True), members[passes]), ((*path, False), members[~passes])])

    def build(path: tuple[bool, ...]) -> Branch | bool:
        if path not in tests:
            return leaves[path]
        yes, no = build((*path, True)), build((*path, False))
        return yes if yes == no else Branch(tests[path], yes, no)

    while depth(flatten(tree := build(()))) > MAX_DEPTH - 1:
        tests.popitem()  # the deepest
    return tree


def _best_single_value(sample: Sample) -> tuple[Term, int]:
    """One proposition at one step, with its errors. Too large for the engines to meet, it splits what they cannot."""
    signed, total = np.where(sample.good, sample.weights, -sample.weights), int(sample.weights[sample.good].sum())
    truths = np.array([sample.families[family].values()[:_MOST_NEXTS] for family in sample.propositions])
    errors = total - np.stack([truths > 0.5, truths < 0.5]) @ signed
    is_negated, proposition, step = np.unravel_index(np.argmin(errors), errors.shape)
    term = atom(sample.propositions[proposition])
    for op in [NOT] * int(is_negated) + [NEXT] * int(step):
        term = make(op, term)
    return term, int(errors.min())


def _chain(op: ConnectiveOp, first: Node, rest: Node) -> Node:
    """Flat, so that a long branch does not nest deeper than a formula may."""
    return join(op, [*operands(op, first), *operands(op, rest)])


def flatten(tree: Branch | bool) -> Node:
    """`(test and yes) or (not test and no)`, without its constants."""
    if isinstance(tree, bool):
        return Truth(tree)
    test, yes, no = tree.test, flatten(tree.yes), flatten(tree.no)
    match tree.yes, tree.no:
        case True, False:
            return test
        case False, True:
            return negation(test)
        case True, _:
            return _chain("or", test, no)
        case False, _:
            return _chain("and", negation(test), no)
        case _, True:
            return Connective("->", test, yes)
        case _, False:
            return _chain("and", test, yes)
    return Connective("or", Connective("and", test, yes), Connective("and", negation(test), no))
