"""The value of a number, a mode or a condition at every moment, NaN where it is unknown."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NoReturn, TypeAlias, assert_never

import numpy as np

from stlsmith.errors import InputError
from stlsmith.logic.functions import Sort, function_of
from stlsmith.logic.printer import to_text
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.tree import (
    Arithmetic,
    ArithmeticOp,
    Call,
    Compare,
    Connective,
    Hole,
    Name,
    Negate,
    Node,
    Number,
    Shifted,
    Text,
    Truth,
    Unary,
    Wait,
    Window,
    children,
    walk,
)
from stlsmith.monitor.obligations import is_unbounded, names_in
from stlsmith.monitor.timelines import kernels
from stlsmith.monitor.timelines.ramps import (
    Ramp,
    Term,
    held,
    pointwise,
    turning_at_vertices,
    turning_at_whole_numbers,
    turning_at_zeros,
)
from stlsmith.monitor.timelines.timeline import Steps
from stlsmith.monitor.values import cumulative, history
from stlsmith.monitor.values.calculation import apply, calculate
from stlsmith.monitor.values.evaluator import Evaluator
from stlsmith.monitor.values.windows import EXTREMES, outermost, over_window, shifted
from stlsmith.traces.time.clock import Ints
from stlsmith.traces.trace import Column

Codes: TypeAlias = Mapping[int, Term]  # by the identity of each source: the numbers that stand for its modes


class Terms:
    def __init__(self, evaluation: Evaluator) -> None:
        self._evaluation, self._trace, self._timeline = evaluation, evaluation.trace, evaluation.timeline

    def number(self, node: Node) -> Term:
        if not isinstance(node, Truth) and sort_of(node) == "condition":
            _refuse(node)
        return self.of(node, {})

    def sides(self, *sides: Node) -> list[Term]:
        """Beside `prev(time)`, `time` is that of the latest row too, so that they differ by the step between rows."""
        terms, timeline = [self.number(side) for side in sides], self._timeline
        if any(map(_is_time, sides)) and any(_is_previous_time(part) for side in sides for part in walk(side)):
            return [held(term, timeline) if _is_time(side) else term for side, term in zip(sides, terms, strict=True)]
        return terms

    def of(self, node: Node, codes: Codes) -> Term:
        """A condition is 1 or 0."""
        timeline = self._timeline
        if id(node) in codes:
            return codes[id(node)]
        if self.is_condition(node):
            return self.truth(node)
        match node:
            case Number(value) | Truth(value):
                return float(value)
            case Name(name):
                return self._evaluation.presence.held(name, self.numeric(name).values)
            case Negate(operand):
                return pointwise(np.negative, timeline, self.number(operand))
            case Arithmetic(op, left, right):
                return self._arithmetic(op, *self.sides(left, right))
            case Shifted(operand, offset):
                return shifted(self.of(operand, codes), self._evaluation.ticks[offset], timeline)
            case Unary("prev", operand):
                rows = history.sample_rows(operand, self._trace)
                return self._lapsing(history.previous(self.of(operand, codes), rows, timeline, np.nan, np.nan), operand)
            case Call():
                return self.call(node, codes)
            case Hole():
                refuse_hole()
            case Text() | Compare() | Unary() | Connective() | Window() | Wait():
                _refuse(node)
        assert_never(node)

    def call(self, node: Call, codes: Codes) -> Term:
        """`codes` are those of the modes that it passes on, or that `changed` looks at."""
        timeline, function = self._timeline, function_of(node)
        match node.function, node.arguments:
            case _, (operand,) if function.reach == "window":
                return self._window(node, operand)
            case "if", (condition, first, second):
                branches = (self.of(each, codes) for each in (first, second))
                return pointwise(choose, timeline, self.truth(condition), *branches)
            case "at", (event, operand):
                return cumulative.at_latest(self.truth(event), self.of(operand, codes), timeline)
            case "changed", (operand,):
                return history.changed(self.of(operand, codes), self._evaluation.edges.first_inside(operand), timeline)
            case "rate", (operand,):
                rows = history.sample_rows(operand, self._trace)
                return self._lapsing(history.rate(self.number(operand), rows, timeline), operand)
            case "age", (operand,):
                return self._evaluation.edges.cut(history.time_since(self._recorded(operand), timeline), node)
            case "time", _:
                return history.time_since(np.zeros(1, np.int64), timeline)
        result, *others = (self.number(argument) for argument in node.arguments)
        if function.name in EXTREMES:
            for other in others:
                result = outermost(EXTREMES[function.name], timeline, result, other)
            return result
        applied = pointwise(partial(apply, function), timeline, result, *others)
        if function.unit_rule == "of an angle" and isinstance(result, Ramp):
            return turning_at_whole_numbers(applied, timeline, pointwise(np.divide, timeline, result, np.pi / 2))
        return turning_at_zeros(applied, timeline, result) if function.name == "abs" else applied

    def truth(self, node: Node) -> Steps:
        values, keys = self._evaluation.of(node)
        kernels.truths(values, truths := np.empty(len(values)))
        return Steps(truths, keys)

    def is_condition(self, node: Node) -> bool:
        """Whether it takes logic to evaluate, as a plain Boolean signal does not."""
        if isinstance(node, Name | Truth) or isinstance(node, Shifted) and isinstance(node.operand, Name):
            return False
        return sort_of(node, self._sort_of_name) == "condition"

    def numeric(self, name: str) -> Column:
        column = self._trace.column(name)
        if column.fault or column.type == "enum":
            raise InputError(column.fault or f"'{name}' holds text. Compare it with one of its values.")
        return column

    def _sort_of_name(self, name: str) -> Sort:
        known = (self._trace.columns.get(name), self._trace.declared.get(name))
        return "condition" if any(each is not None and each.type == "bool" for each in known) else None

    def _arithmetic(self, op: ArithmeticOp, left: Term, right: Term) -> Term:
        timeline = self._timeline
        result = pointwise(partial(calculate, op), timeline, left, right)
        if op == "%" and isinstance(result, Ramp):
            return turning_at_whole_numbers(result, timeline, pointwise(partial(calculate, "/"), timeline, left, right))
        if op == "*" and isinstance(left, Ramp) and isinstance(right, Ramp):
            return turning_at_vertices(result, timeline)
        return turning_at_zeros(result, timeline, left if op == "^" else right) if op in "^/" else result

    def _window(self, node: Call, operand: Node) -> Term:
        evaluation, timeline = self._evaluation, self._timeline
        term = self.truth(operand) if node.function in ("count", "duration") else self.number(operand)
        if not is_unbounded(node):
            return over_window(node.function, term, evaluation.reach(node), timeline)
        event, inside = self.truth(node.since) if node.since else None, evaluation.edges.inside(operand)
        so_far = cumulative.since(node.function, event, term, inside, timeline)
        return shifted(so_far, -low, timeline) if (low := evaluation.reach(node).low) else so_far

    def _lapsing(self, steps: Steps, operand: Node) -> Steps:
        """Unknown wherever a sample of the operand's signals has run out."""
        for name in _present_names(operand) if self._evaluation.presence.coverages else ():
            steps = self._evaluation.presence.blanked(name, steps)
        return steps

    def _recorded(self, operand: Node) -> Ints:
        """The rows in which one of its signals was given a value. NaN and `#N/A` are none."""
        is_recorded = np.zeros(len(self._trace), bool)
        for name in names_in(operand):
            column = self._trace.column(name)
            if column.fault and column.type != "enum":
                raise InputError(column.fault)
            rows = slice(None) if column.samples is None else column.samples.rows
            is_recorded[rows] |= ~np.isnan(column.without(column.placeholders)[rows])
        return np.flatnonzero(is_recorded)


