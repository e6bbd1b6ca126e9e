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
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.result import SLACK, Branch, Options
from stlsmith.logic.tree import Connective, Node, Truth, negation

_DEEPEST = 40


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

    return build(())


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
            return Connective("or", test, no)
        case False, _:
            return Connective("and", negation(test), no)
        case _, True:
            return Connective("->", test, yes)
        case _, False:
            return Connective("and", test, yes)
    return Connective("or", Connective("and", test, yes), Connective("and", negation(test), no))
