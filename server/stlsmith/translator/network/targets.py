"""Rewrites a reference formula as the action sequence that the model should produce."""

from __future__ import annotations

import math
from dataclasses import dataclass

from stlsmith.errors import InputError
from stlsmith.logic.tree import (
    HOLE_BOUND,
    MIRRORED,
    SECONDS_PER_UNIT,
    Arithmetic,
    Bound,
    Call,
    Compare,
    Connective,
    Hole,
    Interval,
    Name,
    Negate,
    Node,
    Number,
    Text,
    Truth,
    Unary,
    Wait,
    Window,
    join,
    map_children,
    negation,
    operands,
    walk,
)
from stlsmith.logic.units.unit import convert
from stlsmith.translator.english.sentence import Kind, Word
from stlsmith.translator.linking.entries import stem
from stlsmith.translator.network.actions import (
    ACTION,
    FIRST_POINTER,
    MAX_ACTIONS,
    ONE_VALUE,
    OVER_CONDITIONS,
    OVER_VALUES,
    START,
    TWO_VALUES,
    UNSPOKEN,
    successors,
)
from stlsmith.translator.network.building import percent_factor, symbols_of
from stlsmith.translator.network.prompt import Source

Step = list[int]  # equally good actions, such as two mentions of one name


class NoSourceError(Exception):
    """The formula holds something that cannot be copied from the sentence or its declarations."""


def target_steps(formula: Node | None, source: Source) -> list[Step]:
    if formula is None:
        return _keywords("DECLINE")
    booleans = frozenset(Name(entry.name) for entry in source.entries if entry.kind == "bool")
    return _Writer(source).formula(canonical(formula, booleans)) + _keywords("STOP")


def slots_of(steps: list[Step], source: Source) -> list[int]:
    """The grammar's slot before each step."""
    if len(steps) > MAX_ACTIONS:
        raise NoSourceError("so long a formula")
    symbols = symbols_of(source)
    stack, slots = START, []
    for step in steps:
        slots.append(int(stack[0]))
        following = successors(stack).get(symbols[step[0]])
        if following is None:
            raise NoSourceError(f"a {symbols[step[0]]} at {stack[0].name}")
        stack = following
    return slots


def canonical(node: Node, booleans: frozenset[Node] = frozenset()) -> Node:
    """One spelling among equivalent ones, so that the model's probability is not split between them."""
    node = map_children(node, lambda child: canonical(child, booleans))
    match node:
        case Compare("==" | "!=" as op, left, Number(0 | 1 as value) | Truth(value)) if left in booleans:
            return left if (op == "==") == bool(value) else Unary("not", left)
        case Connective("and", Window("always", first, None), Window("always", second, None)):
            return Window("always", Connective("and", first, second))
        case Compare(op, Unary("prev", Name() as name), Name() | Number() as right) if name != right:
            return Unary("prev", Compare(op, name, right)) if _is_fixed(right) else node
        case Unary("fall", operand):
            return Unary("rise", _negated(operand))
        case Unary("not", operand):
            return _negated(operand)
        case Connective("->", first, Connective("->", second, response)):
            return Connective("->", Connective("and", first, second), response)
        case Compare(op, Number() as left, right):
            return Compare(MIRRORED[op], right, left)
    return node


def _is_fixed(value: Node) -> bool:
    return isinstance(value, Number) or isinstance(value, Name) and not value.name.islower()


def _negated(node: Node) -> Node:
    match node:
        case Connective("and" | "or" as op) if op == "or" or len(_runs(operands(op, node))) == 1:
            return join("or" if op == "and" else "and", [_negated(member) for member in operands(op, node)])
    return negation(node)


def _runs(members: list[Node]) -> list[list[Node]]:
    """Groups neighbouring comparisons of one subject, as in a range or a set."""
    runs: list[list[Node]] = []
    for member in members:
        last = runs[-1][-1] if runs else None
        if isinstance(member, Compare) and isinstance(last, Compare) and last.left == member.left:
            runs[-1].append(member)
        else:
            runs.append([member])
    return runs


def _keywords(*keywords: str) -> list[Step]:
    return [[ACTION[keyword]] for keyword in keywords]


