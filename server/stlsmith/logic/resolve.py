"""Replacing lets, constants and mode words, so that only signals are left as names, and converting units."""

from __future__ import annotations

from dataclasses import replace

from stlsmith.logic.calls import inlined
from stlsmith.logic.declarations import Scope, Signal
from stlsmith.logic.diagnostic import Diagnostic, FormulaError, error, quoted, too_large
from stlsmith.logic.printer import number_text
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.syntax.bad_numbers import interval_problem
from stlsmith.logic.syntax.tree_builder import share_unit
from stlsmith.logic.tree import (
    HOLE_BOUND,
    MAX_DEPTH,
    MAX_EXPANDED_SIZE,
    Bound,
    Call,
    Compare,
    Interval,
    Name,
    Node,
    Number,
    Shifted,
    Span,
    Text,
    Truth,
    Unary,
    Wait,
    Window,
    map_children,
)
from stlsmith.logic.units.dimensions import contradictions, in_agreeing_units
from stlsmith.logic.units.sums import UnitNotes
from stlsmith.logic.units.terms import UnitError
from stlsmith.logic.units.unit import time_unit


def resolve(node: Node, scope: Scope) -> Node:
    """The formula on signals and bare numbers alone. All that a `let` expands to takes the span of its name."""
    return Resolver(scope).formula(node)


def signals_meeting_bare_numbers(node: Node, scope: Scope) -> set[str]:
    """Those whose unit says what a number with none means, or a signal with none."""
    resolver = Resolver(scope)
    resolver.formula(node)
    return resolver.findings.beside_bare_numbers


def mode_word(comparison: Compare, scope: Scope) -> tuple[Signal, Name | Number | Text] | None:
    """In `mode == ACTIVE`, the signal and what stands for one of its values."""
    if comparison.op in ("==", "!="):
        for subject, word in ((comparison.left, comparison.right), (comparison.right, comparison.left)):
            signal = _signal_behind(subject, scope)
            if signal and isinstance(word, Name | Number | Text) and _is_value(word, signal, scope):
                return signal, word
    return None


def is_clock(name: str, scope: Scope) -> bool:
    """`time` is the time since the first row, unless the file has something of that name."""
    return name == "time" and not scope.defines(name)


def word_text(word: Name | Number | Text) -> str:
    return word.name if isinstance(word, Name) else word.value if isinstance(word, Text) else number_text(word.value)


