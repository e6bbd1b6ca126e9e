"""Bounds and numbers that parse, but make no sense in any dialect."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from lark import Token

from stlsmith.logic.diagnostic import (
    MOST_REPORTED,
    Diagnostic,
    error,
    quoted,
    replacement,
)
from stlsmith.logic.functions import HIGHEST_BIT
from stlsmith.logic.printer import interval_text
from stlsmith.logic.syntax.tree_builder import number_of, span_of
from stlsmith.logic.tree import (
    SECONDS_PER_UNIT,
    Bound,
    Call,
    Interval,
    Node,
    Number,
    Shifted,
    Wait,
    Window,
    walk,
)


def bad_numbers(tree: Node, tokens: Sequence[Token]) -> list[Diagnostic]:
    return list(islice(_bad_numbers(tree, tokens), MOST_REPORTED))


def interval_problem(interval: Interval) -> Diagnostic | None:
    """What is wrong with the bounds that are numbers."""
    low, high = interval.low, interval.high
    for bound in (low, high):
        if problem := _unit_problem(bound):
            return problem
        if bound.negated or (not isinstance(bound.value, str) and bound.value < 0):
            message = "A bound cannot be negative. To look back in time, use historically, once or since."
            return error("malformed-interval", bound.span, message)
    if isinstance(low.value, str) or isinstance(high.value, str) or math.isfinite(low.value) and high.value == math.inf:
        return None
    if low.value == high.value == math.inf:
        return error("malformed-interval", low.span, "An interval cannot start at inf. Start it at a number.")
    if low.value == math.inf or (low.value and low.seconds > high.seconds):
        swapped = interval_text(replace(interval, low=high, high=low))
        message = f"The interval {interval_text(interval)} ends before it starts. Put the smaller bound first."
        return error(
            "reversed-interval", interval.span, message, replacement(f"Write {swapped}", interval.span, swapped)
        )
    return None


def _unit_problem(bound: Bound) -> Diagnostic | None:
    if bound.unit is None or bound.unit in SECONDS_PER_UNIT:
        return None
    message = f"{quoted(bound.unit)} is not a unit of time. Use ns, us, ms, s, min or h."
    return error("malformed-interval", bound.span, message)


def _bad_numbers(tree: Node, tokens: Sequence[Token]) -> Iterator[Diagnostic]:
    for token in tokens:
        if token.type == "NUMBER" and math.isinf(number_of(token)):
            yield error("syntax", span_of(token), f"The number {quoted(token)} is too large. Write inf for no limit.")
    for node in walk(tree):
        if isinstance(node, Window | Wait | Call) and node.interval and (problem := interval_problem(node.interval)):
            yield problem
        match node:
            case Call("bit", (_, Number(value) as place)) if value not in range(HIGHEST_BIT + 1):
                message = f"A bit is given by its place, a whole number from 0 to {HIGHEST_BIT}, and not by a mask."
                yield error("wrong-arguments", place.span, message)
        if isinstance(node, Shifted) and (problem := _unit_problem(node.offset)):
            yield problem
        if isinstance(node, Shifted) and node.offset.value in (math.inf, -math.inf):
            yield error("malformed-interval", node.offset.span, "A shift in time cannot be infinite. Write a number.")
