"""Grammar rules to tree nodes. Every dialect's grammar uses these rule aliases and terminal names."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from typing import Any, NamedTuple
from unicodedata import normalize

from lark import Token

from stlsmith.logic import tree
from stlsmith.logic.tree import Bound, Interval, Node, Span
from stlsmith.logic.units.unit import time_unit

_SYMBOLS = {
    "IFF": "<->",
    "IMPLIES": "->",
    "PLUS": "+",
    "MINUS": "-",
    "TIMES": "*",
    "DIVIDE": "/",
    "MODULO": "%",
    "POWER": "^",
    "LT": "<",
    "LE": "<=",
    "EQ": "==",
    "NE": "!=",
    "GE": ">=",
    "GT": ">",
}


class Piece(NamedTuple):
    """A node with its extent in the source, which unlike the node's own span takes in brackets around it."""

    node: Node
    start: int
    end: int


def piece(kind: Any, start: int, end: int, *fields: object) -> Piece:
    return Piece(kind(*fields, span=Span(start, end)), start, end)


def span_of(token: Any) -> Span:
    return Span(token.start_pos, token.end_pos)


def operator_of(token: Token) -> str:
    """The canonical spelling, whichever was written."""
    return _SYMBOLS.get(token.type) or token.type.lower()


def name_of(written: str) -> str:
    return normalize("NFC", written[1:-1].replace("``", "`") if written.startswith("`") else str(written))


def text_of(written: str) -> str:
    return normalize("NFC", re.sub(r'\\([\\"])', r"\1", written[1:-1]) if written.startswith('"') else written[1:-1])


def number_of(token: Token) -> float:
    return math.inf if token.type == "INF" else float(token.replace("−", "-").replace("_", ""))


def unit_of(token: Token) -> str:
    return " ".join(token.strip("[]").split())


def share_unit(interval: Interval) -> Interval:
    """A unit on one bound alone serves both; 0 and inf need none."""
    low, high = interval.low, interval.high
    unit = low.unit or high.unit
    if unit is None:
        return interval
    if low.value == 0 and isinstance(high.value, str) and not high.unit:
        return interval  # only `resolve` can tell whether the constant needs the unit

    def with_unit(bound: Bound) -> Bound:
        if isinstance(bound.value, str):
            return bound
        return Bound(bound.value, None if bound.value in (0, math.inf) else bound.unit or unit, span=bound.span)

    return Interval(with_unit(low), with_unit(high), span=interval.span)


