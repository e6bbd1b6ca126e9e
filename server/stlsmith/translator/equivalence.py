"""A normal form under which equal formulas mean the same. It may miss an equivalence but never invents one.

The form is the set of prime implicates over linear comparisons and temporal atoms, so brackets, order, De Morgan,
contraposition, duality, moving terms across a comparison and spreading `always` over `and` make no difference.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from itertools import product
from typing import TypeAlias

from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import (
    MIRRORED,
    NEGATED,
    SECONDS_PER_UNIT,
    Abs,
    Arithmetic,
    Bound,
    Compare,
    CompareOp,
    Connective,
    Interval,
    Name,
    Negate,
    Node,
    Number,
    Text,
    Truth,
    Unary,
    Wait,
    Window,
)

Literal: TypeAlias = tuple[tuple[Hashable, ...], bool]
Clause: TypeAlias = frozenset[Literal]
Clauses: TypeAlias = frozenset[Clause]
Sum: TypeAlias = dict[tuple[str, ...], float]  # product of factors -> coefficient

_MAX_CLAUSES = 400
_TRUE: Clauses = frozenset()
_FALSE: Clauses = frozenset({frozenset()})
_UNIVERSAL = {"always": "always", "eventually": "always", "historically": "historically", "once": "historically"}


class _TooLargeError(Exception):
    pass


def meaning(formula: Node) -> Hashable:
    try:
        return _clauses(formula, True)
    except _TooLargeError:
        return formula


def are_equivalent(first: Node, second: Node) -> bool:
    return meaning(first) == meaning(second)


def is_trivial(formula: Node) -> bool:
    """True or false whatever the signals do."""
    return meaning(formula) in (_TRUE, _FALSE)


def _clauses(node: Node, holds: bool) -> Clauses:
    match node:
        case Truth(value):
            return _TRUE if value == holds else _FALSE
        case Unary("not", operand):
            return _clauses(operand, not holds)
        case Connective("->", left, right):
            return _clauses(Connective("or", Unary("not", left), right), holds)
        case Connective("<->", left, right):
            return _clauses(Connective("and", Connective("->", left, right), Connective("->", right, left)), holds)
        case Connective(op, left, right):
            combine = _both if (op == "and") == holds else _either
            return combine(_clauses(left, holds), _clauses(right, holds))
        case Compare(op, left, right):
            return _comparison(op if holds else NEGATED[op], left, right)
        case Window(op, operand, interval):
            return _window(op, operand, _seconds(interval), holds)
        case Wait("unless", left, right, None):
            return _clauses(Connective("or", Wait("until", left, right), Window("always", left)), holds)
        case Wait(op, left, right, interval):
            return _atom((op, _seconds(interval), _clauses(left, True), _clauses(right, True)), holds)
        case Unary("rise" | "fall" as op, operand):
            return _atom(("rise", _clauses(operand, op == "rise")), holds)
        case Unary("next" | "prev" as op, operand):
            return _distribute((op,), _clauses(operand, holds), True)
    return _atom((to_text(node),), holds)


def _window(op: str, operand: Node, bounds: tuple[Hashable, Hashable], holds: bool) -> Clauses:
    is_universal = op in _UNIVERSAL.values()
    if bounds[0] == bounds[1]:  # a single moment: "always" and "eventually" agree
        return _distribute((_UNIVERSAL[op], bounds), _clauses(operand, holds), True)
    return _distribute((_UNIVERSAL[op], bounds), _clauses(operand, is_universal), holds == is_universal)


def _distribute(head: tuple[Hashable, ...], body: Clauses, holds: bool) -> Clauses:
    if body in (_TRUE, _FALSE):
        return _TRUE if (body == _TRUE) == holds else _FALSE
    literals = [((*head, clause), holds) for clause in body]
    return frozenset(frozenset({literal}) for literal in literals) if holds else frozenset({frozenset(literals)})


def _atom(atom: tuple[Hashable, ...], holds: bool) -> Clauses:
    return frozenset({frozenset({(atom, holds)})})


def _seconds(interval: Interval | None) -> tuple[Hashable, Hashable]:
    def one(bound: Bound) -> Hashable:
        if isinstance(bound.value, str):
            return bound.value, bound.unit
        return _rounded(bound.value * float(SECONDS_PER_UNIT[bound.unit or "s"]))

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
    if isinstance(right, Abs) and not isinstance(left, Abs):
        return _comparison(MIRRORED[op], right, left)
    if isinstance(left, Abs) and not isinstance(right, Abs) and op not in ("==", "!="):
        combine = _both if op in ("<", "<=") else _either
        return combine(_comparison(op, left.operand, right), _comparison(op, Negate(left.operand), right))
    terms = sorted((factors, c) for factors, c in _sum(Arithmetic("-", left, right)).items() if c)
    lead = next((c for factors, c in terms if factors), 1.0)
    side = tuple((factors, _rounded(c / lead)) for factors, c in terms)
    op = op if lead > 0 else MIRRORED[op]
    if op in ("<", "!=", "<="):
        return _atom((NEGATED[op], side), False)
    return _atom((op, side), True)


def _sum(node: Node) -> Sum:
    match node:
        case Number(value):
            return {(): value}
        case Name(name) | Text(name):
            return {(name,): 1.0}
        case Negate(operand):
            return _sum(Arithmetic("*", Number(-1), operand))
        case Abs(operand):
            return {("|" + min(_label(operand), _label(Negate(operand))),): 1.0}
        case Arithmetic("+" | "-" as op, left, right):
            total = dict(_sum(left))
            for factors, c in _sum(right).items():
                total[factors] = total.get(factors, 0.0) + (c if op == "+" else -c)
            return total
        case Arithmetic("/", left, Number(value)) if value:
            return _sum(Arithmetic("*", left, Number(1 / value)))
        case Arithmetic("/", left, right):
            return _sum(Arithmetic("*", left, Name("/" + _label(right))))
        case Arithmetic("*", left, right):
            total = {}
            for (first, a), (second, b) in product(_sum(left).items(), _sum(right).items()):
                factors = tuple(sorted(first + second))
                total[factors] = total.get(factors, 0.0) + a * b
            return total
    return {(to_text(node),): 1.0}


def _label(node: Node) -> str:
    return repr(sorted((factors, _rounded(c)) for factors, c in _sum(node).items() if c))


def _rounded(value: float) -> float:
    return float(f"{value:.12g}")
