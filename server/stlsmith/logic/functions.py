"""The one table of functions. A numeric function is an entry here; every layer works from it."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from typing import Any, Literal, NamedTuple, TypeAlias

from stlsmith.logic.tree import ArithmeticOp, Call

Sort: TypeAlias = Literal["number", "condition", "mode"] | None  # None fits everywhere
UnitRule: TypeAlias = Literal[
    "same",  # its values share one unit, which is the result's; converting before or after comes to the same
    "magnitude",  # likewise, but a difference of temperatures in it is one on its own
    "as written",  # it works on the number in the argument's own unit, and keeps that unit
    "unitless",  # likewise, but gives a plain number or a condition
    "root",
    "of an angle",
    "angle",  # from a plain number, or from two values in one unit
    "per second",
    "times seconds",
    "seconds",
]
NumpyForm: TypeAlias = Callable[..., Any]  # takes numpy, then the arguments


class Function(NamedTuple):
    name: str
    parameters: dict[str, Sort]
    unit_rule: UnitRule
    wording: str  # with each parameter's name in braces
    numpy_form: NumpyForm | None = None  # the monitor works out those that have none
    # Of what it is a function: values at this moment, those in a window that reaches back, or earlier samples.
    reach: Literal["now", "window", "history"] = "now"
    result: Sort = "number"  # None for that of the arguments that may be of any sort
    least: float = -math.inf
    greatest: float = math.inf
    is_total: bool = False  # it has a value whenever its arguments do
    takes_more: bool = False  # its last parameter may be repeated

    @property
    def signature(self) -> str:
        """As in `mean[a:b](x)`."""
        if self.name == "if":
            return "if c then a else b"
        listed = ", ".join([*self.parameters, *["…"] * self.takes_more])
        return self.name + "[a:b]" * (self.reach == "window") + f"({listed})" * bool(listed)

    def sorts_for(self, count: int) -> list[Sort]:
        """What each of that many arguments must be."""
        sorts = list(self.parameters.values())
        return sorts + sorts[-1:] * (count - len(sorts))

    def apply(self, *arguments: Any) -> Any:
        """On numbers or arrays. NaN stands for unknown, in the arguments and outside the function's domain."""
        import numpy as np

        assert self.numpy_form is not None
        with np.errstate(all="ignore"):
            return self.numpy_form(np, *arguments)


def _like(numpy_name: str) -> NumpyForm:
    return lambda np, *arguments: getattr(np, numpy_name)(*arguments)


def _extreme(numpy_name: str) -> NumpyForm:
    return lambda np, *arguments: reduce(getattr(np, numpy_name), arguments)


def _logarithm(numpy_name: str) -> NumpyForm:
    return lambda np, x: getattr(np, numpy_name)(np.where(x > 0, x, np.nan))


def _circular(numpy_name: str) -> NumpyForm:
    """What only the angle's rounding keeps from 0, a half or 1 is that number, so sin(180°) is not negative."""

    def form(np: Any, angle: Any) -> Any:
        result = getattr(np, numpy_name)(angle)
        near = np.rint(2 * result) / 2 + 0.0
        return np.where(np.abs(result - near) <= 1e-12 * np.minimum(np.abs(angle), 1000), near, result)

    return form


def _power(np: Any, x: Any, y: Any) -> Any:
    # numpy gives 1 for an unknown to the power of 0, and infinity for 0 to a negative power.
    return np.where(np.isnan(x) | np.isnan(y) | ((x == 0) & (y < 0)), np.nan, np.float_power(x, y))


def _bit(np: Any, x: Any, n: Any) -> Any:
    """A float holds whole numbers exactly only below 2^53, so the bits of a larger one are lost."""
    is_known = (x == np.floor(x)) & (np.abs(x) < 2.0**53) & (n == np.floor(n)) & (n >= 0) & (n <= HIGHEST_BIT)
    return np.where(is_known, np.mod(np.floor(x / np.exp2(n)), 2), np.nan)


