"""A specification in RTAMT's syntax.

Its versions disagree on precedence and on `;` between formulas, so the output is one fully bracketed formula.
"""

from __future__ import annotations

import math
import re
from fractions import Fraction
from typing import assert_never

from stlsmith.errors import InputError
from stlsmith.logic import tree
from stlsmith.logic.declarations import Scope
from stlsmith.logic.printer import interval_text, number_text
from stlsmith.logic.resolve import resolve
from stlsmith.logic.sorts import sort_of
from stlsmith.logic.tree import SECONDS_PER_UNIT, Bound, Compare, Connective, Interval, Name, Node, Text, Wait, Window
from stlsmith.spec.files import MAX_FILE_SIZE
from stlsmith.spec.formats.differences import Conversion, meaning_changes
from stlsmith.spec.formats.rtamt import FUNCTIONS
from stlsmith.spec.model import Requirement, Spec

_RESERVED = FUNCTIONS | set(
    "abs rise fall s ms us ns ps topic import input output internal const real float long complex int bool assertion "
    "specification from not or and iff implies xor always eventually historically once until unless since next prev "
    "s_next s_prev G F H O U W S X Y sX sY true false TRUE FALSE out time".split()
)


def to_rtamt(spec: Spec, requirements: list[Requirement]) -> Conversion:
    writer = _Writer(spec.scope)
    lines: list[str] = []
    omissions: list[str] = []
    nodes: list[Node] = []
    for requirement in requirements:
        lines.append(f"  // {requirement.id}: {requirement.english}".rstrip())
        try:
            if requirement.formula is None:
                flaw = "a hole" if requirement.is_incomplete else "an error"
                raise InputError(f"its formula has {flaw}" if requirement.formula_span else "it has no formula")
            formula = resolve(requirement.formula, spec.scope)
            lines.append(f"  {'and ' * bool(nodes)}{writer.condition(formula)}")
            nodes += (node for node in tree.walk(formula) if not (isinstance(node, Connective) and node.op == "<->"))
        except InputError as failure:
            lines.append(f"  // left out: {failure}")
            if requirement.formula_span:
                omissions.append(f"{requirement.id} is left out: {failure}.")
    if not nodes:
        raise InputError(" ".join(["There is no formula to convert.", *omissions]))
    changes = [*writer.changes(), *meaning_changes([node for node in nodes if not _tests_mode(node)], "rtamt")]
    if unwritten := [requirement.id for requirement in requirements if requirement.formula_span is None]:
        changes.append(f"Without a formula, and so kept only as comments: {', '.join(unwritten)}.")
    head = [
        *(f"// {' '.join(change.split())}" for change in changes),
        *(f"float {name}" for name in writer.names.values()),
    ]
    return Conversion("\n".join([*head, "float out", "", "out =", *lines, ""]), changes, omissions)


