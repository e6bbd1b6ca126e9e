"""Formulas in plain English, by rule. Brackets or indentation settle every question of scope."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from stlsmith.logic import tree
from stlsmith.logic.declarations import Scope
from stlsmith.logic.functions import function_of
from stlsmith.logic.printer import name_text, number_text, to_text
from stlsmith.logic.resolve import mode_word, word_text
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import Bound, Compare, Connective, Interval, Name, Node, Number, Span, Unary, Wait, Window

_RELATIONS = {
    "<": "is less than",
    "<=": "is at most",
    "==": "equals",
    "!=": "differs from",
    ">=": "is at least",
    ">": "is greater than",
}
_ARITHMETIC = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_PREFIXES = {
    "not": "it is not the case that",
    "next": "at the next sample,",
    "prev": "at the previous sample,",
    "s_next": "there is a next sample, and at it",
    "s_prev": "there is a previous sample, and at it",
}
_HEADINGS = {
    "and": "all of these hold:",
    "or": "at least one of these holds:",
    "<->": "these are both true or both false:",
    "rise": "this turns from false to true:",
    "fall": "this turns from true to false:",
}
_LONGEST_POINT = 70
_MOST_LETS = 10


class Line(NamedTuple):
    depth: int
    text: str
    span: Span  # of the sub-formula that it reads back


def explain(node: Node | str, scope: Scope | None = None, *, is_part: bool = False) -> str:
    """One line. A whole formula speaks of the start of the run; a part, of whichever moment it is asked about."""
    node = parse(node) if isinstance(node, str) else node
    reader = _Reader(scope or Scope())
    if reader.is_value(node):
        return reader.value(node)
    sentence = reader.clause(node, at_start=not is_part)
    if not is_part and not _names_its_time(node):
        sentence = f"at the start, {reader.operand(node, at_start=True)}"
    begins_with_name = any(sentence.startswith(name_text(part.name) + " ") for part in _names(node))
    sentence = sentence if begins_with_name else sentence[0].upper() + sentence[1:]
    return " ".join([f"{sentence}.", *(f"Here {line.text}." for line in reader.definitions(node))])


def outline(node: Node, scope: Scope | None = None, *, is_part: bool = False) -> list[Line]:
    """The same reading as nested points, which a long formula needs."""
    reader = _Reader(scope or Scope())
    lead = "" if is_part or _names_its_time(node) or reader.is_value(node) else "at the start, "
    return [*reader.points(node, 0, lead, not is_part), *reader.definitions(node)]


class _Reader:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def clause(self, node: Node, at_start: bool) -> str:
        match node:
            case tree.Truth(value):
                return "true" if value else "false"
            case Compare():
                return self._comparison(node)
            case Unary("not", Name() as name):
                return f"{self.value(name)} is false"
            case Unary("rise" | "fall" as op, operand):
                subject = self.value(operand) if isinstance(operand, Name) else f"({self.clause(operand, False)})"
                return f"{subject} becomes {'true' if op == 'rise' else 'false'}"
            case Unary(op, operand):
                return f"{_PREFIXES[op]} {self.operand(operand, at_start and op == 'not')}"
            case Window(_, operand):
                return f"{self._window(node, at_start)}, {self.operand(operand, False)}"
            case Wait(op, left, right):
                word = "ever since" if op == "since" else "until"
                return f"{self._member(left, False)} {word} {self._member(right, False)}, {self._deadline(node)}"
            case Connective("->", left, right):
                condition = self.clause(left, at_start) if _is_chain(left) else self._member(left, at_start)
                return f"if {condition}, then {self.operand(right, at_start)}"
            case Connective("<->", left, right):
                return f"{self._member(left, at_start)} if and only if {self._member(right, at_start)}"
            case Connective(op):
                return f" {op} ".join(self._member(member, at_start) for member in tree.operands(op, node))
        return f"{self.value(node)} is true"

    def operand(self, node: Node, at_start: bool) -> str:
        """What follows an opening phrase, which reaches to the end of its brackets."""
        clause = self.clause(node, at_start)
        return f"({clause})" if isinstance(node, Wait) or isinstance(node, Connective) and node.op != "->" else clause

    def points(self, node: Node, depth: int, lead: str, at_start: bool) -> Iterator[Line]:
        clause = self.value(node) if self.is_value(node) else self.clause(node, at_start)
        if len(clause) <= _LONGEST_POINT or not isinstance(node, Unary | Window | Wait | Connective):
            yield Line(depth, lead + (self.operand(node, at_start) if lead.endswith(", ") else clause), node.span)
        elif isinstance(node, Connective) and node.op == "->" and not lead:
            yield from self.points(node.left, depth, "if ", at_start)
            yield from self.points(node.right, depth, "then ", at_start)
        elif isinstance(node, Connective) and node.op == "->":
            yield Line(depth, f"{lead}this holds:", node.span)
            yield from self.points(node, depth + 1, "", at_start)
        elif isinstance(node, Wait):
            relation = "has held ever since" if node.op == "since" else "holds until"
            yield Line(depth, f"{lead}the first {relation} the second, {self._deadline(node)}:", node.span)
            yield from self.points(node.left, depth + 1, "first: ", False)
            yield from self.points(node.right, depth + 1, "second: ", False)
        else:
            heading = self._window(node, at_start) if isinstance(node, Window) else _PREFIXES.get(node.op)
            yield Line(depth, lead + (f"{heading.rstrip(',')}:" if heading else _HEADINGS[node.op]), node.span)
            members = tree.operands(node.op, node) if isinstance(node, Connective) and _is_chain(node) else None
            for member in members or tree.children(node):
                is_implication = isinstance(node, Connective) and isinstance(member, Connective) and member.op == "->"
                keeps_time = isinstance(node, Connective) or node.op == "not"
                yield from self.points(member, depth + 1, "in turn, " * is_implication, at_start and keeps_time)

    def definitions(self, node: Node) -> list[Line]:
        """What each `let` that the formula rests on stands for."""
        lines: dict[str, Line] = {}
        pending = [(name.name, name.span) for name in _names(node)]
        for name, span in pending:
            body = self.scope.lets.get(name)
            if body is not None and name not in lines and len(lines) < _MOST_LETS:
                meaning = f"is {self.value(body)}" if self.is_value(body) else f"means that {self.clause(body, False)}"
                lines[name] = Line(0, f"{name_text(name)} {meaning}", span)
                pending += ((part.name, span) for part in _names(body))
        return list(lines.values())

    def is_value(self, node: Node) -> bool:
        return sort_of(node, self.scope.sort_of_name) in ("number", "mode")

    def value(self, node: Node) -> str:
        match node:
            case Name(name) if constant := self.scope.constants.get(name):
                return f"{name_text(name)} ({_quantity(constant.value, constant.unit)})"
            case Name(""):
                return "..."
            case Number(value, unit):
                return _quantity(value, None if unit == "1" else unit)
            case Name() | tree.Text() | tree.Truth():
                return to_text(node)
            case tree.Negate(operand):
                return f"the negative of {self._factor(operand)}"
            case tree.Call(_, arguments):
                function = function_of(node)
                return function.wording.format_map(
                    dict(zip(function.parameters, map(self._factor, arguments), strict=True))
                )
            case tree.Shifted(operand, offset):
                is_earlier = offset.negated if isinstance(offset.value, str) else offset.value < 0
                size = Bound(offset.value if isinstance(offset.value, str) else abs(offset.value), offset.unit)
                return f"{self._factor(operand)} as of {self._duration(size)} {'earlier' if is_earlier else 'later'}"
            case tree.Arithmetic(op, left, right):
                continues_sum = op == "+" and isinstance(left, tree.Arithmetic) and left.op == "+"
                first = self.value(left) if continues_sum else self._factor(left)
                return f"{first} {_ARITHMETIC[op]} {self._factor(right)}"
        return f"the truth of ({self.clause(node, False)})"

    def _factor(self, node: Node) -> str:
        return f"({self.value(node)})" if tree.children(node) else self.value(node)

    def _member(self, node: Node, at_start: bool) -> str:
        clause = self.clause(node, at_start)
        is_compound = isinstance(node, Window | Wait | Connective) or (
            isinstance(node, Unary)
            and node.op in _PREFIXES
            and not (node.op == "not" and isinstance(node.operand, Name))
        )
        return f"({clause})" if is_compound else clause

    def _comparison(self, node: Compare) -> str:
        mode = mode_word(node, self.scope)
        if mode and mode[0].type == "enum":
            subject = node.right if mode[1] is node.left else node.left
            return f"{self.value(subject)} is {'not ' * (node.op == '!=')}{name_text(word_text(mode[1]))}"
        left, right = self._side(node.left, node.right), self._side(node.right, node.left)
        return f"{left} {_RELATIONS[node.op]} {right}"

    def _side(self, node: Node, other: Node) -> str:
        signal = self.scope.signals.get(other.name) if isinstance(other, Name) else None
        if signal and isinstance(node, Number) and not node.unit:
            return _quantity(node.value, signal.unit)
        return self.value(node)

    def _window(self, node: Window, at_start: bool) -> str:
        is_past, is_every = node.op in tree.PAST_OPS, node.op in tree.UNIVERSAL_OPS
        stretch = self._stretch(node.interval, is_past, at_start)
        if node.interval and node.interval.low == node.interval.high:
            return stretch
        if not stretch:
            extent = " up to then" if is_past else "" if at_start else " from then on"
            return ("at all times" if is_every else "at some time") + extent
        return f"{'at all times' if is_every else 'at some time'} {stretch}"

    def _deadline(self, node: Wait) -> str:
        stretch = self._stretch(node.interval, node.op == "since", False)
        if node.op == "since":
            return f"which must have happened {stretch or 'by then'}"
        if node.op == "until":
            return f"which must happen {stretch or 'at some time'}"
        if node.interval is None or node.interval.high.value == math.inf:
            return f"or for ever if that does not happen {stretch}".rstrip()
        return f"or for the whole of {self._duration(node.interval.high)} if that does not happen {stretch}"

    def _stretch(self, interval: Interval | None, is_past: bool, at_start: bool) -> str:
        """Empty when there is no limit on either side."""
        if interval is None or (interval.low.value, interval.high.value) == (0, math.inf):
            return ""
        low, high = self._duration(interval.low, interval.high), self._duration(interval.high, interval.low)
        direction = "earlier" if is_past else "after the start" if at_start else "later"
        if interval.low == interval.high:
            return f"exactly {low} {direction}"
        if interval.high.value == math.inf:
            return f"{low} or more {direction}"
        if interval.low.value == 0:
            return f"within the {'last' if is_past else 'first' if at_start else 'next'} {high}"
        return f"from {low} to {high} {direction}"

    def _duration(self, bound: Bound, other: Bound | None = None) -> str:
        shared = other and self._unit(other)
        if not isinstance(bound.value, str):
            # Beside a constant that is not at hand, the unit is the constant's, whatever that may be.
            is_unknown = other is not None and isinstance(other.value, str) and other.value not in self.scope.constants
            return _quantity(bound.value, bound.unit or shared or (None if is_unknown else _bare_unit(bound.value)))
        if constant := self.scope.constants.get(bound.value):
            unit = self._unit(bound) or shared or _bare_unit(constant.value)
            return f"{name_text(bound.value)} ({_quantity(constant.value, unit)})"
        return f"{name_text(bound.value)} {bound.unit or ''}".rstrip()

    def _unit(self, bound: Bound) -> str | None:
        constant = self.scope.constants.get(bound.value) if isinstance(bound.value, str) else None
        return constant and constant.unit or bound.unit


def _quantity(value: float, unit: str | None) -> str:
    return f"{number_text(value)} {unit}" if unit else number_text(value)


def _bare_unit(amount: float) -> str:
    """Only the log says whether a bare bound counts seconds, rows or its time column's own numbers."""
    return "time unit" if amount == 1 else "time units"


def _names(node: Node) -> Iterator[Name]:
    return (part for part in tree.walk(node) if isinstance(part, Name))


def _is_chain(node: Node) -> bool:
    return isinstance(node, Connective) and node.op in ("and", "or")


def _names_its_time(node: Node) -> bool:
    if isinstance(node, Connective) or isinstance(node, Unary) and node.op == "not":
        return all(map(_names_its_time, tree.children(node)))
    return isinstance(node, Window) and node.op in ("always", "eventually")