HIGHEST_BIT = 63
_X: dict[str, Sort] = {"x": "number"}
_P: dict[str, Sort] = {"p": "condition"}
_ANY: dict[str, Sort] = {"x": None}
_TWO: dict[str, Sort] = {"a": "number", "b": "number"}
FUNCTIONS = (
    Function("abs", _X, "magnitude", "the absolute value of {x}", _like("abs"), least=0, is_total=True),
    Function("sqrt", _X, "root", "the square root of {x}", _like("sqrt"), least=0),
    Function("exp", _X, "unitless", "the exponential of {x}", _like("exp"), least=0, is_total=True),
    Function("ln", _X, "unitless", "the natural logarithm of {x}", _logarithm("log")),
    Function("log10", _X, "unitless", "the base-10 logarithm of {x}", _logarithm("log10")),
    Function("sin", _X, "of an angle", "the sine of {x}", _circular("sin"), least=-1, greatest=1, is_total=True),
    Function("cos", _X, "of an angle", "the cosine of {x}", _circular("cos"), least=-1, greatest=1, is_total=True),
    Function("tan", _X, "of an angle", "the tangent of {x}", _circular("tan"), is_total=True),
    Function("asin", _X, "angle", "the arcsine of {x}", _like("arcsin"), least=-math.pi / 2, greatest=math.pi / 2),
    Function("acos", _X, "angle", "the arccosine of {x}", _like("arccos"), least=0, greatest=math.pi),
    Function("atan", _X, "angle", "the arctangent of {x}", _like("arctan"), least=-math.pi / 2, greatest=math.pi / 2),
    Function("atan2", {"y": "number", "x": "number"}, "angle", "the angle of the point ({x}, {y})", _like("arctan2")),
    Function("floor", _X, "as written", "{x} rounded down", _like("floor"), is_total=True),
    Function("ceil", _X, "as written", "{x} rounded up", _like("ceil"), is_total=True),
    Function("round", _X, "as written", "{x} rounded to a whole number", _like("rint"), is_total=True),
    Function("sign", _X, "unitless", "the sign of {x}", _like("sign"), least=-1, greatest=1, is_total=True),
    Function("min", _TWO, "same", "the least of {a} and {b}", _extreme("minimum"), is_total=True, takes_more=True),
    Function("max", _TWO, "same", "the greatest of {a} and {b}", _extreme("maximum"), is_total=True, takes_more=True),
    Function("bit", {**_X, "n": "number"}, "unitless", "bit {n} of {x} is set", _bit, result="condition"),
    Function("if", {"c": "condition", "a": None, "b": None}, "same", "{a} if {c}, otherwise {b}", result=None),
    Function("time", {}, "seconds", "the time since the start", reach="history", least=0, is_total=True),
    Function("changed", _ANY, "same", "{x} changes", reach="history", result="condition", is_total=True),
    Function("rate", _X, "per second", "the rate of change of {x}", reach="history"),
    Function("age", _ANY, "seconds", "the time since {x} was last recorded", reach="history", least=0),
    Function(
        "at", {"e": "condition", **_ANY}, "same", "{x} as of the last time that {e}", reach="history", result=None
    ),
    Function("mean", _X, "same", "the mean of {x}", reach="window"),
    Function("rms", _X, "magnitude", "the root mean square of {x}", reach="window", least=0),
    Function("integral", _X, "times seconds", "the integral of {x}", reach="window"),
    Function("min", _X, "same", "the lowest value of {x}", reach="window"),
    Function("max", _X, "same", "the highest value of {x}", reach="window"),
    Function("duration", _P, "seconds", "the total time for which {p}", reach="window", least=0),
    Function("count", _P, "unitless", "the number of samples at which {p}", reach="window", least=0),
)
OPERATORS: dict[ArithmeticOp, Function] = {
    "+": Function("+", _TWO, "same", "{a} plus {b}", _like("add")),
    "-": Function("-", _TWO, "same", "{a} minus {b}", _like("subtract")),
    "*": Function("*", _TWO, "as written", "{a} times {b}", _like("multiply")),
    "/": Function("/", _TWO, "as written", "{a} divided by {b}", lambda np, a, b: a / np.where(b == 0, np.nan, b)),
    "%": Function("%", _TWO, "as written", "{a} modulo {b}", _like("mod")),
    "^": Function("^", _TWO, "as written", "{a} to the power of {b}", _power),
}
FORMS = {function.name: [form for form in FUNCTIONS if form.name == function.name] for function in FUNCTIONS}


def form_called(call: Call) -> Function | None:
    """The entry that fits the call's name, window and number of arguments, if any does."""
    for form in FORMS.get(call.function, ()):
        extra = len(call.arguments) - len(form.parameters)
        if (extra == 0 or extra > 0 and form.takes_more) and (
            form.reach == "window" or not (call.interval or call.since)
        ):
            return form
    return None


def function_of(call: Call) -> Function:
    """For a call in a formula that is checked or resolved."""
    form = form_called(call)
    assert form is not None
    return form
