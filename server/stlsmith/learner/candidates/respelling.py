"""The engines' terms as formulas, in the spelling that reads best."""

from __future__ import annotations

import math

from stlsmith.learner.data.sample import Family, Sample
from stlsmith.learner.light_terms import ALWAYS, AND, ATOM, EVENTUALLY, NOT, OR, UNBOUNDED, UNTIL, Term
from stlsmith.logic.tree import Bound, Compare, Connective, Interval, Name, Node, Number, Unary, Wait, Window, negation


def to_node(sample: Sample, term: Term) -> Node:
    if term.op == ATOM:
        return _atom(sample.families[term.family], term.threshold)
    operands = [to_node(sample, operand) for operand in term.operands]
    first, last = operands[0], operands[-1]
    if term.op in (ALWAYS, EVENTUALLY):
        return Window("always" if term.op == ALWAYS else "eventually", first, _interval(sample, term))
    if len(operands) == 1:
        return Unary("not" if term.op == NOT else "s_next", first)
    if term.op == UNTIL:
        return Wait("until", first, last, _interval(sample, term))
    if term.op == OR and not sample.is_ltlf:
        return _readable_or(first, last)
    return Connective("and" if term.op == AND else "or" if term.op == OR else "->", first, last)


def _readable_or(left: Node, right: Node) -> Node:
    """`trigger -> response` where that is no larger. The monitor sees the same trigger in both spellings."""
    for condition, response in ((left, right), (right, left)):
        is_negated = isinstance(condition, Compare) or (isinstance(condition, Unary) and condition.op == "not")
        if is_negated and isinstance(response, Window | Wait):
            return Connective("->", negation(condition), response)
    for condition, response in ((left, right), (right, left)):
        if isinstance(condition, Unary) and condition.op == "not" and isinstance(condition.operand, Name | Unary):
            return Connective("->", condition.operand, response)
    return Connective("or", left, right)


def _atom(family: Family, threshold: float) -> Node:
    if family.is_real:
        limit = family.sign * threshold + 0.0  # never -0
        return Compare(">" if family.sign > 0 else "<", family.subject, Number(limit))
    return family.subject if family.sign > 0 else negation(family.subject)


def _interval(sample: Sample, term: Term) -> Interval | None:
    if term.high == UNBOUNDED and term.low == 0:
        return None
    high = math.inf if term.high == UNBOUNDED else float(term.high * sample.period)
    return Interval(Bound(float(term.low * sample.period)), Bound(high))
