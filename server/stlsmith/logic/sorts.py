"""Whether a part of a formula is a number, a condition or a mode."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import assert_never

from stlsmith.logic import tree
from stlsmith.logic.functions import Sort, form_called


def sort_of(node: tree.Node, of_name: Callable[[str], Sort] = lambda name: None) -> Sort:
    """None if that rests on a name of which nothing is known."""
    match node:
        case tree.Number() | tree.Negate() | tree.Arithmetic():
            return "number"
        case tree.Text():
            return "mode"
        case tree.Name(name):
            return of_name(name)
        case tree.Hole(is_condition):
            return "condition" if is_condition else "number"
        case tree.Shifted(operand) | tree.Unary("prev", operand):
            return sort_of(operand, of_name)
        case tree.Call():
            function = form_called(node)
            if function is None or function.result:
                return function.result if function else None
            pairs = zip(node.arguments, function.parameters.values(), strict=True)
            return next(filter(None, (sort_of(argument, of_name) for argument, sort in pairs if sort is None)), None)
        case tree.Truth() | tree.Compare() | tree.Unary() | tree.Connective() | tree.Window() | tree.Wait():
            return "condition"
    assert_never(node)


def condition_names(node: tree.Node, is_condition: bool = True) -> Iterator[str]:
    """The names that stand where only a condition can."""
    if isinstance(node, tree.Name) and is_condition:
        yield node.name
    parts = tree.children(node)
    wanted: list[Sort] = ["number" if isinstance(node, tree.Compare) else sort_of(node)] * len(parts)
    if isinstance(node, tree.Shifted) or isinstance(node, tree.Unary) and node.op == "prev":
        wanted = [None]
    elif isinstance(node, tree.Call) and (function := form_called(node)):
        is_condition &= function.result is None
        wanted = function.sorts_for(len(node.arguments))
        if node.since:
            wanted.insert(0, "condition")
    elif isinstance(node, tree.Call):
        is_condition = False
    for part, sort in zip(parts, wanted, strict=True):
        yield from condition_names(part, sort == "condition" if sort else is_condition)
