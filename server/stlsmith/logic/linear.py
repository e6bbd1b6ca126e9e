"""Comparisons as a sum of terms against a number, so that differently written ones can be seen to be alike."""

from __future__ import annotations

import math
from fractions import Fraction
from itertools import product
from typing import TypeAlias

from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import (
    MIRRORED,
    Arithmetic,
    Call,
    Compare,
    CompareOp,
    Connective,
    Name,
    Negate,
    Node,
    Number,
    Text,
)
from stlsmith.logic.units.unit_spellings import canonical

# A product of factors: names, and whatever is not linear (`abs(x)`, `1 / x`).
Factors: TypeAlias = tuple[Node, ...]
Side: TypeAlias = tuple[tuple[Factors, Fraction], ...]

_MAX_TERMS = 64


def linear_form(op: CompareOp, left: Node, right: Node) -> tuple[Side, CompareOp, Fraction]:
    """`side op limit`, where the side's terms are sorted and the first has coefficient 1. It is empty for numbers."""
    total = _sum(Arithmetic("-", left, right))
    terms = sorted(((factors, c) for factors, c in total.items() if factors and c), key=lambda term: _order(term[0]))
    lead = terms[0][1] if terms else Fraction(1)
    side = tuple((factors, c / lead) for factors, c in terms)
    return side, op if lead > 0 else MIRRORED[op], -total.get((), Fraction(0)) / lead


def without_abs(comparison: Compare) -> Node | None:
    """`abs(x) <= d` as `x <= d and -x <= d`, and so on; None if it has no such form."""
    for op, side, limit in (
        (comparison.op, comparison.left, comparison.right),
        (MIRRORED[comparison.op], comparison.right, comparison.left),
    ):
        if op not in ("==", "!=") and (inner := _within_abs(side)) and not _within_abs(limit):
            return Connective(
                "and" if "<" in op else "or", Compare(op, inner, limit), Compare(op, Negate(inner), limit)
            )
    return None


def _within_abs(node: Node) -> Node | None:
    return node.arguments[0] if isinstance(node, Call) and node.function == "abs" else None


def _order(factors: Factors) -> list[str]:
    return [to_text(factor) for factor in factors]


def _sum(node: Node) -> dict[Factors, Fraction]:
    match node:
        case Number(value, None) if math.isfinite(value):
            return {(): Fraction(str(value))}
        case Number(value, str(unit)) if math.isfinite(value):
            # A unit is a factor, which must not vanish with a zero: 0 °C is not 0 K.
            return {(Number(float(value != 0), canonical(unit)),): Fraction(str(value or 1))}
        case Text(value):
            return {(Name(value),): Fraction(1)}
        case Negate(operand):
            return {factors: -c for factors, c in _sum(operand).items()}
        case Arithmetic("+" | "-" as op, left, right):
            total = _sum(left)
            for factors, c in _sum(right).items():
                total[factors] = total.get(factors, Fraction(0)) + (c if op == "+" else -c)
            return total
        case Arithmetic("*" | "/" as op, left, right):
            first, second = _sum(left), _sum(right)
            if op == "/":
                is_constant = second.keys() == {()} and second[()]
                second = {(): 1 / second[()]} if is_constant else {(Arithmetic("/", Number(1), right),): Fraction(1)}
            if len(first) * len(second) <= _MAX_TERMS:
                total = {}
                for (these, a), (those, b) in product(first.items(), second.items()):
                    factors = tuple(sorted(these + those, key=to_text))
                    total[factors] = total.get(factors, Fraction(0)) + a * b
                return total
    return {(node,): Fraction(1)}
