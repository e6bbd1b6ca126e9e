"""Formulas that parse, but could be read in a way that their author did not mean."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from lark import Token

from stlsmith.logic.builder import number_of, span_of
from stlsmith.logic.diagnostic import Diagnostic, Edit, Fix, apply_edits, error, insertion, quoted, replacement
from stlsmith.logic.printer import interval_text
from stlsmith.logic.spellings import CONNECTIVES
from stlsmith.logic.tree import (
    SECONDS_PER_UNIT,
    Bound,
    Compare,
    Connective,
    Interval,
    Node,
    Shifted,
    Span,
    Unary,
    Wait,
    Window,
    walk,
)

_MOST_REPORTED = 20
_DIRECTION = {"<": "up", "<=": "up", ">": "down", ">=": "down"}


def bad_numbers(tree: Node, tokens: Sequence[Token]) -> list[Diagnostic]:
    """Bounds and numbers that make no sense in any dialect."""
    return list(islice(_bad_numbers(tree, tokens), _MOST_REPORTED))


def ambiguities(text: str, tree: Node, tokens: Sequence[Token]) -> list[Diagnostic]:
    """What other dialects settle by precedence, and ours refuses to guess."""
    return list(islice(_ambiguities(text, tree, tokens), _MOST_REPORTED))


def interval_problem(interval: Interval) -> Diagnostic | None:
    """What is wrong with the bounds that are numbers."""
    low, high = interval.low, interval.high
    for bound in (low, high):
        if problem := unit_problem(bound):
            return problem
        if bound.negated or (not isinstance(bound.value, str) and bound.value < 0):
            message = "A bound cannot be negative. To look back in time, use historically, once or since."
            return error("malformed-interval", bound.span, message)
    if isinstance(low.value, str) or isinstance(high.value, str) or math.isfinite(low.value) and high.value == math.inf:
        return None
    if low.value == high.value == math.inf:
        return error("malformed-interval", low.span, "An interval cannot start at inf. Start it at a number.")
    if low.value == math.inf or low.seconds > high.seconds:
        swapped = interval_text(replace(interval, low=high, high=low))
        message = f"The interval {interval_text(interval)} ends before it starts. Put the smaller bound first."
        return error(
            "reversed-interval", interval.span, message, replacement(f"Write {swapped}", interval.span, swapped)
        )
    return None


def unit_problem(bound: Bound) -> Diagnostic | None:
    if bound.unit is None or bound.unit in SECONDS_PER_UNIT:
        return None
    message = f"{quoted(bound.unit)} is not a unit of time. Use ns, us, ms, s, min or h."
    return error("malformed-interval", bound.span, message)


def _bad_numbers(tree: Node, tokens: Sequence[Token]) -> Iterator[Diagnostic]:
    for token in tokens:
        if token.type == "NUMBER" and math.isinf(number_of(token)):
            yield error("syntax", span_of(token), f"The number {quoted(token)} is too large. Write inf for no limit.")
    for node in walk(tree):
        if isinstance(node, Window | Wait) and node.interval and (problem := interval_problem(node.interval)):
            yield problem
        if isinstance(node, Shifted) and (problem := unit_problem(node.offset)):
            yield problem
        if isinstance(node, Shifted) and node.offset.value in (math.inf, -math.inf):
            yield error("malformed-interval", node.offset.span, "A shift in time cannot be infinite. Write a number.")


def _ambiguities(text: str, tree: Node, tokens: Sequence[Token]) -> Iterator[Diagnostic]:
    reported_end = None
    for node in walk(tree):
        if isinstance(node, Window) or isinstance(node, Unary) and node.op not in ("not", "rise", "fall"):
            is_bare = node.span.end == node.operand.span.end
            if is_bare and node.span.end != reported_end and (problem := _ambiguous_scope(text, node, tokens)):
                reported_end = node.span.end
                yield problem
        if isinstance(node, Connective) and (problem := _mixed_comparisons(node)):
            yield problem


def _ambiguous_scope(text: str, node: Window | Unary, tokens: Sequence[Token]) -> Diagnostic | None:
    following = bisect_left(tokens, node.span.end, key=lambda token: token.start_pos or 0)
    if following == len(tokens) or tokens[following].type not in CONNECTIVES:
        return None
    level, widest = 0, node.span.end
    for token in tokens[following:]:
        level += (token.type == "LPAR") - (token.type == "RPAR")
        if level < 0:
            break
        widest = span_of(token).end
    start = node.operand.span.start
    opening = Span(len(text[:start].rstrip(" ")), start)

    def reading(end: int) -> Fix:
        edits = (Edit(opening, "("), insertion(end, ")"))
        return Fix(f"Write {quoted(apply_edits(text[:widest], edits)[node.span.start :])}", edits)

    message = (
        f"It is unclear whether {quoted(node.op)} also covers what follows {quoted(tokens[following])}. "
        "Put brackets around what it covers."
    )
    span = Span(node.span.start, span_of(tokens[following]).end)
    return error("ambiguous-scope", span, message, reading(widest), reading(node.span.end))


def _mixed_comparisons(node: Connective) -> Diagnostic | None:
    """`a < x < b` is a range; `a < x > b` and `a == b == c` mean different things in different tools."""
    left, right = node.left, node.right
    while isinstance(left, Connective):
        left = left.right
    while isinstance(right, Connective):
        right = right.left
    if not (isinstance(left, Compare) and isinstance(right, Compare) and left.right is right.left):
        return None
    if left.op in _DIRECTION and _DIRECTION[left.op] == _DIRECTION.get(right.op):
        return None
    message = "Chained comparisons must point the same way, as in a < x <= b. Join these with 'and'."
    return error("syntax", Span(left.span.start, right.span.end), message)
