"""The one table of functions. A numeric function is an entry here; every layer works from it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

from stlsmith.logic.tree import Call

Sort: TypeAlias = Literal["number", "condition", "mode"] | None  # None fits everywhere
UnitRule: TypeAlias = Literal["magnitude"]


class Function(NamedTuple):
    name: str
    parameters: dict[str, Sort]
    unit_rule: UnitRule
    wording: str  # with each parameter's name in braces
    numpy_form: Callable[..., Any]  # takes numpy, then the arguments
    result: Sort = "number"

    def apply(self, *arguments: Any) -> Any:
        import numpy as np

        return self.numpy_form(np, *arguments)


FUNCTIONS = {
    "abs": Function("abs", {"x": "number"}, "magnitude", "the absolute value of {x}", lambda np, x: np.abs(x)),
}


def function_of(call: Call) -> Function:
    return FUNCTIONS[call.function]
