"""Arithmetic and functions of the present, without the digits that binary floats add to decimal values."""

from __future__ import annotations

from typing import Any

import numpy as np

from stlsmith.logic.functions import OPERATORS, Function
from stlsmith.logic.tree import ArithmeticOp
from stlsmith.traces.rounding import snapped
from stlsmith.traces.time.clock import Floats

_EXACT = frozenset({"abs", "floor", "ceil", "round", "sign", "min", "max", "bit"})


def calculate(op: ArithmeticOp, left: Floats | float, right: Floats | float) -> Floats:
    result = OPERATORS[op].apply(left, right)
    with np.errstate(all="ignore"):
        # A difference or a remainder inherits the rounding errors of its operands, however small it is itself.
        result = snapped(result, np.abs(left) + np.abs(right) if op in "+-%" else 2 * np.abs(result))
    return np.where(result == right, 0.0, result) if op == "%" else result


def apply(function: Function, *arguments: Any) -> Floats:
    result = function.apply(*arguments)
    if function.name in _EXACT:
        return result
    with np.errstate(all="ignore"):
        # So that the sine of 180° is 0, though no float is π.
        inherited = np.abs(arguments[0]) if function.unit_rule == "of an angle" else 0.0
        return snapped(result, 2 * np.abs(result) + inherited)


def difference(left: Floats | float, right: Floats | float) -> Floats:
    """With equal infinities no distance apart."""
    with np.errstate(all="ignore"):
        return np.where(left == right, 0.0, np.subtract(left, right))