class _Writer:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.names: dict[str, str] = {}
        self._booleans: dict[str, None] = {}
        self._codes: dict[str, int] = {}  # one table for all signals, so that two of them can be compared
        self._seconds: set[Fraction] = set()

    def changes(self) -> list[str]:
        changes = [f"The signal '{old}' is called {new}." for old, new in self.names.items() if old != new]
        if self._booleans:
            changes.append(f"Give {', '.join(self._booleans)} as 0 or 1. Their margin is 0.5, not infinite.")
        if self._codes:
            codes = ", ".join(f"{value} = {code}" for value, code in self._codes.items())
            changes.append(f"Give modes as numbers: {codes}. Their margin is not infinite.")
        units = [
            (name, signal.unit) for name in self.names if (signal := self._scope.signals.get(name)) and signal.unit
        ]
        if units:
            changes.append(f"RTAMT converts no units. Give {', '.join(f'{name} in {unit}' for name, unit in units)}.")
        if any(self._seconds):
            scale = math.lcm(*(seconds.denominator for seconds in self._seconds))
            period = math.gcd(*(int(seconds * scale) for seconds in self._seconds)) / scale
            changes.append(f"Set RTAMT's sampling period to that of the log. It must divide {number_text(period)} s.")
        return changes

    def condition(self, node: Node) -> str:
        text = self._condition(node)
        if len(text) > MAX_FILE_SIZE:  # `<->` is written out twice, at every level
            raise InputError("it would be too long")
        return text

    def _condition(self, node: Node) -> str:
        match node:
            case tree.Truth(value):
                return "(1e300 > 0)" if value else "(0 > 1e300)"
            case Compare("==" | "!=" as op, left, right) if "condition" in (sort_of(left), sort_of(right)):
                same = Connective("<->", left, right)
                return self.condition(same if op == "==" else tree.Unary("not", same))
            case Compare(op, left, right) if _tests_mode(node):
                # RTAMT's == is never positive, so it could not tell a match from a miss.
                return (
                    f"(abs({self._value(left, right)} - {self._value(right, left)}) {'<' if op == '==' else '>'} 0.5)"
                )
            case Compare(op, left, right):
                return f"({self._value(left)} {'!==' if op == '!=' else op} {self._value(right)})"
            case tree.Unary(op, operand):
                return f"({op}{self.condition(operand)})"
            case Connective("<->", left, right):
                first, second = self.condition(left), self.condition(right)
                return f"(({first} -> {second}) and ({second} -> {first}))"
            case Connective("->", left, right):
                return f"({self.condition(left)} -> {self.condition(right)})"
            case Connective(op):
                return "(" + f" {op} ".join(map(self.condition, tree.operands(op, node))) + ")"
            case Window(op, operand, interval):
                if interval is None or interval.high.value != math.inf:
                    return f"({op}{self._interval(interval)}{self.condition(operand)})"
                unbounded = Window(op, operand)
                return self.condition(
                    Window(op, unbounded, Interval(interval.low, interval.low)) if interval.low.value else unbounded
                )
            case Wait():
                return self._wait(node)
            case tree.Call("if", (test, first, second)):
                cases = Connective("->", test, first), Connective("or", test, second)
                return self.condition(Connective("and", *cases))
            case (
                Name()
                | tree.Shifted()
                | tree.Call()
                | tree.Hole()
                | tree.Number()
                | Text()
                | tree.Negate()
                | tree.Arithmetic()
            ):
                text = f"({self._value(node)} > 0.5)"
                self._booleans.update({part.name: None for part in tree.walk(node) if isinstance(part, Name)})
                return text
        assert_never(node)

    def _wait(self, node: Wait) -> str:
        interval = node.interval
        if interval and interval.high.value == math.inf:
            if interval.low.value:
                raise InputError(f"RTAMT cannot express {node.op}{interval_text(interval)}")
            interval = None
        left, right = self.condition(node.left), self.condition(node.right)
        if node.op == "unless" and interval is None:  # RTAMT's own crashes
            return f"((always{left}) or ({left} until {right}))"
        return f"({left} {node.op}{self._interval(interval)} {right})"

    def _value(self, node: Node, compared_with: Node | None = None) -> str:
        match node:
            case Name(name):
                return self._name(name)
            case tree.Number(value) if math.isfinite(value):
                return number_text(value) if value >= 0 else f"({number_text(value)})"
            case Text(value):
                signal = self._scope.signals.get(compared_with.name) if isinstance(compared_with, Name) else None
                for known in (*(signal.values if signal else ()), value):
                    self._codes.setdefault(known, len(self._codes))
                return f"({self._codes[value]})"
            case tree.Negate(operand):
                return f"(0 - ({self._value(operand)}))"
            case tree.Call("abs" | "sqrt" | "exp" as name, (operand,)):
                return f"{name}({self._value(operand)})"
            case tree.Call(name):
                raise InputError(f"RTAMT {'has no choice of values' if name == 'if' else f'0.4.10 has no {name!r}'}")
            case tree.Unary("prev", operand):
                return f"(prev({self._value(operand, compared_with)}))"
            case tree.Arithmetic("%"):
                raise InputError("RTAMT has no remainder")
            case tree.Arithmetic("^", base, exponent):
                return f"pow({self._value(base)}, {self._value(exponent)})"
            case tree.Arithmetic(op, left, right):
                return f"({self._value(left)} {op} {self._value(right)})"
            case tree.Shifted(operand, Bound(float() | int() as amount, unit)):
                delay = Bound(abs(amount), unit)
                shift = f"{'once' if amount < 0 else 'eventually'}{self._interval(Interval(delay, delay))}"
                return f"({shift}({self._value(operand)}))"
            case tree.Number():
                raise InputError("RTAMT has no infinite numbers")
            case tree.Hole() | tree.Shifted():
                raise InputError("it has a hole")
            case tree.Truth() | Compare() | tree.Unary() | Connective() | Window() | Wait():
                raise InputError("it shifts a condition in time")
        assert_never(node)

    def _name(self, name: str) -> str:
        if name not in self.names:
            plain = re.sub(r"^(?=\d)|[^A-Za-z0-9_]", "_", name)
            while plain in _RESERVED or plain in self.names.values() or plain != name and plain in self._scope.signals:
                plain += "_"
            self.names[name] = plain
        return self.names[name]

    def _interval(self, interval: Interval | None) -> str:
        if interval is None:
            return ""
        written = []
        for bound in (interval.low, interval.high):
            seconds = bound.seconds
            self._seconds.add(seconds)
            unit = bound.unit or interval.high.unit or interval.low.unit or ""
            unit = "s" if unit in ("min", "h") else unit
            written.append(number_text(float(seconds / SECONDS_PER_UNIT[unit or "s"])) + unit)
        return f"[{written[0]}:{written[1]}]"


def _tests_mode(node: Node) -> bool:
    return isinstance(node, Compare) and (isinstance(node.left, Text) or isinstance(node.right, Text))
