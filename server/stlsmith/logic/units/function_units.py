"""What each unit rule of the table of functions does, apart from those that `terms.map_terms` looks through."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol, assert_never

from stlsmith.logic.functions import function_of
from stlsmith.logic.tree import Arithmetic, Call, Node, map_children
from stlsmith.logic.units.products import power_of, product_of
from stlsmith.logic.units.sums import UnitNotes, in_unit
from stlsmith.logic.units.terms import Term
from stlsmith.logic.units.unit import ANGLE, ONE, Unit

_SECOND, _RADIAN = Unit((("s", 1),)), Unit((("rad", 1),))


class Measuring(Protocol):
    findings: UnitNotes

    def quantity(self, node: Node) -> Term: ...
    def operand(self, node: Node) -> Term: ...
    def apart(self, node: Node) -> Node: ...


def call_term(call: Call, measuring: Measuring) -> Term:
    function = function_of(call)

    def of(*arguments: Node) -> Call:
        since = call.since and measuring.apart(call.since)
        return replace(call, arguments=arguments, since=since)

    match rule := function.unit_rule:
        case "same" | "magnitude":  # a condition, since `map_terms` takes the others
            return Term(call, map_children(call, measuring.apart), is_open=True)
        case "seconds":
            return Term(call, map_children(call, measuring.apart), unit=_SECOND)
        case "unitless":
            pairs = zip(call.arguments, function.sorts_for(len(call.arguments)), strict=True)
            parts = (
                _as_written(each, measuring).node if sort == "number" else measuring.apart(each) for each, sort in pairs
            )
            return Term(call, of(*parts), unit=ONE, is_count=True)
        case "as written":
            inner = _as_written(call.arguments[0], measuring)
            return _like(inner, call, of(inner.node))
        case "root":
            inner = measuring.operand(call.arguments[0])
            return power_of(call, of(inner.node), inner, 0.5)
        case "of an angle":
            inner = measuring.quantity(call.arguments[0])
            is_angle = inner.unit is not None and inner.unit.power_of(ANGLE) == 1 and len(inner.unit.dimension) == 1
            return Term(call, of(_needed_in(_RADIAN if is_angle else ONE, inner, "an angle")), unit=ONE, is_count=True)
        case "angle":
            if len(call.arguments) > 1:
                arguments = _in_one_unit(call, call.arguments, measuring)[1]
            else:
                arguments = (_needed_in(ONE, measuring.quantity(call.arguments[0]), "a plain number"),)
            return Term(call, of(*arguments), unit=_RADIAN, is_product=True)
        case "per second" | "times seconds":
            power = -1 if rule == "per second" else 1
            inner = (measuring.quantity if power < 0 else measuring.operand)(call.arguments[0])
            return _with_time(call, of(inner.node), inner, power)
    assert_never(rule)


def remainder_term(node: Arithmetic, measuring: Measuring) -> Term:
    both, (left, right) = _in_one_unit(node, (node.left, node.right), measuring)
    return _like(both, node, replace(node, left=left, right=right))


def power_term(node: Arithmetic, measuring: Measuring) -> Term:
    base, exponent = measuring.operand(node.left), measuring.quantity(node.right)
    if exponent.is_bare and exponent.value is not None:
        return power_of(node, replace(node, left=base.node, right=exponent.node), base, exponent.value)
    left, right = (_needed_in(ONE, each, "a plain number, as the exponent varies") for each in (base, exponent))
    return Term(node, replace(node, left=left, right=right), is_open=True)


def _in_one_unit(whole: Node, values: tuple[Node, ...], measuring: Measuring) -> tuple[Term, tuple[Node, ...]]:
    """As the arguments of `max` are."""
    both = measuring.operand(Call("max", values, span=whole.span))
    assert isinstance(both.node, Call)
    return both, both.node.arguments


def _as_written(node: Node, measuring: Measuring) -> Term:
    """A value whose very number matters, as it does to `floor`. Units that cancel are cancelled first."""
    term = measuring.quantity(node)
    if term.unit and term.is_product and not term.is_open and not term.unit.dimension:
        return replace(term, node=in_unit(term, ONE), unit=ONE, is_mixed=False)
    if term.is_mixed:
        raise term.mismatch(f"{term} mixes units, so its number is in doubt. Divide it by a unit, as in x / 1 [m].")
    measuring.findings.beside_bare_numbers |= term.signals
    return term


def _needed_in(unit: Unit, term: Term, what: str) -> Node:
    """A term of unknown unit counts as written."""
    if term.unit is None or term.is_open and term.unit.obstacle(unit):
        return term.node
    if term.unit.obstacle(unit, ignores_angles=term.has_radius):
        raise term.mismatch(f"{term} is in {term.unit}, but here it must be {what}.", is_certain=True)
    return in_unit(term, unit)


def _like(inner: Term, written: Node, node: Node) -> Term:
    is_open = inner.is_open or inner.unit is None
    return replace(inner, written=written, node=node, value=None, is_open=is_open, inner_factors=(), constants=())


def _with_time(call: Call, node: Call, inner: Term, power: int) -> Term:
    if inner.unit is None:
        return Term(call, node, is_open=True, time_power=inner.time_power + power)
    seconds = Term(call, call, unit=_SECOND)
    term = product_of(call, node, inner, seconds, power)
    # A rate is per second by definition, whereas the integral of litres per minute could be meant in litres.
    is_mixed = inner.is_mixed if power < 0 else term.is_mixed
    return replace(
        term, is_mixed=is_mixed, has_radius=inner.has_radius, is_product=power < 0 or inner.unit != inner.unit.shares
    )
