"""A normal form under which equal formulas mean the same. It may miss an equivalence but never invents one.

The form is the set of prime implicates over linear comparisons and temporal atoms, so brackets, order, De Morgan,
contraposition, duality, moving terms across a comparison and spreading `always` over `and` make no difference.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from functools import reduce
from itertools import product
from typing import TypeAlias, assert_never

from stlsmith.logic.linear import linear_form, without_abs
from stlsmith.logic.lowering import Junction, Over, Signed, Step, Turn, Until, lowered
from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import (
    NEGATED,
    Bound,
    Compare,
    CompareOp,
    Interval,
    Node,
)
from stlsmith.translator.english.quantities import in_seconds

Literal: TypeAlias = tuple[tuple[Hashable, ...], bool]
Clause: TypeAlias = frozenset[Literal]
Clauses: TypeAlias = frozenset[Clause]

_MAX_CLAUSES = 400
_TRUE: Clauses = frozenset()
_FALSE: Clauses = frozenset({frozenset()})


class _TooLargeError(Exception):
    pass


def meaning(formula: Node) -> Hashable:
    try:
        return _clauses(formula, True)
    except _TooLargeError:
        return formula


def is_trivial(formula: Node) -> bool:
    """True or false whatever the signals do."""
    return meaning(formula) in (_TRUE, _FALSE)


def _clauses(node: Node, holds: bool) -> Clauses:
    match form := lowered(node, holds):
        case Junction(is_all, members):
            parts = [_clauses(*member) for member in members]
            return reduce(_both if is_all else _either, parts) if parts else _TRUE if is_all else _FALSE
        case Turn(operand, turns):
            return _atom(("rise", _clauses(*operand)), turns)
        case Step(is_next, operand, without_row):
            if without_row is None:
                return _distribute(("step", is_next), _clauses(*operand), True)
            return _atom(("strong step", is_next, _clauses(operand.node, True)), operand.is_true)
        case Over(is_every, is_past, interval, operand):
            low, high = bounds = _reach(interval)
            is_every |= low == high  # of a single moment, "always" and "eventually" agree
            body = _clauses(*(operand if is_every else operand.opposite()))
            return _distribute(("historically" if is_past else "always", bounds), body, is_every)
        case Until(is_past, interval, held, goal):
            sides = _clauses(held.node, True), _clauses(goal.node, True)
            return _atom(("wait", is_past, _reach(interval), *sides), goal.is_true)
        case Signed(leaf, is_true):
            if not isinstance(leaf, Compare):
                return _atom((to_text(leaf),), is_true)
            if cases := without_abs(leaf):
                return _clauses(cases, is_true)
            return _comparison(leaf.op if is_true else NEGATED[leaf.op], leaf.left, leaf.right)
    assert_never(form)


def _distribute(head: tuple[Hashable, ...], body: Clauses, holds: bool) -> Clauses:
    if body in (_TRUE, _FALSE):
        return _TRUE if (body == _TRUE) == holds else _FALSE
    literals = [((*head, clause), holds) for clause in body]
    return frozenset(frozenset({literal}) for literal in literals) if holds else frozenset({frozenset(literals)})


def _atom(atom: tuple[Hashable, ...], holds: bool) -> Clauses:
    return frozenset({frozenset({(atom, holds)})})


def _reach(interval: Interval | None) -> tuple[Hashable, Hashable]:
    def one(bound: Bound) -> Hashable:
        if isinstance(bound.value, str):
            return bound.value, bound.unit
        return _rounded(in_seconds(bound.value, bound.unit))

    return (0.0, math.inf) if interval is None else (one(interval.low), one(interval.high))


def _both(first: Clauses, second: Clauses) -> Clauses:
    return _prime(first | second)


def _either(first: Clauses, second: Clauses) -> Clauses:
    if len(first) * len(second) > _MAX_CLAUSES:
        raise _TooLargeError
    return _prime(left | right for left, right in product(first, second))


def _prime(clauses: Iterable[Clause]) -> Clauses:
    """Closes the clauses under resolution and drops those that others imply."""
    kept: set[Clause] = set()
    pending = list(clauses)
    while pending:
        clause = _without_weaker(pending.pop())
        if any((atom, not holds) in clause for atom, holds in clause) or any(other <= clause for other in kept):
            continue
        kept = {other for other in kept if not clause <= other}
        for other in kept:
            pending += [(clause - {(a, s)}) | (other - {(a, not s)}) for a, s in clause if (a, not s) in other]
        kept.add(clause)
        if len(kept) > _MAX_CLAUSES:
            raise _TooLargeError
    return frozenset(kept)


def _without_weaker(clause: Clause) -> Clause:
    """`p or eventually[0:T](p)` is `eventually[0:T](p)`."""
    absorbed = set()
    for atom, holds in clause:
        match atom:
            case ("always" | "historically", (0.0, _), frozenset(body)) if not holds and len(body) == 1:
                absorbed |= {(inner, not sign) for inner, sign in body}
    return clause - absorbed


def _comparison(op: CompareOp, left: Node, right: Node) -> Clauses:
    side, op, limit = linear_form(op, left, right)
    key = tuple((tuple(map(to_text, factors)), _rounded(float(c))) for factors, c in side), _rounded(float(limit))
    return _atom((NEGATED[op], key), False) if op in ("<", "!=", "<=") else _atom((op, key), True)


def _rounded(value: float) -> float:
    return float(f"{value:.12g}")
