"""Computed values that analysis does not follow, such as a mean, as quantities of which little is known.

Each gets a name from its text, so two requirements that speak of the same mean speak of one quantity.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from stlsmith.logic.functions import function_of
from stlsmith.logic.printer import to_text
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.tree import (
    Arithmetic,
    Call,
    Compare,
    Name,
    Negate,
    Node,
    Number,
    Shifted,
    Unary,
    Wait,
    Window,
    children,
    map_children,
    walk,
)

_MOST_CHOICES = 3  # in one comparison, since each doubles its cases


class Abstracted(NamedTuple):
    node: Node
    unknowns: dict[Name, Node]  # what each new name stands for


def by_cases(leaf: Node) -> Node | None:
    """`x < (if c then a else b)` as `if c then x < a else x < b`."""
    choices = list(_choices(leaf)) if isinstance(leaf, Compare) else []
    if not 0 < len(choices) <= _MOST_CHOICES:
        return None
    condition, *branches = choices[0].arguments

    def taking(branch: Node, node: Node) -> Node:
        return (
            branch
            if node is choices[0]
            else map_children(node, lambda child: taking(branch, child))
            if node is leaf or _is_followed(node)
            else node
        )

    return Call("if", (condition, *(taking(branch, leaf) for branch in branches)))


def abstracted(leaf: Node) -> Abstracted:
    unknowns: dict[Name, Node] = {}

    def visit(node: Node) -> Node:
        if node is not leaf and sort_of(node) == "condition" or not children(node) and not isinstance(node, Call):
            return node
        if isinstance(node, Compare) or _is_followed(node):
            node = map_children(node, visit)
            if isinstance(node, Arithmetic) and node.op == "^" and isinstance(node.right, Number):
                return reduce(lambda a, b: Arithmetic("*", a, b), [node.left] * int(node.right.value))
            return node
        unknowns[name := Name(f"\n{to_text(node)}")] = node  # no signal's name holds a line end
        return name

    return Abstracted(visit(leaf), unknowns)


def facts_about(name: Name, value: Node) -> Iterator[Compare]:
    """What holds of the quantity whenever it has a value."""
    if not isinstance(value, Call):
        return
    function, interval = function_of(value), value.interval
    if function.least > -math.inf:
        yield Compare(">=", name, Number(function.least))
    if function.greatest < math.inf:
        yield Compare("<=", name, Number(function.greatest))
    if function.name == "duration" and interval and interval.high.value != math.inf:
        yield Compare("<=", name, Number(float(interval.high.seconds - interval.low.seconds)))
    if (
        function.name in ("min", "max")
        and not (interval and interval.low.value)
        and isinstance(value.arguments[0], Name)
    ):
        yield Compare("<=" if function.name == "min" else ">=", name, value.arguments[0])


def may_lack_a_value(node: Node) -> bool:
    """Near an edge of the log, or outside a function's domain."""
    return any(
        isinstance(part, Shifted)
        or isinstance(part, Call)
        and (not function_of(part).is_total or any(map(_may_be_unknown, part.arguments)))
        or isinstance(part, Arithmetic)
        and not _is_followed(part)
        or isinstance(part, Unary)
        and part.op == "prev"
        for part in walk(node)
    )


def has_unknowns(formula: Node) -> bool:
    return any(isinstance(part, Compare | Call | Shifted) and abstracted(part).unknowns for part in walk(formula))


def _may_be_unknown(argument: Node) -> bool:
    return any(isinstance(part, Window | Wait | Unary) for part in walk(argument))


def _is_followed(node: Node) -> bool:
    """Whether the solver can work with the operator as it is."""
    match node:
        case Arithmetic("^", base, Number(2 | 3 | 4)):
            return not any(isinstance(part, Arithmetic) and part.op == "^" for part in walk(base))
        case Arithmetic(op):
            return op not in "%^"
        case Call(name):
            return name in ("abs", "min", "max") and function_of(node).reach == "now"
    return isinstance(node, Negate)


def _choices(node: Node) -> Iterator[Call]:
    for child in children(node):
        is_choice = isinstance(child, Call) and child.function == "if"
        if is_choice and isinstance(child, Call):
            yield child
        if is_choice or _is_followed(child):
            yield from _choices(child)