def sources(node: Node) -> Iterator[Node]:
    """The parts whose values a quantity passes on unchanged, as `prev`, `at` and `if` do; or else itself."""
    match node:
        case Shifted(operand) | Unary("prev", operand):
            yield from sources(operand)
        case Call("at" | "if", (_, *operands)):
            for operand in operands:
                yield from sources(operand)
        case _:
            yield node


def _is_time(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "time"


def _is_previous_time(node: Node) -> bool:
    return isinstance(node, Unary) and node.op == "prev" and _is_time(node.operand)


def _present_names(node: Node) -> Iterator[str]:
    """Its signals, but for those of which it needs no fresh sample."""
    if isinstance(node, Name):
        yield node.name
    elif not (isinstance(node, Call) and node.function in ("age", "at")):
        for child in children(node):
            yield from _present_names(child)


def choose(condition: np.ndarray, first: np.ndarray | float, second: np.ndarray | float) -> np.ndarray:
    return np.where(condition > 0, first, np.where(condition == 0, second, np.nan))


def refuse_hole() -> NoReturn:
    raise InputError("The formula has a hole, `?` or `??`. Fill it in, or let `stlsmith learn --template` do so.")


def _refuse(node: Node) -> NoReturn:
    raise InputError(f"`{to_text(node)}` is not a number, so it cannot be compared or calculated with.")
