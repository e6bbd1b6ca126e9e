"""Trees to text, in the canonical spellings. Parsing the result gives the same tree."""

from __future__ import annotations

import math
import re
from typing import assert_never

from stlsmith.logic.tree import (
    HOLE_BOUND,
    LONGEST_NESTED_CHAIN,
    Arithmetic,
    Bound,
    Call,
    Compare,
    Connective,
    ConnectiveOp,
    Hole,
    Interval,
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
    join,
    operands,
)

KEYWORDS = frozenset(
    "not and or until unless since always eventually historically once next prev s_next s_prev "
    "rise fall if true false inf".split()
)
_PLAIN_NAME = re.compile(r"[^\W\d]\w*(\.\w+)*")
_BINDING = {"<->": 1, "->": 2, "or": 3, "and": 4, "+": 8, "-": 8, "*": 9, "/": 9, "%": 9, "^": 11}
_WAIT, _PREFIX, _COMPARISON, _SIGN, _ATOM = 5, 6, 7, 10, 12


def to_text(node: Node) -> str:
    match node:
        case Number(value, unit):
            return f"{number_text(value)} [{unit}]" if unit else number_text(value)
        case Truth(value):
            return "true" if value else "false"
        case Name(name):
            return name_text(name)
        case Text(value):
            return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        case Negate(operand):
            return "-" + (f"({to_text(operand)})" if isinstance(operand, Number) else _at_least(_ATOM, operand))
        case Hole(is_condition):
            return "??" if is_condition else "?"
        case Call("if", (condition, first, second)):
            return f"if {_at_least(1, condition)} then {_at_least(1, first)} else {to_text(second)}"
        case Call("time", ()):
            return "time"
        case Call(function, arguments, interval, since):
            window = f"[since {to_text(since)}]" if since else interval_text(interval)
            return f"{name_text(function)}{window}({', '.join(map(to_text, arguments))})"
        case Shifted(operand, offset):
            amount = bound_text(offset)
            return f"{_at_least(_ATOM, operand)}[t{'' if amount.startswith('-') else '+'}{amount}]"
        case Compare(op, left, right):
            return f"{_at_least(_COMPARISON + 1, left)} {op} {_at_least(_COMPARISON + 1, right)}"
        case Unary("not", operand):
            return f"not {_at_least(_ATOM, operand)}"
        case Unary(op, operand):
            return f"{op}({to_text(operand)})"
        case Window(op, operand, interval):
            return f"{op}{interval_text(interval)}({to_text(operand)})"
        case Wait(op, left, right, interval):
            return f"{_at_least(_ATOM, left)} {op}{interval_text(interval)} {_at_least(_ATOM, right)}"
        case Connective("->", left, right):
            return f"{_at_least(3, left)} -> {_at_least(2, right)}"
        case Connective("<->", left, right):
            return f"{_at_least(3, left)} <-> {_at_least(3, right)}"
        case Connective(op):
            # Mixed `and`, `or` and `until` get brackets that the grammar does not need but readers do.
            return f" {op} ".join(_at_least(_PREFIX, member) for member in _chain(op, node))
        case Arithmetic("^", left, right):
            return f"{_at_least(_ATOM, left)} ^ {_at_least(_SIGN, right)}"
        case Arithmetic("%", left, right):
            # `20 % -x` would pass for a percentage.
            return f"{_at_least(_BINDING['%'], left)} % {_at_least(_BINDING['^'], right)}"
        case Arithmetic(op, left, right):
            return f"{_at_least(_BINDING[op], left)} {op} {_at_least(_BINDING[op] + 1, right)}"
    assert_never(node)


def number_text(value: float) -> str:
    if math.isfinite(value) and value == int(value) and abs(value) < 1e15:
        return str(int(value))
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", repr(float(value)))


def name_text(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) and name not in KEYWORDS else f"`{name.replace('`', '``')}`"


def bound_text(bound: Bound) -> str:
    if isinstance(bound.value, str):
        name = HOLE_BOUND if bound.value == HOLE_BOUND else name_text(bound.value)
        return "-" * bound.negated + name + (f" {bound.unit}" if bound.unit else "")
    needs_unit = bound.unit is not None and bound.value not in (0, math.inf)
    return number_text(bound.value) + (bound.unit or "" if needs_unit else "")


def interval_text(interval: Interval | None) -> str:
    if interval is None:
        return ""
    low, high = bound_text(interval.low), bound_text(interval.high)
    if interval.low.value == 0 and isinstance(interval.high.value, str) and not interval.high.unit:
        low += interval.low.unit or ""  # in `[0ms:T]` it is the constant's unit too
    return f"[{low}:{high}]"


def _chain(op: ConnectiveOp, node: Node) -> list[Node]:
    """The members that parse back into this very chain when written without brackets."""
    members = operands(op, node)
    if len(members) > LONGEST_NESTED_CHAIN and join(op, members) == node:
        return members
    later: list[Node] = []
    while isinstance(node, Connective) and node.op == op and len(later) < LONGEST_NESTED_CHAIN - 1:
        later.append(node.right)
        node = node.left
    return [node, *reversed(later)]


def _at_least(binding: int, node: Node) -> str:
    return to_text(node) if _binding(node) >= binding else f"({to_text(node)})"


def _binding(node: Node) -> int:
    match node:
        case Connective(op) | Arithmetic(op):
            return _BINDING[op]
        case Call("if"):
            return 0
        case Wait():
            return _WAIT
        case Unary("not"):
            return _PREFIX
        case Compare():
            return _COMPARISON
        case Negate():
            return _SIGN
        case Number(value) if value < 0:
            return _SIGN
    return _ATOM
