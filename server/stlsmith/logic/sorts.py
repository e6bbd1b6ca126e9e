"""Whether a part of a formula is a number, a condition or a mode."""

from __future__ import annotations

from collections.abc import Callable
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
