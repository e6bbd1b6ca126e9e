"""Formulas in plain English, by rule. Brackets or indentation settle every question of scope."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, assert_never

from stlsmith.logic import tree
from stlsmith.logic.calls import inlined
from stlsmith.logic.declarations import Scope
from stlsmith.logic.diagnostic import FormulaError
from stlsmith.logic.functions import OPERATORS, Function, form_called
from stlsmith.logic.printer import name_text, number_text, to_text
from stlsmith.logic.resolve import is_clock, mode_word, word_text
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.syntax.parser import parse
from stlsmith.logic.tree import (
    Bound,
    Call,
    Compare,
    Connective,
    Interval,
    Name,
    Node,
    Number,
    Span,
    Unary,
    Wait,
    Window,
)

_RELATIONS = {
    "<": "is less than",
    "<=": "is at most",
    "==": "equals",
    "!=": "differs from",
    ">=": "is at least",
    ">": "is greater than",
}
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
_POWERS: dict[Node, str] = {Number(2): "squared", Number(3): "cubed"}
_LONGEST_POINT = 70
_MOST_LETS = 10


class Line(NamedTuple):
    depth: int
    text: str
    span: Span  # of the sub-formula that it reads back


def explain(node: Node | str, scope: Scope | None = None, *, is_part: bool = False) -> str:
    """One line. A whole formula speaks of the start of the run; a part, of whichever moment it is asked about."""
    node = parse(node, scope) if isinstance(node, str) else node
    reader = _Reader(scope or Scope())
    if reader.is_value(node):
        return reader.value(node)
    sentence = reader.clause(node, at_start=not is_part)
    if not is_part and not reader.names_its_time(node):
        sentence = f"at the start, {reader.operand(node, at_start=True)}"
    begins_with_name = any(sentence.startswith(name_text(part.name) + " ") for part in _names(node))
    begins_with_name |= sentence.startswith(tuple(f"{name_text(name)}(" for name in reader.scope.definitions))
    sentence = sentence if begins_with_name else sentence[0].upper() + sentence[1:]
    return " ".join([f"{sentence}.", *(f"Here {line.text}." for line in reader.definitions(node))])


def outline(node: Node, scope: Scope | None = None, *, is_part: bool = False) -> list[Line]:
    """The same reading as nested points, which a long formula needs."""
    reader = _Reader(scope or Scope())
    lead = "" if is_part or reader.names_its_time(node) or reader.is_value(node) else "at the start, "
    return [*reader.points(node, 0, lead, not is_part), *reader.definitions(node)]


def value_text(node: Node, scope: Scope | None = None) -> str:
    """A number or a mode as a phrase, such as "the mean of current over the last 10 s"."""
    return _Reader(scope or Scope()).value(node)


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
            case tree.Hole(True):
                return "an unknown condition holds"
            case Call("if", (condition, first, second)):
                branches = self._member(first, at_start), self._member(second, at_start)
                return f"if {self._member(condition, at_start)}, then {branches[0]}, and otherwise {branches[1]}"
            case Call() if (function := form_called(node)) and function.result == "condition":
                return self._call(node, function)
            case Call():
                function = form_called(node)
                return f"({self._call(node, function)}) is true" if function else f"{to_text(node)} holds"
            case Name() | Number() | tree.Text() | tree.Hole() | tree.Negate() | tree.Shifted() | tree.Arithmetic():
                return f"{self.value(node)} is true"
        assert_never(node)

    def operand(self, node: Node, at_start: bool) -> str:
        """What follows an opening phrase, which reaches to the end of its brackets."""
        clause = self.clause(node, at_start)
        is_open = isinstance(node, Wait) or isinstance(node, Connective) and node.op != "->" or _is_choice(node)
        return f"({clause})" if is_open else clause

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
        """What each `let` and each call of a definition that the formula rests on stands for."""
        lines: dict[str, Line] = {}
        pending = [(part, part.span) for part in tree.walk(node) if isinstance(part, Name | Call)]
        for part, span in pending:
            if len(lines) < _MOST_LETS and (body := self._body(part)) and (name := to_text(part)) not in lines:
                meaning = f"is {self.value(body)}" if self.is_value(body) else f"means that {self.clause(body, False)}"
                lines[name] = Line(0, f"{name} {meaning}", span)
                pending += ((inner, span) for inner in tree.walk(body) if isinstance(inner, Name | Call))
        return list(lines.values())

    def _body(self, node: Node) -> Node | None:
        if isinstance(node, Call) and not form_called(node):
            with suppress(FormulaError):  # which the checks report
                return inlined(node, self.scope)
        return self.scope.lets.get(node.name) if isinstance(node, Name) else None

    def names_its_time(self, node: Node) -> bool:
        if isinstance(node, Connective) or isinstance(node, Unary) and node.op == "not":
            return all(map(self.names_its_time, tree.children(node)))
        if isinstance(node, Call) and (body := self._body(node)):
            return self.names_its_time(body)
        return isinstance(node, Window) and node.op in ("always", "eventually")

    def is_value(self, node: Node) -> bool:
        if isinstance(node, Call):
            node = self._body(node) or node
        return sort_of(
            node, lambda name: "number" if is_clock(name, self.scope) else self.scope.sort_of_name(name)
        ) in ("number", "mode")

    def value(self, node: Node) -> str:
        match node:
            case Name(name) if constant := self.scope.constants.get(name):
                return f"{name_text(name)} ({_quantity(constant.value, constant.unit)})"
            case Name(""):
                return "..."
            case Name(name) if is_clock(name, self.scope):
                return self.value(Call("time", ()))
            case tree.Hole(False):
                return "an unknown number"
            case Unary("prev", operand) if sort_of(operand) != "condition":
                return f"the previous value of {self._factor(operand)}"
            case Number(value, unit):
                return _quantity(value, None if unit == "1" else unit)
            case Name() | tree.Text() | tree.Truth():
                return to_text(node)
            case tree.Negate(operand):
                return f"the negative of {self._factor(operand)}"
            case Call() if sort_of(node) != "condition":
                function = form_called(node)
                return self._call(node, function) if function else to_text(node)
            case tree.Shifted(operand, offset):
                is_earlier = offset.negated if isinstance(offset.value, str) else offset.value < 0
                size = Bound(offset.value if isinstance(offset.value, str) else abs(offset.value), offset.unit)
                return f"{self._factor(operand)} as of {self._duration(size)} {'earlier' if is_earlier else 'later'}"
            case tree.Arithmetic(op, left, right):
                continues_sum = op == "+" and isinstance(left, tree.Arithmetic) and left.op == "+"
                first = self.value(left) if continues_sum else self._factor(left)
                if op == "^" and right in _POWERS:
                    return f"{first} {_POWERS[right]}"
                return OPERATORS[op].wording.format(a=first, b=self._factor(right))
            case Compare() | Unary() | Connective() | Window() | Wait() | Call() | tree.Hole():
                return f"the truth of ({self.clause(node, False)})"
        assert_never(node)

    def _call(self, call: Call, function: Function) -> str:
        pairs = zip(call.arguments, function.sorts_for(len(call.arguments)), strict=True)
        words = [self._event(each) if sort == "condition" else self._factor(each) for each, sort in pairs]
        if function.takes_more:
            words = [", ".join(words[:-1]), words[-1]]
        if function.name == "count" and _is_instant(call.arguments[0]):
            phrase = f"the number of times that {words[0]}"
        else:
            phrase = function.wording.format_map(dict(zip(function.parameters, words, strict=True)))
        return f"{phrase} {self._looking_back(call)}" if function.reach == "window" else phrase

    def _event(self, condition: Node) -> str:
        """Within a phrase, all but the shortest clauses need brackets."""
        clause = self.clause(condition, False)
        subject = tree.children(condition)[0] if _is_instant(condition) else condition
        return clause if isinstance(subject, Name) else f"({clause})"

    def _looking_back(self, call: Call) -> str:
        if call.since:
            return f"since the last time that {self._event(call.since)}"
        interval = call.interval
        if interval is None or (interval.low.value, interval.high.value) == (0, math.inf):
            return "since the start"
        low, high = self._duration(interval.low, interval.high), self._duration(interval.high, interval.low)
        if interval.low.value == 0:
            return f"over the last {high}"
        return f"from {'the start' if interval.high.value == math.inf else high + ' earlier'} to {low} earlier"

    def _factor(self, node: Node) -> str:
        is_defined = isinstance(node, Call) and not form_called(node)
        return f"({self.value(node)})" if tree.children(node) and not is_defined else self.value(node)

    def _member(self, node: Node, at_start: bool) -> str:
        clause = self.clause(node, at_start)
        is_compound = (
            isinstance(node, Window | Wait | Connective)
            or _is_choice(node)
            or (
                isinstance(node, Unary)
                and node.op in _PREFIXES
                and not (node.op == "not" and isinstance(node.operand, Name))
            )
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
        function = form_called(other) if isinstance(other, Call) else None
        is_time = (
            function.unit_rule == "seconds"
            if function
            else isinstance(other, Name) and is_clock(other.name, self.scope)
        )
        if is_time and isinstance(node, Number) and not node.unit:
            return _quantity(node.value, _bare_unit(node.value))
        return self._factor(node) if _is_choice(node) else self.value(node)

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
        if bound.value == tree.HOLE_BOUND:
            return "(unknown time)"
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


def _is_choice(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "if"


def _is_instant(node: Node) -> bool:
    return (
        isinstance(node, Unary) and node.op in ("rise", "fall") or isinstance(node, Call) and node.function == "changed"
    )


def _is_chain(node: Node) -> bool:
    return isinstance(node, Connective) and node.op in ("and", "or")
