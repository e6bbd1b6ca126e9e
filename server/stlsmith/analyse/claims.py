"""Formulas as the prover takes them: negation pushed to the atoms.

A claim is always *implied by* what it stands for. What cannot be said exactly is weakened, so refuting it is a proof.
Time goes on for ever but has a start, where bounded past windows are unknown: `is_sure` says whether the formula is
claimed to be true, or only not false.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TypeAlias

from stlsmith.analyse.atoms import Atom, Flag, UnsupportedError, Vocabulary
from stlsmith.analyse.ticks import Ticks, window_of
from stlsmith.logic.printer import to_text
from stlsmith.logic.tree import (
    PAST_OPS,
    UNIVERSAL_OPS,
    Bound,
    Connective,
    Interval,
    Node,
    Truth,
    Unary,
    Wait,
    Window,
    walk,
)
from stlsmith.monitor.obligations import is_temporal


@dataclass(frozen=True, eq=False)
class Holds:
    atom: Atom
    is_true: bool


@dataclass(frozen=True, eq=False)
class All:
    members: tuple[Claim, ...]


@dataclass(frozen=True, eq=False)
class Any:
    members: tuple[Claim, ...]


@dataclass(frozen=True, eq=False)
class Started:
    """At least this much time has (or has not) passed since the start."""

    ticks: int
    is_true: bool


@dataclass(frozen=True, eq=False)
class Every:
    """At every moment from `low` to `high` ahead; the past is negative."""

    low: Ticks
    high: Ticks
    body: Claim


@dataclass(frozen=True, eq=False)
class Some:
    """At some moment in the window. `between` holds from now up to that moment, exclusive of it."""

    low: Ticks
    high: Ticks
    body: Claim
    between: Claim | None = None
    # Held in its own window, as far as that moment, inclusive: what is left of `not (p until q)` once p breaks.
    so_far: Every | None = None


@dataclass(frozen=True, eq=False)
class Neighbour:
    """At the next row, or the previous one."""

    is_next: bool
    body: Claim


Claim: TypeAlias = Holds | All | Any | Started | Every | Some | Neighbour
NOTHING = All(())
# `s_next` is how a formula speaks of a log's end, so it is never assumed to find a row.
_HAS_NEXT_ROW = Flag("s_next true")


class Claims:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._memo: dict[tuple[int, bool, bool], tuple[Node, Claim]] = {}

    def of(self, node: Node, is_true: bool, is_sure: bool) -> Claim:
        key = (id(node), is_true, is_sure)  # nested `<->` would otherwise take exponential time
        if key not in self._memo:
            try:
                claim = self._claim(node, is_true, is_sure)
            except UnsupportedError:
                claim = NOTHING
            self._memo[key] = (node, claim)
        return self._memo[key][1]

    def _claim(self, node: Node, is_true: bool, is_sure: bool) -> Claim:
        def part(inner: Node, wanted: bool = is_true) -> Claim:
            return self.of(inner, wanted, is_sure)

        both, either = (All, Any) if is_true else (Any, All)
        match node:
            case Truth(value):
                return NOTHING if value == is_true else Any(())
            case Unary("not", operand):
                return part(operand, not is_true)
            case Connective("and", left, right):
                return both((part(left), part(right)))
            case Connective("or", left, right):
                return either((part(left), part(right)))
            case Connective("->", left, right):
                return either((part(left, not is_true), part(right)))
            case Connective("<->", left, right):
                return both(
                    (either((part(left, not is_true), part(right))), either((part(right, not is_true), part(left))))
                )
            case Unary("rise" | "fall" as op, operand):
                if any(getattr(inner, "op", "") in (*PAST_OPS, "prev") for inner in walk(operand)):
                    return NOTHING  # it may be unknown near the start, which a flag cannot be
                changed = Holds(Flag(f"{op} {to_text(operand)}"), is_true)
                return changed if is_temporal(operand) else both((changed, part(operand, is_true == (op == "rise"))))
            case Unary("next", operand):
                return Neighbour(True, part(operand))
            case Unary("s_next", operand):
                return both((Holds(_HAS_NEXT_ROW, is_true), Neighbour(True, part(operand))))
            case Unary(op, operand):
                needs_a_row = is_sure if op == "prev" else is_true
                before = Neighbour(False, part(operand))
                return before if needs_a_row else Any((Started(1, False), before))
            case Window(op, operand, interval):
                is_every = (op in UNIVERSAL_OPS) == is_true
                return _window(op in PAST_OPS, is_every, interval, part(operand), is_sure)
            case Wait("unless", left, right, interval):
                from_now = interval and Interval(Bound(0), interval.high)
                return part(Connective("or", Wait("until", left, right, interval), Window("always", left, from_now)))
            case Wait(op, left, right, interval) if is_true:
                return _window(op == "since", False, interval, part(right), is_sure, part(left))
            case Wait(op, left, right, interval):
                return _broken_wait(node, part(left), part(right))
        leaf = self.vocabulary.split(node)
        return Holds(leaf, is_true) if isinstance(leaf, tuple) else part(leaf)


def _window(
    is_past: bool, is_every: bool, interval: Interval | None, body: Claim, is_sure: bool, between: Claim | None = None
) -> Claim:
    low, high = window_of(interval)
    if not is_past:
        return Every(low, high, body) if is_every else Some(low, high, body, between)
    claim = Every(-high, -low, body) if is_every else Some(-high, -low, body, between)
    if high == math.inf or is_every != is_sure:
        return claim
    return All((Started(int(high), True), claim)) if is_every else Any((Started(int(high), False), claim))


def _broken_wait(node: Wait, broken: Claim, unmet: Claim) -> Claim:
    low, high = window_of(node.interval)
    # A held value changes at a first moment; an edge or a window need not, and the past has no last such moment.
    has_first_break = not is_temporal(node.left) and not any(
        isinstance(n, Unary) and n.op != "not" for n in walk(node.left)
    )
    if node.op == "since" or not has_first_break:
        return unmet if low == 0 else NOTHING
    never = Every(low, high, unmet)
    return Any((never, Some(0, high, broken, so_far=never)))
