"""The terms of a sum or a comparison: the parts that must be in one unit."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import count, takewhile
from typing import NamedTuple

from stlsmith.logic.declarations import Constant
from stlsmith.logic.diagnostic import Fix, FormulaError, error, quoted
from stlsmith.logic.functions import OPERATORS, Function, function_of
from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import Arithmetic, Call, Compare, Name, Negate, Node, Number, Shifted, Unary, map_children
from stlsmith.logic.units.unit import Unit


class Place(NamedTuple):
    """Where a term stands in its sum."""

    weight: float = 1.0  # its coefficient, with the right side of a comparison moved to the left
    factors: tuple[float, ...] = ()  # the plain numbers that scale it
    sums: tuple[int, ...] = ()  # the additions around it, outermost first
    group: int = 0  # the innermost `abs` of a sum around it, if any


_WHOLE = Place()


@dataclass(eq=False, repr=False)
class Term:
    """A bare number has a value and no unit. A signal of unknown unit has neither, and is open."""

    written: Node
    node: Node  # with its constants written out, and its own parts converted
    place: Place = _WHOLE
    unit: Unit | None = None
    value: float | None = None  # unless it is a signal or a product
    signals: frozenset[str] = frozenset()  # those that give it its unit
    is_open: bool = False  # a factor's unit is unknown, so `unit` is only that of the others
    is_product: bool = False
    is_quotient: bool = False
    is_mixed: bool = False  # it holds one dimension in two units, so a bare number beside it could be in either
    has_radius: bool = False  # a length is among its factors, which turns an angle into a plain number
    is_count: bool = False  # or another plain number that a function gives
    time_power: int = 0  # the seconds that `rate` and `integral` add to a unit that is unknown
    inner_factors: tuple[float, ...] = ()
    constants: tuple[Term, ...] = ()  # those with a unit among its factors

    @property
    def is_bare(self) -> bool:
        return self.unit is None and not self.is_open

    @property
    def is_signal(self) -> bool:
        return bool(self.signals) or self.is_open

    @property
    def factors(self) -> tuple[float, ...]:
        return self.place.factors + self.inner_factors

    def __str__(self) -> str:
        return quoted(to_text(self.written))

    def mismatch(self, message: str, *fixes: Fix, is_certain: bool = False) -> UnitError:
        failure = UnitError([error("unit-mismatch", self.written.span, message, *fixes)])
        failure.is_certain = is_certain
        return failure


class UnitError(FormulaError):
    is_certain = False  # whatever the value is later compared with


def map_terms(
    whole: Node,
    constants: Mapping[str, Constant],
    change: Callable[[Node, Place], Node],
    change_condition: Callable[[Node], Node],
) -> Node:
    """Changes each term, from left to right, and each condition that a function among them rests on."""
    numbering = count(1)

    def visit(node: Node, place: Place) -> Node:
        if plain_value(node, constants) is not None or isinstance(node, Compare) and node is not whole:
            return change(node, place)
        match node:
            case Compare(op, left, right) | Arithmetic("+" | "-" as op, left, right):
                place = Place(place.weight, place.factors, (*place.sums, next(numbering)), place.group)
                opposite = place if op == "+" else Place(-place.weight, *place[1:])
                return type(node)(op, visit(left, place), visit(right, opposite), span=node.span)  # type: ignore[arg-type]
            case Negate(operand):
                return replace(node, operand=visit(operand, place._replace(weight=-place.weight)))
            case Call() if (function := function_of(node)).unit_rule in (
                "same",
                "magnitude",
            ) and function.result != "condition":
                return within(node, function, place)
            case Shifted(operand) | Unary("prev", operand):
                return replace(node, operand=visit(operand, place))
            case Arithmetic("*" | "/" as op, left, right) if (factor := plain_value(right, constants)) is not None:
                scaled = _scaled(place, factor if op == "*" else _divided(1, factor))
                return replace(node, left=visit(left, scaled), right=written_out(right, constants))
            case Arithmetic("*", left, right) if (factor := plain_value(left, constants)) is not None:
                return replace(node, left=written_out(left, constants), right=visit(right, _scaled(place, factor)))
        return change(node, place)

    def within(call: Call, function: Function, place: Place) -> Node:
        sorts = function.sorts_for(len(call.arguments))
        if (values := len(sorts) - sorts.count("condition")) > 1:  # any one of them may be the result
            place = place._replace(weight=place.weight / values, sums=(*place.sums, next(numbering)))
        elif function.unit_rule == "magnitude" and getattr(call.arguments[0], "op", None) in ("+", "-"):
            place = place._replace(weight=1.0, group=next(numbering))
        pairs = zip(call.arguments, sorts, strict=True)
        arguments = tuple(change_condition(each) if sort == "condition" else visit(each, place) for each, sort in pairs)
        return replace(call, arguments=arguments, since=call.since and change_condition(call.since))

    return visit(whole, _WHOLE)


def plain_value(node: Node, constants: Mapping[str, Constant]) -> float | None:
    """The value of a calculation on numbers with no unit."""
    match node:
        case Number(value, None):
            return value
        case Name(name) if name in constants and not constants[name].unit:
            return constants[name].value
        case Negate(operand) if (inner := plain_value(operand, constants)) is not None:
            return -inner
        case Arithmetic(op, left, right) if (b := plain_value(right, constants)) is not None:
            if (a := plain_value(left, constants)) is not None:
                return _QUICK[op](a, b) if op in _QUICK else float(OPERATORS[op].apply(a, b))
        case Call(_, arguments) if (function := function_of(node)).numpy_form and function.result == "number":
            values = list(
                takewhile(lambda value: value is not None, (plain_value(each, constants) for each in arguments))
            )
            return float(function.apply(*values)) if len(values) == len(arguments) else None
    return None


def written_out(node: Node, constants: Mapping[str, Constant]) -> Node:
    """With every constant and number as the bare number that was written."""
    if isinstance(node, Name) and node.name in constants:
        return Number(constants[node.name].value, span=node.span, had_unit=bool(constants[node.name].unit))
    if isinstance(node, Number) and node.unit:
        return Number(node.value, span=node.span, had_unit=True)
    return map_children(node, lambda child: written_out(child, constants))


def _scaled(place: Place, factor: float) -> Place:
    return place._replace(weight=place.weight * factor, factors=(*place.factors, factor))


def _divided(above: float, below: float) -> float:
    return above / below if below else math.nan


_QUICK = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": _divided}  # without waiting for numpy