class Resolver:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.findings = UnitNotes()
        self._expanded: dict[tuple[str, Span], tuple[Node, int, int]] = {}  # each let, with its size and depth
        self._expanding: list[Name] = []
        self._size = self._depth = 0

    def formula(self, node: Node) -> Node:
        expanded = self._expand(inlined(node, self.scope), 1)
        try:
            converted = in_agreeing_units(expanded, self.scope, self.findings)
        except UnitError as failure:
            [problem] = failure.diagnostics
            if any(problem.span == span for _, span in self._expanded):  # a fix would write a unit after the let's name
                failure.diagnostics = (replace(problem, fixes=()),)
            raise
        for _, problem in contradictions(self.findings.assumptions):
            raise FormulaError([problem])
        return converted

    def _expand(self, node: Node, level: int) -> Node:
        self._size, self._depth = self._size + 1, max(self._depth, level)
        span = self._expanding[0].span if self._expanding else node.span
        if level > MAX_DEPTH or self._size > MAX_EXPANDED_SIZE:
            raise FormulaError([too_large(span)])
        if isinstance(node, Name) and node.name in self.scope.lets:
            return self._expand_let(node, span, level)
        if isinstance(node, Name) and is_clock(node.name, self.scope):
            return Call("time", (), span=span)
        if isinstance(node, Compare) and (mode := mode_word(node, self.scope)):
            word = mode[1]
            value = Text(word_text(word), span=span if self._expanding else word.span)
            left, right = (value if side is word else self._expand(side, level + 1) for side in (node.left, node.right))
            return Compare(node.op, left, right, span=span)
        node = map_children(node, lambda child: self._expand(child, level + 1))
        if self._expanding:
            node = replace(node, span=span)
        if isinstance(node, Compare) and node.op in ("==", "!="):
            return _with_bits_as_truths(node)
        if isinstance(node, Window | Wait | Call) and node.interval:
            return replace(node, interval=self._interval(node.interval))
        return replace(node, offset=self._bound(node.offset)) if isinstance(node, Shifted) else node

    def _expand_let(self, name: Name, span: Span, level: int) -> Node:
        if name in self._expanding:
            raise FormulaError([error("circular-let", span, f"{quoted(name.name)} is defined in terms of itself.")])
        size, deepest = self._size, self._depth
        if (name.name, span) not in self._expanded:
            self._expanding.append(name)
            self._depth = level
            body = self._expand(self._body(name.name), level + 1)
            self._expanded[name.name, span] = body, self._size - size, self._depth - level
            self._expanding.pop()
        body, own_size, own_depth = self._expanded[name.name, span]
        self._size, self._depth = size + own_size, max(deepest, level + own_depth)
        if self._depth > MAX_DEPTH or self._size > MAX_EXPANDED_SIZE:
            raise FormulaError([too_large(span)])
        return body

    def _body(self, let: str) -> Node:
        try:
            return inlined(self.scope.lets[let], self.scope)
        except FormulaError as failure:
            raise self._failure(replace(failure.diagnostics[0], fixes=())) from None

    def _interval(self, interval: Interval) -> Interval:
        if not isinstance(interval.low.value, str) and not isinstance(interval.high.value, str):
            return interval
        numbers = share_unit(Interval(self._bound(interval.low), self._bound(interval.high), span=interval.span))
        if problem := interval_problem(numbers):
            # Its fix would write numbers over the constants' names.
            raise self._failure(replace(problem, fixes=()))
        return numbers

    def _bound(self, bound: Bound) -> Bound:
        if not isinstance(bound.value, str) or bound.value == HOLE_BOUND:
            return bound
        name, constant = quoted(bound.value), self.scope.constants.get(bound.value)
        if constant is None:
            message = f"A bound is a number or a constant, and {name} is neither. Declare it with 'const'."
            raise self._failure(error("unknown-constant", bound.span, message))
        unit = time_unit(constant.unit) if constant.unit else bound.unit
        if constant.unit and (unit is None or bound.unit not in (None, unit)):
            advice = "Remove the unit here." if unit else "A bound needs one of ns, us, ms, s, min and h."
            raise self._failure(error("unit-mismatch", bound.span, f"{name} is in {constant.unit}. {advice}"))
        return Bound(0.0 - constant.value if bound.negated else constant.value, unit, span=bound.span)

    def _failure(self, problem: Diagnostic) -> FormulaError:
        return FormulaError([replace(problem, span=self._expanding[0].span) if self._expanding else problem])


def _with_bits_as_truths(test: Compare) -> Compare:
    """`bit(x, 2) == 1` is how many write that a condition holds."""
    for condition, bit in ((test.left, test.right), (test.right, test.left)):
        if isinstance(bit, Number) and bit.value in (0, 1) and not bit.unit and sort_of(condition) == "condition":
            return replace(test, left=condition, right=Truth(bit.value == 1, span=bit.span))
    return test


def _signal_behind(node: Node, scope: Scope) -> Signal | None:
    for _ in range(MAX_DEPTH):
        if isinstance(node, Shifted) or isinstance(node, Unary) and node.op == "prev":
            node = node.operand
        elif isinstance(node, Call) and node.function in ("at", "if") and node.arguments:
            node = node.arguments[-1]
        elif isinstance(node, Name) and node.name in scope.lets:
            node = scope.lets[node.name]
        else:
            return scope.signals.get(node.name) if isinstance(node, Name) else None
    return None


def _is_value(word: Name | Number | Text, signal: Signal, scope: Scope) -> bool:
    if isinstance(word, Name):
        return word.name in signal.values or signal.type != "real" and not scope.defines(word.name)
    return isinstance(word, Text) or bool(signal.values) and not signal.has_numeric_values