class TreeBuilder:
    """Lark calls these as it reduces, each with the parts of one rule."""

    def connective(self, parts: list[Any]) -> Piece:
        return _binary(tree.Connective, *parts)

    def exclusive(self, parts: list[Any]) -> Piece:
        left, _, right = parts
        same = piece(tree.Connective, left.start, right.end, "<->", left.node, right.node)
        return piece(tree.Unary, left.start, right.end, "not", same.node)

    def arithmetic(self, parts: list[Any]) -> Piece:
        return _binary(tree.Arithmetic, *parts)

    def chain(self, parts: list[Any]) -> Piece:
        return _chain(operator_of(parts[1]), parts[::2])

    def compare(self, parts: list[Any]) -> Piece:
        return _chain("and", [_binary(tree.Compare, *parts[at : at + 3]) for at in range(0, len(parts) - 1, 2)])

    def wait(self, parts: list[Any]) -> Piece:
        left, operator, interval, right = parts
        return piece(tree.Wait, left.start, right.end, operator_of(operator), left.node, right.node, interval)

    def prefix(self, parts: list[Any]) -> Piece:
        operator, operand = parts
        return piece(tree.Unary, operator.start_pos, operand.end, operator_of(operator), operand.node)

    def window(self, parts: list[Any]) -> Piece:
        operator, interval, operand = parts
        return piece(tree.Window, operator.start_pos, operand.end, operator_of(operator), operand.node, interval)

    def sign(self, parts: list[Any]) -> Piece:
        operator, operand = parts
        node = operand.node
        if operator.type == "PLUS":
            return Piece(node, operator.start_pos, operand.end)
        if isinstance(node, tree.Number) and node.value >= 0 and node.span.start == operand.start:
            return piece(tree.Number, operator.start_pos, operand.end, 0.0 - node.value, node.unit)
        return piece(tree.Negate, operator.start_pos, operand.end, node)

    def number(self, parts: list[Any]) -> Piece:
        return piece(tree.Number, parts[0].start_pos, parts[0].end_pos, number_of(parts[0]))

    def quantity(self, parts: list[Any]) -> Piece:
        number, unit = parts
        return piece(tree.Number, number.start_pos, unit.end_pos, number_of(number), unit_of(unit))

    def truth(self, parts: list[Any]) -> Piece:
        return piece(tree.Truth, parts[0].start_pos, parts[0].end_pos, parts[0].type == "TRUE")

    def name(self, parts: list[Any]) -> Piece:
        return piece(tree.Name, parts[0].start_pos, parts[0].end_pos, name_of(parts[0]))

    def text(self, parts: list[Any]) -> Piece:
        return piece(tree.Text, parts[0].start_pos, parts[0].end_pos, text_of(parts[0]))

    def hole(self, parts: list[Any]) -> Piece:
        return piece(tree.Hole, parts[0].start_pos, parts[0].end_pos, parts[0].type == "CONDITION_HOLE")

    def turn(self, parts: list[Any]) -> Piece:
        operator, _, operand, closing = parts
        return piece(tree.Unary, operator.start_pos, closing.end_pos, operator_of(operator), operand.node)

    def call(self, parts: list[Any]) -> Piece:
        function, window, *_, closing = parts
        extent = function.start_pos, closing.end_pos
        arguments = tuple(part.node for part in parts[2:] if isinstance(part, Piece))
        if function == "prev" and len(arguments) == 1:
            return piece(tree.Unary, *extent, "prev", arguments[0])
        interval, since = (None, window.node) if isinstance(window, Piece) else (window, None)
        return piece(tree.Call, *extent, "abs" if function == "|" else name_of(function), arguments, interval, since)

    def since(self, parts: list[Any]) -> Piece:
        return parts[2]

    def choice(self, parts: list[Any]) -> Piece:
        return piece(tree.Call, parts[0].start_pos, parts[-1].end, "if", tuple(part.node for part in parts[1::2]))

    def group(self, parts: list[Any]) -> Piece:
        opening, inner, closing = parts
        return Piece(inner.node, opening.start_pos, closing.end_pos)

    def shifted(self, parts: list[Any]) -> Piece:
        operand, _, sign, offset, closing = parts
        if offset is None:
            span = Span(operand.start, closing.end_pos)
            return Piece(replace(operand.node, span=span), *span)
        offset = _negated(offset) if sign.type == "MINUS" else offset
        offset = replace(offset, unit=None) if offset.value in (0, math.inf) else offset
        return piece(tree.Shifted, operand.start, closing.end_pos, operand.node, offset)

    def interval(self, parts: list[Any]) -> Interval:
        opening, low, _, high, closing = parts
        return share_unit(Interval(low, high, span=Span(opening.start_pos, closing.end_pos)))

    def bound(self, parts: list[Any]) -> Bound:
        minus, amount, unit = parts
        value = name_of(amount) if amount.type in ("NAME", "HOLE") else number_of(amount)
        span = Span((minus or amount).start_pos, (amount if unit is None else unit).end_pos)
        bound = Bound(value, None if unit is None else time_unit(unit_of(unit)) or unit_of(unit), span=span)
        return _negated(bound) if minus else bound


def _negated(bound: Bound) -> Bound:
    if isinstance(bound.value, str):
        return replace(bound, negated=not bound.negated)
    return replace(bound, value=0.0 - bound.value)


def _binary(kind: Any, left: Piece, operator: Token, right: Piece) -> Piece:
    return piece(kind, left.start, right.end, operator_of(operator), left.node, right.node)


def _chain(op: str, members: list[Piece]) -> Piece:
    def pair(left: Piece, right: Piece) -> Piece:
        return piece(tree.Connective, left.start, right.end, op, left.node, right.node)

    return tree.fold_chain(members, pair)