@dataclass
class _Writer:
    source: Source
    unit: str | None = None  # declared for the comparison being written

    def formula(self, node: Node) -> list[Step]:
        match node:
            case Name():
                return self.term(node) + _keywords("IS")
            case Unary("not", Name() as name):
                return self.term(name) + _keywords("IS_NOT")
            case Compare():
                return self.chain("and", [node])
            case Unary("not" | "rise" | "next" | "prev" as op, operand):
                return _keywords(op) + self.formula(operand)
            case Call("changed" | "bit" as function, arguments):
                return sum(map(self.term, arguments), _keywords(function))
            case Connective("and" | "or" as op):
                parts = [self.chain(op, run) for run in _runs(operands(op, node))]
                return parts[0] if len(parts) == 1 else sum(parts, _keywords(op)) + _keywords("END")
            case Connective(op, left, right):
                return _keywords(op) + self.formula(left) + self.formula(right)
            case Window(op, operand, interval):
                return _keywords(op) + self.interval(interval) + self.formula(operand)
            case Wait(op, left, right, interval):
                return _keywords(op) + self.interval(interval) + self.formula(left) + self.formula(right)
        raise NoSourceError(node)

    def chain(self, op: str, run: list[Node]) -> list[Step]:
        steps: list[Step] = []
        for member in run:
            if not isinstance(member, Compare):
                return self.formula(member)
            names = {part.name for part in walk(member) if isinstance(part, Name)}
            self.unit = next((entry.unit for entry in self.source.entries if entry.name in names and entry.unit), None)
            steps += _keywords("ALSO" if op == "and" else "ELSE") if steps else self.term(member.left)
            owner = next((part.name for part in walk(member.left) if isinstance(part, Name)), None)
            steps += _keywords(member.op) + self.term(member.right, owner)
        return steps

    def term(self, node: Node, owner: str | None = None) -> list[Step]:
        match node:
            case Name(name) | Text(name):
                return self.name(name, owner)
            case Number(value):
                return self.number(value)
            case Call("abs", (operand,)):
                return _keywords("abs") + self.term(operand)
            case Negate(operand):
                return _keywords("NEGATIVE") + self.term(operand)
            case Arithmetic(op, left, right):
                return _keywords(op) + self.term(left) + self.term(right)
            case Hole(False):
                return _keywords("HOLE")
            case Unary("prev", operand):
                return _keywords("PREVIOUS") + self.term(operand)
            case Call():
                return self.call(node)
        raise NoSourceError(node)

    def call(self, node: Call) -> list[Step]:
        function, (first, *rest) = node.function, node.arguments
        if function == "at":
            return _keywords("at") + self.formula(first) + self.term(rest[0])
        if rest and function in TWO_VALUES.values():
            keyword = next(keyword for keyword, own in TWO_VALUES.items() if own == function)
            return _keywords(*[keyword] * len(rest)) + sum(map(self.term, node.arguments), [])
        if function in ONE_VALUE:
            return _keywords(function) + self.term(first)
        if function not in (*OVER_VALUES, *OVER_CONDITIONS):
            raise NoSourceError(function)
        reach = _keywords("SINCE") + self.formula(node.since) if node.since else self.interval(node.interval)
        return _keywords(function) + reach + (self.formula if function in OVER_CONDITIONS else self.term)(first)

    def name(self, name: str, owner: str | None) -> list[Step]:
        words = self.source.words
        declared = [
            FIRST_POINTER + n
            for n, entry in enumerate(self.source.entries, len(words))
            if entry.name == name and entry.owner in (None, owner)
        ]
        if declared:
            return [declared]
        if spelled := self.pointers([word.text == name for word in words]):
            return [spelled]
        parts = name.lower().split("_")
        choices = [self.pointers([stem(word.text.lower()) == stem(part) for word in words]) for part in parts]
        if not all(choices):
            raise NoSourceError(name)
        return [step for choice in choices for step in (*_keywords("JOIN"), choice)][1:]

    def number(self, value: float) -> list[Step]:
        if copied := self.numbers(value, is_duration=False) or self.numbers(value, is_duration=True):
            return [copied]
        if value == 0:
            return _keywords("ZERO")
        if opposite := self.numbers(-value, is_duration=False):
            return _keywords("NEGATIVE") + [opposite]
        for kind in ("PERCENT", "PERCENT_MORE", "PERCENT_LESS"):
            fits = [w.unit == "%" and math.isclose(percent_factor(kind, w.value), value) for w in self.source.words]
            if any(fits):
                return _keywords(kind) + [self.pointers(fits)]
        units = {entry.unit for entry in self.source.entries if entry.unit}
        if converted := self.pointers([any(_converts(w, unit, value) for unit in units) for w in self.source.words]):
            return [converted]
        return _unspoken(value)

    def numbers(self, value: float, *, is_duration: bool) -> Step:
        """Of equal numbers, as in "within 10 % of 10 deg", those whose unit suits the signal come first."""
        words = self.source.words
        equal = [_is_number(word, value) and word.is_duration == is_duration for word in words]
        suited = [
            is_equal and (not word.unit or not self.unit or _converts(word, self.unit, value))
            for word, is_equal in zip(words, equal, strict=True)
        ]
        return self.pointers(suited) or (self.pointers(equal) if value else [])

    def interval(self, interval: Interval | None) -> list[Step]:
        if interval is None or (interval.low.value, interval.high.value) == (0, math.inf):
            return []
        if interval.low == interval.high:
            return _keywords("AT") + self.bound(interval.low)
        if interval.low.value == 0:
            return _keywords("UPTO") + self.bound(interval.high)
        if interval.high.value == math.inf:
            return _keywords("FROM") + self.bound(interval.low)
        return _keywords("RANGE") + self.bound(interval.low) + self.bound(interval.high)

    def bound(self, bound: Bound) -> list[Step]:
        if bound.value == HOLE_BOUND:
            return _keywords("HOLE")
        if isinstance(bound.value, str):
            steps = self.name(bound.value, None)
            if len(steps) > 1:
                raise NoSourceError(bound)
            return steps
        seconds = bound.value * float(SECONDS_PER_UNIT[bound.unit or "s"])
        words = self.source.words
        timed = [
            w.is_duration and math.isclose(w.value * SECONDS_PER_UNIT.get(w.unit or "", 1), seconds) for w in words
        ]
        if found := self.pointers(timed) or self.pointers([not w.unit and _is_number(w, bound.value) for w in words]):
            return [found]
        if bound.unit:
            raise NoSourceError(bound)
        return _unspoken(bound.value)

    @staticmethod
    def pointers(fits: list[bool]) -> Step:
        return [FIRST_POINTER + n for n, is_fit in enumerate(fits) if is_fit]


def _unspoken(value: float) -> list[Step]:
    for keyword, own in UNSPOKEN.items():
        if own == value:
            return _keywords(keyword)
    raise NoSourceError(value)


def _converts(word: Word, unit: str, value: float) -> bool:
    try:
        return word.unit is not None and math.isclose(convert(word.value, word.unit, unit), value, rel_tol=1e-3)
    except InputError:
        return False


def _is_number(word: Word, value: float) -> bool:
    return word.kind is Kind.NUMBER and math.isclose(word.value, value)
